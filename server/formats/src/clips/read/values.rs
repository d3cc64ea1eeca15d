//! The values that an expression can have. An unknown call can have any.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::form::Form;
use crate::clips::fields::{Field, Fields};

/// Variables, calls and branches are followed this far.
const MAX_DEPTH: usize = 24;

/// Built-in functions that never return a multifield.
#[rustfmt::skip]
const SINGLE_VALUED: &[&str] = &[
    "read", "readline", "read-number", "+", "-", "*", "/", "div", "mod", "min", "max", "abs", "round", "integer",
    "float", "str-cat", "sym-cat", "lowcase", "upcase", "sub-string", "str-length", "length$", "nth$", "gensym",
    "gensym*", "random", "time",
];

/// The variables of one rule or function.
#[derive(Default)]
pub struct Scope<'a> {
    /// What each is given by `bind`.
    bound: FxHashMap<&'a str, Vec<&'a [Form]>>,
    /// What each holds apart from that, as a parameter, a field of a pattern or a loop's counter.
    given: FxHashMap<&'a str, Field<'a>>,
    known: RefCell<FxHashMap<&'a str, Field<'a>>>,
}

impl<'a> Scope<'a> {
    /// `inputs` are the conditions or parameters.
    pub fn new(inputs: &'a [Form], body: &'a [Form], is_rule: bool) -> Self {
        let mut scope = Self::default();
        for input in inputs.iter().flat_map(Form::descendants) {
            if let Some(name) = input.variable() {
                scope.give(name, if is_rule && input.text.starts_with('?') { Field::ONE } else { Field::Many });
            }
        }
        for call in body.iter().flat_map(Form::descendants) {
            match (call.head(), call.rest()) {
                ("bind", [variable, values @ ..]) => {
                    scope.bound.entry(variable.variable().unwrap_or_default()).or_default().push(values)
                }
                ("foreach" | "progn$" | "loop-for-count", [counter, ..]) => {
                    let counter = counter.items.first().unwrap_or(counter);
                    scope.give(counter.variable().unwrap_or_default(), Field::Many);
                }
                _ => {}
            }
        }
        scope
    }

    fn give(&mut self, name: &'a str, field: Field<'a>) {
        let before = self.given.remove(name);
        self.given.insert(name, before.into_iter().fold(field, Field::or));
    }

    pub fn is_rebound(&self, name: &str) -> bool {
        self.bound.contains_key(name)
    }
}

#[derive(Default)]
pub struct Values<'a> {
    /// The parameters and body of each deffunction; `None` where there are several of one name.
    functions: FxHashMap<&'a str, Option<&'a [Form]>>,
    results: RefCell<FxHashMap<&'a str, Field<'a>>>,
    depth: Cell<usize>,
}

impl<'a> Values<'a> {
    pub fn define(&mut self, name: &'a str, definition: &'a [Form]) {
        self.functions.entry(name).and_modify(|only| *only = None).or_insert(Some(definition));
    }

    /// The fields of an assertion. CLIPS allows a `=` before a call, which is no field.
    pub fn fields(&self, forms: &'a [Form], scope: &Scope<'a>) -> Fields<'a> {
        let is_marker = |index: usize| forms[index].text == "=" && forms.get(index + 1).is_some_and(Form::is_list);
        (0..forms.len()).filter(|&index| !is_marker(index)).map(|index| self.of(&forms[index], scope)).collect()
    }

    fn of(&self, form: &'a Form, scope: &Scope<'a>) -> Field<'a> {
        if self.depth.get() == MAX_DEPTH {
            return Field::Many;
        }
        self.depth.update(|depth| depth + 1);
        let field = match form.variable() {
            Some(name) => self.of_variable(name, scope),
            None if form.is_list() => self.of_call(form, scope),
            None => Field::OneOf(vec![&form.text]),
        };
        self.depth.update(|depth| depth - 1);
        field
    }

    fn of_variable(&self, name: &'a str, scope: &Scope<'a>) -> Field<'a> {
        remembered(&scope.known, name, || {
            let bound = scope.bound.get(name).into_iter().flatten().map(|values| match values {
                [value] if !name.starts_with('*') && !name.contains(':') => self.of(value, scope),
                _ => Field::Many,
            });
            let given = scope.given.get(name).filter(|_| !name.starts_with('*')).cloned();
            bound.chain(given).reduce(Field::or).unwrap_or(Field::Many)
        })
    }

    fn of_call(&self, call: &'a Form, scope: &Scope<'a>) -> Field<'a> {
        match (call.head(), call.rest()) {
            ("if", [_, branches @ ..]) => {
                let mut branches = branches.get(1..).unwrap_or_default().splitn(2, |form| form.text == "else");
                let mut branch = || self.of_last(branches.next().unwrap_or_default(), scope);
                branch().or(branch())
            }
            ("return", [value]) => self.of(value, scope),
            (function, _) if SINGLE_VALUED.contains(&function) => Field::ONE,
            (function, _) => remembered(&self.results, function, || self.result(function).unwrap_or(Field::Many)),
        }
    }

    fn of_last(&self, actions: &'a [Form], scope: &Scope<'a>) -> Field<'a> {
        actions.last().map_or(Field::OneOf(vec!["FALSE"]), |last| self.of(last, scope))
    }

    fn result(&self, function: &str) -> Option<Field<'a>> {
        let (parameters, body) = (*self.functions.get(function)?)?.split_at_checked(1)?;
        let scope = Scope::new(parameters, body, false);
        let returns = body.iter().flat_map(Form::descendants).filter(|form| form.head() == "return");
        Some(returns.map(|exit| self.of(exit, &scope)).fold(self.of_last(body, &scope), Field::or))
    }
}

/// What depends on itself can be anything.
fn remembered<'a>(
    known: &RefCell<FxHashMap<&'a str, Field<'a>>>,
    name: &'a str,
    compute: impl FnOnce() -> Field<'a>,
) -> Field<'a> {
    if let Some(field) = known.borrow().get(name) {
        return field.clone();
    }
    known.borrow_mut().insert(name, Field::Many);
    let field = compute();
    known.borrow_mut().insert(name, field.clone());
    field
}
