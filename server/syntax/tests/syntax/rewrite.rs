use itertools::Itertools;
use rulelens_model::{
    Change, Comparison, Expr, Given, ItemId, Literal, NameId, NewTest, NodeId, Source, Type, Value, ValueSet,
};
use rulelens_syntax::Program;

use crate::support::*;

/// The text after a change, which must not have added an error.
fn changed(text: &str, change: impl FnOnce(&Program) -> Change) -> String {
    let program = Program::from_text(text);
    let mut result = text.to_string();
    for edit in program.rewrite(&change(&program)).expect("the change can be written").into_iter().rev() {
        result.replace_range(edit.place.bytes, &edit.text);
    }
    let syntax_errors = errors(&Program::from_text(&result)).into_iter().filter(|error| error.starts_with("syntax"));
    assert_eq!(syntax_errors.collect_vec(), [""; 0], "{text}\nbecame\n{result}");
    result
}

fn item(program: &Program, index: usize) -> ItemId {
    program.base().items_in_order(|_| true)[index]
}

fn name(program: &Program, text: &str) -> NameId {
    program.base().lookup(text).expect("the name is there")
}

fn part(program: &Program, text: &str) -> NodeId {
    let mut nodes = program.base().item(item(program, 0)).nodes.iter();
    nodes.find(|(_, node)| text_of(program, node.span) == text).expect("the part is there").0
}

#[test]
fn removing_a_rule_keeps_comments_and_leaves_no_litter() {
    for (before, after) in [
        ("finding a\nif a then b\nclass b\n", "finding a\nclass b\n"),
        ("finding a\r\n\r\nif a then b\r\n\r\nclass b", "finding a\r\n\r\nclass b"),
        ("finding a\n\nif a then b\nclass b", "finding a\n\nclass b"),
        ("finding a\n\nif a then b\n", "finding a\n"),
        ("\u{FEFF}if a then b\n\nfinding a", "\u{FEFF}finding a"),
        ("# title\n\nif a then b\n\nfinding a", "# title\n\nfinding a"),
        ("# why\n# rulelens: allow(cycle)\nif a # inner\nthen b # last\n", "# why\n# inner\n# last\n"),
        ("finding a\n\nfirst {\n  if a then b\n}\n\nclass b", "finding a\n\nclass b"),
        ("first {\n  if a then b\n  if a then c\n}", "first {\n  if a then c\n}"),
        ("first { if a then b if a then c }", "first { if a then c }"),
        ("finding a if a then b # why\nclass b", "finding a # why\nclass b"),
    ] {
        assert_eq!(changed(before, |program| Change::RemoveItem(item(program, 0))), after);
    }
}

#[test]
fn removing_parts() {
    for (before, parts, after) in [
        ("a and b and c", &["a", "c"][..], "b"),
        ("a and (b or c) and d", &["b or c", "b"], "a and d"),
        ("a and (b or c)", &["b"], "a and c"),
        ("a and (b or c and d)", &["b"], "a and (c and d)"),
        ("(a or b)and(c or d)", &["a", "d"], "b and c"),
        ("2 of (a, (b), c)", &["b"], "2 of (a, c)"),
        ("1 of (a or b)", &["b"], "1 of (a)"),
        ("a # one\n  and b\n  and c", &["b"], "a # one\n  and c"),
        ("a # one\n  and b", &["b"], "a # one\n  "),
    ] {
        let change = |program: &Program| {
            Change::RemoveParts(item(program, 0), parts.iter().map(|text| part(program, text)).collect())
        };
        assert_eq!(changed(&format!("if {before} then x"), change), format!("if {after} then x"));
    }
    let program = Program::from_text("let both = a and b\nif both then x");
    assert_eq!(program.rewrite(&Change::RemoveParts(item(&program, 0), vec![part(&program, "both")])), None);
}

#[test]
fn removing_declarations() {
    let before = "finding a, b, c\n\n# Age.\nfinding d: int\ndefault d = 1\nclass x\ntest t: given a, b\ntest u:\n  given c\n  expect x\n";
    let change = |program: &Program| Change::RemoveDeclarations(["a", "c", "d"].map(|text| name(program, text)).into());
    assert_eq!(changed(before, change), "finding b\n\n# Age.\n\nclass x\ntest t: given b\ntest u:\n  expect x\n");
}

#[test]
fn suggested_spellings() {
    for (before, after) in [
        ("fnding a", "finding a"),
        ("if a thn b", "if a then b"),
        ("finding a: intt", "finding a: int"),
        ("finding a\nif a = yes then b", "finding a\nif a = true then b"),
        ("class r: \"very high\" | low\ndefault r = veryhigh", "class r: \"very high\" | low\ndefault r = `very high`"),
        ("finding `test`\ntest t: given tset", "finding `test`\ntest t: given `test`"),
    ] {
        assert_eq!(changed(before, |program| program.diagnostics()[0].fixes[0].change.clone()), after);
    }
    let inside_let = |program: &Program| Change::Respell {
        within: program.base().item(item(program, 0)).span,
        from: "rsah".into(),
        to: "rash".into(),
    };
    assert_eq!(changed("let s = a or rsah\nif s then x", inside_let), "let s = a or rash\nif s then x");
}

#[test]
fn conditions_get_the_parentheses_that_they_need() {
    for (own, other, after) in [
        ("a or b", "c", "(a or b) and not c"),
        ("a and b", "c  or # why\n d", "a and b and not (c or d)"),
        ("(a or b)", "not (c or d)", "(a or b) and (c or d)"),
    ] {
        let change = |program: &Program| Change::Exclude { rule: item(program, 0), other: item(program, 1) };
        assert_eq!(
            changed(&format!("if {own} then x\nif {other} then y"), change),
            format!("if {after} then x\nif {other} then y")
        );
    }
    let replace = |program: &Program| {
        let set = ValueSet::union([
            ValueSet::comparing(Comparison::Less, 1.into()),
            ValueSet::comparing(Comparison::Greater, 5.into()),
        ]);
        Change::ReplacePart(
            item(program, 0),
            part(program, "n = 1"),
            Literal { name: name(program, "n"), set, holds: true },
        )
    };
    assert_eq!(changed("if a and n = 1 then x", replace), "if a and (n < 1 or n > 5) then x");
}

#[test]
fn additions_go_beside_their_kind() {
    let declare = |program: &Program| Change::DeclareFinding {
        name: name(program, "b c"),
        ty: Type::Int(None, None),
        near: item(program, 0),
    };
    assert_eq!(
        changed("finding a\r\nif `b c` > 1 then x", declare),
        "finding a\r\nfinding `b c`: int\r\nif `b c` > 1 then x"
    );
    assert_eq!(
        changed("# Title\n\nif `b c` > 1 then x", declare),
        "# Title\n\nfinding `b c`: int\n\nif `b c` > 1 then x"
    );

    let text = "finding a, b\nclass r: low | `if`\nfirst {\n  if a then r = low\n}\nassert: a or b\ntest t: given a";
    let absent = |program: &Program| Literal { name: name(program, "a"), set: ValueSet::TRUE, holds: false };
    let add_rule = |program: &Program| Change::AddRule {
        when: vec![absent(program)],
        name: name(program, "r"),
        value: "if".into(),
    };
    assert_eq!(changed(text, add_rule), text.replace("}\n", "}\nif not a then r = \"if\"\n"));
    let add_tests = |program: &Program| {
        let given = vec![Given::one(name(program, "a"), Value::FALSE), Given::one(name(program, "b"), Value::TRUE)];
        let invalid = NewTest { name: "t".into(), comment: None, given, expect: None, asserts: None };
        let comment = Some("one\ntwo".into());
        Change::AddTests(vec![
            NewTest {
                comment,
                expect: Some(vec![absent(program)]),
                asserts: Some(item(program, 1)),
                ..invalid.clone()
            },
            invalid,
        ])
    };
    let added = "\n\n# one\n# two\ntest t_2:\n  given b\n  expect not a and (a or b)\n\ntest t_3:\n  given b\n  expect invalid\n";
    assert_eq!(changed(text, add_tests), format!("{text}{added}"));
}

#[test]
fn any_rule_or_part_of_a_generated_rule_base_can_be_removed() {
    for seed in 0..60 {
        let text = generated(seed);
        let program = Program::from_text(&text);
        for (index, id) in program.base().items_in_order(|_| true).into_iter().enumerate() {
            let without = changed(&text, |program| Change::RemoveItem(item(program, index)));
            assert_eq!(items(&Program::from_text(&without)).len(), items(&program).len() - 1);
            assert_eq!(without.matches('#').count(), text.matches('#').count());
            let nodes = &program.base().item(id).nodes;
            let junctions = nodes.iter().filter(|(_, node)| matches!(node.expr, Expr::And(_) | Expr::Or(_)));
            for &part in junctions.flat_map(|(_, node)| node.expr.operands()).filter(|&&part| !nodes[part].inlined) {
                let without = changed(&text, |program| Change::RemoveParts(item(program, index), vec![part]));
                let after = Program::from_text(&without);
                let removed = nodes.names(part).count();
                assert_eq!(
                    after.base().item(item(&after, index)).reads().count(),
                    program.base().item(id).reads().count() - removed
                );
                assert_eq!(without.matches('#').count(), text.matches('#').count());
            }
        }
    }
}
