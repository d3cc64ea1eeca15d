use itertools::Itertools;
use rulelens_model::Source;
use rulelens_syntax::{Head, Program, Wanted};

use crate::lowering::TOUR;
use crate::support::*;

fn offset(marked: &str) -> usize {
    TOUR.find(&marked.replace('^', "")).expect("the text is there") + marked.find('^').expect("it is marked")
}

#[test]
fn occurrences_tell_how_a_word_is_used() {
    let program = Program::from_text(TOUR);
    for (at, usages) in [
        ("if febr^ile and", "Concludes Tests Tests"),
        ("^rash, cough", "Declares Tests Tests Gives"),
        ("risk = high^", "Declares Concludes Tests Tests"),
        ("stage = ^early", "Declares Gives"),
        ("< ^adult_age", "Declares Tests"),
        ("rule ^classic", "Declares"),
    ] {
        let here = program.symbol_at(program.root(), offset(at)).unwrap();
        let all = program.occurrences(&here.symbol);
        assert_eq!(all.iter().map(|it| format!("{:?}", it.usage)).join(" "), usages, "{at}");
        assert!(all.iter().all(|it| text_of(&program, it.span) == text_of(&program, here.span)));
    }
    assert_eq!(program.symbol_at(program.root(), offset("suits ^nothing")), None);
}

#[test]
fn what_is_at_an_offset() {
    let program = Program::from_text(TOUR);
    let root = program.root();
    let node = |at| {
        program
            .node_at(root, offset(at))
            .map(|(item, node)| text_of(&program, program.base().item(item).nodes[node].span))
    };
    assert_eq!(node("2 ^of").unwrap(), "2 of (rash, cough, coryza)");
    assert_eq!(node("< adu^lt_age").unwrap(), "age < adult_age");
    assert_eq!(node("^first"), None);
    assert_eq!(program.items_in(root, offset("^first")..offset("^\ndefault risk")).len(), 2);
    let around = program.enclosing(root, offset("temp >= 38^.5")).into_iter().map(|bytes| &TOUR[bytes]);
    assert_eq!(around.collect_vec(), ["38.5", "temp >= 38.5", "if temp >= 38.5 then febrile"]);
    let block =
        program.statements(root, 0..TOUR.len()).into_iter().find(|outline| outline.head == Head::OpenBlock).unwrap();
    assert_eq!(block.bytes, offset("^first")..offset("}^"));
}

#[test]
fn tokens_are_classified_by_meaning() {
    let text = "class max: low | high # c\nif max = low and max(1, z) then h";
    let program = Program::from_text(text);
    let classes =
        program.tokens(program.root(), 6..text.len()).into_iter().map(|(_, class)| format!("{class:?}")).join(" ");
    let expected = "Name(Class, Declares) Punctuation Value Punctuation Value Comment Keyword Name(Class, Tests) Operator Value Keyword \
                    Function Punctuation Number Punctuation Unknown Punctuation Keyword Name(Hypothesis, Concludes)";
    assert_eq!(classes, expected);
}

#[test]
fn what_may_be_typed() {
    for (typed, wanted, keyword, starts_statement) in [
        ("fi^", "Nothing", "finding", true),
        ("if ^", "Condition", "not", false),
        ("if rash and\n  co^", "Condition", "known", false),
        ("if rash ^", "Nothing", "then", false),
        ("if 2 of (rash, ^)", "Condition", "not", false),
        ("if stage = ^", "stage", "true", false),
        ("if stage in (early, l^", "stage", "true", false),
        ("if age + ^", "Value(None)", "max", false),
        ("if rash then `fam^", "Conclusion", "not", false),
        ("if rash rash then flu, ^", "Conclusion", "not", false),
        ("if rash then risk = h^igh", "risk", "true", false),
        ("if rash then flu\n^", "Nothing", "cf", true),
        ("first {\n  ^\n}", "Nothing", "rule", true),
        ("finding x: ^", "NewName", "set of", false),
        ("test t:\n  ^", "Nothing", "given", true),
        ("test t: given age = 1, ^", "Given", "not", false),
        ("test t: given rash expect ^", "Expectation", "invalid", false),
        ("default r^", "Defaulted", "not", false),
        ("import \"la^", "Path(Import)", "", false),
        ("# rulelens: allow(cycle, dead-^", "Code", "", false),
        ("# if ^", "Nothing", "", false),
    ] {
        let program = Program::from_text(&format!("{TOUR}{}\nif cough then flu\n", typed.replace('^', "")));
        let expected = program.expected_at(program.root(), TOUR.len() + typed.find('^').unwrap());
        let actual = match expected.wanted {
            Wanted::Value(Some(name)) => program.base().text(name).to_string(),
            other => format!("{other:?}"),
        };
        assert_eq!((&*actual, expected.starts_statement), (wanted, starts_statement), "{typed}");
        assert_eq!(
            expected.keywords.iter().find(|it| keyword.is_empty() || **it == keyword).unwrap_or(&""),
            &keyword,
            "{typed}"
        );
    }
}
