//! The ok cases of a rule base.
//!
//! Constraints, and names that can conflict, tie findings into knots. A case is ok when each knot is, so a solver needs
//! only the knots that its question touches, and what it finds can be laid over any other ok case.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rulelens_checks::conflictable;
use rulelens_engine::{Batch, Column, Evaluator, Facts, Lanes, Logic, Omission, Store, View, Words};
use rulelens_logic::{And, ConflictFree, Limits, Not, Prover, Question, Search, Session, Verdict};
use rulelens_model::{Given, IdMap, Item, ItemId, NameId, Role, RuleBase, Value, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::suite::case_in_lane;

/// Values for some findings. A whole case leaves the others out.
pub(crate) type Case = Vec<Given>;

#[derive(Default)]
pub(super) struct Knot {
    pub findings: Vec<NameId>,
    constraints: Vec<ItemId>,
    conflictable: Vec<NameId>,
}

impl Knot {
    pub fn ok_lanes(&self, batch: &Batch) -> Lanes {
        let valid = self.constraints.iter().fold(Lanes::ALL, |valid, &id| valid & batch.fires(id));
        self.conflictable.iter().fold(valid, |ok, &name| ok & !batch.column(name).conflicts(&mut Words::default()))
    }

    fn roots(&self) -> impl Iterator<Item = Vertex> {
        self.constraints.iter().map(|&id| Vertex::Item(id)).chain(self.conflictable.iter().map(|&it| Vertex::Name(it)))
    }
}

/// What a solver must hold to answer for whole ok cases.
pub(crate) struct Scope {
    pub roots: Vec<Vertex>,
    pub conflictable: Vec<NameId>,
    /// All that the roots depend on.
    pub vertices: Vec<Vertex>,
}

pub(crate) struct Space<'a> {
    pub context: &'a Context<'a>,
    pub limits: Limits<'a>,
    pub(super) prover: Prover,
    pub(super) knots: Vec<Knot>,
    knot_of: IdMap<Vertex, Option<u32>>,
    /// As they stand in the source.
    pub findings: Vec<NameId>,
    /// A case that leaves out all that it can.
    pub plain: Case,
    /// Whether any case is ok. If one was found, the plain case is.
    pub background: Search<()>,
}

impl<'a> Space<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (base, limits) = (context.base(), context.limits());
        let prover = Prover::new(base, limits);
        let (knots, knot_of) = tie(base, conflictable(base, &prover, limits));
        let findings = base.names_with_role(Role::Finding);
        let mut space = Self {
            context,
            limits,
            prover,
            knots,
            knot_of,
            findings,
            plain: Vec::new(),
            background: Search::Undecided,
        };
        space.plain = case_in_lane(base, space.prover.simulation().0, &space.findings, 0);
        space.background = space.mend_plain_case();
        space
    }

    fn in_pool(&self, name: NameId, lane: usize) -> Given {
        let (pool, _) = self.prover.simulation();
        Given { name, values: pool.column(name).in_lane(lane).map(|(value, _)| value.clone()).collect() }
    }

    /// The pool's first case need not be ok.
    fn mend_plain_case(&mut self) -> Search<()> {
        let (pool, _) = self.prover.simulation();
        let mut knotted = Vec::new();
        let mut background = Search::Found(());
        for knot in &self.knots {
            if knot.ok_lanes(pool).contains(0) {
                continue;
            }
            let scope = self.scope(knot.roots());
            match (self.solve(self.context.base().into(), scope, &ConflictFree(&[])), knot.ok_lanes(pool).iter().next())
            {
                (Search::Found(case), _) => knotted.extend(case),
                (_, Some(lane)) => knotted.extend(knot.findings.iter().map(|&name| self.in_pool(name, lane))),
                (Search::Impossible, None) => return Search::Impossible,
                (Search::Unconfirmed, None) => background = Search::Unconfirmed,
                (Search::Undecided, None) => background = Search::Undecided,
            }
        }
        self.plain = self.whole(&knotted);
        background
    }

    /// The plain case in every lane, not yet run.
    pub fn plain_batch(&self) -> Batch {
        let (base, mut batch) = (self.context.base(), Batch::default());
        let left_out = self.findings.iter().map(|&name| (name, left_out(base, name).unwrap_or_default()));
        for (name, values) in left_out.chain(self.plain.iter().map(|given| (given.name, given.values.as_slice()))) {
            batch.set_column(name, Column::everywhere(values));
        }
        batch
    }

    pub fn scope(&self, reads: impl IntoIterator<Item = Vertex>) -> Scope {
        let base = self.context.base();
        // Where no case is ok, no knot can be left to the background.
        let unsettled = self.knots.iter().filter(|_| self.background == Search::Impossible).flat_map(Knot::roots);
        let mut roots = reads.into_iter().chain(unsettled).unique().collect_vec();
        let (mut touched, mut conflictable) = (FxHashSet::default(), Vec::new());
        let vertices = RuleBase::reach(roots.clone(), |vertex| {
            let mut next = base.inputs(vertex);
            if let Some(knot) = self.knot_of[vertex].filter(|&knot| touched.insert(knot)) {
                let knot = &self.knots[knot as usize];
                next.extend(knot.roots());
                roots.extend(knot.roots());
                conflictable.extend(&knot.conflictable);
            }
            next
        });
        Scope { roots, conflictable, vertices }
    }

    /// Values that, laid over the plain case, give an ok case that answers a question about some vertices.
    pub fn find(&self, reads: impl IntoIterator<Item = Vertex>, question: &impl Question) -> Search<Case> {
        self.complete(self.context.base().into(), self.scope(reads), question)
    }

    /// As [`Self::find`], but the case breaks a constraint which those vertices are tied to.
    pub fn find_invalid(&self, reads: impl IntoIterator<Item = Vertex>, question: &impl Question) -> Search<Case> {
        let (base, scope) = (self.context.base(), self.scope(reads));
        let items = scope.vertices.iter().filter_map(|vertex| vertex.as_item());
        let constraints = items.filter(|&id| base.item(id).constrains()).collect_vec();
        let omissions = constraints.iter().map(|&id| Omission::Item(id)).collect();
        // A solver does not follow an omitted constraint to what it reads.
        let scope = Scope { conflictable: Vec::new(), roots: scope.vertices.clone(), ..scope };
        self.complete(View::from(base).omitting(&omissions), scope, &And(Not(Obeys(&constraints)), question))
    }

    fn complete(&self, view: View, scope: Scope, question: &impl Question) -> Search<Case> {
        match (&self.background, self.solve(view, scope, question)) {
            (Search::Impossible, Search::Found(case)) if view.has_omissions() => Search::Found(case),
            (_, Search::Impossible) => Search::Impossible,
            (Search::Impossible, _) if !view.has_omissions() => Search::Impossible,
            (Search::Found(()), Search::Found(case)) => Search::Found(case),
            _ => Search::Undecided,
        }
    }

    /// Values for the findings of the scope.
    pub(super) fn solve(&self, view: View, scope: Scope, question: &impl Question) -> Search<Case> {
        let question = And(question, ConflictFree(&scope.conflictable));
        let mut session = Session::closed(view, &scope.roots, self.limits);
        let goal = session.ask(&question);
        match session.example(&question, &[goal]) {
            (_, Some(case)) => Search::Found(case),
            (Verdict::Impossible, _) => Search::Impossible,
            (Verdict::Undecided, _) => Search::Undecided,
            (Verdict::Possible, None) => Search::Unconfirmed,
        }
    }

    /// The plain case with these values, as its findings stand in the source, without those that it can leave out.
    pub fn whole(&self, partial: &[Given]) -> Case {
        let base = self.context.base();
        let whole: FxHashMap<NameId, &Given> = self.plain.iter().chain(partial).map(|it| (it.name, it)).collect();
        let needed = whole.into_values().filter(|given| left_out(base, given.name) != Some(&given.values));
        needed.sorted_by_cached_key(|given| base.name_position(given.name)).cloned().collect()
    }
}

/// What a finding holds in a case that leaves it out, if one may.
pub(crate) fn left_out(base: &RuleBase, finding: NameId) -> Option<&[Value]> {
    base.declaration(finding)?.values_when_left_out()
}

/// These constraints hold, even where the view omits them.
struct Obeys<'a>(&'a [ItemId]);

impl Question for Obeys<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let truths = self.0.iter().map(|&id| evaluator.outcome(view.base.into(), facts, id).holds).collect_vec();
        evaluator.logic.all(truths)
    }
}

/// The knots, in an order that follows the source, and the one that each vertex is in.
fn tie(base: &RuleBase, conflictable: Vec<NameId>) -> (Vec<Knot>, IdMap<Vertex, Option<u32>>) {
    let constraints = base.items_in_order(Item::constrains).into_iter().map(Vertex::Item);
    let roots = constraints.chain(conflictable.iter().map(|&name| Vertex::Name(name))).collect_vec();
    let tied = base.upstream(roots.iter().copied());
    let mut places = IdMap::<Vertex, usize>::default();
    tied.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place);
    let mut sets = UnionFind::new(tied.len());
    for &vertex in &tied {
        base.inputs(vertex).into_iter().for_each(|input| _ = sets.union(places[vertex], places[input]));
    }
    let (mut knots, mut knot_of) = (Vec::<Knot>::new(), IdMap::default());
    let mut numbers = vec![None; tied.len()];
    for (place, &vertex) in tied.iter().enumerate() {
        let number = *numbers[sets.find_mut(place)].get_or_insert(knots.len());
        knots.resize_with(knots.len().max(number + 1), Knot::default);
        knot_of[vertex] = Some(number as u32);
        match vertex {
            Vertex::Item(id) if place < roots.len() => knots[number].constraints.push(id),
            Vertex::Name(name) if place < roots.len() => knots[number].conflictable.push(name),
            Vertex::Name(name) if base.is_finding(name) => knots[number].findings.push(name),
            _ => {}
        }
    }
    (knots, knot_of)
}
