//! What can be done at the cursor.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Change, Fix};

use crate::{Action, ActionKind, Command, Fault, Project, Report, Workspace, allow, coverage, explain};

pub const FIX_ALL: &str = "rulelens.fixAll";
pub const EXPLAIN: &str = "rulelens.explain";

/// A selection may span a whole file, and a menu of all its fixes would help nobody.
const MAX_FAULTS: usize = 10;

/// Each action with the diagnostic that it answers, if any. Where there is one, this waits for the verifier.
pub fn actions(
    workspace: &Workspace,
    project: &Project,
    path: &Path,
    bytes: Range<usize>,
) -> Vec<(Action, Option<Report>)> {
    let mut faults = workspace.faults_at(path, bytes.clone());
    faults.sort_by_cached_key(|fault| (std::cmp::Reverse(fault.severity), fault.bytes().len()));
    faults.truncate(MAX_FAULTS);
    let answering = |fault: &Fault, actions: Vec<Action>| {
        let cause = fault.report();
        actions.into_iter().map(move |action| (action, cause.clone())).collect_vec()
    };
    let mut actions = faults.iter().flat_map(|fault| answering(fault, repairs(fault))).collect_vec();
    let has_safe_fix = faults.iter().any(|fault| fault.diagnostic().fixes.iter().any(|fix| fix.safe));
    let fix_all = (has_safe_fix && !workspace.imports().is_imported(path))
        .then(|| Action::running(Command::new("Apply all safe fixes in this file", FIX_ALL)));
    let others =
        coverage::actions(project, path, bytes.clone()).into_iter().chain(offer_to_explain(project, path, bytes.start));
    actions.extend(others.chain(fix_all).map(|action| (action, None)));
    actions.extend(faults.iter().flat_map(|fault| answering(fault, Vec::from_iter(allow::action(fault)))));
    actions.into_iter().unique_by(|(action, _)| action.title.clone()).collect()
}

fn repairs(fault: &Fault) -> Vec<Action> {
    let project = fault.project;
    let action = |fix: Fix| {
        let is_preferred = fix.safe || matches!(fix.change, Change::Respell { .. });
        Some(Action { is_preferred, ..Action::editing(fix.title, project.model().source().rewrite(&fix.change)?) })
    };
    project.fixes(fault.diagnostic()).into_iter().filter_map(action).collect()
}

fn offer_to_explain(project: &Project, path: &Path, offset: usize) -> Option<Action> {
    explain::test_at(project.model(), path, offset)?;
    Some(Action { kind: ActionKind::Refactor, ..Action::running(Command::new("Explain this test", EXPLAIN)) })
}
