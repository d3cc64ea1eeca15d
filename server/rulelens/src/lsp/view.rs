//! One file's project as a request sees it, and places in it as LSP spells them.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use ropey::Rope;
use rulelens_ide::model::{Place, TextEdit};
use rulelens_ide::{Model, Project, Workspace};
use serde_json::json;

use super::Session;
use super::types::{self, Location, Position, Range, WorkspaceEdit};

pub struct View<'a> {
    pub session: &'a Session,
    pub workspace: &'a Workspace,
    pub project: &'a Project,
    pub path: Arc<Path>,
}

impl View<'_> {
    pub fn model(&self) -> &Model {
        self.project.model()
    }

    pub fn text(&self) -> &Rope {
        self.model().text(&self.path).expect("the file is part of its project")
    }

    /// A position past the end of its line or of the file stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        self.session.editor.encoding().offset(self.text(), position)
    }

    pub fn bytes(&self, range: Range) -> std::ops::Range<usize> {
        self.session.editor.encoding().bytes(self.text(), range)
    }

    pub fn position(&self, offset: usize) -> Position {
        self.session.editor.encoding().position(self.text(), offset)
    }

    /// The place may be in any file, even one that is not a rule file.
    pub fn range(&self, place: &Place) -> Range {
        self.session.editor.encoding().range(&self.text_of(&place.file), &place.bytes)
    }

    pub fn location(&self, place: &Place) -> Location {
        Location { uri: self.session.uri(&place.file), range: self.range(place) }
    }

    /// It names the versions that it is for, if the editor can check them.
    pub fn workspace_edit(&self, edits: &[TextEdit]) -> WorkspaceEdit {
        let by_file = edits.iter().into_group_map_by(|edit| &edit.place.file).into_iter();
        let by_file = by_file.sorted_by_key(|(file, _)| *file).map(|(file, edits)| {
            let (text, encoding) = (self.text_of(file), self.session.editor.encoding());
            let spell =
                |edit: &TextEdit| types::TextEdit::new(encoding.range(&text, &edit.place.bytes), edit.text.clone());
            (file, edits.into_iter().map(spell).collect_vec())
        });
        if !self.session.editor.can("/workspace/workspaceEdit/documentChanges") {
            let changes = by_file.map(|(file, edits)| (self.session.uri(file), edits)).collect();
            return WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() };
        }
        let changes = by_file.map(|(file, edits)| {
            let document = json!({"uri": self.session.uri(file), "version": self.session.version(file)});
            json!({"textDocument": document, "edits": edits})
        });
        serde_json::from_value(json!({"documentChanges": changes.collect_vec()})).expect("it is a workspace edit")
    }

    fn text_of(&self, file: &Path) -> Rope {
        let held = self.model().text(file).or_else(|| self.workspace.projects().find_map(|it| it.model().text(file)));
        held.cloned().unwrap_or_else(|| self.workspace.disk().read(file).unwrap_or_default().into())
    }
}
