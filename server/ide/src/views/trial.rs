//! One case, run through the rules.

use itertools::Itertools;
use rulelens_checks::{explain, explain_case};
use rulelens_engine::{Batch, Facts, Schedule, Status};
use rulelens_logic::Limits;
use rulelens_model::{Change, Given, Literal, NameId, NewTest, Number, Role, TextEdit, Type, Value, ValueSet};
use serde::Serialize;

use super::Form;
use crate::Model;
use crate::coverage::obstacle;
use crate::explain::{Explanation, spell};

const MOST_LISTED: usize = 200;
/// With more classes than this, a saved test does not list those that were not concluded.
const FEW_CLASSES: usize = 12;

pub struct Trial<'a> {
    pub status: Status,
    model: &'a Model,
    case: Vec<Given>,
    pub(super) batch: Batch,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Concluded {
    pub name: String,
    pub is_class: bool,
    /// Each with its certainty, unless that is 1.
    pub values: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn new(model: &'a Model, case: Vec<Given>) -> Result<Self, String> {
        Self::run(model, Ok(case))
    }

    pub fn of_form(model: &'a Model, form: &Form) -> Result<Self, String> {
        Self::run(model, form.case())
    }

    /// A fault in the rules comes before one in the case, which it may have caused.
    fn run(model: &'a Model, case: Result<Vec<Given>, String>) -> Result<Self, String> {
        if let Some(obstacle) = obstacle(model) {
            return Err(format!("The rules cannot be run: {obstacle}"));
        }
        let case = case?;
        let (base, mut batch) = (model.base(), Batch::default());
        let schedule = Schedule::new(base);
        if let Some((_, refusal)) = batch.load(base, &schedule, &[&case]).pop() {
            return Err(refusal.to_string());
        }
        let status = batch.run(base, &schedule).of(0).map_err(|refusal| refusal.to_string())?;
        Ok(Self { status, model, case, batch })
    }

    /// The classes, those with a value first, and then the hypotheses that have one; and how many more there are.
    pub fn conclusions(&self) -> (Vec<Concluded>, usize) {
        let base = self.model.base();
        let classes = self.names(Role::Class).sorted_by_key(|&name| !self.has_value(name));
        let names = classes.chain(self.names(Role::Hypothesis).filter(|&name| self.has_value(name)));
        let mut names = names.filter(|_| self.status != Status::Invalid);
        let concluded = |name| {
            let values = self.batch.column(name).in_lane(0).map(|(value, certainty)| match *certainty == Number::ONE {
                true => base.quote(name, value),
                false => format!("{} (cf {certainty})", base.quote(name, value)),
            });
            let is_class = base.role(name) == Some(Role::Class);
            Concluded { name: base.text(name).to_string(), is_class, values: values.collect() }
        };
        (names.by_ref().take(MOST_LISTED).map(concluded).collect(), names.count())
    }

    /// Why one name is as it is or, without one, why the case has its result.
    pub fn explain(&self, name: Option<&str>, limits: Limits) -> Result<Vec<Explanation>, String> {
        let base = self.model.base();
        let name = name.and_then(|name| base.lookup(name)).filter(|&name| base.declaration(name).is_some());
        let explained = match name.filter(|_| self.status != Status::Invalid) {
            Some(name) => {
                explain(base, &self.case, name, self.has_value(name).then(ValueSet::all), limits).map(|it| vec![it])
            }
            None => explain_case(base, &self.case, None, limits),
        };
        Ok(explained.map_err(|refusal| refusal.to_string())?.into_iter().map(|it| spell(self.model, it)).collect())
    }

    /// The edits that add a test which expects this result. A conflict is no result to expect.
    pub fn as_test(&self, name: &str) -> Result<Vec<TextEdit>, String> {
        let are_few = self.names(Role::Class).count() <= FEW_CLASSES;
        let classes = self.names(Role::Class).filter(|&class| are_few || self.has_value(class));
        let (expect, comment) = match self.status {
            Status::Ok => (Some(classes.flat_map(|class| self.literals(class)).collect()), None),
            Status::Conflict => (Some(Vec::new()), Some("The rules conflict here. Say what is expected.".into())),
            Status::Invalid => (None, None),
        };
        let test = NewTest { name: name.trim().into(), comment, given: self.case.clone(), expect, asserts: None };
        let edits = self.model.source().rewrite(&Change::AddTests(vec![test]));
        edits.ok_or_else(|| "This format has no tests of its own. Add the case to a case table.".into())
    }

    fn literals(&self, name: NameId) -> Vec<Literal> {
        if !self.has_value(name) {
            let is_yes_no = self.model.base().declaration(name).is_some_and(|it| it.ty == Type::YesNo);
            return vec![Literal { name, set: if is_yes_no { ValueSet::TRUE } else { ValueSet::all() }, holds: false }];
        }
        // A third has no decimal to write, so the test only asks that there is a value.
        let set = |value: &Value| match value.as_number().is_some_and(|number| number.decimal_places().is_none()) {
            true => ValueSet::all(),
            false => ValueSet::one(value.clone()),
        };
        self.batch.column(name).in_lane(0).map(|(value, _)| Literal { name, set: set(value), holds: true }).collect()
    }

    fn names(&self, role: Role) -> impl Iterator<Item = NameId> {
        let base = self.model.base();
        base.names_with_role(role).into_iter().filter(|name| !base.dialect.internal.contains(name))
    }

    fn has_value(&self, name: NameId) -> bool {
        self.batch.column(name).in_lane(0).next().is_some()
    }
}
