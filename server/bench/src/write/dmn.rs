//! DMN, with a decision table for each concluded name and a row on each line.

use std::collections::HashMap;

use itertools::Itertools;

use super::Listing;
use crate::base::{Base, GRADES, Rule, Test, Value};

pub fn listing(base: &Base) -> Listing {
    let mut listing = Listing::default();
    listing.add(r#"<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="m" namespace="m">"#);
    let type_of = |is_number| if is_number { "number" } else { "boolean" };
    let types: HashMap<&String, &str> = base.findings().map(|it| (&it.name, type_of(it.max.is_some()))).collect();
    for name in base.findings().map(|finding| &finding.name) {
        let variable = format!(r#"<variable name="{name}" typeRef="{}"/>"#, types[name]);
        listing.add(format!(r#"<inputData id="{name}" name="{name}">{variable}</inputData>"#));
    }
    for (name, rules) in &base.rules().chunk_by(|rule| &rule.name) {
        let rules = rules.collect_vec();
        let columns = rules.iter().flat_map(|rule| rule.all.iter().map(Test::name).chain(&rule.any)).unique();
        let columns = columns.collect_vec();
        let is_graded = matches!(rules[0].value, Value::Grade(_));
        let (ty, policy) = if is_graded { ("string", "UNIQUE") } else { ("boolean", "ANY") };
        listing.add(format!(r#"<decision id="{name}" name="{name}"><variable name="{name}" typeRef="{ty}"/>"#));
        for &column in &columns {
            let kind = if types.contains_key(column) { "requiredInput" } else { "requiredDecision" };
            listing.add(format!(r##"<informationRequirement><{kind} href="#{column}"/></informationRequirement>"##));
        }
        listing.add(format!(r#"<decisionTable hitPolicy="{policy}">"#));
        for &column in &columns {
            let ty = types.get(column).unwrap_or(&"boolean");
            listing.add(format!(
                r#"<input><inputExpression typeRef="{ty}"><text>{column}</text></inputExpression></input>"#
            ));
        }
        let default = if is_graded { String::new() } else { entry("defaultOutputEntry", "false") };
        listing.add(format!(r#"<output typeRef="{ty}">{default}</output>"#));
        for rule in rules {
            listing.add_statement(row(rule, rule.any.first(), &columns));
            listing.lines.extend(rule.any.iter().skip(1).map(|alternative| row(rule, Some(alternative), &columns)));
        }
        listing.add("</decisionTable></decision>");
    }
    listing.add("</definitions>");
    listing
}

fn row(rule: &Rule, alternative: Option<&String>, columns: &[&String]) -> String {
    let cell = |column: &&String| match rule.all.iter().find(|test| test.name() == *column) {
        Some(Test::Within(_, low, high)) => format!("[{low}..{})", high + 1),
        Some(Test::Not(_)) => "false".into(),
        None if alternative != Some(column) => "-".into(),
        _ => "true".into(),
    };
    let output = match rule.value {
        Value::Grade(grade) => format!("\"{}\"", GRADES[grade]),
        value => (value == Value::True).to_string(),
    };
    let cells = columns.iter().map(|column| entry("inputEntry", &cell(column))).join("");
    format!("<rule>{cells}{}</rule>", entry("outputEntry", &output))
}

fn entry(tag: &str, text: &str) -> String {
    format!("<{tag}><text>{text}</text></{tag}>")
}
