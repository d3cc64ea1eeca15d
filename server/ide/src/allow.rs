//! `# rulelens: allow(code)` comments, which silence one statement.

use rulelens_model::{Code, Diagnostic, Place, Severity, Span, Subject, TextEdit};
use rulelens_syntax::Allow;
use rustc_hash::FxHashSet;

use crate::document::line_break;
use crate::report::is_reading_error;
use crate::settings::parse_code;
use crate::{Action, Fault, Location, Project};

/// The codes that are silenced, each with the anchor of its statement.
pub(crate) struct Allows {
    comments: Vec<Allow>,
    silenced: FxHashSet<(u32, Code)>,
}

impl Allows {
    pub fn of(project: &Project) -> Self {
        let comments = project.model().program().map(|program| program.allows()).unwrap_or_default();
        let written = comments.iter().flat_map(|allow| allow.codes.iter().map(|(code, _)| (allow.silences, code)));
        let silenced = written.filter_map(|(anchor, code)| anchor.zip(Code::parse(code)));
        Self { silenced: silenced.filter(|&(_, code)| !is_reading_error(code)).collect(), comments }
    }

    pub fn silence(&self, diagnostic: &Diagnostic) -> bool {
        self.silenced.contains(&(diagnostic.span.anchor, diagnostic.code))
    }

    /// `found` is all that was found in the project, whether silenced or not.
    pub fn unused<'a>(&self, project: &Project, found: impl Iterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
        if self.comments.is_empty() {
            return Vec::new();
        }
        let found: FxHashSet<(u32, Code)> = found.map(|it| (it.span.anchor, it.code)).collect();
        // These keep other faults from being found.
        let is_hiding = |&(_, code): &(u32, Code)| is_reading_error(code) || code == Code::NoValidCase;
        let can_tell = project.has_ever_finished() && !found.iter().any(is_hiding);
        let complaint = |allow: &Allow, written: &str| match (parse_code(written), allow.silences) {
            (Err(unknown), _) => Some(unknown),
            (Ok(code), _) if is_reading_error(code) => Some(format!("`{code}` cannot be allowed")),
            (Ok(_), None) => Some("no statement follows this comment, so it silences nothing".into()),
            (Ok(Code::UncoveredRule | Code::UncoveredCondition | Code::FailedTest), _) => None,
            (Ok(code), Some(anchor)) => {
                let is_needed = found.contains(&(anchor, code)) || found.contains(&(anchor, Code::Undecided));
                (can_tell && !is_needed).then(|| format!("`{code}` is allowed here, but does not occur"))
            }
        };
        let codes = self.comments.iter().flat_map(|allow| allow.codes.iter().map(move |code| (allow, code)));
        let unused = codes.filter_map(|(allow, (code, span))| {
            Some(Diagnostic::new(
                Code::UnusedAllow,
                Subject::Text(code.as_str().into()),
                *span,
                complaint(allow, code)?,
            ))
        });
        unused.collect()
    }
}

pub(crate) fn action(fault: &Fault) -> Option<Action> {
    match fault.diagnostic().code {
        Code::UnusedAllow => removal(fault),
        code if is_reading_error(code) || fault.severity == Severity::Hint => None,
        code => Some(Action::editing(format!("Allow `{code}` here"), vec![addition(fault)?])),
    }
}

fn addition(fault: &Fault) -> Option<TextEdit> {
    let (model, diagnostic) = (fault.project.model(), fault.diagnostic());
    model.program()?;
    let statement = model.location(Span { anchor: diagnostic.span.anchor, start: 0, end: 0 })?;
    let (start, indent) = line_before(&statement);
    let text = format!("{indent}# rulelens: allow({}){}", diagnostic.code, line_break(&statement.text));
    indent.trim().is_empty().then_some(TextEdit { place: Place { bytes: start..start, ..statement.place }, text })
}

/// Of the one code, or of the whole comment if that is its only one.
fn removal(fault: &Fault) -> Option<Action> {
    let (model, span) = (fault.project.model(), fault.diagnostic().span);
    let allows = model.program()?.allows();
    let (allow, index) = allows.iter().find_map(|it| Some((it, it.codes.iter().position(|code| code.1 == span)?)))?;
    let place = match allow.codes.as_slice() {
        [_] => with_its_line(model.location(allow.span)?),
        [_, second, ..] if index == 0 => model.locate(Span { end: second.1.start, ..span })?,
        codes => model.locate(Span { start: codes[index - 1].1.end, ..span })?,
    };
    let action = Action::editing("Remove the unused `allow`", vec![TextEdit { place, text: String::new() }]);
    Some(Action { is_preferred: true, ..action })
}

/// A comment with the space before it, and with its line break if it has a line to itself.
fn with_its_line(comment: Location) -> Place {
    let (start, before) = line_before(&comment);
    let bytes = match before.trim_end() {
        "" => start..comment.text.line_to_byte(comment.start().line),
        code => start + code.len()..comment.place.bytes.end,
    };
    Place { bytes, ..comment.place }
}

/// Where the place's line starts, and its text up to the place.
fn line_before(at: &Location) -> (usize, String) {
    let start = at.text.line_to_byte(at.start().line - 1);
    (start, at.text.byte_slice(start..at.place.bytes.start).into())
}
