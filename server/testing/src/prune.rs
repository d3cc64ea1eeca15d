//! Cutting what the tests never use.

use std::ops::ControlFlow;

use itertools::Itertools;
use rulelens_engine::{Lanes, Omission, View};
use rulelens_logic::Search;
use rulelens_model::graph::{Parts, Shape};
use rulelens_model::{Change, Item, ItemId, ItemKind, RuleBase, Vertex, VertexSet};

use crate::difference::{Contrast, Difference};
use crate::run::{CaseName, LastRun, Outcome, name_of};
use crate::search::Space;
use crate::suite::{Cases, Suite, TableNotes, Verdicts, Visitor, stream};
use crate::variant::{Knots, Variant};
use crate::{Cancelled, Context};

/// What a constraint, an assertion or a `not` depends on, or one of the forms that hide a `not`. Narrowing any of it
/// could widen something else.
pub fn protected(base: &RuleBase) -> VertexSet {
    let mut roots = Vec::new();
    for (id, item) in base.items() {
        match &item.kind {
            ItemKind::Constraint(_) | ItemKind::Assertion(_) => roots.push(Vertex::Item(id)),
            ItemKind::Default(conclusion) => roots.push(Vertex::Name(conclusion.name)),
            _ => roots.extend(item.follows().map(Vertex::Item)),
        }
        let tested = item.condition().into_iter().chain(item.conclusions().iter().map(|conclusion| conclusion.value));
        roots.extend(tested.flat_map(|root| item.nodes.negated_names(root)).map(Vertex::Name));
    }
    let mut protected = VertexSet::default();
    protected.extend(base.upstream(roots));
    protected
}

/// The rules that never fired and the alternatives that were never true, as far as cutting them only narrows.
pub fn uncovered(base: &RuleBase, last: &LastRun) -> Vec<Change> {
    let protected = protected(base);
    let rules = base.items_in_order(|item| item.as_rule().is_some());
    let cut = |rule: ItemId| {
        let figures = last.fresh(rule).filter(|_| last.run.counted > 0 && !protected.contains(Vertex::Item(rule)))?;
        if figures.fired() == 0 {
            return Some(Change::RemoveItem(rule));
        }
        let (item, mut is_kept) = (base.item(rule), Vec::new());
        let mut nodes = Vec::new();
        for (part, &count) in Parts::of(base, item).iter().zip(&figures.counts) {
            // What was never true under an operator that was is an alternative, never a part of `and`.
            let is_under_kept = part.parent.is_none_or(|parent| is_kept[parent]);
            nodes.extend((is_under_kept && count == 0 && !item.nodes[part.node].inlined).then_some(part.node));
            is_kept.push(is_under_kept && count > 0);
        }
        (!nodes.is_empty()).then_some(Change::RemoveParts(rule, nodes))
    };
    rules.into_iter().filter_map(cut).collect()
}

/// Whether dropping a part makes its rule fire in more cases. Dropping an alternative makes it fire in fewer.
pub fn widens(base: &RuleBase, rule: &Item, part: usize) -> bool {
    let parts = Parts::of(base, rule);
    parts[part].parent.is_some_and(|parent| parts[parent].shape == Shape::And)
}

/// What one cut would do.
pub struct Preview {
    pub cases: u64,
    /// How many of them would have another outcome.
    pub changed: u64,
    /// The first few, each with its outcome now and then.
    pub changes: Vec<(CaseName, Outcome, Outcome)>,
    pub difference: Search<Difference>,
    pub tables: Vec<TableNotes>,
}

/// Runs the suite with and without the cut, and looks for a case on which the two versions differ.
pub fn preview(context: &Context, suite: &Suite, cut: Omission) -> Result<Preview, Cancelled> {
    let base = context.base();
    let (Omission::Item(item) | Omission::Part(item, _)) = cut;
    let variant = Variant { view: View::from(base).trying(cut), item };
    let difference = Contrast::new(&Space::new(context)).difference(variant);
    let preview = Preview { cases: 0, changed: 0, changes: Vec::new(), difference, tables: Vec::new() };
    let mut comparison = Comparison { variant, knots: Knots::of(base), preview };
    let (_, tables) = stream(context, suite, &mut comparison)?;
    Ok(Preview { tables, ..comparison.preview })
}

struct Comparison<'a> {
    variant: Variant<'a>,
    knots: Knots,
    preview: Preview,
}

const LISTED_CHANGES: usize = 5;

impl Visitor for Comparison<'_> {
    type Worker = ();
    /// How many cases there are, how many change, and the first of those.
    type Output = (usize, usize, Vec<(CaseName, Outcome, Outcome)>);

    fn visit(&self, _: &mut (), cases: &Cases) -> Self::Output {
        let base = self.variant.view.base;
        let now = Verdicts::of(base, cases.batch, cases.origin, &cases.statuses);
        let then = self.variant.verdicts(cases, &self.knots);
        let changed: Lanes = now.passed ^ then.passed | now.failed ^ then.failed;
        let listed = changed
            .iter()
            .take(LISTED_CHANGES)
            .map(|lane| (name_of(base, cases, lane), now.outcome(lane), then.outcome(lane)));
        (cases.accepted().count(), changed.count(), listed.collect_vec())
    }

    fn merge(&mut self, (cases, changed, listed): Self::Output) -> ControlFlow<()> {
        self.preview.cases += cases as u64;
        self.preview.changed += changed as u64;
        self.preview.changes.extend(listed);
        self.preview.changes.truncate(LISTED_CHANGES);
        ControlFlow::Continue(())
    }
}
