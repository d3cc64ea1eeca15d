//! The left-hand side of a rule.

use itertools::Itertools;
use rulelens_model::Span;

use super::form::Form;
use crate::clips::fields::{Field, Fields};

pub enum Condition<'a> {
    /// The index of a pattern among those of the whole program.
    Pattern(usize),
    All(Vec<Self>, Span),
    Any(Vec<Self>, Span),
    Not(Box<Self>, Span),
    /// A `test`, a `forall` or an object pattern, which may always hold; with the conditions inside it.
    Opaque(Vec<Self>, &'a Form),
}

pub struct Pattern<'a> {
    pub form: &'a Form,
    pub rule: usize,
    /// The variable that `?f <-` binds to the fact.
    pub address: Option<&'a str>,
    /// What it asks of each slot that it names. An ordered fact is one slot without a name.
    pub slots: Vec<Slot<'a>>,
    /// The rule can fire without a match: it stands under `not` or `forall`.
    pub is_negated: bool,
}

pub struct Slot<'a> {
    pub name: &'a str,
    pub fields: Fields<'a>,
    pub form: &'a Form,
}

impl<'a> Pattern<'a> {
    pub fn relation(&self) -> &'a str {
        self.form.head()
    }

    /// Without the names of its variables, which mean nothing outside its rule.
    pub fn text(&self) -> String {
        self.form.written(&mut |atom| match atom.variable() {
            Some(name) if !name.starts_with('*') => atom.text[..atom.text.len() - name.len()].into(),
            _ => atom.text.clone(),
        })
    }
}

/// Whether a pattern is written with slots, which tells a template even where its definition is not at hand.
pub fn has_slots(pattern: &Form) -> bool {
    pattern.rest().first().is_some_and(Form::is_list)
}

pub struct Reader<'a, 'p> {
    pub patterns: &'p mut Vec<Pattern<'a>>,
    pub rule: usize,
    pub is_template: &'p dyn Fn(&str) -> bool,
}

impl<'a> Reader<'a, '_> {
    pub fn conditions(&mut self, forms: &'a [Form], is_negated: bool) -> Vec<Condition<'a>> {
        let lists = forms.iter().enumerate().filter(|(_, form)| form.is_list() && form.head() != "declare");
        let condition = |(index, form): (usize, &'a Form)| {
            let address = match &forms[..index] {
                [.., variable, arrow] if arrow.text == "<-" => variable.variable(),
                _ => None,
            };
            self.condition(form, address, is_negated)
        };
        lists.map(condition).collect()
    }

    fn condition(&mut self, form: &'a Form, address: Option<&'a str>, is_negated: bool) -> Condition<'a> {
        match form.head() {
            "and" | "exists" | "logical" => Condition::All(self.conditions(form.rest(), is_negated), form.span),
            "or" => Condition::Any(self.conditions(form.rest(), is_negated), form.span),
            "not" => Condition::Not(Box::new(Condition::All(self.conditions(form.rest(), true), form.span)), form.span),
            "forall" => Condition::Opaque(self.conditions(form.rest(), true), form),
            "test" | "object" | "" => Condition::Opaque(Vec::new(), form),
            relation => {
                let slot = |name, form: &'a Form| Slot { name, fields: fields(form.rest()), form };
                let slots = if has_slots(form) || (self.is_template)(relation) {
                    form.rest().iter().filter(|form| form.is_list()).map(|form| slot(form.head(), form)).collect()
                } else {
                    vec![slot("", form)]
                };
                self.patterns.push(Pattern { form, rule: self.rule, address, slots, is_negated });
                Condition::Pattern(self.patterns.len() - 1)
            }
        }
    }
}

fn fields(forms: &[Form]) -> Fields<'_> {
    let is_joined = |left: &Form, right: &Form| {
        matches!(left.text.as_str(), "&" | "|" | "~") || matches!(right.text.as_str(), "&" | "|") || right.is_list()
    };
    forms.chunk_by(is_joined).map(field).collect()
}

/// One field, such as `?x&~red&:(> ?y 1)`. What cannot be told of it lets everything through.
fn field(terms: &[Form]) -> Field<'_> {
    if terms.iter().any(|term| term.text.starts_with("$?")) {
        return Field::Many;
    }
    let constant = |term: &'_ [Form]| matches!(term, [atom] if !atom.is_list() && !atom.is_variable());
    let alternatives = terms.split(|term| term.text == "|").map(|all| all.split(|term| term.text == "&").collect_vec());
    let alternatives = alternatives.collect_vec();
    let demanded = alternatives.iter().map(|all| Some(all.iter().find(|term| constant(term))?[0].text.as_str()));
    match (demanded.collect(), alternatives.as_slice()) {
        (Some(values), _) => Field::OneOf(values),
        (None, [all]) => {
            let excluded =
                all.iter().filter(|term| matches!(term, [not, rest @ ..] if not.text == "~" && constant(rest)));
            Field::NoneOf(excluded.map(|term| term[1].text.as_str()).collect())
        }
        _ => Field::ONE,
    }
}
