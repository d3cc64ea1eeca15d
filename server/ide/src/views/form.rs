//! A case as a form: a field for each finding.

use std::collections::BTreeMap;

use itertools::Itertools;
use rulelens_model::{Declaration, Given, Message, NameId, Role, RuleBase, Type, Value};
use serde::Serialize;

/// A search finds the others.
const MOST_FIELDS: usize = 200;

/// What was entered for each finding. It goes by name, so it outlives edits of the rules.
pub type Entries = BTreeMap<String, Vec<String>>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub name: String,
    pub doc: Option<String>,
    #[serde(rename = "type")]
    pub ty: String,
    /// Empty where values have to be typed.
    pub choices: Vec<String>,
    pub is_set: bool,
    /// A yes/no finding that is false unless it is given.
    pub is_switch: bool,
    /// What it holds without an entry; `None` if it needs one.
    pub left_out: Option<String>,
    /// What is wrong with its entry.
    pub problem: Option<String>,
}

pub struct Form<'a> {
    base: &'a RuleBase,
    findings: Vec<(NameId, &'a Declaration)>,
    entries: &'a Entries,
}

impl<'a> Form<'a> {
    /// Entries of names that are no findings, or no longer are, are passed over.
    pub fn new(base: &'a RuleBase, entries: &'a Entries) -> Self {
        let findings = base.names_with_role(Role::Finding).into_iter();
        Self { base, findings: findings.filter_map(|name| Some((name, base.declaration(name)?))).collect(), entries }
    }

    /// The first fields whose names hold the text, and how many more there are.
    pub fn fields(&self, search: &str) -> (Vec<Field>, usize) {
        let search = search.trim().to_lowercase();
        let mut found = self.findings.iter().filter(|(name, _)| self.base.text(*name).to_lowercase().contains(&search));
        let fields = found.by_ref().take(MOST_FIELDS).map(|&(name, declared)| self.field(name, declared)).collect();
        (fields, found.count())
    }

    pub fn case(&self) -> Result<Vec<Given>, String> {
        let case: Vec<Given> = self.findings.iter().map(|&(name, _)| self.given(name)).try_collect()?;
        let lacking = self.findings.iter().zip(&case);
        let lacking = lacking.filter(|((_, it), given)| given.values.is_empty() && it.values_when_left_out().is_none());
        let lacking = lacking.map(|(_, given)| format!("`{}`", self.base.text(given.name))).collect_vec();
        if !lacking.is_empty() {
            let names = Message::list_text(lacking);
            return Err(format!("Give a value to {names}."));
        }
        Ok(case.into_iter().filter(|given| !given.values.is_empty()).collect())
    }

    fn given(&self, name: NameId) -> Result<Given, String> {
        let texts = self.entries.get(&**self.base.text(name)).into_iter().flatten().map(|text| text.trim());
        let values = texts.filter(|text| !text.is_empty()).map(|text| crate::given::value(self.base, name, text));
        Ok(Given { name, values: values.try_collect()? })
    }

    fn field(&self, name: NameId, declared: &Declaration) -> Field {
        let left_out = declared.values_when_left_out();
        Field {
            name: self.base.text(name).to_string(),
            doc: declared.doc.as_deref().map(String::from),
            ty: declared.ty.to_string(),
            choices: declared.ty.listed().into_iter().flatten().map(Value::to_string).collect(),
            is_set: declared.is_set,
            is_switch: declared.ty == Type::YesNo && left_out == Some(&[Value::FALSE]),
            left_out: left_out.map(|values| match values {
                [] if declared.is_set => "none".into(),
                [] => "unknown".into(),
                values => values.iter().join("; "),
            }),
            problem: self.given(name).err(),
        }
    }
}

/// Without the findings that hold what they would hold if left out.
pub fn entries_of(base: &RuleBase, case: &[Given]) -> Entries {
    let is_implied =
        |given: &Given| base.declaration(given.name).and_then(|it| it.values_when_left_out()) == Some(&given.values);
    let entry = |it: &Given| (base.text(it.name).to_string(), it.values.iter().map(Value::to_string).collect());
    case.iter().filter(|given| !is_implied(given)).map(entry).collect()
}
