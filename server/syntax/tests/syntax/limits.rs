use std::path::Path;

use itertools::Itertools;
use rulelens_syntax::{MAX_FILE_BYTES, Program, format};

use crate::lowering::TOUR;
use crate::support::*;

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, work);
        thread.expect("a thread starts").join().expect("the work does not panic")
    })
}

fn errors_in(condition: &str) -> Vec<String> {
    on_a_small_stack(|| errors(&Program::from_text(&format!("finding a\nfinding n: int\nif {condition} then x"))))
}

#[test]
fn wide_conditions_work() {
    let wide = |count, separator| (0..count).map(|number| format!("n = {number}")).join(separator);
    for condition in
        [format!("200 of ({})", wide(400, ", ")), wide(10_000, " or "), format!("{} > 0", ["n"; 10_000].join(" + "))]
    {
        assert_eq!(errors_in(&condition), [""; 0]);
    }
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    for (open, close, levels) in [
        ("(", ")", 1),
        ("not ", "", 1),
        ("a implies ", "", 1),
        ("1 of (", ")", 1),
        ("a and (", ")", 2),
        ("0 < count(", ")", 2),
    ] {
        let nested = |depth: usize, core| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(errors_in(&nested(200 / levels, "a")), [""; 0], "{open}");
        assert_eq!(errors_in(&nested(198 / levels, "a and")).len(), 1, "{open}");
        assert!(errors_in(&nested(20_000, "a"))[0].contains("nested more than 200 levels"), "{open}");
    }
    for repeated in ["- ", ".. ", "a = not ", "- not .. ", "min(", "known (", "(,", ") ("] {
        assert_eq!(errors_in(&repeated.repeat(20_000)).len(), 1, "{repeated}");
    }
}

#[test]
fn lets_may_be_long_chains_but_may_not_explode() {
    let chain = |length: usize, step: &str| {
        let lets = (1..=length)
            .map(|level| format!("let v{level} = {}\n", step.replace('@', &format!("v{}", level - 1))))
            .join("");
        on_a_small_stack(|| errors(&Program::from_text(&format!("finding v0: int\n{lets}if v{length} > 0 then x"))))
    };
    assert_eq!(chain(5_000, "@ + 1"), [""; 0]);
    let refusal =
        "type-error «v14 + v14» this expands to more than 50000 terms. Conclude some parts with rules instead";
    assert_eq!(chain(100, "@ + @"), [refusal]);
}

#[test]
fn large_lets_may_not_be_used_too_often_under_any_names() {
    let doubled = (1..=14).map(|level| format!("let v{level} = v{0} + v{0}\n", level - 1)).join("");
    let start = format!("finding v0: int\n{doubled}let alias = v14\nlet other = v14 + 1\nif v14 > 0 then x\n");
    let uses = ["if alias > 0 then x\n".repeat(200), "if other > 0 then x\n".repeat(150)].concat();
    let mut program = Program::from_text(&start);
    let (root, whole) = (program.root().clone(), items(&program));

    program.edit(&root, start.len()..start.len(), &uses);
    program.update(reader(&[("", ""); 0]));
    let refusal = "type-error «alias» `alias` is used so often that `let` adds more than 10000000 terms in all. \
        Conclude it with a rule instead";
    assert_eq!(errors(&program), [refusal]);
    assert_eq!(items(&program), items(&Program::from_text(&(start.clone() + &uses))));

    program.edit(&root, start.len()..usize::MAX, "");
    program.update(reader(&[("", ""); 0]));
    assert_eq!((errors(&program), items(&program)), (vec![], whole));
}

#[test]
fn long_tokens_and_runaway_numbers() {
    assert_eq!(errors_in(&format!("é{} or `{0}` = \"{}\"", "é".repeat(100_000), "\\n".repeat(100_000))), [""; 0]);
    assert_eq!(errors_in(&format!("\"{}", "\\\"“".repeat(50_000))).len(), 1);
    assert!(errors_in("n > 1e900 * 1e900")[0].ends_with("has more than 1000 digits"));
}

#[test]
fn endless_imports_are_refused() {
    let next = |path: &Path| Ok(format!("import \"{}x\"", path.display()));
    let errors = on_a_small_stack(|| errors(&Program::open(Path::new("x"), "import \"xx\"", next).0));
    assert!(matches!(&errors[..], [only] if only.ends_with("imports are nested more than 200 deep")), "{errors:?}");
}

#[test]
fn a_file_that_is_too_large_is_refused_until_it_shrinks() {
    let mut program = Program::from_text(&format!("finding a\n{}", " ".repeat(MAX_FILE_BYTES)));
    assert!(errors(&program)[0].contains("more than 128 MB"));
    program.edit(&program.root().clone(), 10..usize::MAX, "");
    program.update(reader(&[("", ""); 0]));
    assert_eq!((errors(&program).len(), declarations(&program).len()), (0, 1));
}

#[test]
fn damaged_text_answers_every_question() {
    for seed in 0..40 {
        let text = damaged(TOUR.into(), 40, &mut fastrand::Rng::with_seed(seed));
        let program = Program::from_text(&text);
        let root = program.root();
        assert_eq!(format(&text).matches('#').count(), text.matches('#').count());
        let tokens = program.tokens(root, 0..text.len());
        assert!(tokens.iter().tuple_windows().all(|(earlier, later)| earlier.0.end <= later.0.start));
        for offset in (0..text.len() + 3).step_by(7) {
            assert!(text.get(program.expected_at(root, offset).replaces).is_some());
            if let Some(here) =
                program.symbol_at(root, offset).filter(|it| !matches!(it.symbol, rulelens_syntax::Symbol::Label(..)))
            {
                assert!(program.occurrences(&here.symbol).contains(&here), "{here:?} in {text}");
            }
            assert!(program.node_at(root, offset).is_none_or(|(item, _)| program.item_at(root, offset) == Some(item)));
        }
    }
}
