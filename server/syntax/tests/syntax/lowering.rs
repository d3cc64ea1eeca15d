use rulelens_model::{Expr, Source};
use rulelens_syntax::Program;

use crate::support::*;

pub const TOUR: &str = "\
finding rash, cough, coryza               # yes/no
finding stage: early | late
# In whole years.
finding age: int 0..120
finding temp: number 30..45
optional finding titre: number
finding born, seen: date 1900-01-01..
finding `family name`: text
class measles, flu
class risk: low | medium | high
optional class referral: gp | ward
class advice: set of rest | fluids
let adult_age = 18
default temp = 37

if temp >= 38.5 then febrile
rule classic:
  if febrile and 2 of (rash, cough, coryza) and not flu
  then measles cf 0.8, advice = rest

first {
  if cf(measles) >= 0.6 and age < adult_age then risk = high
  if febrile or stage in (late) then risk = medium
}
default risk = low

constraint: stage = late implies rash
assert children_seen: measles and age < 5 implies risk = high
requirement air: cough | not   cough

test classic_child:
  given temp = 40, age = 4, stage = early, rash, not cough
  expect measles and risk = high
test nobody:
  require flu
  suits nothing
cases \"patients.csv\"
";

fn last_item(extra: &str) -> String {
    let program = Program::from_text(&format!("{TOUR}{extra}"));
    assert_eq!(errors(&program), [""; 0], "{extra}");
    items(&program).pop().expect("there is an item")
}

#[test]
fn the_tour_of_the_language() {
    let program = Program::from_text(TOUR);
    assert_eq!(errors(&program), [""; 0]);
    assert_eq!(
        items(&program),
        [
            "if temp >= 38.5 then febrile = true",
            "classic: if febrile and 2 of (rash, cough, coryza) and not flu then measles = true cf 0.8, advice = \"rest\"",
            "[first] if cf(measles) >= 0.6 and age < 18 then risk = \"high\"",
            "[after 2] if febrile or stage = late then risk = \"medium\"",
            "default risk = \"low\"",
            "constraint stage = late implies rash",
            "children_seen: assert measles and age < 5 implies risk = high",
            "air: cough (cough) | not cough (not cough)",
            "classic_child: given temp = 40, age = 4, stage = early, rash, not cough expect measles and risk = high",
            "nobody: require flu suits nothing",
            "cases patients.csv",
        ]
    );
    assert_eq!(
        declarations(&program)[3..],
        [
            "finding stage: early | late",
            "finding age: int 0..120",
            "finding temp: number 30..45 = 37",
            "optional finding titre: number",
            "finding born: date 1900-01-01..",
            "finding seen: date 1900-01-01..",
            "finding family name: text",
            "class measles: yes/no",
            "class flu: yes/no",
            "class risk: low | medium | high",
            "optional class referral: gp | ward",
            "class advice: set of rest | fluids",
            "hypothesis febrile: yes/no",
        ]
    );
    let base = program.base();
    let doc = |name| base.declaration(base.lookup(name).unwrap()).unwrap().doc.as_deref();
    assert_eq!((doc("age"), doc("stage")), (Some("In whole years."), None));
}

#[test]
fn conditions() {
    for (written, lowered) in [
        ("risk >= medium", "risk in (medium, high)"),
        ("medium > risk", "risk = low"),
        ("risk in low..medium", "risk in (low, medium)"),
        ("rest in advice", "advice = rest"),
        ("18 <= age <= 65", "age >= 18 and age <= 65"),
        ("age in (1..3, 7, 100..)", "age in 1..3 or age = 7 or age >= 100"),
        ("age in ..-1 + 2 * 3", "age <= 5"),
        ("age in titre..temp + 1", "age in titre..temp + 1"),
        ("age in (titre, 3)", "age = titre or age = 3"),
        ("age - (temp - 1) - 2 > -titre", "age - (temp - 1) - 2 > -titre"),
        ("age > 1 / 0", "age > 1 / 0"),
        ("age = max(1, round(2.5), abs(-2))", "age = 3"),
        ("years(born, seen) >= adult_age", "years(born, seen) >= 18"),
        ("born < 2024-02-29", "born < 2024-02-29"),
        ("`family name` != \"O\\\"Hara\"", "`family name` != \"O\\\"Hara\""),
        ("not age = 3 and known titre", "not (age = 3) and known titre"),
        ("rash implies cough implies flu iff coryza", "rash implies (cough implies flu) iff coryza"),
        ("(rash and cough) and flu", "(rash and cough) and flu"),
        ("AT MOST 1 OF (rash, count(flu, cough) = 1)", "at most 1 of (rash, count(flu, cough) = 1)"),
        ("rash = false or 1 < 2", "rash = false or true"),
        ("age ≥ 3 and age ≠ 4", "age >= 3 and age != 4"),
        ("nobody_concludes_this = high", "nobody_concludes_this = \"high\""),
        ("age < limt", "age < limt"),
        ("max and first", "max and first"),
    ] {
        assert_eq!(last_item(&format!("constraint: {written}")), format!("constraint {lowered}"));
    }
}

#[test]
fn a_let_is_expanded_where_it_is_used() {
    let program = Program::from_text(
        "finding a, b\nfinding stage: early | late\nlet late = stage = late\nlet both = a and late\nif b or both then c",
    );
    assert_eq!(errors(&program), [""; 0]);
    assert_eq!(items(&program), ["if b or a and stage = late then c = true"]);
    let (_, rule) = program.base().items().next().unwrap();
    let nodes: Vec<_> = rule.nodes.iter().map(|(_, node)| (text_of(&program, node.span), node.inlined)).collect();
    let expected = [("b", false), ("both", true), ("both", true), ("both", false), ("b or both", false), ("c", false)];
    assert_eq!(nodes, expected.map(|(text, inlined)| (text.to_string(), inlined)));
}

#[test]
fn undeclared_hypotheses_get_the_type_of_what_they_are_given() {
    let text =
        "finding a\nfinding d: date\nif a then n = 1, m = n, w = high, v = w, e = min(d, d), t = n > 1, p = q, q = p";
    assert_eq!(
        declarations(&Program::from_text(text))[2..],
        [
            "e: date",
            "m: number",
            "n: number",
            "p: any value",
            "q: any value",
            "t: yes/no",
            "v: any value",
            "w: any value"
        ]
        .map(|rest| format!("hypothesis {rest}"))
    );
}

#[test]
fn a_chain_is_one_leaf() {
    let program = Program::from_text("finding x: int\nconstraint: 1 < x < 5 != x");
    let (_, item) = program.base().items().next().unwrap();
    assert!(
        matches!(&item.nodes[item.condition().unwrap()].expr, Expr::Compound { all: true, parts } if parts.len() == 3)
    );
}

#[test]
fn generated_rule_bases_have_no_errors_in_any_layout() {
    for seed in 0..400 {
        let text = generated(seed);
        assert_eq!(errors(&Program::from_text(&text)), [""; 0], "{text}");
    }
}

#[test]
fn a_let_may_name_a_certainty() {
    let program = Program::from_text("finding a\nlet likely = 0.8\nif a then b cf likely");
    assert_eq!(items(&program), ["if a then b = true cf 0.8"]);
}
