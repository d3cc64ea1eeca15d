//! Publishes diagnostics: at once after an edit, then less often, and only when they have changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rulelens_ide::model::{Code, Severity};
use rulelens_ide::{Fault, Format, Location, RelatedReport, Report, Workspace};
use serde_json::json;

use super::Session;
use super::features::help;
use super::types::{self, Diagnostic, DiagnosticSeverity, DiagnosticTag, MessageType, PublishDiagnosticsParams, Uri};
use crate::files;

/// VS Code shows no more than this for one file, and sending more at each keystroke would make typing lag.
const MAX_SHOWN: usize = 1000;
/// So many of those are chosen for being near the user rather than for being grave.
const NEAREST_SHOWN: usize = 300;
/// The first publications for a version hold what the edit caused.
const PROMPT_PUBLICATIONS: usize = 3;
const PAUSE: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Publisher {
    published: BTreeMap<Arc<Path>, Published>,
}

struct Published {
    uri: Uri,
    state: State,
    diagnostics: Vec<Diagnostic>,
    count: usize,
    time: Instant,
    outdated: Option<Instant>,
}

/// All that a file's publication depends on.
#[derive(PartialEq)]
struct State {
    version: Option<i32>,
    stamp: (Vec<u64>, bool),
    is_finished: bool,
}

/// Owns its text, so that it can be spelled out and sent while the next edit is made.
struct Draft {
    path: Arc<Path>,
    uri: Uri,
    state: State,
    reports: Vec<Report>,
    left_out: usize,
}

impl Published {
    /// How much longer its successor has to wait.
    fn delay(&mut self, next: &State, format: &Format) -> Option<Duration> {
        let is_prompt =
            self.state.version != next.version || self.state.is_finished || self.count < PROMPT_PUBLICATIONS;
        if next.is_finished {
            None
        } else if !format.is_rule_language() {
            // A file that is read anew starts without verdicts. To publish at once would make its squiggles flicker.
            PATIENCE.checked_sub(self.outdated.get_or_insert_with(Instant::now).elapsed())
        } else {
            PAUSE.checked_sub(self.time.elapsed()).filter(|_| !is_prompt)
        }
    }
}

impl Publisher {
    pub fn publish(&mut self, session: &Session) {
        let drafts = self.prepare(session, &session.read());
        self.send(session, drafts);
    }

    fn prepare(&mut self, session: &Session, workspace: &Workspace) -> Vec<Draft> {
        for (file, cause) in workspace.settings().take_errors() {
            let message = format!("{}: {cause}. The default settings apply meanwhile.", files::shown(&file));
            session.show(MessageType::Error, message);
        }
        for (_, gone) in self.published.extract_if(.., |path, _| workspace.project(path).is_none()) {
            publish(session, gone.uri, None, Vec::new());
        }
        let shown = workspace.files().filter(|path| workspace.project(path).is_some());
        shown.filter_map(|path| self.draft(session, workspace, path)).collect()
    }

    fn draft(&mut self, session: &Session, workspace: &Workspace, path: &Arc<Path>) -> Option<Draft> {
        // Proofs go on meanwhile. In this order, what is read can only be newer than the state says.
        let (version, is_finished, stamp) = (session.version(path), workspace.is_finished(path), workspace.stamp(path));
        let state = State { version, stamp, is_finished };
        if let Some(last) = self.published.get_mut(path) {
            if last.state == state {
                return None;
            }
            if let Some(delay) = last.delay(&state, Format::of(path)) {
                session.publication_due.ring_within(delay);
                return None;
            }
        }
        let focus = session.documents.lock().get(path).map_or(0, |open| open.focus);
        let focus = workspace.buffer(path).map_or(0, |text| text.line_to_byte(focus.min(text.len_lines())));
        let mut faults = workspace.faults(path);
        let left_out = faults.len().saturating_sub(MAX_SHOWN);
        if left_out > 0 {
            keep_most_useful(&mut faults, focus);
        }
        let reports = faults.iter().filter_map(Fault::report).collect();
        Some(Draft { path: path.clone(), uri: session.uri(path), state, reports, left_out })
    }

    fn send(&mut self, session: &Session, drafts: Vec<Draft>) {
        for Draft { path, uri, state, reports, left_out } in drafts {
            let mut diagnostics = Vec::from_iter(reports.iter().map(|report| spell(session, report)));
            diagnostics.extend((left_out > 0).then(|| note_left_out(left_out)));
            let last = self.published.remove(&path).filter(|last| last.state.version == state.version);
            let is_news = last.as_ref().is_none_or(|last| last.diagnostics != diagnostics);
            if is_news {
                publish(session, uri.clone(), state.version, diagnostics.clone());
            }
            if let Some(version) = state.version.filter(|_| state.is_finished) {
                session.notify("rulelens/analyzed", json!({"uri": uri, "version": version}));
            }
            let count = last.filter(|last| !last.state.is_finished).map_or(0, |last| last.count) + usize::from(is_news);
            self.published
                .insert(path, Published { uri, state, diagnostics, count, time: Instant::now(), outdated: None });
        }
    }
}

fn publish(session: &Session, uri: Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
    session.notify("textDocument/publishDiagnostics", PublishDiagnosticsParams { uri, version, diagnostics });
}

fn keep_most_useful(faults: &mut Vec<Fault>, focus: usize) {
    faults.sort_by_key(|fault| fault.place.bytes.start.abs_diff(focus));
    faults[NEAREST_SHOWN..].sort_by_key(|fault| Reverse(fault.severity));
    faults.truncate(MAX_SHOWN - 1);
    faults.sort_by_key(|fault| fault.place.bytes.start);
}

fn note_left_out(count: usize) -> Diagnostic {
    let message = format!("{} more diagnostics are not shown; `rulelens check` lists them all", count + 1);
    let severity = Some(DiagnosticSeverity::Information);
    Diagnostic { severity, source: Some("rulelens".into()), message: message.into(), ..Diagnostic::default() }
}

pub fn spell(session: &Session, report: &Report) -> Diagnostic {
    let range = |at: &Location| session.editor.encoding().range(&at.text, &at.place.bytes);
    let related = |related: &RelatedReport| types::DiagnosticRelatedInformation {
        location: types::Location { uri: session.uri(&related.at.place.file), range: range(&related.at) },
        message: related.message.clone(),
    };
    Diagnostic {
        range: range(&report.at),
        severity: Some(match report.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Info => DiagnosticSeverity::Information,
            Severity::Hint => DiagnosticSeverity::Hint,
        }),
        code: Some(types::Code::String(report.code.to_string())),
        code_description: help::link(session, report.code).map(|href| types::CodeDescription { href }),
        source: Some("rulelens".into()),
        message: report.message.clone().into(),
        tags: is_needless(report.code).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: (!report.related.is_empty()).then(|| report.related.iter().map(related).collect()),
        data: None,
    }
}

/// Editors fade such text.
fn is_needless(code: Code) -> bool {
    use Code::*;
    matches!(code, DeadRule | RedundantRule | RedundantCondition | RedundantConstraint | UnusedFinding | UnusedAllow)
}
