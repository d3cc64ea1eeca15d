//! The words whose colour depends on what they mean.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Code, Subject};
use rulelens_syntax::TokenClass;

use super::spans::written_in;
use crate::{Model, Workspace};

/// On one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub bytes: Range<usize>,
    pub class: TokenClass,
    /// Its rule can never fire.
    pub is_dead: bool,
}

/// In order. The editor's own grammar colours keywords and constants, so those are given only in dead rules.
pub fn tokens(workspace: &Workspace, model: &Model, path: &Path, bytes: Range<usize>) -> Vec<Token> {
    let dead = dead_rules(workspace, model, path, &bytes);
    let classified = match model.program() {
        Some(program) => program.tokens(path, bytes),
        None => names(model, path, &bytes),
    };
    let token = |(bytes, class): (Range<usize>, TokenClass)| {
        let rule = dead.get(dead.partition_point(|rule| rule.end <= bytes.start));
        let is_dead = rule.is_some_and(|rule| rule.start <= bytes.start);
        let has_meaning = matches!(class, TokenClass::Name(..) | TokenClass::Let(_) | TokenClass::Value);
        (is_dead || has_meaning).then_some(Token { bytes, class, is_dead })
    };
    classified.into_iter().filter_map(token).collect()
}

fn names(model: &Model, path: &Path, bytes: &Range<usize>) -> Vec<(Range<usize>, TokenClass)> {
    let base = model.base();
    let spelt = written_in(model, path, bytes).into_iter().filter(|it| it.is_spelt_out && !it.place.bytes.is_empty());
    let words = spelt.filter(|it| !base.text(it.name).contains(['\r', '\n']));
    let classified = words.filter_map(|it| Some((it.place.bytes, TokenClass::Name(base.role(it.name)?, it.usage))));
    let in_order = classified.sorted_by_key(|(bytes, _)| bytes.start);
    in_order.coalesce(|one, next| if next.0.start < one.0.end { Ok(one) } else { Err((one, next)) }).collect()
}

fn dead_rules(workspace: &Workspace, model: &Model, path: &Path, bytes: &Range<usize>) -> Vec<Range<usize>> {
    // The diagnostic of a rule that is partly in view may be on its other part.
    let items = model.items_in(path, bytes.clone());
    let ends = items.first().into_iter().chain(items.last()).filter_map(|&id| model.locate(model.base().item(id).span));
    let widened = ends.fold(bytes.clone(), |all, end| all.start.min(end.bytes.start)..all.end.max(end.bytes.end));
    let faults = workspace.faults_at(path, widened);
    let rules = faults.iter().filter(|fault| fault.diagnostic().code == Code::DeadRule).filter_map(|fault| {
        let Subject::Item(id) = fault.diagnostic().subject else { return None };
        let model = fault.project.model();
        // Just after an edit, the verdict may be of an earlier rule with this id.
        let place = model.locate(model.base().get(id)?.span)?;
        (*place.file == *path && place.bytes.contains(&fault.bytes().start)).then_some(place.bytes)
    });
    rules.sorted_by_key(|rule| rule.start).collect()
}
