//! What a failed case expected, and what came instead.

use itertools::Itertools;
use rulelens_engine::{Facts, Words};
use rulelens_formats::cases::Expected;
use rulelens_model::{Expectation, Item, Message, NameId, RuleBase, Type, Value, ValueSet, Vertex};

use super::verdict::{expectation, meets};
use super::{Cases, Origin};
use crate::Rules;
use crate::run::Puzzle;

pub(crate) struct Failure {
    pub expected: String,
    pub actual: String,
    /// The names and constraints that make it fail. Empty when it fails because no constraint does.
    pub causes: Vec<Vertex>,
    pub puzzle: Puzzle,
}

impl Failure {
    pub fn of(rules: &dyn Rules, cases: &Cases, lane: usize) -> Self {
        let (base, facts) = (rules.source().base(), cases.batch);
        let (expected, names, puzzle) = wanted(rules, cases, lane);
        let values = |name| facts.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect_vec();
        let describe =
            |names: &[NameId]| names.iter().map(|&name| describe_values(base, name, &values(name))).join(", ");
        if cases.statuses.invalid.contains(lane) {
            let mut broken = base.items_in_order(Item::constrains);
            broken.retain(|&constraint| !facts.fires(constraint).contains(lane));
            let actual = format!("invalid: it breaks {}", Message::list(broken.clone()).render(|id| rules.mention(id)));
            return Self {
                expected,
                actual,
                causes: broken.into_iter().map(Vertex::Item).collect(),
                puzzle: Puzzle::Status,
            };
        }
        let (actual, names) = if cases.statuses.conflict.contains(lane) {
            let clashes = |&name: &NameId| {
                !base.is_set(name) && facts.column(name).conflicts(&mut Words::default()).contains(lane)
            };
            let names = base.names().map(|(name, _)| name).filter(|&name| !base.is_finding(name)).filter(clashes);
            let names = names.sorted_by_key(|&name| base.name_position(name)).take(3).collect_vec();
            (format!("conflict: {}", describe(&names)), names)
        } else if names.is_empty() {
            ("an ok case".into(), names)
        } else {
            (describe(&names), names)
        };
        let puzzle = if cases.statuses.conflict.contains(lane) { Puzzle::Status } else { puzzle };
        Self { expected, actual, causes: names.into_iter().map(Vertex::Name).collect(), puzzle }
    }
}

/// What is expected, and the names in it. Of an ok row, only what it misses.
fn wanted(rules: &dyn Rules, cases: &Cases, lane: usize) -> (String, Vec<NameId>, Puzzle) {
    const SHOWN: usize = 10;
    let base = rules.source().base();
    let is_in = |mask| rulelens_engine::Lanes(mask).contains(lane);
    let status = match cases.origin {
        Origin::Tests(tests) => match expectation(base, tests[lane]) {
            Expectation::Holds(condition) => {
                let nodes = &base.item(tests[lane]).nodes;
                let names = nodes.names(condition).unique().take(SHOWN).collect();
                return (rules.quote(nodes[condition].span), names, Puzzle::Condition(tests[lane], condition));
            }
            Expectation::Invalid => "an invalid case",
            Expectation::Unstated => "an ok case",
        },
        Origin::Rows(_, rows) if is_in(rows.expect_invalid) => "an invalid case",
        Origin::Rows(_, rows) if is_in(rows.expect_conflict) => "a conflict, which never passes",
        Origin::Rows(_, rows) => {
            let own = rows.expectations.iter().filter(|(.., mask)| is_in(*mask));
            let is_ok = cases.statuses.ok.contains(lane);
            let unmet =
                own.filter(|(name, expected, _)| !is_ok || !meets(base, cases.batch, *name, expected).contains(lane));
            let described = unmet.take(SHOWN).map(|&(name, ref expected, _)| match expected {
                Expected::NotTrue => (format!("not {}", base.text(name)), (name, ValueSet::TRUE)),
                Expected::Near(value) => {
                    (describe_values(base, name, std::slice::from_ref(value)), (name, ValueSet::one(value.clone())))
                }
                Expected::Values(values) => {
                    // Where no expected value is missing, the others are to be explained.
                    let is_held =
                        |value: &&Value| cases.batch.column(name).in_lane(lane).any(|(held, _)| held == *value);
                    let missing = values.iter().find(|value| !is_held(value)).cloned().map(ValueSet::one);
                    let set = missing.unwrap_or_else(|| ValueSet::of(values.iter().cloned()).complement());
                    (describe_values(base, name, values), (name, set))
                }
            });
            let (texts, sets): (Vec<_>, Vec<_>) = described.unzip();
            if !sets.is_empty() {
                return (texts.join(", "), sets.iter().map(|(name, _)| *name).collect(), Puzzle::Values(sets));
            }
            "an ok case"
        }
    };
    (status.into(), Vec::new(), Puzzle::Nothing)
}

/// `measles`, `not flu`, `risk = high`, `advice = (rest, fluids)`, `referral has no value`.
pub(crate) fn describe_values(base: &RuleBase, name: NameId, values: &[Value]) -> String {
    let text = base.text(name);
    match values {
        [] if base.declaration(name).is_some_and(|declared| declared.ty == Type::YesNo) => format!("not {text}"),
        [] => format!("{text} has no value"),
        [value] => base.describe_value(name, value),
        _ => format!("{text} = ({})", values.iter().map(|value| base.quote(name, value)).join(", ")),
    }
}
