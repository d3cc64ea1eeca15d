//! Random programs against CLIPS itself, which must be on the PATH.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Batch, Schedule};
use rulelens_formats::clips::{Clips, Trace};
use rulelens_model::{Code, ItemId, Source, Subject};

use super::read;
use crate::support::{Folder, diagnose};

const END: &str = "END OF RUN";

/// All that CLIPS prints for these commands.
fn clips(commands: String) -> String {
    let child = Command::new("clips").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.expect("these tests need the program `clips` (Debian: apt install clips)");
    let mut input = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || writeln!(input, "{commands}\n(exit)"));
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Each program that CLIPS accepts, with the rules that fire in it.
fn run_all(texts: &[String]) -> Vec<(&str, Clips, Vec<ItemId>)> {
    let script = |text| format!("(clear)\n{text}\n(watch rules)\n(reset)\n(run 60)\n(printout t \"{END}\" crlf)\n");
    let output = clips(texts.iter().map(script).collect());
    let logs = output.split(END).collect_vec();
    assert_eq!(logs.len(), texts.len() + 1);
    let accepted = texts.iter().zip(logs).filter(|(_, log)| !log.contains("ERROR")).map(|(text, log)| {
        let program = read(Folder(&[("p.clp", text)]));
        let trace = Trace::read(program.base(), log);
        assert!(trace.runs.len() <= 1 && trace.unknown.is_empty(), "{log}");
        (text.as_str(), program, trace.runs.into_iter().flat_map(|run| run.fired).sorted().collect())
    });
    let accepted = accepted.collect_vec();
    assert!(accepted.len() * 2 > texts.len(), "{output}");
    accepted
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn some(rng: &mut Rng, counts: std::ops::Range<usize>, mut part: impl FnMut(&mut Rng) -> String) -> String {
    (0..rng.usize(counts)).map(|_| part(rng)).join(" ")
}

fn condition(rng: &mut Rng, pattern: fn(&mut Rng) -> String) -> String {
    match rng.u8(..10) {
        0 | 1 => format!("(not {})", pattern(rng)),
        2 => format!("(or {} (and {} {}))", pattern(rng), pattern(rng), pattern(rng)),
        _ => pattern(rng),
    }
}

fn proposition(rng: &mut Rng) -> String {
    pick(rng, &["(a)", "(b)", "(c)", "(d)", "(e)", "(f)", "(ok yes)", "(ok no)", "(n 1)", "(n 01)", "(n 1.0)"]).into()
}

#[test]
fn exact_programs_fire_the_rules_that_clips_fires() {
    let program = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let rules = (0..5).map(|index| {
            let (salience, conditions) = (rng.i8(-2..3), some(rng, 0..3, |rng| condition(rng, proposition)));
            let facts = some(rng, 1..3, proposition);
            format!("(defrule r{index} (declare (salience {salience})) {conditions} => (assert {facts}))\n")
        });
        format!("{}(deffacts start {})", rules.collect::<String>(), some(rng, 0..4, proposition))
    };
    let texts = (0..400).map(program).collect_vec();
    let exact = run_all(&texts).into_iter().filter(|(_, program, _)| program.inexact().is_none()).collect_vec();
    assert!(exact.iter().filter(|(text, ..)| text.contains("(not")).count() > 30);
    for (text, program, fired) in exact {
        let (base, mut batch) = (program.base(), Batch::default());
        let schedule = Schedule::new(base);
        assert!(batch.load(base, &schedule, &[Vec::new()]).is_empty());
        batch.run(base, &schedule);
        let ours = base.items().filter(|&(id, item)| item.label.is_some() && batch.fires(id).contains(0));
        assert_eq!(ours.map(|(id, _)| id).sorted().collect_vec(), fired, "{text}");
    }
}

fn fact(rng: &mut Rng, fields: &[&str]) -> String {
    let mut field = |rng: &mut Rng| pick(rng, fields).to_string();
    match pick(rng, &["p", "q", "t"]) {
        "t" if rng.bool() => format!("(t (one {}))", pick(rng, &fields[..5])),
        "t" => format!("(t (many {}))", some(rng, 0..3, field)),
        relation => format!("({relation} {})", some(rng, 0..3, &mut field)),
    }
}

fn pattern(rng: &mut Rng) -> String {
    fact(rng, &["a", "b", "?", "~a", "a|c", "$?", "\"a\"", "?x&~b&~c", "?y&b|c", "~b|b", "=(sym-cat a)", "c"])
}

fn action(rng: &mut Rng) -> String {
    let values = ["a", "b", "c", "(choose)", "(sym-cat a)", "?v", "$?rest", "(create$ a b)", "\"a\"", "a", "b"];
    match rng.u8(..8) {
        0 => format!("(modify ?fact (one {}))", pick(rng, &values[..5])),
        1 => format!("(if (eq ?v a) then (assert {}))", fact(rng, &values)),
        2 => format!("(bind ?v {})", pick(rng, &values)),
        _ => format!("(assert {})", fact(rng, &values)),
    }
}

#[test]
fn no_rule_that_clips_fires_is_called_dead() {
    let program = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut text = "(deftemplate t (slot one (default a)) (multislot many))\n".to_string();
        text += "(deffunction choose () (if (= 1 (mod (random) 2)) then (return b)) c)\n";
        for index in 0..5 {
            let (conditions, actions) = (some(rng, 1..3, |rng| condition(rng, pattern)), some(rng, 1..3, action));
            let needs = |variable, pattern| if actions.contains(variable) { pattern } else { "" };
            let (address, rest) = (needs("?fact", "?fact <- (t)"), needs("?rest", "(p $?rest)"));
            text += &format!("(defrule r{index} {address} {rest} {conditions} => (bind ?v a) {actions})\n");
        }
        text + &format!("(deffacts start {})", some(rng, 2..6, |rng| fact(rng, &["a", "b", "c", "a", "b"])))
    };
    let texts = (0..400).map(program).collect_vec();
    let (mut firings, mut deaths) = (0, 0);
    for (text, program, fired) in run_all(&texts) {
        for found in diagnose(&program) {
            let Subject::Item(rule) = found.subject else { panic!("{found:?}") };
            let place = program.locate(program.base().item(rule).span).unwrap();
            let is_premise =
                !text[place.bytes].contains("(or") && !found.message.render(|_| String::new()).contains("guard");
            if found.code == Code::DeadRule || found.code == Code::DanglingCondition && is_premise {
                assert!(!fired.contains(&rule), "{text}\n{found:?}");
                deaths += 1;
            }
        }
        firings += fired.len();
    }
    assert!(firings > 300 && deaths > 100, "{firings} rules fired and {deaths} are dead");
}

#[test]
fn a_trace_is_read_through_prompts_runs_and_modules() {
    let text = "(defmodule MAIN (export ?ALL))\n(defrule ask => (printout t \"Ready? \") (focus A))\n\
                (defrule MAIN::go (never) =>)\n(defmodule A (import MAIN ?ALL))\n(defrule A::go =>)\n";
    let program = read(Folder(&[("p.clp", text)]));
    let traced = |watch| {
        let log = clips(format!("{text}(watch rules)\n{watch}\n(reset)\n(run)\n(reset)\n(run 1)"));
        assert!(log.contains("Ready? "));
        let trace = Trace::read(program.base(), &format!("{log}\nFIRE 2 gone: f-1"));
        assert_eq!(trace.unknown, ["gone"]);
        let label = |&rule: &ItemId| program.base().item(rule).label.clone().unwrap();
        (trace.runs.iter().map(|run| run.fired.iter().map(label).join(" ")).join(", "), trace.ambiguous)
    };
    assert_eq!(traced("(watch focus)"), ("ask A::go, ask".into(), Vec::new()));
    assert_eq!(traced(""), ("ask, ask".into(), vec!["go".into()]));
}
