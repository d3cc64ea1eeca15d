//! Shapes that push one dimension: depth, rules for a name, numbers, constraints.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;

use crate::base::{Class, Constraint, File, Finding, GRADES, Rule, Test, Value, numbered};

/// Every tenth link brings in a finding, by turns with `and` and with `or`.
pub fn chain(rules: usize) -> File {
    let mut file = File::default();
    let findings = file.flags("input", rules.max(1).div_ceil(10));
    let steps = numbered("step", rules.max(1));
    for (index, step) in steps.iter().enumerate() {
        let finding = Test::Is(findings[index / 10].clone());
        let previous = || Test::Is(steps[index - 1].clone());
        match index % 20 {
            0 if index == 0 => file.rules.push(Rule::new(vec![finding], step)),
            0 => file.rules.extend([Rule::new(vec![previous()], step), Rule::new(vec![finding], step)]),
            10 => file.rules.push(Rule::new(vec![previous(), finding], step)),
            _ => file.rules.push(Rule::new(vec![previous()], step)),
        }
        if file.rules.len() >= rules {
            file.findings.truncate(index / 10 + 1);
            file.declare_classes(std::slice::from_ref(step));
            break;
        }
    }
    file
}

/// Each link narrows a shared number, so that few random cases get to the end of a chain.
pub fn hubs(rules: usize, rng: &mut Rng) -> File {
    const LINKS: usize = 10;
    let mut file = File::default();
    let hubs = ["age", "income", "tenure"];
    file.findings.extend(hubs.map(|hub| Finding { name: hub.into(), max: Some(1_000) }));
    for chain in 0..rules.div_ceil(LINKS) {
        let (flags, steps) = (file.flags(&format!("c{chain}_flag"), LINKS), numbered(&format!("c{chain}_step"), LINKS));
        let centres = hubs.map(|_| rng.u32(200..800));
        for (link, (flag, step)) in flags.into_iter().zip(&steps).enumerate() {
            let (centre, reach) = (centres[link % hubs.len()], 200 - 20 * link as u32);
            let range = Test::Within(hubs[link % hubs.len()].into(), centre - reach, centre + reach);
            let previous = link.checked_sub(1).map(|previous| Test::Is(steps[previous].clone()));
            file.rules.push(Rule::new([Test::Is(flag), range].into_iter().chain(previous).collect(), step));
        }
        file.declare_classes(&steps[LINKS - 1..]);
    }
    file
}

/// Each rule needs another three findings, so that none covers another.
pub fn one_name(rules: usize, rng: &mut Rng) -> File {
    let mut file = File::default();
    let findings = file.flags("signal", 2 * rules.isqrt() + 10);
    file.declare_classes(&["alert".into()]);
    let mut used = BTreeSet::new();
    while file.rules.len() < rules {
        let triple: BTreeSet<usize> = (0..3).map(|_| rng.usize(..findings.len())).collect();
        if triple.len() == 3 && used.insert(triple.clone()) {
            file.rules.push(Rule::new(triple.iter().map(|&i| Test::Is(findings[i].clone())).collect(), "alert"));
        }
    }
    file
}

/// The rows of a table come from splitting its space again and again.
pub fn tables(rules: usize, rng: &mut Rng) -> File {
    const ROWS: usize = 1_000;
    const MAX: u32 = 100_000;
    let mut file = File::default();
    for table in 0..rules.div_ceil(ROWS) {
        let name = format!("t{table}_offer");
        let columns = ["income", "debt", "savings", "amount"].map(|column| format!("t{table}_{column}"));
        file.findings.extend(columns.iter().map(|name| Finding { name: name.clone(), max: Some(MAX) }));
        file.classes.push(Class { name: name.clone(), graded: true });
        let mut rows = VecDeque::from([[(0, MAX); 4]]);
        while rows.len() < (rules - table * ROWS).clamp(2, ROWS)
            && let Some(mut row) = rows.pop_front()
        {
            let (column, mut other) = (rng.usize(..columns.len()), row);
            let (low, high) = row[column];
            let cut = low + (high - low) * rng.u32(35..65) / 100;
            (row[column].1, other[column].0) = (cut, cut + 1);
            rows.extend([row, other]);
        }
        for (index, row) in rows.into_iter().enumerate() {
            let tested = columns.iter().zip(row).filter(|(_, range)| *range != (0, MAX));
            let all = tested.map(|(column, (low, high))| Test::Within(column.clone(), low, high)).collect();
            file.rules.push(Rule { value: Value::Grade(index % GRADES.len()), ..Rule::new(all, &name) });
        }
    }
    file
}

/// Options in a tree of fan-out four: each needs its parent, and some leaves exclude a sibling.
pub fn constraints(rules: usize, rng: &mut Rng) -> File {
    let mut file = File::default();
    let options = file.flags("option", (rules * 5 / 6).max(16));
    let first_leaf = options.len().div_ceil(4);
    let mut constrain = |premise: usize, other: usize, required| {
        file.constraints.push(Constraint {
            premise: options[premise].clone(),
            other: options[other].clone(),
            required,
        });
    };
    for option in 1..options.len() {
        constrain(option, (option - 1) / 4, true);
        if option > first_leaf && option % 4 == 2 {
            constrain(option, option - 1, false);
        }
    }
    let (leaves, classes) = (&options[first_leaf..], numbered("feature", rules.div_ceil(4)));
    for index in 0..rules {
        let pair = [index, index + rng.usize(2..leaves.len() - 1)].map(|i| Test::Is(leaves[i % leaves.len()].clone()));
        file.rules.push(Rule::new(pair.into(), &classes[index / 4]));
    }
    file.declare_classes(&classes);
    file
}
