//! Random chains of tables, against a plain model that tries every case.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::support::*;

/// Columns 0 and 1 hold numbers in halves; later ones hold a letter, or none where an earlier table has a gap.
type Case = Vec<Option<i32>>;

const LETTERS: [&str; 4] = ["a", "b", "c", "other"];
const POLICIES: [&str; 5] = ["UNIQUE", "ANY", "FIRST", "PRIORITY", "COLLECT"];

struct Test {
    text: String,
    passes: Box<dyn Fn(Option<i32>) -> bool>,
}

fn random_test(rng: &mut Rng, column: usize) -> Test {
    let (low, high, letter) = (rng.i32(0..2), rng.i32(1..4), rng.usize(..3));
    let (word, code) = (LETTERS[letter], Some(letter as i32));
    let test = |text: String, passes: Box<dyn Fn(Option<i32>) -> bool>| Test { text, passes };
    match (column < 2, rng.u8(..6)) {
        (_, 0 | 1) => test(["", "-"][low as usize].into(), Box::new(|_| true)),
        (true, 2) => test(format!("< {high}"), Box::new(move |x| x < Some(2 * high))),
        (true, 3) => test(format!(">= {high}"), Box::new(move |x| x >= Some(2 * high))),
        (true, 4) => test(format!("({low}..{high}]"), Box::new(move |x| Some(2 * low) < x && x <= Some(2 * high))),
        (true, _) => {
            test(format!("not({low}, > {high})"), Box::new(move |x| x != Some(2 * low) && x <= Some(2 * high)))
        }
        (false, 2) => test(format!("not(\"{word}\")"), Box::new(move |x| x != code)),
        (false, 3) => test(format!("\"a\", \"{word}\""), Box::new(move |x| x == code || x == Some(0))),
        (false, _) => test(format!("\"{word}\""), Box::new(move |x| x == code)),
    }
}

struct Table {
    policy: &'static str,
    columns: [usize; 2],
    rows: Vec<([Test; 2], i32)>,
}

impl Table {
    fn random(rng: &mut Rng, policies: &[&'static str], columns: [usize; 2]) -> Self {
        let rows =
            (0..rng.usize(1..6)).map(|_| (columns.map(|column| random_test(rng, column)), rng.i32(0..3))).collect();
        Self { policy: rng.choice(policies).unwrap(), columns, rows }
    }

    fn xml(&self) -> String {
        let heading = self.columns.map(|column| ["x", "y", "word", "first"][column]).join(" | ");
        let rows =
            self.rows.iter().map(|([a, b], out)| format!("{} | {} => \"{}\"", a.text, b.text, LETTERS[*out as usize]));
        table(self.policy, &format!("{heading} => out; \"a\", \"b\", \"c\"\n{}", rows.format("\n")))
    }

    /// The rows that fire.
    fn hits(&self, case: &Case) -> Vec<usize> {
        let matches =
            |row: &usize| self.rows[*row].0.iter().zip(self.columns).all(|(test, column)| (test.passes)(case[column]));
        let matching = (0..self.rows.len()).filter(matches);
        match self.policy {
            "FIRST" => matching.take(1).collect(),
            "PRIORITY" => matching.min_by_key(|&row| self.rows[row].1).into_iter().collect(),
            _ => matching.collect(),
        }
    }

    fn result(&self, case: &Case) -> String {
        let letters = self.hits(case).into_iter().map(|row| LETTERS[self.rows[row].1 as usize]).collect_vec();
        match self.policy {
            "COLLECT" => format!("{letters:?}"),
            _ if letters.is_empty() => "null".into(),
            _ => letters.iter().sorted().dedup().join(" & "),
        }
    }

    fn faults(&self, name: &str, cases: &[Case]) -> BTreeSet<String> {
        let mut faults: BTreeSet<String> =
            (0..self.rows.len()).map(|row| format!("dead-rule {name}#{}", row + 1)).collect();
        let is_tested = |place: usize| self.rows.iter().any(|(tests, _)| tests[place].text.len() > 1);
        for case in cases {
            let hits = self.hits(case);
            hits.iter().for_each(|row| _ = faults.remove(&format!("dead-rule {name}#{}", row + 1)));
            let has_null = (0..2).any(|place| is_tested(place) && case[self.columns[place]].is_none());
            faults.extend(
                (hits.is_empty() && !has_null && self.policy != "COLLECT").then(|| format!("missing-rule {name}")),
            );
            for (&earlier, &later) in hits.iter().tuple_combinations() {
                let code = match (self.policy, self.rows[earlier].1 == self.rows[later].1) {
                    ("UNIQUE" | "ANY", false) => "contradiction",
                    ("UNIQUE", true) => "overlap",
                    _ => continue,
                };
                faults.insert(format!("{code} {name}#{}", later + 1));
            }
        }
        faults
    }
}

#[test]
fn faults_and_results_agree_with_trying_every_case() {
    let mut seen = BTreeSet::new();
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        // A table that breaks its policy has no result to hand on, so the first of a chain cannot.
        let first = Table::random(&mut rng, &["FIRST", "PRIORITY"], [0, 1]);
        let columns = [rng.usize(..2), rng.usize(2..4)];
        let second = Table::random(&mut rng, &POLICIES, columns);
        let inputs = [input("x", "number"), input("y", "number"), input("word", "string")];
        let decisions = [decision("first", &[], &first.xml()), decision("second", &["first"], &second.xml())];
        let model = Model::new(STANDARD, &[&inputs[..], &decisions].concat());

        let mut cases: Vec<Case> =
            iproduct!(-1..8, -1..8, 0..4).map(|(x, y, word)| vec![Some(x), Some(y), Some(word)]).collect();
        cases.iter_mut().for_each(|case| case.push(first.hits(case).first().map(|&row| first.rows[row].1)));
        let expected: BTreeSet<String> = &first.faults("first", &cases) | &second.faults("second", &cases);
        let found: BTreeSet<String> = model.faults().into_iter().filter(|it| !it.starts_with("redundant")).collect();
        assert_eq!(found, expected, "seed {seed}: {}", model.text);
        seen.extend(found.iter().map(|fault| fault.split(' ').next().unwrap().to_string()));

        let json = |case: &Case| {
            let [x, y] = [0, 1].map(|column| f64::from(case[column].unwrap()) / 2.0);
            format!(r#"{{"x": {x}, "y": {y}, "word": "{}"}}"#, LETTERS[case[2].unwrap() as usize])
        };
        let results = cases.iter().map(|case| second.result(case)).collect_vec();
        assert_eq!(model.run(&cases.iter().map(json).join("\n"), "second"), results, "seed {seed}: {}", model.text);
    }
    assert_eq!(seen.iter().collect_vec(), ["contradiction", "dead-rule", "missing-rule", "overlap"]);
}
