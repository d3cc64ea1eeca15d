use rulelens_model::Source;
use rulelens_syntax::Program;

use crate::lowering::TOUR;
use crate::support::*;

const NAMES: &str =
    "finding a, b\nfinding age: int 0..120\nfinding stage: early | late\nclass risk: low | high\nlet limit = 3\n";

/// Each paragraph of the file is a statement and then its error, which is marked with `!`.
#[test]
fn each_mistake_gets_one_helpful_error() {
    let expected = include_str!("errors.txt");
    let explain = |paragraph: &str| {
        let source: String =
            paragraph.lines().filter(|line| !line.starts_with('!')).flat_map(|line| [line, "\n"]).collect();
        let errors = errors(&Program::from_text(&format!("{NAMES}{source}if a then after\n")));
        assert_eq!(errors.len(), 1, "{source}{errors:#?}");
        format!("{source}! {}\n", errors[0])
    };
    let actual = expected.split("\n\n").map(explain).collect::<Vec<_>>().join("\n");
    expected.lines().zip(actual.lines()).for_each(|(expected, actual)| assert_eq!(actual, expected));
}

#[test]
fn a_broken_statement_keeps_its_best_guess_and_spoils_no_other() {
    for (source, expected) in [
        ("if a then\nif b then y", &["broken reads [a] concludes []", "if b then y = true"][..]),
        ("if a then\nfirst {\nif b then y\n}", &["broken reads [a] concludes []", "[first] if b then y = true"]),
        ("if (a then x, risk = high\nif x then y", &["broken reads [a] concludes [risk x]", "if x then y = true"]),
        ("if a = \"the test then x\nif b then y", &["broken reads [a] concludes [x]", "if b then y = true"]),
        ("if a then x\n a and b then y", &["if a then x = true", "broken reads [a b] concludes [y]"]),
        ("if a thn x", &["broken reads [a] concludes [x]"]),
        (
            "if a then x\nfnding c\nif c > 1 then y",
            &["if a then x = true", "broken reads [] concludes [c]", "if c > 1 then y = true"],
        ),
        ("let c = a +\nif c or b then y", &["broken reads [a] concludes []", "broken reads [b] concludes [y]"]),
        ("constraint: a and", &["broken constraint reads [a] concludes []"]),
        ("first {\n  if a then x\nif b then y", &["[first] if a then x = true", "if b then y = true"]),
        (
            "if a then x\n  if a then y\n  if b then y\n}",
            &["if a then x = true", "[first] if a then y = true", "[after 1] if b then y = true"],
        ),
        (
            "first {\nif a then x\nif b and\nif b then y\n}",
            &["[first] if a then x = true", "broken reads [b] concludes [y]", "[after 0] if b then y = true"],
        ),
    ] {
        let program = Program::from_text(&format!("{NAMES}{source}"));
        assert_eq!(items(&program), expected, "{source}");
        assert_eq!(errors(&program).len(), 1, "{source}");
    }
}

#[test]
fn typing_any_statement_of_the_tour_gives_at_most_one_syntax_error() {
    let whole = Program::from_text(TOUR);
    for outline in whole
        .statements(whole.root(), 0..usize::MAX)
        .into_iter()
        .filter(|it| it.head != rulelens_syntax::Head::OpenBlock)
    {
        for typed in outline.bytes.clone() {
            let text = format!("{}{}", &TOUR[..typed], &TOUR[outline.bytes.end..]);
            let errors = errors(&Program::from_text(&text));
            assert!(errors.iter().filter(|error| error.starts_with("syntax")).count() <= 1, "{text}{errors:#?}");
        }
    }
}

#[test]
fn text_as_people_save_it_reads_as_the_clean_text() {
    let clean = format!(
        "{TOUR}finding fièvre, `mal de tête`\nif fièvre and `mal de tête` and `family name` != \"Noël\" then flu\n"
    );
    let expected = Program::from_text(&clean);
    for text in [
        format!("\u{FEFF}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\u{A0}"),
        clean.replacen('è', "e\u{300}", 1).replacen('ê', "e\u{302}", 1).replace('ë', "e\u{308}"),
        clean.replace("\"Noël\"", "“Noël”").replace(">=", "≥").replace("!=", "≠"),
        clean.replace("if ", "IF ").replace("then", "Then").replace("first", "FIRST").replace(": int", ": Int"),
    ] {
        let program = Program::from_text(&text);
        assert_eq!(
            (errors(&program), items(&program), declarations(&program)),
            (vec![], items(&expected), declarations(&expected))
        );
    }
}

#[test]
fn allow_comments_name_their_statement() {
    let text = "# rulelens: allow(dead-rule, cycle) since\nif a then b\nif b then c #rulelens:allow( x )\n# rulelens: allow(y)";
    let program = Program::from_text(text);
    let anchors: Vec<_> =
        program.base().items_in_order(|_| true).iter().map(|&id| program.base().item(id).span.anchor).collect();
    let allows = program.allows();
    assert_eq!(
        allows.iter().map(|allow| allow.silences).collect::<Vec<_>>(),
        [Some(anchors[0]), Some(anchors[1]), None]
    );
    let codes =
        allows.iter().flat_map(|allow| &allow.codes).map(|(code, span)| format!("{code} {}", text_of(&program, *span)));
    assert_eq!(codes.collect::<Vec<_>>(), ["dead-rule dead-rule", "cycle cycle", "x x", "y y"]);
    assert_eq!(text_of(&program, allows[1].span), "#rulelens:allow( x )");
}

#[test]
fn text_from_the_command_line() {
    let program = Program::from_text(TOUR);
    let given = |text| program.parse_given(text).map(|given| rulelens_syntax::print::given(program.base(), &given));
    assert_eq!(given("rash, age=3, stage = late, titre = ()").unwrap(), "rash, age = 3, stage = late, titre = ()");
    assert_eq!(given("").unwrap(), "");
    assert_eq!(given("rsah").unwrap_err(), "`rsah` is no name or value of this rule base. Did you mean `rash`?");
    assert_eq!(given("age = 300").unwrap_err(), "`300` is not a value of `age`, which is int 0..120");
    let condition = |text| {
        program
            .parse_condition(text)
            .map(|(nodes, root)| rulelens_syntax::print::condition(program.base(), &nodes, root))
    };
    assert_eq!(condition("flu and age < adult_age").unwrap(), "flu and age < 18");
    assert_eq!(condition("flu and").unwrap_err(), "expected a condition after `and`");
    assert_eq!(condition("high").unwrap_err(), "`high` is no name or value of this rule base");
}
