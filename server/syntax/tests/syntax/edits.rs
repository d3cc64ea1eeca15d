use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Changes, Source};
use rulelens_syntax::Program;

use crate::lowering::TOUR;
use crate::support::*;

/// All that can be seen of a program, with places in place of ids.
fn observe(program: &Program) -> Vec<String> {
    let base = program.base();
    let place = |span| format!("{:?}", program.locate(span));
    let mut seen = [items(program), declarations(program), errors(program)].concat();
    for id in base.items_in_order(|_| true) {
        let item = base.item(id);
        let nodes = item.nodes.iter().map(|(_, node)| (place(node.span), node.inlined)).collect_vec();
        seen.push(format!(
            "{} {:?} {nodes:?} {:?}",
            place(item.span),
            item.doc,
            base.follower(id).map(|it| place(base.item(it).span))
        ));
    }
    for (name, declared) in base.names().sorted_by_key(|&(name, _)| base.name_position(name)) {
        let concluders = base.concluders(name).iter().map(|&id| place(base.item(id).span)).collect_vec();
        seen.push(format!(
            "{:?} {:?} {concluders:?} {}",
            declared.span.map(place),
            declared.doc,
            base.readers(name).len()
        ));
    }
    for error in program.diagnostics() {
        seen.push(format!("{} {:?}", place(error.span), error.related.iter().map(|it| place(it.span)).collect_vec()));
    }
    seen.extend(program.allows().into_iter().map(|allow| place(allow.span)));
    for document in program.documents() {
        let outlines = program
            .statements(document.path(), 0..usize::MAX)
            .into_iter()
            .map(|it| (it.head, it.bytes, it.names))
            .collect_vec();
        seen.push(format!("{:?} {:?} {outlines:?}", document.path(), document.imports()));
    }
    seen
}

#[test]
fn any_series_of_edits_ends_as_a_fresh_open_does() {
    for seed in 0..seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let root = if seed % 2 == 0 { TOUR.into() } else { generated(seed) };
        let mut files =
            [("main", root), ("a", "import \"b\"\nfinding x\nif x then flu\n".into()), ("b", "class y: int\n".into())];
        let mut program = Program::open(Path::new("main"), &files[0].1, reader(&files)).0;
        for step in 0..40 {
            for _ in 0..[1, 1, 1, 4][random.usize(..4)] {
                let (path, text) = &mut files[[0, 0, 0, 0, 1, 2][random.usize(..6)]];
                let (bytes, inserted) = random_edit(text, &mut random);
                text.replace_range(bytes.clone(), &inserted);
                match random.usize(..8) {
                    0 => {
                        *text = damaged(std::mem::take(text), 2, &mut random);
                        program.set_text(Path::new(path), text);
                    }
                    1 if *path != "main" => program.forget(Path::new(path)),
                    _ => _ = program.edit(Path::new(path), bytes, &inserted),
                }
            }
            program.update(reader(&files));
            let fresh = Program::open(Path::new("main"), &files[0].1, reader(&files)).0;
            let difference = observe(&program)
                .into_iter()
                .zip_longest(observe(&fresh))
                .find(|it| it.as_ref().left() != it.as_ref().right());
            assert_eq!(difference, None, "seed {seed}, step {step}: {files:#?}");
        }
    }
}

fn edit(program: &mut Program, old: &str, new: &str) -> Changes {
    let root = program.root().clone();
    let start = program.document(&root).and_then(|it| it.rope().to_string().find(old)).expect("the text is there");
    program.edit(&root, start..start + old.len(), new);
    program.update(reader(&[("", ""); 0]))
}

#[test]
fn an_edit_disturbs_only_what_it_bears_on() {
    for (old, new, items, declarations) in [
        ("rule classic:", "\n\n# A note.\n\nrule classic:", 0, 0),
        ("then febrile\n", "then febrile  # why\n", 0, 0),
        ("38.5", "38.6", 1, 0),
        ("adult_age = 18", "adult_age =   18", 0, 0),
        ("adult_age = 18", "adult_age = 21", 1, 0),
        ("int 0..120", "int 0..130", 0, 1),
        ("  if febrile or", "  if rash then risk = low\n  if febrile or", 2, 0),
    ] {
        let changes = edit(&mut Program::from_text(TOUR), old, new);
        assert_eq!((changes.items.len(), changes.declarations.len()), (items, declarations), "{new}");
    }
}

#[test]
fn a_whole_new_text_keeps_its_unchanged_statements() {
    let mut program = Program::from_text(TOUR);
    let text =
        format!("finding extra\n{}if extra then flu\n", TOUR.replace("constraint: stage = late implies rash\n", ""));
    program.set_text(&program.root().clone(), &text);
    let changes = program.update(reader(&[("", ""); 0]));
    assert_eq!((changes.items.len(), changes.declarations.len()), (2, 1));
}

#[test]
fn hundreds_of_edits_at_once_keep_the_statements_between_them() {
    let lines = (0..2000).map(|number| format!("if a then h{number:04}\n")).collect_vec();
    let mut program = Program::from_text(&(lines.concat() + "finding a"));
    let (root, width) = (program.root().clone(), lines[0].len());
    for line in (0..lines.len()).step_by(2).rev() {
        program.edit(&root, line * width..(line + 1) * width, "");
    }
    assert_eq!(program.update(reader(&[("", ""); 0])).items.len(), 1000);
    let left = lines.iter().skip(1).step_by(2).join("") + "finding a";
    assert_eq!(observe(&program), observe(&Program::from_text(&left)));
    assert_eq!(edit(&mut program, "h0001", "other").items.len(), 1);
}

#[test]
fn a_span_follows_its_statement_until_that_is_gone() {
    let mut program = Program::from_text("finding a\nif a then b\nif b then c\n");
    let span = program.base().item(program.base().items_in_order(|_| true)[0]).span;
    edit(&mut program, "finding a", "# 😀\nfinding z\nfinding a");
    assert_eq!(text_of(&program, span), "if a then b");
    edit(&mut program, "if a then b\n", "");
    assert_eq!(program.locate(span), None);
}

#[test]
fn rules_stay_in_order_when_many_are_inserted_at_one_place() {
    let mut program = Program::from_text("finding a\nfirst {\nif a then last\n}\nclass last");
    for number in 0..120 {
        edit(&mut program, "first {\n", &format!("first {{\nif a then h{number}\n"));
    }
    let text = program.documents().next().unwrap().rope().to_string();
    assert_eq!(observe(&program), observe(&Program::from_text(&text)));
}
