use itertools::Itertools;
use rulelens_logic::Within;
use rulelens_model::{Change, Code, Diagnostic, Literal, NameId, Role, Type, ValueSet, Vertex};

use super::undecided;
use crate::context::Context;
use crate::wording::{fix, on_name, when};

crate::page::define! {
    /// Some valid cases leave a class that has a list of values without one. The message describes those cases as a few
    /// regions. Add a rule or a `default`, or declare the class `optional` if having no value is an answer.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding student
    /// class fare: reduced | full
    /// if age < 18 or (student and age <= 20) then fare = reduced
    /// if age > 20 then fare = full
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding student
    /// class fare: reduced | full
    /// if age < 18 or (student and age <= 20) then fare = reduced
    /// default fare = full
    /// ```
    PAGE
}

const MOST_REGIONS: usize = 3;
const MOST_FIXES: usize = 6;

pub(crate) fn check(context: Context, name: NameId, found: &mut Vec<Diagnostic>) {
    let Context { base, .. } = context;
    let Some(declared) = base.declaration(name) else { return };
    let is_choice = declared.role == Role::Class
        && matches!(declared.ty, Type::Listed(_))
        && !declared.optional
        && !declared.is_set;
    if !(is_choice || base.dialect.exhaustive.contains(&name)) || !context.wants(Code::MissingRule) {
        return;
    }
    let without_value = [Literal { name, set: ValueSet::all(), holds: false }];
    let question = Within(&without_value);
    let Some((witness, mut inquiry)) = context
        .witness(vec![Vertex::Name(name)], &question, found, || undecided::name(base, name, "always gets a value"))
    else {
        return;
    };
    let gaps = inquiry.regions(&question, MOST_REGIONS);
    let describe = |region: &Vec<Literal>| region.iter().map(|literal| literal.describe(base)).join(" and ");
    let cases = match gaps.regions.as_slice() {
        [] => when(base, &witness),
        [everywhere] if everywhere.is_empty() => "in any case".into(),
        regions => {
            let more = if gaps.is_complete { "" } else { "; and in other cases" };
            format!("when {}{more}", regions.iter().map(describe).join("; or when "))
        }
    };
    let mut diagnostic =
        on_name(base, Code::MissingRule, name, format!("no rule gives `{}` a value {cases}", base.text(name)));
    for (region, value) in
        gaps.regions.iter().take(1).cartesian_product(declared.ty.listed().unwrap_or_default()).take(MOST_FIXES)
    {
        let title = format!("Add a rule that concludes `{}` in this gap", base.describe_value(name, value));
        diagnostic.fixes.push(fix(title, Change::AddRule { when: region.clone(), name, value: value.clone() }, false));
    }
    let dead = base.concluders(name).iter().copied().filter(|rule| context.dead.contains_key(rule)).collect_vec();
    found.push(Diagnostic { witness: Some(witness), related: context.reasons(&dead), ..diagnostic });
}
