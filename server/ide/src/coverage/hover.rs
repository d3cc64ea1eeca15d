//! The execution paths to and through what the cursor is on, and its coverage.

use itertools::Itertools;
use rulelens_model::graph::{self, Count, Parts};
use rulelens_model::{ItemId, NameId, Role, Value};
use rulelens_testing::run::{Figures, LastRun, Outcome};

use super::lenses::{firing, summary};
use crate::wording::{counted, grouped};
use crate::{Model, Project, Target, markdown};

const MOST_VALUES: usize = 12;
const MOST_DIGITS: usize = 150;

pub fn hover(project: &Project, target: Target) -> Vec<String> {
    let (model, last) = (project.model(), project.coverage.last());
    let base = model.base();
    let (target, coverage) = match target {
        Target::Name(name) if base.declaration(name).is_some() => return about_name(project, name),
        Target::Item(id) if !base.item(id).conclusions().is_empty() => {
            (graph::Target::Item(id), last.and_then(|last| of_rule(model, last, id)))
        }
        Target::Item(id) => return Vec::from_iter(last.and_then(|last| of_test(last, id))),
        Target::Node(id, node) => {
            let parts = Parts::of(base, base.item(id));
            let Some(place) = parts.enclosing(base.item(id), node) else { return Vec::new() };
            // Inside a leaf such as a `not`, the figures would be those of the whole leaf.
            if parts[place].node != node {
                return Vec::new();
            }
            let coverage = last.and_then(|last| match last.fresh(id) {
                Some(figures) if place > 0 => Some(format!("true in {}", share(last, *figures.counts.get(place)?))),
                _ => of_rule(model, last, id),
            });
            (graph::Target::Part(id, node), coverage)
        }
        Target::Name(_) => return Vec::new(),
    };
    vec![paths(project, &target), coverage_line(coverage)]
}

fn about_name(project: &Project, name: NameId) -> Vec<String> {
    let (base, last) = (project.model().base(), project.coverage.last());
    let figures = last.and_then(|last| Some((last, last.name(name)?)));
    let concluded = |value: &Option<Value>| {
        let ((last, figures), spelt) = (figures?, value.as_ref().map(Value::to_string));
        figures.counts.iter().find(|(own, _)| *own == spelt).map(|(_, count)| share(last, *count))
    };
    let stale = || last.filter(|_| figures.is_none()).map(|_| "stale, as the rules have changed since".to_string());
    // Feature and parameter models have no paths to count.
    let has_rules = base.items().any(|(_, item)| !item.conclusions().is_empty());
    let mut sections = Vec::from_iter(has_rules.then(|| paths(project, &graph::Target::Name(name))));
    if base.is_finding(name) {
        sections.extend(concluded(&Some(Value::TRUE)).map(|share| coverage_line(Some(format!("true in {share}")))));
        return sections;
    }
    match project.coverage.paths.lock().by_value(base, name).as_slice() {
        [(value, _)] => {
            sections.push(coverage_line(concluded(value).map(|it| format!("concluded in {it}")).or_else(stale)))
        }
        values => {
            let lines = values.iter().take(MOST_VALUES).map(|(value, count)| {
                let coverage = concluded(value).map(|share| format!(", concluded in {share}")).unwrap_or_default();
                format!("- {}: {}{coverage}", markdown::code(&value.iter().join("")), spell(count, "path"))
            });
            let more = (values.len() > MOST_VALUES).then(|| format!("- and {} more", values.len() - MOST_VALUES));
            sections.push(lines.chain(more).join("\n"));
            sections.extend(figures.is_none().then(|| coverage_line(stale())));
        }
    }
    sections
}

fn paths(project: &Project, target: &graph::Target) -> String {
    let (base, mut counts) = (project.model().base(), project.coverage.paths.lock());
    let (to, through) = (counts.to(base, target), counts.through(base, target));
    match (target, &to) {
        (graph::Target::Name(name), _) if base.is_finding(*name) => {
            format!("**{}** through it to the classes", spell(&through, "execution path"))
        }
        (graph::Target::Name(name), Count::Exact(_)) if base.role(*name) == Some(Role::Class) && to == through => {
            format!("**{}** to it", spell(&to, "execution path"))
        }
        (_, Count::Cyclic) => "No count of execution paths: it is on or after a cycle.".into(),
        _ => format!(
            "**{}** to it · {} through it to the classes",
            spell(&to, "execution path"),
            spell(&through, "path")
        ),
    }
}

fn spell(count: &Count, noun: &str) -> String {
    match count {
        Count::Exact(exact) => match exact.to_string() {
            digits if digits == "1" => format!("1 {noun}"),
            digits if digits.len() <= MOST_DIGITS => format!("{digits} {noun}s"),
            digits => format!("about {}.{} × 10^{} {noun}s", &digits[..1], &digits[1..3], digits.len() - 1),
        },
        Count::TooMany => format!("too many {noun}s to count"),
        Count::Cyclic => format!("uncounted {noun}s (a cycle)"),
    }
}

fn share(last: &LastRun, count: u64) -> String {
    format!("{} of {}", grouped(count), counted(last.run.counted, "case"))
}

fn coverage_line(coverage: Option<String>) -> String {
    format!("Coverage: {}", coverage.as_deref().unwrap_or("not run yet"))
}

fn of_rule(model: &Model, last: &LastRun, rule: ItemId) -> Option<String> {
    match last.figures(model.base(), rule) {
        Figures::Fresh(figures) => Some(summary(model, last, rule, figures)),
        Figures::Stale(figures) => Some(format!("stale; {} before the edit", firing(last, figures))),
        Figures::Unknown => None,
    }
}

fn of_test(last: &LastRun, test: ItemId) -> Option<String> {
    let result = last.test(test)?;
    let outcome = match (&result.problem, result.outcome) {
        (Some(problem), _) => markdown::escape(&problem.to_string()),
        (None, Outcome::Passed) => "passed".into(),
        (None, _) => "inconclusive, as it expects nothing".into(),
    };
    Some(format!("Last run: {outcome}"))
}
