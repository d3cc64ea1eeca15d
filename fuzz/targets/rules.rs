//! The rule language: lowering, what editors ask of a file, and the formatter.
#![no_main]

use std::path::Path;

use itertools::Itertools;
use rulelens_fuzz::Folder;
use rulelens_model::Source;
use rulelens_syntax::{Program, format, print};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::new(&String::from_utf8_lossy(input), "");
    let (path, text) = folder.root();
    let open = |text| Program::open(path, text, |path: &Path| folder.read(path)).0;
    let program = open(text);
    folder.examine(&program);

    program.tokens(path, 0..text.len());
    program.statements(path, 0..text.len());
    for offset in [text.floor_char_boundary(text.len() / 2), text.len()] {
        program.expected_at(path, offset);
        program.enclosing(path, offset);
        program.node_at(path, offset);
        program.symbol_at(path, offset).map(|found| program.occurrences(&found.symbol));
    }
    let last_line = text.lines().last().unwrap_or_default();
    _ = (program.parse_given(last_line), program.parse_condition(last_line));

    let formatted = format(text);
    assert_eq!(format(&formatted), formatted, "formatting twice is formatting once");
    assert_eq!(meaning(&open(&formatted)), meaning(&program), "formatting keeps the meaning");
});

fn meaning(program: &Program) -> Vec<String> {
    let base = program.base();
    let items = base.items_in_order(|_| true).into_iter().map(|id| base.item(id)).map(|item| {
        let roots = item.condition().into_iter().chain(item.conclusions().iter().map(|it| it.value));
        format!("{} {}", item.noun(), roots.map(|root| print::condition(base, &item.nodes, root)).format("; "))
    });
    items.chain(program.diagnostics().iter().map(|error| error.code.to_string())).collect()
}
