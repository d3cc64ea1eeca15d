//! Checks a covering array with none of the code that builds one: the evaluator judges the rows, and the prover must
//! refute each tuple that they lack.

use itertools::Itertools;
use rulelens_engine::{Batch, Lanes, Schedule, Status};
use rulelens_logic::{Bit, Session, Verdict, Within};
use rulelens_model::{Given, NameId, Role, RuleBase, Vertex};

struct Choice {
    given: Given,
    bit: Bit,
    is_negative: bool,
    rows: Vec<u64>,
}

struct Checker<'a> {
    base: &'a RuleBase,
    session: Session<'a>,
    choices: &'a [Choice],
    /// The rows without a negative value.
    positive: Vec<u64>,
}

/// Every finding must have a list of values.
pub fn check(base: &RuleBase, cases: &[Vec<Given>], strength: usize) {
    let findings = base.names_with_role(Role::Finding);
    let (schedule, mut batch) = (Schedule::new(base), Batch::default());
    for cases in cases.chunks(Lanes::COUNT) {
        assert_eq!(batch.load(base, &schedule, cases), []);
        let statuses = batch.run(base, &schedule);
        assert!((0..cases.len()).all(|lane| statuses.of(lane) == Ok(Status::Ok)), "a row is invalid");
    }
    check_findings(base, cases, &findings, strength);
    let groups = base.dialect.combining.iter().flat_map(|combining| &combining.groups);
    for group in groups.filter(|group| group.strength > strength) {
        check_findings(base, cases, &group.findings, group.strength);
    }
}

fn check_findings(base: &RuleBase, cases: &[Vec<Given>], wanted: &[NameId], strength: usize) {
    let findings = base.names_with_role(Role::Finding);
    let roots = findings.iter().copied().map(Vertex::Name).collect_vec();
    let mut session = Session::closed(base.into(), &roots, super::limits());
    let mut choices = Vec::new();
    for (column, &name) in findings.iter().enumerate() {
        let notes = base.dialect.combining.as_ref().map(|combining| &combining.values[&name]);
        for (place, value) in base.declaration(name).and_then(|it| it.ty.listed()).expect("a list").iter().enumerate() {
            let given = Given::one(name, value.clone());
            let word =
                |cases: &[Vec<Given>]| cases.iter().positions(|case| case[column] == given).map(|row| 1 << row).sum();
            let (rows, bit) = (cases.chunks(64).map(word).collect(), session.ask(&Within(&given.literals(base))));
            choices.push(Choice { given, bit, is_negative: notes.is_some_and(|notes| notes[place].is_negative), rows });
        }
    }
    let all = cases.chunks(64).map(|cases| u64::MAX >> (64 - cases.len())).collect_vec();
    let mut positive = all.clone();
    for negative in choices.iter().filter(|choice| choice.is_negative) {
        assert_eq!(both(&positive, &negative.rows), negative.rows, "a row has two negative values");
        positive.iter_mut().zip(&negative.rows).for_each(|(positive, negative)| *positive &= !negative);
    }
    choices.retain(|choice| wanted.contains(&choice.given.name));
    let mut checker = Checker { base, session, choices: &choices, positive };
    // Going up in strength, a tuple with a part that no row has needs no proof of its own.
    for strength in 1..=strength.min(wanted.len()) {
        checker.extend(&mut Vec::new(), &all, 0, strength);
    }
}

impl<'a> Checker<'a> {
    fn extend(&mut self, tuple: &mut Vec<&'a Choice>, rows: &[u64], from: usize, strength: usize) {
        let (last, has_negative) = (tuple.last().map(|it| it.given.name), tuple.iter().any(|it| it.is_negative));
        let counted = if has_negative { rows.to_vec() } else { both(rows, &self.positive) };
        for (place, choice) in self.choices.iter().enumerate().skip(from) {
            if Some(choice.given.name) == last || has_negative && choice.is_negative {
                continue;
            }
            tuple.push(choice);
            if tuple.len() < strength && meet(rows, &choice.rows) {
                self.extend(tuple, &both(rows, &choice.rows), place + 1, strength);
            } else if tuple.len() == strength && !meet(if choice.is_negative { rows } else { &counted }, &choice.rows) {
                self.refute(tuple);
            }
            tuple.pop();
        }
    }

    fn refute(&mut self, tuple: &[&Choice]) {
        let is_refuted = tuple.len() > 2 && tuple.iter().tuple_combinations().any(|(a, b)| !meet(&a.rows, &b.rows));
        let is_refuted = is_refuted || tuple.len() > 1 && tuple.iter().any(|choice| !meet(&choice.rows, &choice.rows));
        assert!(
            is_refuted || self.session.solve(&tuple.iter().map(|it| it.bit).collect_vec()) == Verdict::Impossible,
            "no row has {}",
            tuple.iter().map(|choice| choice.given.describe(self.base)).join(", ")
        );
    }
}

fn both(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

fn meet(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}
