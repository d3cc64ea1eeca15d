//! The rule language, one statement a line.

use itertools::Itertools;

use super::{Format, Listing};
use crate::base::{Base, File, GRADES, Rule, Test, Value};

pub fn listings(base: &Base) -> Vec<Listing> {
    let mut numbers = 0..;
    let imports =
        |index| (1..base.files.len()).filter(move |_| index == 0).map(|part| Format::Rulebase.file_name(part));
    base.files.iter().enumerate().map(|(index, file)| listing(file, imports(index), &mut numbers)).collect()
}

fn listing(file: &File, imports: impl Iterator<Item = String>, numbers: impl Iterator<Item = usize>) -> Listing {
    let mut lines = imports.map(|path| format!("import \"{path}\"")).collect_vec();
    lines.extend(file.findings.iter().map(|finding| match finding.max {
        Some(max) => format!("finding {}: int 0..{max}", finding.name),
        None => format!("finding {}", finding.name),
    }));
    lines.extend(file.classes.iter().map(|class| match class.graded {
        true => format!("class {}: {}", class.name, GRADES.join(" | ")),
        false => format!("class {}", class.name),
    }));
    let statements = (lines.len()..).take(file.rules.len()).collect();
    lines.extend(file.rules.iter().zip(numbers).map(|(each, number)| rule(&format!("r{number}"), each)));
    lines.extend(file.constraints.iter().map(|constraint| {
        let not = if constraint.required { "" } else { "not " };
        format!("constraint: {} implies {not}{}", constraint.premise, constraint.other)
    }));
    Listing { lines, statements }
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
