use itertools::Itertools;
use rulelens_engine::{Focus, View};
use rulelens_logic::{Regions, Search, Within};
use rulelens_model::{Change, Code, Diagnostic, Literal, NameId, Role, Type, ValueSet, Vertex, Witness};

use super::undecided;
use crate::context::{Context, witness_of};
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
/// Up to here, one solver sees all the rules for a name, so that no region ends at the border of a cell.
const MOST_RULES_AT_ONCE: usize = 1024;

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
    let Some((witness, gaps)) = gaps(context, name, found) else { return };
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

/// A case that leaves the name without a value, and the regions of such cases.
fn gaps(context: Context, name: NameId, found: &mut Vec<Diagnostic>) -> Option<(Witness, Regions)> {
    let base = context.base;
    let cells = (base.concluders(name).len() > MOST_RULES_AT_ONCE).then(|| context.crowds.cells(base, name));
    let (mut first, mut all) = (None, Regions { regions: Vec::new(), is_complete: true });
    let cells = cells.flatten().unwrap_or_else(|| vec![(Vec::new(), Focus::default())]);
    for (mut literals, focus) in cells.into_iter().take_while(|_| !context.limits.is_cancelled()) {
        literals.insert(0, Literal { name, set: ValueSet::all(), holds: false });
        let roots = literals.iter().map(|literal| Vertex::Name(literal.name)).collect();
        let mut inquiry = context.inquire(View::from(base).focused(Some(&focus)), roots);
        let search = inquiry.witness(&Within(&literals));
        all.is_complete &= matches!(search, Search::Found(_) | Search::Impossible);
        let Some(witness) = witness_of(search, found, || undecided::name(base, name, "always gets a value")) else {
            continue;
        };
        first.get_or_insert(witness);
        let gaps = inquiry.regions(&Within(&literals), MOST_REGIONS - all.regions.len());
        all.regions.extend(gaps.regions);
        all.is_complete &= gaps.is_complete;
        if !gaps.is_complete {
            break;
        }
    }
    Some((first?, all))
}
