//! Which rules mean in CLIPS just what they would mean in the rule language.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::clips::faults::Analysis;
use crate::clips::matching::Need;
use crate::clips::read::effects::Origin;
use crate::clips::read::form::Form;
use crate::clips::read::pattern::{Condition, Pattern};
use crate::clips::read::rule::{MAIN, Rule};

/// Functions that leave the facts and the agenda alone.
const OUTPUT: &[&str] = &["printout", "print", "println", "format", "str-cat", "sym-cat"];

/// What makes a rule inexact, and the rest of a sentence that starts with the rule's name.
pub type Obstacle<'p> = (&'p Form, &'static str);

pub fn is_ground(pattern: &Pattern) -> bool {
    let is_constant = |form: &Form| !form.is_list() && !form.is_variable() && !matches!(&*form.text, "&" | "|" | "~");
    matches!(pattern.slots.as_slice(), [slot] if slot.name.is_empty()) && pattern.form.rest().iter().all(is_constant)
}

/// For each rule.
pub fn obstacles<'p>(analysis: &Analysis<'p>) -> Vec<Option<Obstacle<'p>>> {
    let program = analysis.program;
    let own = |(index, rule): (usize, _)| {
        in_conditions(analysis, &program.conditions[index].0).or_else(|| in_the_rest(analysis, rule))
    };
    let mut obstacles = program.rules.iter().enumerate().map(own).collect_vec();
    let settled = settled_at(analysis, &obstacles);
    for (index, pattern) in program.patterns.iter().enumerate().filter(|(_, pattern)| pattern.is_negated) {
        let salience = program.rules[pattern.rule].salience.unwrap_or(i64::MAX);
        if analysis.matching.needs_of[index].iter().any(|&need| settled[need] <= salience) {
            let reason = "tests the absence of a fact that may be asserted later, so the order of firing matters";
            obstacles[pattern.rule].get_or_insert((pattern.form, reason));
        }
    }
    obstacles
}

fn in_conditions<'p>(analysis: &Analysis<'p>, condition: &Condition<'p>) -> Option<Obstacle<'p>> {
    match condition {
        Condition::Pattern(index) => {
            let pattern = &analysis.program.patterns[*index];
            if !is_ground(pattern) {
                return Some((pattern.form, "has a pattern with variables, slots or field constraints"));
            }
            (!analysis.is_lasting(pattern.relation())).then_some((pattern.form, "tests a fact that may be retracted"))
        }
        Condition::All(parts, _) | Condition::Any(parts, _) => {
            parts.iter().find_map(|part| in_conditions(analysis, part))
        }
        Condition::Not(part, _) => in_conditions(analysis, part),
        Condition::Opaque(_, form) => Some((form, "has a condition that only CLIPS can evaluate")),
    }
}

fn in_the_rest<'p>(analysis: &Analysis<'p>, rule: &Rule<'p>) -> Option<Obstacle<'p>> {
    let name = &rule.form.items[1];
    if rule.module != MAIN {
        return Some((name, "fires only while its module has the focus"));
    }
    if rule.salience.is_none() {
        return Some((name, "has a computed salience"));
    }
    let in_fact = |fact: &'p Form| {
        let is_computed = fact.rest().iter().any(|field| field.is_list() || field.is_variable());
        if is_computed || analysis.program.templates.get(fact.head()).is_some() {
            return Some((fact, "asserts a fact with slots or computed fields"));
        }
        (!analysis.is_lasting(fact.head())).then_some((fact, "asserts a fact that may be retracted"))
    };
    rule.actions.iter().find_map(|action| match action.head() {
        "assert" => action.rest().iter().find_map(in_fact),
        _ => action
            .descendants()
            .find(|call| call.is_list() && !OUTPUT.contains(&call.head()))
            .map(|call| (call, "does more than assert facts and print")),
    })
}

/// For each need, the lowest salience among the rules that it depends on. Rules below that see its final state.
fn settled_at(analysis: &Analysis, obstacles: &[Option<Obstacle>]) -> Vec<i64> {
    let (program, matching) = (analysis.program, &analysis.matching);
    let mut shapes_of: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
    for (index, shape) in matching.shapes.all.iter().enumerate() {
        for supply in &shape.supplies {
            match supply.origin {
                Origin::Rule(rule) => shapes_of.entry(Some(rule)).or_default().push(index),
                Origin::Start if supply.is_plain => {}
                Origin::Start | Origin::Elsewhere => shapes_of.entry(None).or_default().push(index),
            }
        }
    }
    let needs_met = matching
        .needs
        .iter()
        .enumerate()
        .flat_map(|(index, need)| need.shapes.iter().map(move |&shape| (shape, index)));
    let mut needs_met = needs_met.into_group_map();
    let testers = program.patterns.iter().zip(&matching.needs_of);
    let testers = testers.flat_map(|(pattern, needs)| needs.iter().map(|&need| (need, pattern.rule))).into_group_map();

    let salience = |rule: usize| program.rules[rule].salience.filter(|_| obstacles[rule].is_none()).unwrap_or(i64::MIN);
    let starts = (0..program.rules.len()).map(|rule| (salience(rule), Some(rule))).chain([(i64::MIN, None)]);
    let at_first = |need: &Need| if program.may_conjure(need.key.relation) { i64::MIN } else { i64::MAX };
    let mut settled = matching.needs.iter().map(at_first).collect_vec();
    // The lowest go first, so that each rule and shape is passed once.
    for (salience, start) in starts.sorted() {
        let mut open = vec![start];
        while let Some(source) = open.pop() {
            let shapes = shapes_of.remove(&source).unwrap_or_default();
            for need in shapes.into_iter().filter_map(|shape| needs_met.remove(&shape)).flatten() {
                if salience < settled[need] {
                    settled[need] = salience;
                    open.extend(testers[&need].iter().copied().map(Some));
                }
            }
        }
    }
    settled
}
