//! One inline test for one uncovered rule or condition.

use itertools::Itertools;
use rulelens_engine::{Batch, Facts, Schedule};
use rulelens_logic::{Holds, Search};
use rulelens_model::graph::{Graph, Point};
use rulelens_model::{ItemId, Literal, NewTest, NodeId, Role, RuleBase, Type, Value, ValueSet, Vertex};

use super::plain::simplify;
use crate::Context;
use crate::measures::{Goal, Obligations, Watch};
use crate::search::{Case, Meets, Space};

const COMMENT: &str = "Generated from what the rules do today: have an expert review it.";
const MOST_CLASSES: usize = 8;

/// A test that fires the rule or makes its part true: where it can be, so that the rule hangs on that part.
pub fn test_for(context: &Context, rule: ItemId, part: Option<NodeId>) -> Search<NewTest> {
    let (base, space) = (context.base(), Space::new(context));
    let graph = Graph::new(base);
    let is_wanted =
        |&point: &u32| part.is_none_or(|part| matches!(graph.point(point), Point::Part(_, own, _) if *own == part));
    let Some(point) = graph.of_item(rule).find(is_wanted) else { return Search::Impossible };
    let obligations = Obligations::of_goals(base, graph, vec![Goal::Decides(point, true), Goal::IsTrue(point)]);
    let name = format!(
        "covers_{}",
        base.item(rule).label.as_deref().unwrap_or(base.text(base.item(rule).conclusions()[0].name))
    );
    let test =
        |given, expect| NewTest { name: name.clone(), comment: Some(COMMENT.into()), given, expect, asserts: None };
    let mut failure = Search::Impossible;
    for id in obligations.ids() {
        let watch = Watch::new(base, &obligations, [id]);
        failure = match space.find(watch.reads(), &Meets(&watch, &[id])) {
            Search::Found(partial) => {
                let case = simplify(&space, &obligations, vec![(space.whole(&partial), vec![id])]).concat();
                return Search::Found(test(case.clone(), Some(expectations(base, rule, case))));
            }
            Search::Impossible => Search::Impossible,
            Search::Unconfirmed | Search::Undecided => Search::Undecided,
        };
    }
    // It may be the rule's very job to make cases invalid.
    if part.is_none()
        && let Search::Found(partial) = space.find_invalid([Vertex::Item(rule)], &Holds(rule))
    {
        let (case, mut batch) = (space.whole(&partial), Batch::default());
        batch.load(base, &Schedule::new(base), &[&case]);
        batch.run(base, &Schedule::new(base));
        if crate::measures::rules_that_invalidate(base, &batch, rulelens_engine::Lanes::first(1))
            .iter()
            .any(|it| it.0 == rule)
        {
            return Search::Found(test(case, None));
        }
    }
    failure
}

/// What the case concludes of the rule's own names, and of the classes that they lead to.
fn expectations(base: &RuleBase, rule: ItemId, case: Case) -> Vec<Literal> {
    let (schedule, mut batch) = (Schedule::new(base), Batch::default());
    batch.load(base, &schedule, &[case]);
    batch.run(base, &schedule);
    let own = base.item(rule).conclusions().iter().map(|conclusion| conclusion.name);
    let reached = base.downstream([Vertex::Item(rule)]).into_iter().filter_map(Vertex::as_name);
    let classes =
        reached.filter(|&name| base.role(name) == Some(Role::Class) && batch.column(name).in_lane(0).next().is_some());
    let classes = classes.sorted_by_key(|&name| base.name_position(name)).take(MOST_CLASSES);
    let literals = own.chain(classes).unique().flat_map(|name| {
        // A number without an end as a decimal cannot be written, so the test asks only that there is one.
        let is_writable = |value: &Value| value.as_number().is_none_or(|number| number.decimal_places().is_some());
        let sets = batch.column(name).in_lane(0).map(move |(value, _)| match is_writable(value) {
            true => (ValueSet::one(value.clone()), true),
            false => (ValueSet::all(), true),
        });
        let is_yes_no = base.declaration(name).is_some_and(|declaration| declaration.ty == Type::YesNo);
        let nothing = (if is_yes_no { ValueSet::TRUE } else { ValueSet::all() }, false);
        sets.pad_using(1, move |_| nothing.clone()).map(move |(set, holds)| Literal { name, set, holds })
    });
    literals.collect()
}
