//! CLIPS, with an ordered fact for each name. A constraint becomes a rule that asserts `(invalid)`.

use itertools::Itertools;

use crate::base::{Base, GRADES, Test, Value};

/// One `defrule` each.
pub fn rules(base: &Base) -> Vec<String> {
    let rules = base.rules().enumerate().map(|(number, rule)| {
        let patterns = rule.all.iter().enumerate().map(|(index, test)| match test {
            Test::Is(name) => format!("({name})"),
            Test::Not(name) => format!("(not ({name}))"),
            Test::Within(name, low, high) => format!("({name} ?v{index}&:(<= {low} ?v{index} {high}))"),
        });
        let any = (!rule.any.is_empty()).then(|| format!("(or ({}))", rule.any.join(") (")));
        let fact = match rule.value {
            Value::True => rule.name.clone(),
            Value::False => format!("{} FALSE", rule.name),
            Value::Grade(grade) => format!("{} {}", rule.name, GRADES[grade]),
        };
        format!("(defrule r{number} {} => (assert ({fact})))", patterns.chain(any).join(" "))
    });
    let constraints = base.constraints().enumerate().map(|(number, constraint)| {
        let other = &constraint.other;
        let breach = if constraint.required { format!("(not ({other}))") } else { format!("({other})") };
        format!("(defrule c{number} ({}) {breach} => (assert (invalid)))", constraint.premise)
    });
    rules.chain(constraints).collect()
}

/// Commands that load the rules and run the cases.
pub fn batch(base: &Base, rules_file: &str, cases: impl Iterator<Item = Vec<u32>>) -> Vec<String> {
    let mut lines = vec![format!("(load* \"{rules_file}\")")];
    for case in cases {
        let facts = base.findings().zip(case).filter_map(|(finding, value)| match finding.max {
            Some(_) => Some(format!("({} {value})", finding.name)),
            None => (value == 1).then(|| format!("({})", finding.name)),
        });
        lines.push("(reset)".into());
        // The reader of commands slows down on long ones.
        lines.extend(facts.chunks(8).into_iter().map(|mut some| format!("(assert {})", some.join(" "))));
        lines.push("(run)".into());
    }
    lines
}
