use rulelens_syntax::{Program, TokenClass, format};

use crate::lowering::TOUR;
use crate::support::*;

#[test]
fn spacing_indentation_and_keywords_are_made_regular() {
    let messy = "\n\n#Findings  \nFINDING a,b   # two\nfinding  n :INT -5 .. 5 class Max\n\n\n\nrule  r :\nIF a AND\n2 OF(\nb ,n≥- 1\n)\n\nTHEN Max CF 0.5\n\
                 First{\n\nif MAX (n,1)-1 in 1 ..\nthen x\n# last\n\n}\ntest t: given a\n      expect INVALID\n\n\n";
    let tidy = "#Findings\nfinding a, b   # two\nfinding n: int -5..5\nclass Max\n\nrule r:\n  if a and\n    2 of (\n      b, n >= -1\n    )\n  then Max cf 0.5\n\
                first {\n  if max(n, 1) - 1 in 1..\n  then x\n  # last\n}\ntest t:\n  given a\n  expect invalid\n";
    assert_eq!(format(messy), tidy);
    assert_eq!(
        format(&format!("\u{FEFF}{}", messy.replace('\n', "\r\n"))),
        format!("\u{FEFF}{}", tidy.replace('\n', "\r\n"))
    );
    assert_eq!(format(TOUR), TOUR.replace("not   cough", "not cough"));
}

#[test]
fn a_broken_statement_is_left_alone() {
    assert_eq!(
        format("finding  a\n  IF a  and then  b\nif  a then c"),
        "finding a\n  IF a  and then  b\nif a then c\n"
    );
}

#[test]
fn mixed_line_endings_do_not_join() {
    let formatted = format("finding a\rclass b\n\nif");
    assert_eq!(formatted, "finding a\rclass b\r\n\nif");
    assert_eq!(format(&formatted), formatted);
}

#[test]
fn formatting_is_idempotent_and_keeps_comments_and_meaning() {
    let observe = |text: &str| {
        let program = Program::from_text(text);
        let comments = program
            .tokens(program.root(), 0..text.len())
            .into_iter()
            .filter(|(_, class)| *class == TokenClass::Comment);
        let comments = comments.map(|(bytes, _)| text[bytes].trim_end().to_string()).collect();
        let codes = errors(&program).into_iter().map(|error| error[..4].to_string()).collect();
        let base = rulelens_model::Source::base(&program);
        let mut docs: Vec<_> =
            base.names().map(|(name, declared)| format!("{} {:?}", base.text(name), declared.doc)).collect();
        docs.sort();
        [items(&program), declarations(&program), comments, codes, docs]
    };
    for seed in 0..seeds() * 8 {
        let whole = if seed % 3 == 0 { TOUR.into() } else { generated(seed) };
        let text = damaged(whole, (seed % 4 * 4) as usize, &mut fastrand::Rng::with_seed(seed));
        let formatted = format(&text);
        assert_eq!(observe(&formatted), observe(&text), "seed {seed}: {text:?}\n{formatted:?}");
        assert_eq!(format(&formatted), formatted, "seed {seed}: {text:?}");
    }
}
