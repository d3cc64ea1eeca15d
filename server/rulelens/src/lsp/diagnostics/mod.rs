//! Publishes diagnostics: at once after an edit, then less often, and only when they have changed.

mod spelling;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rulelens_ide::{Fault, Format, Report, Workspace};
use serde::Serialize;
use serde_json::json;

use self::spelling::note_left_out;
pub use self::spelling::spell;
use super::Session;
use super::progress::Busy;
use super::types::{Code, Diagnostic, MessageType, Range, Uri};
use crate::files;

/// VS Code underlines no more than this in one file, and sending more at each keystroke would make typing lag.
const MAX_SHOWN: usize = 500;
/// Where some are left out, others are chosen once the user has moved this many lines.
const STRIDE: usize = 25;
/// The first publications after an edit hold what it caused.
const PROMPT_PUBLICATIONS: usize = 3;
const PAUSE: Duration = Duration::from_millis(200);
const LONG_PAUSE: Duration = Duration::from_secs(1);

pub struct Publisher<'a> {
    session: &'a Session,
    published: BTreeMap<Arc<Path>, Published>,
    /// Since when each file's next publication has been put off.
    postponed: BTreeMap<Arc<Path>, Instant>,
    imported_waiting: Option<Instant>,
    busy: Busy<'a>,
}

struct Published {
    uri: Uri,
    state: State,
    diagnostics: Vec<Diagnostic>,
    /// The edition that these were sent for.
    sent_for: Option<Edition>,
    /// How many times they have been worked out since the last change.
    count: usize,
    /// The line that they were chosen around, if some were left out.
    chosen_at: Option<usize>,
}

/// When a document was opened, and its version.
type Edition = (Instant, i32);

/// All that a file's publication depends on.
#[derive(PartialEq)]
struct State {
    edition: Option<Edition>,
    is_finished: bool,
    stamp: (Vec<u64>, bool),
}

/// Owns its text, so that it can be spelled out and sent while the next edit is made.
struct Draft {
    path: Arc<Path>,
    uri: Uri,
    state: State,
    reports: Vec<Report>,
    left_out: usize,
    focus: usize,
}

/// The user has gone from one line to another.
pub fn follow(session: &Session, from: usize, to: usize) {
    if from / STRIDE != to / STRIDE {
        session.publication_due.ring_within(PAUSE);
    }
}

impl<'a> Publisher<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self {
            session,
            published: BTreeMap::new(),
            postponed: BTreeMap::new(),
            imported_waiting: None,
            busy: Busy::default(),
        }
    }

    pub fn publish(&mut self) {
        let (session, workspace) = (self.session, self.session.read());
        for (file, cause) in workspace.settings().take_errors() {
            let message = format!("{}: {cause}. The default settings apply meanwhile.", files::shown(&file));
            session.show(MessageType::Error, message);
        }
        let open = Vec::from_iter(session.documents.lock().keys().cloned());
        let with_imported = self.are_imported_files_due();
        let is_gone = |path: &Path| workspace.project(path).is_none();
        self.postponed.retain(|path, _| !is_gone(path));
        let is_due = |last: &Published| with_imported || last.state.edition.is_some();
        for (_, gone) in self.published.extract_if(.., |path, last| is_due(last) && is_gone(path)) {
            publish(session, gone.uri, None, &[]);
        }
        let is_busy = !workspace.unfinished_projects().is_empty() || workspace.has_unloaded_importers();
        let imported = workspace.files().take_while(|_| with_imported).filter(|file| !open.contains(file));
        let mut drafts = Vec::new();
        for path in open.iter().chain(imported).filter(|path| !is_gone(path)) {
            // Whoever waits to write has the rest published afterwards.
            if session.interruption.load(Ordering::Relaxed) {
                break;
            }
            drafts.extend(self.draft(&workspace, path));
        }
        drop(workspace);
        drafts.into_iter().for_each(|draft| self.send(draft));
        self.busy.update(session, is_busy).inspect(|&delay| session.publication_due.ring_within(delay));
    }

    /// Files that are not open are looked at after a pause, so that a keystroke costs no pass over all of them.
    fn are_imported_files_due(&mut self) -> bool {
        let rest = PAUSE.checked_sub(self.imported_waiting.get_or_insert_with(Instant::now).elapsed());
        match rest {
            Some(rest) => self.session.publication_due.ring_within(rest),
            None => self.imported_waiting = None,
        }
        rest.is_none()
    }

    fn draft(&mut self, workspace: &Workspace, path: &Arc<Path>) -> Option<Draft> {
        let open = self.session.documents.lock().get(path).map(|open| ((open.opened, open.version), open.focus));
        // Proofs go on meanwhile. In this order, the faults can only be newer than the state says.
        let (is_finished, stamp) = (workspace.is_finished(path), workspace.stamp(path));
        let state = State { edition: open.map(|(edition, _)| edition), is_finished, stamp };
        let last = self.published.get(path);
        let focus = open.map_or(0, |(_, line)| line);
        let is_near = |line: usize| line.abs_diff(focus) < STRIDE;
        if last.is_some_and(|last| last.state == state && last.chosen_at.is_none_or(is_near)) {
            return None;
        }
        let waited = self.postponed.entry(path.clone()).or_insert_with(Instant::now).elapsed();
        if let Some(rest) = delay(last, &state, Format::of(path)).checked_sub(waited).filter(|it| !it.is_zero()) {
            self.session.publication_due.ring_within(rest);
            return None;
        }
        self.postponed.remove(path);
        let offset = workspace.buffer(path).map_or(0, |text| text.line_to_byte(focus.min(text.len_lines())));
        // One place is kept for the note that counts the others.
        let (faults, left_out) = workspace.most_useful_faults(path, offset, MAX_SHOWN - 1);
        let reports = faults.iter().filter_map(Fault::report).collect();
        Some(Draft { path: path.clone(), uri: self.session.uri(path), state, reports, left_out, focus })
    }

    fn send(&mut self, Draft { path, uri, state, reports, left_out, focus }: Draft) {
        let mut diagnostics = Vec::from_iter(reports.iter().map(|report| spell(self.session, report)));
        diagnostics.extend((left_out > 0).then(|| note_left_out(left_out)));
        let (last, version) = (self.published.remove(&path), state.edition.map(|(_, version)| version));
        let mut sent_for = last.as_ref().and_then(|last| last.sent_for);
        let count = 1 + last.as_ref().filter(|last| last.is_on_the_way_to(&state)).map_or(0, |last| last.count);
        if dead_rules(last.as_ref().map_or(&[][..], |last| &last.diagnostics)).ne(dead_rules(&diagnostics)) {
            self.session.refresh_tokens();
        }
        let is_news = last.map_or(!diagnostics.is_empty(), |last| last.diagnostics != diagnostics);
        // Each version gets its diagnostics in the end, even if they are those of the one before.
        if is_news || (state.is_finished && sent_for != state.edition) {
            publish(self.session, uri.clone(), version, &diagnostics);
            sent_for = state.edition;
        }
        if let Some(version) = version.filter(|_| state.is_finished) {
            self.session.notify("rulelens/analyzed", json!({"uri": uri, "version": version}));
        }
        let chosen_at = (left_out > 0).then_some(focus);
        self.published.insert(path, Published { uri, state, diagnostics, sent_for, count, chosen_at });
    }
}

impl Published {
    fn is_on_the_way_to(&self, next: &State) -> bool {
        self.state.edition == next.edition && !self.state.is_finished
    }
}

/// How long to put off a publication, in the hope of a more complete one.
fn delay(last: Option<&Published>, next: &State, format: &Format) -> Duration {
    match last {
        _ if next.is_finished || next.edition.is_none() => Duration::ZERO,
        None => PAUSE,
        // A file that is read anew starts without verdicts, which would make its squiggles flicker.
        Some(_) if !format.is_rule_language() => LONG_PAUSE,
        Some(last) if last.is_on_the_way_to(next) && last.count >= PROMPT_PUBLICATIONS => PAUSE,
        Some(_) => Duration::ZERO,
    }
}

/// Semantic tokens dim these.
fn dead_rules(diagnostics: &[Diagnostic]) -> impl Iterator<Item = Range> {
    let code = Some(Code::String(rulelens_ide::model::Code::DeadRule.to_string()));
    diagnostics.iter().filter(move |it| it.code == code).map(|it| it.range)
}

fn publish(session: &Session, uri: Uri, version: Option<i32>, diagnostics: &[Diagnostic]) {
    #[derive(Serialize)]
    struct Params<'a> {
        uri: Uri,
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<i32>,
        diagnostics: &'a [Diagnostic],
    }
    session.notify("textDocument/publishDiagnostics", Params { uri, version, diagnostics });
}
