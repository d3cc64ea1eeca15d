//! Reads the product's reports as faults of the model.

use rulelens_ide::model::{Code, Severity};
use rulelens_ide::{Location, Report};
use rulelens_reference::{Fault, Name, Statement, Value};

use crate::seeds::{Notes, Sample};

/// Each report with the fault that it stands for. One that stands for none is a mismatch.
pub fn faults<'a>(sample: &Sample, reports: &'a [Report], notes: &mut Notes) -> Vec<(Fault, &'a Report)> {
    let mut read = |report: &'a Report| {
        let Some(fault) = sample.fault(report) else {
            notes.mismatch(format!("unexpected {}", report.code), describe(report));
            return None;
        };
        if let Some(subject) = sample.subject(&fault).filter(|subject| report.subject.as_ref() != Some(subject)) {
            notes.mismatch(format!("subject of {}", report.code), format!("not {subject}: {}", describe(report)));
        }
        Some((fault, report))
    };
    reports.iter().filter_map(&mut read).collect()
}

pub fn describe(report: &Report) -> String {
    let related = report.related.iter().map(|related| format!("\n    {:?} {}", related.at, related.message));
    let Report { code, at, subject, message, .. } = report;
    format!("{at:?} {code} {subject:?}: {message}{}", related.collect::<String>())
}

impl Sample<'_> {
    pub fn statement(&self, at: &Location) -> Option<Statement> {
        self.printed.statement_at(at.place.bytes.start)
    }

    /// The statements at a report's related locations.
    pub fn blamed(&self, report: &Report) -> Vec<Statement> {
        report.related.iter().filter_map(|related| self.statement(&related.at)).collect()
    }

    fn fault(&self, report: &Report) -> Option<Fault> {
        use Statement::{Assertion, Constraint, Rule};
        let about = || self.name_and_value(report.subject.as_deref()?);
        Some(match (report.code, self.statement(&report.at)) {
            (Code::DanglingCondition, _) => Fault::DanglingCondition(self.first_named(report, self.base.read_names())?),
            (Code::Cycle, _) => {
                let cycles = self.base.cycles();
                let name = self.first_named(report, cycles.iter().flat_map(|cycle| cycle.names.clone()))?;
                let cycle = cycles.into_iter().find(|cycle| cycle.names.contains(name))?;
                Fault::Cycle(Some(cycle).filter(|cycle| cycle.has_meaning == (report.severity == Severity::Warning))?)
            }
            (Code::Contradiction, Some(Rule(rule))) => {
                let concluded = self.base.rules[rule].conclusions.iter().map(|conclusion| conclusion.name);
                Fault::Contradiction(rule, self.first_named(report, concluded)?)
            }
            (Code::DeadRule, Some(Rule(rule))) => Fault::DeadRule(rule),
            (Code::RedundantRule, Some(Rule(rule))) => Fault::RedundantRule(rule),
            (Code::RedundantCondition, Some(Rule(rule))) => Fault::RedundantCondition(rule, self.part(&report.at)?),
            (Code::Ambiguity, Some(Rule(rule))) => Fault::Ambiguity(rule),
            (Code::UselessConclusion, _) => about().map(|(name, word)| Fault::UselessConclusion(name, word))?,
            (Code::UnusedFinding, _) => Fault::UnusedFinding(about()?.0),
            (Code::UnreachableClass, _) => about().map(|(name, value)| Fault::UnreachableClass(name, value))?,
            (Code::MissingRule, _) => Fault::MissingRule(about()?.0),
            (Code::FailedAssertion, Some(Assertion(assertion))) => Fault::FailedAssertion(assertion),
            (Code::NoValidCase, _) => Fault::NoValidCase,
            (Code::DeadValue, _) => {
                about().map(|(name, value)| Fault::DeadValue(name, value.unwrap_or(Value::TRUE)))?
            }
            (Code::ForcedValue, _) => about().map(|(name, v)| Fault::ForcedValue(name, v.unwrap_or(Value::TRUE)))?,
            (Code::RedundantConstraint, Some(Constraint(constraint))) => Fault::RedundantConstraint(constraint),
            _ => return None,
        })
    }

    /// What scripts are told that a fault on a statement is about.
    fn subject(&self, fault: &Fault) -> Option<String> {
        let base = self.base;
        let (noun, statement, label) = match *fault {
            Fault::Contradiction(rule, _)
            | Fault::DeadRule(rule)
            | Fault::RedundantRule(rule)
            | Fault::RedundantCondition(rule, _)
            | Fault::Ambiguity(rule) => ("rule", Statement::Rule(rule), &base.rules[rule].label),
            Fault::FailedAssertion(i) => ("assertion", Statement::Assertion(i), &base.assertions[i].label),
            Fault::RedundantConstraint(i) => ("constraint", Statement::Constraint(i), &base.constraints[i].label),
            _ => return None,
        };
        Some(label.clone().unwrap_or_else(|| format!("{noun}@{}", self.printed.line(statement))))
    }

    /// Reads `name` or `name = value`.
    fn name_and_value(&self, subject: &str) -> Option<(Name, Option<Value>)> {
        let (name, value) = subject.split_once(" = ").map_or((subject, None), |(name, value)| (name, Some(value)));
        let declared = self.base.declarations.iter().map(|declaration| declaration.name);
        let name = declared.chain(self.base.conclusions().map(|c| c.name)).find(|known| *known == name)?;
        let value = value.map(|text| match (text.parse(), text.parse()) {
            (Ok(truth), _) => Value::Bool(truth),
            (_, Ok(whole)) => Value::int(whole),
            _ => Value::Text(text.to_string().leak()),
        });
        Some((name, value))
    }

    /// The first of the names that the message mentions.
    fn first_named(&self, report: &Report, names: impl IntoIterator<Item = Name>) -> Option<Name> {
        let places = names.into_iter().filter_map(|name| Some((report.message.find(&format!("`{name}"))?, name)));
        places.min().map(|(_, name)| name)
    }

    /// The part of a condition that is underlined, with or without its parentheses.
    fn part(&self, at: &Location) -> Option<Vec<usize>> {
        let underlined = &at.place.bytes;
        let parts = self.printed.parts.iter();
        let inside = parts.filter(|(_, bytes)| underlined.start <= bytes.start && bytes.end <= underlined.end);
        inside.max_by_key(|(_, bytes)| bytes.len()).map(|((_, path), _)| path.clone()).filter(|path| !path.is_empty())
    }
}
