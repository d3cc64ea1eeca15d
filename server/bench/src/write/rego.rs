//! Rego, with the findings in `input`. A constraint becomes a rule for `invalid`.

use std::collections::HashSet;

use itertools::Itertools;

use crate::base::{Base, GRADES, Test, Value};

pub fn lines(base: &Base) -> Vec<String> {
    let concluded: HashSet<&String> = base.rules().map(|rule| &rule.name).collect();
    let read = |name: &String| if concluded.contains(name) { name.clone() } else { format!("input.{name}") };
    let mut lines = vec!["package rules".to_string()];
    // Rego has no `or`. A list of the alternatives does for one, once none of them can be undefined.
    lines.extend(base.rules().flat_map(|rule| &rule.any).unique().map(|name| format!("default {name} := false")));
    lines.extend(base.rules().map(|rule| {
        let tests = rule.all.iter().map(|test| match test {
            Test::Is(name) => read(name),
            Test::Not(name) => format!("not {}", read(name)),
            Test::Within(name, low, high) => format!("input.{name} >= {low}; input.{name} <= {high}"),
        });
        let any = (!rule.any.is_empty()).then(|| format!("true in [{}]", rule.any.join(", ")));
        let value = match rule.value {
            Value::True => String::new(),
            Value::False => " := false".into(),
            Value::Grade(grade) => format!(" := \"{}\"", GRADES[grade]),
        };
        format!("{}{value} if {{ {} }}", rule.name, tests.chain(any).join("; "))
    }));
    lines.extend(base.constraints().map(|constraint| {
        let not = if constraint.required { "not " } else { "" };
        format!("invalid if {{ input.{}; {not}input.{} }}", constraint.premise, constraint.other)
    }));
    lines
}
