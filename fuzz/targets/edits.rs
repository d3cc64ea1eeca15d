//! A stream of edits leaves the rule base, its errors and its verdicts as opening the new text does.
//!
//! The input is a text and then, after each zero byte, an edit: two bytes for its place, one for how much it deletes,
//! and the text that it inserts. The edits are made, and then undone.
#![no_main]

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_checks::{Budget, Verifier};
use rulelens_fuzz::{Folder, verdicts};
use rulelens_model::{Code, Source};
use rulelens_syntax::{Program, print};

const IMPORTS: &str = "\0import \"b\"\nfinding x\nif x then flu\n\0class y: int\n";
const MOST_EDITS: usize = 6;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.split(|&byte| byte == 0);
    let folder = Folder::new(&(String::from_utf8_lossy(parts.next().unwrap_or_default()) + IMPORTS), "");
    let (mut session, mut undo) = (Session::open(folder), Vec::new());
    for edit in parts.take(MOST_EDITS) {
        let [high, low, deleted, inserted @ ..] = edit else { continue };
        let (text, inserted) = (session.folder.root().1, String::from_utf8_lossy(inserted));
        let start = text.floor_char_boundary(usize::from(u16::from_be_bytes([*high, *low])) % (text.len() + 1));
        let end = text.floor_char_boundary(start + usize::from(deleted / 4));
        undo.push((start..start + inserted.len(), text[start..end].to_string()));
        session.edit(start..end, &inserted, deleted % 4 == 0);
        // Typing does not always wait for the parser.
        if deleted % 4 != 1 {
            session.compare();
        }
    }
    if !undo.is_empty() {
        undo.into_iter().rev().for_each(|(bytes, text)| session.edit(bytes, &text, false));
        session.compare();
    }
});

struct Session {
    folder: Folder,
    program: Program,
    verifier: Verifier,
}

impl Session {
    fn open(folder: Folder) -> Self {
        let (path, text) = folder.root();
        let (program, changes) = Program::open(path, text, |path: &Path| folder.read(path));
        let mut verifier = Verifier::new(Budget(200));
        verifier.absorb(program.base(), &changes);
        Self { folder, program, verifier }
    }

    fn edit(&mut self, bytes: Range<usize>, inserted: &str, as_whole_text: bool) {
        let (path, text) = &mut self.folder.files[0];
        text.replace_range(bytes.clone(), inserted);
        match as_whole_text {
            true => self.program.set_text(path, text),
            false => self.program.edit(path, bytes, inserted),
        };
    }

    fn compare(&mut self) {
        let changes = self.program.update(|path: &Path| self.folder.read(path));
        self.verifier.absorb(self.program.base(), &changes);
        let mut fresh = Self::open(Folder { files: self.folder.files.clone() });
        self.assert_same(self.reading(), fresh.reading());
        if let (Some(edited), Some(fresh)) = (self.verdicts(), fresh.verdicts()) {
            self.assert_same(edited, fresh);
        }
    }

    fn assert_same(&self, edited: Vec<String>, fresh: Vec<String>) {
        let difference = edited.iter().zip_longest(&fresh).find(|pair| pair.as_ref().left() != pair.as_ref().right());
        assert_eq!(difference, None, "edited (left) and fresh (right) differ on {:?}", self.folder.root().1);
    }

    fn reading(&self) -> Vec<String> {
        let (program, base, (path, text)) = (&self.program, self.program.base(), self.folder.root());
        let place = |span| self.folder.place(program, span);
        let items = base.items_in_order(|_| true).into_iter().map(|id| {
            let (item, follower) = (base.item(id), base.follower(id).map(|it| place(base.item(it).span)));
            let parts = item.nodes.iter().map(|(_, node)| place(node.span)).collect_vec();
            let condition = item.condition().map(|root| print::condition(base, &item.nodes, root));
            format!("{} {:?} {:?} {condition:?} {parts:?} {follower:?}", item.noun(), place(item.span), item.doc)
        });
        let names = base.names().sorted_by_key(|&(name, _)| base.text(name)).map(|(name, it)| {
            let uses = (base.readers(name).len(), base.concluders(name).len());
            format!("{} {} {} {:?} {:?} {uses:?}", it.role, base.text(name), it.ty, it.default, it.span.map(place))
        });
        let errors = program.diagnostics().into_iter().map(|error| self.folder.describe(program, &error));
        let allows = program.allows().into_iter().map(|allow| format!("{:?}", place(allow.span)));
        let tokens = program.tokens(path, 0..text.len()).into_iter().map(|token| format!("{token:?}"));
        items.chain(names).chain(errors).chain(allows).chain(tokens).collect()
    }

    /// `None` if a proof ran out of budget, which may depend on what was proved before.
    fn verdicts(&mut self) -> Option<Vec<String>> {
        let verdicts = verdicts(&mut self.verifier, &self.program);
        let described = verdicts.iter().map(|verdict| self.folder.describe(&self.program, verdict)).sorted().collect();
        verdicts.iter().all(|verdict| verdict.code != Code::Undecided).then_some(described)
    }
}
