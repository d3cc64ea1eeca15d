//! Shapes in which layers of hypotheses lead from findings to classes.

use fastrand::Rng;

use crate::base::{File, Finding, Rule, Test, numbered};

const MODULE_RULES: usize = 50;
const RULES_PER_NAME: usize = 3;

pub fn modules(rules: usize, rng: &mut Rng) -> File {
    let (mut file, mut link) = (File::default(), None);
    for index in 0..rules.div_ceil(MODULE_RULES) {
        link = Some(module(&mut file, index, link, rng));
    }
    file
}

pub fn files(rules: usize, rng: &mut Rng) -> Vec<File> {
    let file = |index| {
        let mut file = File::default();
        module(&mut file, index, None, rng);
        file
    };
    (0..rules.div_ceil(MODULE_RULES)).map(file).collect()
}

pub fn dense(rules: usize, rng: &mut Rng) -> File {
    const LAYERS: usize = 8;
    let names = rules.div_ceil(LAYERS * RULES_PER_NAME).max(2);
    let (mut file, mut sources) = (File::default(), Vec::new());
    for depth in 0..LAYERS {
        sources = layer(&mut file, &format!("layer{depth}_state"), names, (2 * names.isqrt()).max(4), &sources, rng);
    }
    file.declare_classes(&sources);
    file
}

pub fn faults(rules: usize, rng: &mut Rng) -> File {
    let mut file = modules(rules * 9 / 10, rng);
    for (index, rule) in std::mem::take(&mut file.rules).into_iter().enumerate() {
        let fault = (index % 9 == 0).then(|| match rng.u8(..4) {
            0 => rule.contradicting(),
            1 => rule.duplicate(),
            2 => rule.dead(),
            _ => rule.also(Test::Is(format!("{}x", rule.name))),
        });
        file.rules.extend([rule].into_iter().chain(fault));
    }
    file
}

/// Returns a hypothesis of its first layer, for the next module to read.
fn module(file: &mut File, index: usize, link: Option<String>, rng: &mut Rng) -> String {
    let mut signs = layer(file, &format!("m{index}_sign"), 8, 4, &[], rng);
    let (level, raised) = (format!("m{index}_level"), format!("m{index}_raised"));
    file.findings.push(Finding { name: level.clone(), max: Some(100) });
    file.rules.push(Rule::new(vec![Test::Within(level.clone(), 70, 100)], &raised));
    file.rules.push(Rule::new(vec![Test::Within(level, 40, 69), Test::Is(signs[0].clone())], &raised));
    let export = signs[1].clone();
    signs.extend([raised].into_iter().chain(link));
    let states = layer(file, &format!("m{index}_state"), 5, 3, &signs, rng);
    let classes = layer(file, &format!("m{index}_verdict"), 3, 3, &states, rng);
    file.declare_classes(&classes);
    export
}

/// Each rule for a name needs a key finding that the name's other rules do not test, so none of them is redundant.
/// The sources are read in turn, so none of them is useless.
fn layer(file: &mut File, stem: &str, names: usize, pool: usize, sources: &[String], rng: &mut Rng) -> Vec<String> {
    let keys = file.flags(&format!("{stem}_key"), pool);
    let sides = file.flags(&format!("{stem}_side"), pool);
    let names = numbered(stem, names);
    let mut turn = 0;
    for (index, name) in names.iter().enumerate() {
        for alternative in 0..RULES_PER_NAME {
            let side = sides[if turn < pool { turn } else { rng.usize(..pool) }].clone();
            let side = if rng.u8(..3) == 0 { Test::Not(side) } else { Test::Is(side) };
            let mut rule = Rule::new(vec![Test::Is(keys[(index + alternative) % pool].clone()), side], name);
            if !sources.is_empty() {
                let [one, other] =
                    [turn, turn + rng.usize(1..sources.len())].map(|i| sources[i % sources.len()].clone());
                match rng.u8(..4) {
                    0 => rule.all.push(Test::Is(one)),
                    1 => rule.all.extend([Test::Is(one), Test::Is(other)]),
                    _ => rule.any = vec![one, other],
                }
            }
            file.rules.push(rule);
            turn += 1;
        }
    }
    names
}

/// Each step also needs a finding, of which there are as many as names.
pub fn lattice(rules: usize, rng: &mut Rng) -> File {
    let mut file = File::default();
    let side = (rules / 2).isqrt().max(2);
    let (gates, cells) = (file.flags("gate", side * side), numbered("cell", side * side));
    for (index, cell) in cells.iter().enumerate() {
        let before = (index % side > 0).then(|| index - 1);
        for (source, gate) in [(index.checked_sub(side), index), (before, rng.usize(..gates.len()))] {
            let tests = [&gates[gate]].into_iter().chain(source.map(|source| &cells[source]));
            file.rules.push(Rule::new(tests.cloned().map(Test::Is).collect(), cell));
        }
    }
    file.declare_classes(&cells[cells.len() - side..]);
    file
}
