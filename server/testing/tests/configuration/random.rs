//! Random rule bases, against running every case.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_engine::{Batch, Evaluator, Facts, Lanes, Schedule, Words};
use rulelens_model::{Given, Id, Item, ItemKind, Role, RuleBase, Source, Type, Value};
use rulelens_reference::{self as reference, Options, Status};
use rulelens_syntax::Program;
use rulelens_testing::configuration::{Configurator, Effort, Existing, Judgement, Plan, Refusal, Request, Suitability};

use crate::{checker, cover, limits};

/// Parts with modes, a small number, rules that chain and conflict, and constraints on what they conclude.
fn knowledge_base(rng: &mut Rng) -> String {
    let mut text =
        "finding a, b\nfinding c, d: x | y | z\nfinding n: int 1..4\noptional finding o: x | y\n".to_string();
    for level in 0..3 {
        text += &format!("if {} then h{level}\n", condition(rng, 2, level));
    }
    text += &format!("if {} then k = 1\nif {} then k = 2\n", condition(rng, 1, 3), condition(rng, 1, 3));
    for _ in 0..rng.usize(..4) {
        text += &format!("constraint: {} or {}\n", condition(rng, 2, 3), condition(rng, 1, 3));
    }
    text
}

fn condition(rng: &mut Rng, depth: usize, hypotheses: usize) -> String {
    const TESTS: [&str; 12] =
        ["a", "b", "c = x", "c != y", "c = d", "d > x", "n > 2", "n = 1", "n * n < 5", "known o", "o = y", "not a"];
    if depth == 0 {
        let pick = rng.usize(..TESTS.len() + 2 * hypotheses);
        return TESTS.get(pick).map_or_else(|| format!("h{}", (pick - TESTS.len()) / 2), |test| test.to_string());
    }
    let [a, b, c] = [(); 3].map(|()| condition(rng, depth - 1, hypotheses));
    match rng.usize(..5) {
        0 => format!("({a} and {b})"),
        1 => format!("({a} or {b})"),
        2 => format!("({a} iff {b})"),
        3 => format!("(not ({a} implies {b}))"),
        _ => format!("exactly 1 of ({a}, {b}, {c})"),
    }
}

fn all_cases(base: &RuleBase) -> Vec<Vec<Given>> {
    let choices = |name| {
        let declaration = base.declaration(name).expect("a finding");
        let values = if let Type::Int(..) = declaration.ty { (1..=4).map(Value::from).collect() } else { Vec::new() };
        let values = values.into_iter().chain(declaration.ty.listed().unwrap_or_default().iter().cloned());
        let unknown = declaration.optional.then(|| Given { name, values: Default::default() });
        values.map(|value| Given::one(name, value)).chain(unknown).collect_vec()
    };
    base.names_with_role(Role::Finding).into_iter().map(choices).multi_cartesian_product().collect()
}

#[test]
fn suitable_configurations_are_listed_counted_and_explained() {
    let (mut empty, mut passed) = (0, 0);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let required = [(); 3].map(|()| condition(rng, 1, 3)).join(" and ");
        let named = if seed % 3 == 0 { "nothing".into() } else { condition(rng, 0, 0) };
        let program = Program::from_text(&format!("{}test t: require {required} suits {named}", knowledge_base(rng)));
        assert_eq!(program.diagnostics(), []);
        let (base, cases) = (program.base(), all_cases(program.base()));
        let test = base.items_in_order(|item| matches!(item.kind, ItemKind::Suitability { .. }))[0];
        let Item { kind: ItemKind::Suitability { require, suits }, nodes, .. } = base.item(test) else { panic!() };
        let (schedule, mut batch) = (Schedule::new(base), Batch::default());
        batch.load(base, &schedule, &cases);
        let ok = batch.run(base, &schedule).ok & Lanes::first(cases.len());
        let truth = |root| Evaluator::<Words>::default().truths(&batch, nodes, root)[Id::index(root)];
        let expected = (ok & truth(*require)).iter().map(|lane| cases[lane].clone()).collect_vec();

        let (configurator, required) = (Configurator::new(base, limits()), [(nodes, *require)]);
        let suitable = configurator.suitable(&required).unwrap();
        let mut listed = Vec::new();
        let keep = |case| {
            listed.push(case);
            ControlFlow::Continue(())
        };
        suitable.list(keep).unwrap();
        assert!(listed.len() == expected.len() && expected.iter().all(|case| listed.contains(case)), "seed {seed}");
        assert_eq!(suitable.count(), Ok(expected.len().into()), "seed {seed}");

        let is_exact = ok & truth(*require) == ok & suits.map_or(Lanes::NONE, truth);
        let judgement = Suitability::new(base, limits()).judge(test);
        assert!(if is_exact { judgement == Judgement::Passed } else { matches!(judgement, Judgement::Failed { .. }) });
        passed += usize::from(is_exact);

        let obstacle = configurator.obstacle(&required);
        assert_eq!(obstacle.is_some(), expected.is_empty(), "seed {seed}");
        let Some(obstacle) = obstacle else { continue };
        let mut demands = base.items_in_order(Item::constrains).into_iter().map(|id| batch.fires(id)).collect_vec();
        demands.extend(conjuncts(nodes, *require).into_iter().map(truth));
        demands.extend(base.lookup("k").map(|name| !batch.column(name).conflicts(&mut Words::default())));
        let leaves_none =
            |some: &Vec<&Lanes>| some.iter().fold(Lanes::first(cases.len()), |left, it| left & **it).is_empty();
        let size = obstacle.requirements.len() + obstacle.constraints.len() + obstacle.conflicts.len();
        assert_eq!(
            demands.iter().powerset().find(leaves_none).map(|smallest| smallest.len()),
            Some(size),
            "seed {seed}"
        );
        empty += 1;
    }
    assert!((15..135).contains(&empty) && passed > 5, "{empty} empty, {passed} passed");
}

fn conjuncts(nodes: &rulelens_model::Nodes, root: rulelens_model::NodeId) -> Vec<rulelens_model::NodeId> {
    match &nodes[root].expr {
        rulelens_model::Expr::And(parts) => parts.iter().flat_map(|&part| conjuncts(nodes, part)).collect(),
        _ => vec![root],
    }
}

#[test]
fn arrays_have_every_combination_that_a_valid_case_has() {
    for seed in 0..24 {
        let (rng, strength) = (&mut Rng::with_seed(seed), 1 + seed as usize % 6);
        let program = Program::from_text(&format!("{}assert: n * n > 0", knowledge_base(rng)));
        let (base, cases) = (program.base(), all_cases(program.base()));
        let (schedule, mut batch) = (Schedule::new(base), Batch::default());
        batch.load(base, &schedule, &cases);
        let invalid = batch.run(base, &schedule).invalid;
        let valid = cases
            .iter()
            .enumerate()
            .filter(|(lane, _)| !invalid.contains(*lane))
            .map(|(_, it)| it.clone())
            .collect_vec();
        let tuples = |cases: &[Vec<Given>]| -> BTreeSet<_> {
            cases
                .iter()
                .flat_map(|case| case.iter().map(|it| (it.name, it.values.clone())).combinations(strength))
                .collect()
        };
        let plan = Plan::new(base, &Request { strength, ..Request::default() }, limits()).unwrap();
        let (kept, mut existing) =
            (valid.iter().step_by(40).take(seed as usize % 4).cloned().collect_vec(), Existing::default());
        plan.include(&kept, &mut existing);
        let Ok(covering) = plan.cover(&existing, Effort::Normal, seed, &|_, _| ()) else {
            assert!(valid.is_empty(), "seed {seed}");
            continue;
        };
        assert!(covering.cases.iter().all(|case| valid.contains(case)), "seed {seed}");
        assert!(tuples(&[kept.clone(), covering.cases].concat()) == tuples(&valid), "seed {seed}");
        let counts = [
            tuples(&kept).len(),
            tuples(&valid).len() - tuples(&kept).len(),
            tuples(&cases).len() - tuples(&valid).len(),
        ];
        let before = covering.before;
        assert_eq!(
            [before.covered, before.uncovered, before.infeasible],
            counts.map(|count| count as u64),
            "seed {seed}"
        );
    }
}

/// The reference model's rule bases have sets, dates, text, defaults, blocks and cycles.
#[test]
fn rows_are_valid_whatever_the_types_of_the_findings() {
    for seed in 0..60 {
        let rules = reference::generate(seed, Options::RUNNABLE);
        let (program, evaluator) =
            (Program::from_text(&reference::print(&rules, 0).text), reference::Evaluator::new(&rules).unwrap());
        let has_valid_case = rules.cases().iter().any(|case| evaluator.run(case).status != Status::Invalid);
        let plan = Plan::new(program.base(), &Request { strength: 2, ..Request::default() }, limits()).unwrap();
        let cases = match plan.cover(&Existing::default(), Effort::Normal, 0, &|_, _| ()) {
            Err(Refusal::NoValidCase | Refusal::NoValidSample(_)) if !has_valid_case => continue,
            covering => covering.unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}")).cases,
        };
        let (schedule, mut batch) = (Schedule::new(program.base()), Batch::default());
        assert_eq!(batch.load(program.base(), &schedule, &cases), [], "seed {seed}");
        assert!((batch.run(program.base(), &schedule).invalid & Lanes::first(cases.len())).is_empty(), "seed {seed}");
    }
}

#[test]
fn constraints_too_large_to_spell_out_are_still_obeyed() {
    let names = (0..14).map(|index| format!("f{index}")).collect_vec();
    let (all, parity) = (
        names.join(", "),
        names[..11].iter().fold("true".into(), |so_far: String, name| format!("({so_far} iff {name})")),
    );
    let program = Program::from_text(&format!("finding {all}\nconstraint: exactly 6 of ({all})\nconstraint: {parity}"));
    checker::check(program.base(), &cover(program.base(), 3, Effort::Normal), 3);
    // An odd number of the first eleven, and the rest of the six among the last three.
    let count = Configurator::new(program.base(), limits()).suitable(&[]).unwrap().count();
    assert_eq!(count, Ok((165u32 + 462 * 3).into()));
}
