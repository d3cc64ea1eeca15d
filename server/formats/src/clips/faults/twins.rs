//! Rules that are copies of one another, whatever they match.

use rulelens_model::{Change, Code, Diagnostic, Fix, ItemId, Related, Subject, message};
use rustc_hash::FxHashMap;

use super::Analysis;
use crate::clips::read::form::Form;
use crate::clips::read::rule::Rule;

impl Analysis<'_> {
    /// Each rule that asserts again just what an earlier one does, with that one.
    pub fn twins(&self) -> Vec<(usize, usize)> {
        let mut firsts = FxHashMap::default();
        let rules = self.program.rules.iter().enumerate();
        let candidates = rules.filter(|(index, rule)| self.live.rules[*index] && self.only_asserts_for_good(rule));
        let paired = candidates.map(|(index, rule)| (index, *firsts.entry(essence(rule)).or_insert(index)));
        paired.filter(|(index, first)| index != first).collect()
    }

    /// Firing such a rule a second time changes nothing.
    fn only_asserts_for_good(&self, rule: &Rule) -> bool {
        let is_fixed = |fact: &Form| {
            let is_template = self.program.templates.get(fact.head()).is_some();
            // A default may be computed anew each time.
            let is_complete =
                self.program.templates.get(fact.head()).is_none_or(|it| it.slots.len() == fact.rest().len());
            let mut fields = fact
                .rest()
                .iter()
                .flat_map(|field| if is_template { field.rest() } else { std::slice::from_ref(field) });
            is_complete && self.is_lasting(fact.head()) && fields.all(|field| !field.is_list())
        };
        let is_logical = rule.conditions.iter().flat_map(Form::descendants).any(|form| form.head() == "logical");
        let asserts = |action: &Form| action.head() == "assert" && action.rest().iter().all(is_fixed);
        !self.program.keeps_duplicates && !is_logical && !rule.actions.is_empty() && rule.actions.iter().all(asserts)
    }
}

/// The rule without its name, its comment and the names of its variables.
fn essence<'a>(rule: &Rule<'a>) -> (&'a str, Vec<String>) {
    let mut numbers = FxHashMap::default();
    let mut spell = |atom: &'a Form| match atom.variable().filter(|name| !name.is_empty() && !name.starts_with('*')) {
        Some(name) => {
            let next = numbers.len();
            format!("{}{}", &atom.text[..atom.text.len() - name.len()], numbers.entry(name).or_insert(next))
        }
        None => atom.text.clone(),
    };
    (rule.module, rule.conditions.iter().chain(rule.actions).map(|form| form.written(&mut spell)).collect())
}

pub fn report(rule: (ItemId, &Rule), first: (ItemId, &Rule)) -> Diagnostic {
    let message = message![first.0, " already asserts this"];
    let related = vec![Related { subject: Subject::Item(first.0), span: first.1.form.span, message }];
    let fixes =
        vec![Fix { title: "Remove the redundant rule".into(), change: Change::RemoveItem(rule.0), safe: false }];
    let message = message![rule.0, " is a duplicate of ", first.0];
    Diagnostic {
        related,
        fixes,
        ..Diagnostic::new(Code::RedundantRule, Subject::Item(rule.0), rule.1.form.span, message)
    }
}
