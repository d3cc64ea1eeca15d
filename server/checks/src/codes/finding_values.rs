//! What the constraints leave of each finding's values.

use itertools::Itertools;
use rulelens_logic::{Inquiry, Survey, Surveyor, Validity, Within};
use rulelens_model::{Code, Diagnostic, Literal, Message, NameId, Subject, Type, Value, ValueSet, Vertex, message};

use super::undecided;
use crate::agenda::Territory;
use crate::context::{Context, DeadRules, is_impossible, survey_each};
use crate::verdicts::{Filing, Topic};
use crate::wording::on_name;

crate::page::define! {
    /// The constraints never allow this value of a finding. In a feature model, this is a dead feature.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding motor: small | large
    /// finding towing
    /// constraint: motor = large implies towing
    /// constraint: towing implies motor = small
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding motor: small | large
    /// finding towing
    /// constraint: towing implies motor = large
    /// ```
    DEAD_VALUE
}

crate::page::define! {
    /// The constraints demand this value of a finding in every valid case, so it is no choice at all.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding heater, aircon
    /// constraint: heater or aircon
    /// constraint: aircon implies heater
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding heater, aircon
    /// constraint: aircon implies heater
    /// ```
    FORCED_VALUE
}

crate::page::define! {
    /// A feature of a UVL model is not declared mandatory, but the constraints select it whenever its parent is selected.
    ///
    /// ## Bad
    ///
    /// ```uvl
    /// features
    ///     Car
    ///         mandatory
    ///             Engine
    ///         optional
    ///             Battery
    /// constraints
    ///     Engine => Battery
    /// ```
    ///
    /// ## Good
    ///
    /// ```uvl
    /// features
    ///     Car
    ///         mandatory
    ///             Engine
    ///             Battery
    /// ```
    FALSE_OPTIONAL
}

pub(crate) fn check(context: Context, territory: &Territory, survey: &Survey) -> Vec<Filing> {
    let is_settled = !matches!(context.prover.validity(), Validity::Undecided(_));
    survey_each(survey, &territory.findings, |survey, &finding| {
        (Topic::Values(finding), if is_settled { judge(context, survey, finding) } else { Vec::new() })
    })
}

fn judge(context: Context, survey: &mut Surveyor, name: NameId) -> Vec<Diagnostic> {
    let Context { base, .. } = context;
    let Some((declared, values)) = base.declaration(name).and_then(|declared| Some((declared, declared.ty.listed()?)))
    else {
        return Vec::new();
    };
    let parent = base.dialect.optional_under.get(&name).copied();
    let roots = [name].into_iter().chain(parent).map(Vertex::Name).collect();
    let mut judge = Judge { context, survey, name, inquiry: context.inquire(base, roots), found: Vec::new() };
    let is = |name, value: &Value, holds| Literal { name, set: ValueSet::one(value.clone()), holds };
    let dead = |judge: &mut Judge, value: &Value| {
        judge.rules_out(Code::DeadValue, value, &[is(name, value, true)], "is never allowed")
    };
    let forced = |judge: &mut Judge, value: &Value| {
        context.wants(Code::ForcedValue)
            && judge.rules_out(Code::ForcedValue, value, &[is(name, value, false)], "is true in every valid case")
    };
    if declared.ty == Type::YesNo {
        let is_fixed = dead(&mut judge, &Value::TRUE) || forced(&mut judge, &Value::TRUE);
        if !is_fixed && declared.may_be_unknown() {
            dead(&mut judge, &Value::FALSE);
        }
        if let Some(parent) = parent.filter(|_| !is_fixed) {
            let left_out = [is(parent, &Value::TRUE, true), is(name, &Value::TRUE, false)];
            let claim = format!("is declared optional, but is always selected with `{}`", base.text(parent));
            judge.rules_out(Code::FalseOptional, &Value::TRUE, &left_out, &claim);
        }
    } else if values.len() > 1 || declared.may_be_unknown() {
        for value in values {
            let _ = dead(&mut judge, value) || forced(&mut judge, value);
        }
    }
    judge.found
}

struct Judge<'a, 's> {
    context: Context<'a>,
    survey: &'a mut Surveyor<'s>,
    name: NameId,
    inquiry: Inquiry<'a>,
    found: Vec<Diagnostic>,
}

impl Judge<'_, '_> {
    /// Reports the claim about the value if no valid case has all the literals, and says whether it did.
    fn rules_out(&mut self, code: Code, value: &Value, literals: &[Literal], claim: &str) -> bool {
        let Context { base, .. } = self.context;
        let verdict = self.survey.possible(&mut self.inquiry, &Within(literals));
        if !is_impossible(verdict, &mut self.found, || undecided::name(base, self.name, "can take each of its values"))
        {
            return false;
        }
        let blamed = self.survey.blame(&mut self.inquiry, &Within(literals));
        let written = blamed.iter().copied().filter(|&item| base.item(item).constrains() && self.context.judges(item));
        let written = written.collect_vec();
        let subject = base.describe_value(self.name, value);
        let cause = if written.is_empty() { "the model's structure".into() } else { Message::list(written) };
        let diagnostic = on_name(base, code, self.name, message![format!("`{subject}` {claim}, because of "), cause]);
        let related = Context { dead: &DeadRules::default(), ..self.context }.reasons(&blamed);
        self.found.push(Diagnostic { subject: Subject::Text(subject.into()), related, ..diagnostic });
        true
    }
}
