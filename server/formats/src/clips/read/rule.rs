//! The parts of a `defrule`, and which definitions stand.

use itertools::Itertools;
use rulelens_model::{Code, Diagnostic, Related, Subject};
use rustc_hash::FxHashMap;

use super::form::{Form, syntax_error};

pub const MAIN: &str = "MAIN";

pub struct Rule<'a> {
    pub form: &'a Form,
    pub module: &'a str,
    pub name: &'a str,
    /// Its name, with its module where another module has a rule of that name.
    pub label: String,
    pub comment: Option<&'a str>,
    /// `None` where it is computed.
    pub salience: Option<i64>,
    pub conditions: &'a [Form],
    pub actions: &'a [Form],
}

/// The module, if one is named, and the name of a construct.
pub fn name_of(construct: &Form) -> (Option<&str>, &str) {
    let name = construct.rest().first().map_or("", |name| &name.text);
    name.split_once("::").map_or((None, name), |(module, name)| (Some(module), name))
}

/// What follows a construct's name and comment.
pub fn body_of(construct: &Form) -> &[Form] {
    match construct.rest() {
        [_, comment, body @ ..] if comment.string().is_some() => body,
        rest => rest.get(1..).unwrap_or_default(),
    }
}

impl<'a> Rule<'a> {
    pub fn read(form: &'a Form, module: &'a str) -> Result<Self, Box<Diagnostic>> {
        let (name, body) = (name_of(form).1, body_of(form));
        let fail = |at: &Form, message: &str| Err(Box::new(syntax_error(at.span, message)));
        if name.is_empty() || name == "=>" {
            return fail(&form.items[0], "this rule has no name");
        }
        let Some(arrow) = body.iter().position(|form| form.text == "=>") else {
            return match form.descendants().find(|form| form.text == "=>") {
                Some(arrow) => fail(arrow, "this `=>` stands inside a condition: a `)` is missing before it"),
                None => fail(&form.items[1], "this rule has no `=>` between its conditions and its actions"),
            };
        };
        let (conditions, actions) = (&body[..arrow], &body[arrow + 1..]);
        if let Some(stray) = conditions.iter().find(|form| !form.is_list() && !form.is_variable() && form.text != "<-")
        {
            return fail(stray, "a condition stands in parentheses");
        }
        let declared = conditions.iter().filter(|form| form.head() == "declare").flat_map(Form::rest);
        let salience = declared.filter(|property| property.head() == "salience").flat_map(Form::rest).next();
        let salience = salience.map_or(Some(0), |salience| salience.text.parse().ok());
        let comment = form.items.get(2).and_then(Form::string).filter(|comment| !comment.is_empty());
        Ok(Self { form, module, name, label: name.into(), comment, salience, conditions, actions })
    }
}

/// The rules as they are defined one after another.
#[derive(Default)]
pub struct Definitions<'a> {
    rules: Vec<Option<Rule<'a>>>,
    places: FxHashMap<(&'a str, &'a str), usize>,
}

impl<'a> Definitions<'a> {
    /// Gives the earlier definition that this one replaces, and the report of that.
    pub fn define(&mut self, rule: Rule<'a>) -> Option<(Rule<'a>, Diagnostic)> {
        let (name, span) = (rule.name, rule.form.items[1].span);
        let place = self.places.insert((rule.module, name), self.rules.len());
        self.rules.push(Some(rule));
        let earlier = self.rules[place?].take()?;
        let subject = Subject::Text(name.into());
        let message = "this definition is replaced, and never fires".into();
        let related = vec![Related { subject: subject.clone(), span: earlier.form.items[1].span, message }];
        let message = format!("there is already a rule `{name}`, and CLIPS silently replaces it with this one");
        Some((earlier, Diagnostic { related, ..Diagnostic::new(Code::DuplicateName, subject, span, message) }))
    }

    /// After `clear` or `undefrule` a name may be used again on purpose.
    pub fn forget_names(&mut self) {
        self.places.clear();
    }

    pub fn finish(self) -> Vec<Rule<'a>> {
        let mut rules = self.rules.into_iter().flatten().collect_vec();
        let modules = rules.iter().map(|rule| (rule.name, rule.module)).unique().counts_by(|(name, _)| name);
        for rule in rules.iter_mut().filter(|rule| modules[rule.name] > 1) {
            rule.label = format!("{}::{}", rule.module, rule.name);
        }
        rules
    }
}
