//! Shapes drawn at random, with whatever faults chance gives them.

use fastrand::Rng;
use itertools::Itertools;

use crate::base::{Class, Constraint, File, Finding, GRADES, Rule, Test, Value, numbered};

/// Each rule reads recent hypotheses, and findings of which a few are read everywhere.
pub fn organic(rules: usize, rng: &mut Rng) -> File {
    const RECENT: usize = 200;
    let mut file = File::default();
    let (flags, numbers) = (file.flags("symptom", rules / 4 + 8), numbered("reading", rules / 50 + 2));
    file.findings.extend(numbers.iter().map(|name| Finding { name: name.clone(), max: Some(200) }));
    let mut names: Vec<String> = Vec::new();
    while file.rules.len() < rules {
        let name = format!("state{}", names.len());
        for _ in 0..rng.usize(1..6) {
            let tests = (0..rng.usize(2..5)).map(|_| match rng.u8(..10) {
                0..3 if !names.is_empty() => {
                    Test::Is(names[rng.usize(names.len().saturating_sub(RECENT)..names.len())].clone())
                }
                3 => Test::Not(popular(&flags, rng)),
                4 | 5 => Test::Within(popular(&numbers, rng), rng.u32(1..90), rng.u32(100..200)),
                _ => Test::Is(popular(&flags, rng)),
            });
            file.rules.push(Rule::new(tests.unique_by(|test| test.name().clone()).collect(), &name));
        }
        names.push(name);
    }
    let read: std::collections::HashSet<_> =
        file.rules.iter().flat_map(|rule| &rule.all).map(Test::name).cloned().collect();
    file.findings.retain(|finding| read.contains(&finding.name));
    names.retain(|name| !read.contains(name));
    file.declare_classes(&names);
    file
}

/// By Zipf's law.
fn popular(names: &[String], rng: &mut Rng) -> String {
    names[(names.len() as f64).powf(rng.f64()) as usize - 1].clone()
}

/// Twenty conditions to a rule, and ten rules to a class.
pub fn wide(rules: usize, rng: &mut Rng) -> File {
    let mut file = File::default();
    let (findings, classes) = (file.flags("answer", 300), numbered("outcome", rules.div_ceil(10)));
    for index in 0..rules {
        let tests = rng.choose_multiple(findings.iter().cloned(), 20).into_iter();
        let tests = tests.map(|name| if rng.bool() { Test::Is(name) } else { Test::Not(name) });
        file.rules.push(Rule::new(tests.collect(), &classes[index / 10]));
    }
    file.declare_classes(&classes);
    file
}

/// Tables of 100 random rows over the same three numbers, with gaps and clashes.
pub fn sloppy(rules: usize, rng: &mut Rng) -> File {
    const ROWS: usize = 100;
    let mut file = File::default();
    let columns = ["weight", "distance", "value"];
    file.findings.extend(columns.map(|column| Finding { name: column.into(), max: Some(1_000) }));
    for name in numbered("tariff", rules.div_ceil(ROWS)) {
        for _ in 0..ROWS {
            let all = columns.map(|column| {
                let low = rng.u32(1..900);
                Test::Within(column.into(), low, low + rng.u32(20..100))
            });
            file.rules.push(Rule { value: Value::Grade(rng.usize(..GRADES.len())), ..Rule::new(all.into(), &name) });
        }
        file.classes.push(Class { name, graded: true });
    }
    file
}

/// Decision trees of 200 leaves, with a rule for each leaf that repeats the whole way to it.
pub fn trees(rules: usize, rng: &mut Rng) -> File {
    const LEAVES: usize = 200;
    let mut file = File::default();
    let findings = file.flags("feature", 60);
    for name in numbered("vote", rules.div_ceil(LEAVES)) {
        let mut leaves: Vec<Vec<Test>> = vec![Vec::new()];
        while leaves.len() < LEAVES.min(rules) {
            let path = leaves.swap_remove(rng.usize(..leaves.len()));
            let untested = findings.iter().filter(|&finding| path.iter().all(|test| test.name() != finding));
            let Some(&split) = rng.choice(&untested.collect_vec()) else { continue };
            leaves.extend([Test::Is, Test::Not].map(|way| [path.clone(), vec![way(split.clone())]].concat()));
        }
        let rule = |path| Rule { value: Value::Grade(rng.usize(..GRADES.len())), ..Rule::new(path, &name) };
        file.rules.extend(leaves.into_iter().map(rule));
        file.classes.push(Class { name, graded: true });
    }
    file
}

/// Each kind implies its parent, and one in five a second kind. Only the leaves are findings.
pub fn taxonomy(rules: usize, rng: &mut Rng) -> File {
    let mut file = File::default();
    let kinds = numbered("kind", (rules * 5 / 6).max(20));
    let inner = kinds.len().div_ceil(6);
    file.findings.extend(kinds[inner..].iter().map(|name| Finding { name: name.clone(), max: None }));
    for (index, kind) in kinds.iter().enumerate().skip(1) {
        let parent = ((index - 1) / 6).min(inner - 1);
        let second = (index % 5 == 0).then(|| rng.usize(..=parent));
        let implies = |wider: usize| Rule::new(vec![Test::Is(kind.clone())], &kinds[wider]);
        file.rules.extend([parent].into_iter().chain(second).map(implies));
    }
    file.declare_classes(&kinds[..inner.min(7)]);
    file
}

/// Each product is offered to a few kinds of customer, and refused on one finding that nearly all its offers exclude.
pub fn catalogue(rules: usize, rng: &mut Rng) -> File {
    const OFFERS: usize = 4;
    let mut file = File::default();
    let (traits, bars) = (file.flags("trait", 30), file.flags("bar", 8));
    let numbers = ["age", "income", "term"];
    file.findings.extend(numbers.map(|name| Finding { name: name.into(), max: Some(100) }));
    let segments = numbered("segment", 12);
    let from = |rng: &mut Rng| Test::Within(numbers[rng.usize(..numbers.len())].into(), 5 * rng.u32(1..12), 100);
    for segment in &segments {
        let any = rng.choose_multiple(traits.iter().cloned(), 2);
        file.rules.push(Rule { any, ..Rule::new(vec![from(rng)], segment) });
    }
    let products = numbered("product", rules.div_ceil(OFFERS + 1));
    for product in &products {
        let bar = popular(&bars, rng);
        for segment in rng.choose_multiple(segments.iter().cloned(), OFFERS) {
            let mut all = vec![Test::Is(segment), from(rng), Test::Is(popular(&traits, rng))];
            all.extend((rng.u8(..100) > 0).then(|| Test::Not(bar.clone())));
            file.rules.push(Rule::new(all, product));
        }
        file.rules.push(Rule { value: Value::False, ..Rule::new(vec![Test::Is(bar)], product) });
    }
    file.declare_classes(&products);
    file
}

/// Gives every fifth yes/no finding a constraint with any earlier one.
pub fn entangle(mut file: File, rng: &mut Rng) -> File {
    let flags = file.findings.iter().filter(|finding| finding.max.is_none()).map(|finding| &finding.name).collect_vec();
    let constraint = |premise: usize| Constraint {
        premise: flags[premise].clone(),
        other: flags[rng.usize(..premise)].clone(),
        required: rng.bool(),
    };
    file.constraints = (1..flags.len()).step_by(5).map(constraint).collect();
    file
}
