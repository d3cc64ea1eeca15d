//! The cases that a view offers by name: the inline tests, and the witnesses of faults.

use itertools::Itertools;
use rulelens_model::{Given, ItemId, ItemKind, Span, Subject};

use crate::{Fault, Model, Project, Workspace};

/// Of tests, and of witnesses.
const MOST_OFFERED: usize = 200;

pub struct NamedCase {
    /// It outlives edits, so an editor can ask for the case by it.
    pub label: String,
    pub is_witness: bool,
    pub span: Span,
}

pub fn named_cases(workspace: &Workspace, project: &Project) -> Vec<NamedCase> {
    let model = project.model();
    let tests =
        tests(model).map(|(label, id)| NamedCase { label, is_witness: false, span: model.base().item(id).span });
    let witnesses = witnessed(workspace, project).into_iter();
    let witnesses =
        witnesses.map(|(label, fault)| NamedCase { label, is_witness: true, span: fault.diagnostic().span });
    tests.take(MOST_OFFERED).chain(witnesses).collect()
}

pub fn case_named(workspace: &Workspace, project: &Project, label: &str) -> Option<Vec<Given>> {
    let model = project.model();
    if let Some((_, id)) = tests(model).find(|(own, _)| own == label)
        && let ItemKind::Test(test) = &model.base().item(id).kind
    {
        return Some(test.given.clone());
    }
    // Until the proofs are done, a witness may be of an earlier text.
    let (_, fault) =
        witnessed(workspace, project).into_iter().find(|(own, _)| own == label && project.is_finished())?;
    project.whole_case(fault.diagnostic().witness.as_ref()?)
}

/// Those of this project alone, since the ids in another's mean nothing here.
pub(super) fn faults<'a>(workspace: &'a Workspace, project: &Project) -> Vec<Fault<'a>> {
    let all = project.model().files().sorted().flat_map(|file| workspace.faults(file));
    all.filter(|fault| std::ptr::eq(fault.project, project)).collect()
}

fn tests(model: &Model) -> impl Iterator<Item = (String, ItemId)> {
    let tests = model.base().items_in_order(|item| matches!(item.kind, ItemKind::Test(_)));
    tests.into_iter().filter_map(|id| Some((model.subject(&Subject::Item(id))?, id)))
}

fn witnessed<'a>(workspace: &'a Workspace, project: &Project) -> Vec<(String, Fault<'a>)> {
    let witnessed = faults(workspace, project).into_iter().filter(|fault| fault.diagnostic().witness.is_some());
    let labelled = witnessed.filter_map(|fault| {
        let diagnostic = fault.diagnostic();
        Some((format!("{}: {}", diagnostic.code, project.model().subject(&diagnostic.subject)?), fault))
    });
    labelled.unique_by(|(label, _)| label.clone()).take(MOST_OFFERED).collect()
}
