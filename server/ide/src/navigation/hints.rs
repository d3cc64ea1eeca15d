//! Counts of execution paths, for showing in the text.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::graph::{Count, Target};
use rulelens_model::{Place, Role};
use rulelens_syntax::{Symbol, Usage};

use super::xml::is_xml;
use crate::{Model, Project, counted};

/// A longer number would push the rule out of view.
const MAX_DIGITS: usize = 9;

/// The paths to each rule and to each declared class or hypothesis, by the offset at which it ends.
pub fn path_hints(project: &Project, path: &Path, bytes: Range<usize>) -> Vec<(usize, String)> {
    // Editors turn hints on by language, and to them DMN is any XML.
    if is_xml(path) {
        return Vec::new();
    }
    let (model, base) = (project.model(), project.model().base());
    let rules = model.items_in(path, bytes.clone()).into_iter().filter(|&id| base.item(id).as_rule().is_some());
    let rules = rules.map(|id| (base.item(id).span, Target::Item(id)));
    let words = model.program().into_iter().flat_map(|program| program.occurrences_near(path, bytes.clone()));
    let names = words.filter(|word| word.usage == Usage::Declares).filter_map(|word| match word.symbol {
        Symbol::Name(name) if base.role(name)? != Role::Finding => Some((word.span, Target::Name(name))),
        _ => None,
    });
    let mut counts = project.coverage.paths.lock();
    let hints = rules.chain(names).filter_map(|(span, target)| {
        let end = Some(past_type(model, &model.locate(span)?)).filter(|end| (bytes.start..=bytes.end).contains(end))?;
        Some((end, briefly(&counts.to(base, &target))?))
    });
    hints.sorted().collect()
}

/// The end of the place or, so as not to part a name from its type, of the declaration.
fn past_type(model: &Model, Place { file, bytes }: &Place) -> usize {
    let is_typed = model.text(file).and_then(|text| text.get_byte(bytes.end)) == Some(b':');
    let statement = model.program().filter(|_| is_typed).and_then(|it| it.statements(file, bytes.clone()).pop());
    statement.map_or(bytes.end, |statement| statement.bytes.end)
}

fn briefly(count: &Count) -> Option<String> {
    match count {
        Count::Exact(exact) => Some(match exact.to_string() {
            digits if digits.len() <= MAX_DIGITS => counted(digits, "path"),
            digits => format!("{}.{} × 10^{} paths", &digits[..1], &digits[1..2], digits.len() - 1),
        }),
        Count::TooMany => Some("too many paths to count".into()),
        Count::Cyclic => None,
    }
}
