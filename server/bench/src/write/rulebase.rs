//! The rule language, one statement a line.

use itertools::Itertools;

use crate::base::{File, GRADES, Rule, Test, Value};

/// The lines of a file, and the index of the one that holds its first rule.
pub fn lines(file: &File, imports: &[String], first_rule_number: usize) -> (Vec<String>, usize) {
    let mut lines = imports.iter().map(|path| format!("import \"{path}\"")).collect_vec();
    lines.extend(file.findings.iter().map(|finding| match finding.max {
        Some(max) => format!("finding {}: int 0..{max}", finding.name),
        None => format!("finding {}", finding.name),
    }));
    lines.extend(file.classes.iter().map(|class| match class.graded {
        true => format!("class {}: {}", class.name, GRADES.join(" | ")),
        false => format!("class {}", class.name),
    }));
    let first_rule_line = lines.len();
    lines.extend(file.rules.iter().zip(first_rule_number..).map(|(each, number)| rule(&format!("r{number}"), each)));
    lines.extend(file.constraints.iter().map(|constraint| {
        let not = if constraint.required { "" } else { "not " };
        format!("constraint: {} implies {not}{}", constraint.premise, constraint.other)
    }));
    (lines, first_rule_line)
}

pub fn rule(label: &str, rule: &Rule) -> String {
    let tests = rule.all.iter().map(|test| match test {
        Test::Is(name) => name.clone(),
        Test::Not(name) => format!("not {name}"),
        Test::Within(name, low, high) => format!("{name} in {low}..{high}"),
    });
    let any = (!rule.any.is_empty()).then(|| format!("({})", rule.any.join(" or ")));
    let conclusion = match rule.value {
        Value::True => rule.name.clone(),
        Value::False => format!("not {}", rule.name),
        Value::Grade(grade) => format!("{} = {}", rule.name, GRADES[grade]),
    };
    format!("rule {label}: if {} then {conclusion}", tests.chain(any).join(" and "))
}
