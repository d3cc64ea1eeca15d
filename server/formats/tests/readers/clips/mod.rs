#![allow(clippy::unwrap_used)]

mod corpus;
mod real;

use std::path::{Path, PathBuf};

use rulelens_formats::clips::{Clips, imports};
use rulelens_model::Source;

use crate::support::{Folder, assert_reports};

const PRINTER: &str = include_str!("../../../../../examples/clips/printer.clp");

fn read(folder: Folder) -> Clips {
    let list = |_: &Path| folder.0.iter().map(|(path, _)| path.into()).collect();
    Clips::read(folder.root().0, folder.root().1, &mut |path| folder.read(path), &list)
}

fn report_on(files: &[(&str, &str)]) -> Vec<String> {
    Folder(files).report(&read(Folder(files)))
}

fn report(text: &str) -> Vec<String> {
    report_on(&[("p.clp", text)])
}

/// Each diagnostic without the text that it spans.
fn verdicts(text: &str) -> Vec<String> {
    let brief = |line: String| format!("{}:{}", line.split_once(" [").unwrap().0, line.rsplit_once("]:").unwrap().1);
    report(text).into_iter().map(brief).collect()
}

fn fixed(text: &str) -> String {
    let folder = Folder(&[("p.clp", text)]);
    folder.fixed(&read(folder))
}

#[test]
fn the_printer_gets_what_its_comments_say() {
    let expected = [
        "14 redundant-rule: `no-power-again` is a duplicate of `no-power`",
        "21 dangling-condition: nothing asserts a fact that matches `(ligth-on blinking)`; did you mean `light-on`?",
        "29 dangling-condition: nothing asserts a fact that matches `(finished)`, so this guard stops nothing; \
         the nearest is `(finished yes)`",
        "34 dead-rule: `order-toner` can never fire: it needs `(advice change-toner)`, \
         which only `needs-toner` asserts, and that never fires",
    ];
    assert_eq!(verdicts(PRINTER), expected);
    assert_eq!(verdicts(&format!("\u{feff}{}\x1a", PRINTER.replace('\n', "\r\n"))), expected);
}

#[test]
fn values_are_followed_through_functions_defaults_and_modify() {
    let program = "(deffunction ask () (if (read) then yes else no))
        (deftemplate job (slot state (default new)) (slot owner))
        (defrule start => (bind ?a (ask)) (assert (hot ?a) (job)))
        (defrule work ?j <- (job (state new)) => (modify ?j (state done)))\n";
    let with = |pattern| report(&format!("{program}(defrule r {pattern} => (halt))"));
    for pattern in ["(hot no)", "(hot ~yes)", "(hot $? ?)", "(job (state done) (owner nil))"] {
        assert_reports(with(pattern), &[]);
    }
    for (pattern, complaint) in [
        (
            "(hot yse)",
            "dangling-condition [(hot yse)]: nothing asserts a fact that matches `(hot yse)`; did you mean `yes`?",
        ),
        ("(hot \"no\")", "dangling-condition"),
        ("(hot ? ?)", "dangling-condition"),
        ("(job (state dome))", "dangling-condition [(state dome)]"),
        ("(job (stat new))", "type-error [stat]: the template `job` has no slot `stat`; did you mean `state`?"),
    ] {
        assert_reports(with(pattern), &[&format!("5 {complaint}")]);
    }
}

#[test]
fn what_the_host_may_assert_is_no_fault() {
    for patterns in [
        "(pressure high)",
        "(stage2 on)",
        "(stage1 ~on)",
        "(animal has fur)",
        "(animal is fish) (animal is bird) (animal is frog)",
        "(stage1 off) (stage1 off) (stage1 off)",
    ] {
        assert_reports(
            report(&format!("(deffacts f (stage1 on) (animal is cat)) (defrule r {patterns} => (halt))")),
            &[],
        );
    }
    assert_reports(report("(defrule r (parent ?x) => (assert (parents ?x)))"), &[]);
}

#[test]
fn a_guard_of_the_wrong_length_is_reported_however_often_it_is_copied() {
    let rules = (0..4).map(|index| format!("(defrule r{index} (s{index}) (not (done)) => (assert (done yes)))\n"));
    assert_eq!(report(&rules.collect::<String>()).len(), 4);
}

#[test]
fn nothing_dangles_where_text_may_become_a_fact() {
    let with = |call| report(&format!("(defrule a => (assert (x 1)) {call}) (defrule b (x 2) => (halt))"));
    for call in ["(eval (read))", "(build ?t)", "(load-facts \"f\")", "(assert-string (str-cat \"(x \" (read) \")\"))"]
    {
        assert_reports(with(call), &[]);
    }
    for call in ["(assert-string \"(y 2)\")", "(assert (eval it))", "(printout t \"(eval)\")"] {
        assert_reports(with(call), &["1 dangling-condition [(x 2)]"]);
    }
}

#[test]
fn a_later_rule_replaces_one_of_its_name_in_its_module() {
    let rules = |between| format!("(defrule r (a) => (halt))\n{between}\n(defrule r (b) => (halt))");
    assert_reports(report(&rules("")), &["3 duplicate-name [r]"]);
    assert_reports(report(&rules("(defmodule B)")), &[]);
    assert_reports(report(&rules("(clear)")), &[]);
}

#[test]
fn waiting_for_the_initial_fact_is_reported_once() {
    let program = "(defrule a\n  (initial-fact)\n  => (assert (b)))\n(defrule c (b) => (halt))";
    assert_reports(report(program), &["2 dangling-condition [(initial-fact)]: `a` waits for"]);
    assert_eq!(fixed(program), program.replace("  (initial-fact)\n", ""));
    assert_reports(report(&format!("{program} (deffacts f (initial-fact))")), &[]);
}

#[test]
fn rules_that_nothing_starts_are_for_the_host_to_start() {
    let circle = "(defrule a ?f <- (x) => (retract ?f) (assert (y)))\n(defrule b (y) => (assert (x)))";
    assert_reports(verdicts(circle), &[]);
    assert_reports(verdicts("(defrule a (animal duck) => (assert (animal bird)))"), &[]);
    let start = "(deffacts f (start))\n(defrule c (strat) => (assert (x)))";
    assert_reports(verdicts(&format!("{circle}{start}")), &["1 dead-rule", "2 dead-rule", "3 dangling-condition"]);
}

#[test]
fn conditions_that_exclude_each_other_make_a_rule_dead() {
    assert_reports(verdicts("(defrule r (a) (not (a)) => (assert (b)))"), &["1 dead-rule"]);
}

#[test]
fn only_loops_of_exact_rules_are_cycles() {
    let program = "(defrule a ?f <- (x) => (assert (y)))\n(defrule b (y) => (assert (x)))\n\
 (defrule c (p) => (assert (x))) (defrule d (q) => (assert (y)))";
    assert_reports(verdicts(program), &["1 cycle"]);
    assert_reports(verdicts(&program.replace("(assert (y))", "(retract ?f) (assert (y))")), &[]);
}

#[test]
fn redundancy_is_reported_only_where_it_is_proved() {
    let pair =
        |actions, more| verdicts(&format!("(defrule a (x) => (assert (z)))\n(defrule b (x) (y) => {actions})\n{more}"));
    assert_reports(pair("(assert (z))", ""), &["2 redundant-rule: `b` is subsumed by `a`"]);
    assert_reports(pair("(assert (z)) (printout t hi)", ""), &[]);
    assert_reports(pair("(assert (z))", "(defrule c ?f <- (z) => (retract ?f))"), &[]);
    let copies =
        "(defrule a (x ?p) (not (y ?p)) => (assert (z ?p)))\n(defrule b (x ?q) (not (y ?q)) => (assert (z ?q)))";
    assert_reports(verdicts(copies), &["2 redundant-rule: `b` is a duplicate of `a`"]);
    assert_reports(verdicts(&copies.replace("(y ?q)", "(y ?p)")), &[]);
}

#[test]
fn yes_and_no_contradict_where_a_plausible_case_gives_both() {
    let pair = |one, other| {
        verdicts(&format!("(defrule a {one} => (assert (fan yes)))\n(defrule b {other} => (assert (fan no)))"))
    };
    assert_reports(pair("(hot)", "(night)"), &["2 contradiction"]);
    assert_reports(pair("(hot)", "(not (hot))"), &[]);
    assert_reports(pair("(room hot)", "(room cold)"), &[]);
    assert_reports(pair("(t ?t&:(> ?t 9))", "(t ?t&:(< ?t 9))"), &[]);
    assert_reports(pair("(hot) (not (fan no))", "(night) (not (fan yes))"), &[]);
}

#[test]
fn the_rule_that_prevents_evaluation_is_named() {
    let obstacle = |text: &str| {
        let program = read(Folder(&[("p.clp", text)]));
        program
            .inexact()
            .map(|it| it.message.render(|rule| program.base().item(rule).label.clone().unwrap().to_string()))
    };
    let guarded = "(defrule a (declare (salience 1)) (x) => (assert (y))) (defrule b (not (y)) => (printout t no))";
    assert_eq!(obstacle(guarded), None);
    assert!(obstacle(&guarded.replace("salience 1", "salience 0")).unwrap().contains("b tests the absence"));
    assert!(obstacle(&format!("{guarded} (defrule c => (eval (read)))")).unwrap().contains("c calls `eval`"));
    assert!(obstacle(PRINTER).unwrap().contains("ask-light asserts a fact with slots or computed fields"));
}

#[test]
fn an_error_spoils_one_construct() {
    let rest = "\n(defrule b (x 2) (y 1) => (assert (y 1)))\n(deffacts f (x 1) (y 1))\n(defrule c (y 2) => (halt))";
    for (broken, error) in [
        ("(defrule a => (assert (x 2))", "[(defrule a]: this is never closed: it lacks 1 `)`"),
        ("(defrule a (assert (x 2)))", "[a]: this rule has no `=>`"),
        ("(defrule a (w 1 => (assert (x 2))))", "[=>]: this `=>` stands inside a condition"),
        ("(defrule a => (assert (x 2)))) oops", "[)]: this `)` closes nothing"),
    ] {
        let found = report(&format!("{broken}{}", rest.replace("(assert (y 1))", "(halt)")));
        assert_reports(found, &[&format!("1 syntax-error {error}"), "4 dangling-condition [(y 2)]"]);
    }
    assert_reports(report(&format!("(defrule a \"note{rest}")), &["1 syntax-error [\"]: this string is never closed"]);
    assert_reports(report(&"(".repeat(100_000)), &["1 syntax-error [(]: this is nested more than 200 levels deep"]);
}

#[test]
fn no_prefix_of_a_program_upsets_the_reader() {
    let text = "(deftemplate t (slot é (default ?NONE))) (deffunction f (?a $?b) (if ?a then else)) \
                (defrule M::r \"\" (declare (salience ?*s*)) ?f<-(t (é ~a&:(f $?)|b)) (or) (not) () => (modify ?f (é (f))) (assert () x))";
    for (end, _) in text.char_indices() {
        let closed = format!(
            "{}{}",
            &text[..end],
            ")".repeat(text[..end].matches('(').count() - text[..end].matches(')').count())
        );
        assert!(report(&text[..end]).len() + report(&closed).len() <= 4, "{closed}");
    }
}

#[test]
fn fixes_respell_a_word_or_the_whole_pattern() {
    let program =
        |patterns| format!("(defrule a => (assert (light on) (oil in gas)))\n(defrule b {patterns} => (halt))");
    assert_eq!(fixed(&program("(ligth ?x) (oil in)")), program("(light ?x) (oil in gas)"));
    assert_eq!(fixed(&program("(light ON) (oil in gass)")), program("(light on) (oil in gas)"));
}

const RULES: &str = "(deffacts start (phase one))\n(defrule r (phase two) => (halt))";

#[test]
fn loaded_files_are_one_program() {
    let main = "(load \"lib/../rules.clp\")\n(load* more.clp)";
    assert_eq!(imports(Path::new("x/main.clp"), main), ["x/rules.clp", "x/more.clp"].map(PathBuf::from));
    let with = |more| report_on(&[("main.clp", main), ("rules.clp", RULES), ("more.clp", more)]);
    assert_reports(with("(defrule next => (assert (phase two))) (batch main.clp)"), &[]);
    assert_reports(with("(defrule r => (halt))"), &["1 duplicate-name [r]"]);
    assert_reports(with(""), &["2 dangling-condition [(phase two)]"]);
    assert_reports(report_on(&[("main.clp", main), ("rules.clp", RULES)]), &["2 undecided [(load* more.clp)]"]);
}

#[test]
fn a_file_beside_it_may_supply_a_fact_unless_it_is_another_version() {
    let beside = |text| report_on(&[("rules.clp", RULES), ("other.clp", text)]);
    assert_reports(beside("(defrule next => (assert (phase two)))"), &[]);
    assert_reports(beside("(defrule r => (assert (phase two)))"), &["2 dangling-condition"]);
}
