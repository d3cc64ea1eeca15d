//! Making the pool's cases obey the constraints, and thereby finding out whether any case can.

use itertools::Itertools;
use rulelens_engine::Lanes;
use rulelens_model::{ItemId, NameId, Role, RuleBase, Vertex, VertexSet};

use crate::gates::{Limits, Taste, Verdict};
use crate::pool::draw;
use crate::prover::{Prover, Validity};
use crate::session::{Session, Setup};
use crate::window::Window;

/// Fewer valid cases than this leave too many questions to the solver, not least as the sparse ones are valid first.
const ENOUGH: usize = Lanes::COUNT / 2;
/// A solver's few cases are copied to many lanes, and this many sweeps of flips make the copies differ.
const STIRS: usize = 2;
const REDRAWS: u64 = 24;

impl Prover {
    pub(crate) fn repair(&mut self, base: &RuleBase, limits: Limits) -> Validity {
        let mut constraints = self.constraints.iter().copied().collect_vec();
        constraints.sort_by_key(|&constraint| base.position(constraint));
        let was_enough = self.pool.valid.count().min(ENOUGH) / 2;
        if limits.is_cancelled() {
            return Validity::Unconfirmed;
        }
        if self.measure(&constraints) > was_enough && was_enough > 0 {
            return Validity::Exists;
        }
        self.redraw(base, &constraints, limits);
        // Opaque constraints may defeat the solver's cases, which the next redraw can mend.
        for enough in [ENOUGH, ENOUGH / 4] {
            if self.measure(&constraints) >= enough {
                break;
            }
            self.needs_stirring = true;
            if let Err(validity) = self.solve_each_component(base, &constraints, limits) {
                return validity;
            }
            self.redraw(base, &constraints, limits);
        }
        if self.measure(&constraints) == 0 {
            return Validity::Unconfirmed;
        }
        if self.needs_stirring && !limits.is_cancelled() {
            let findings =
                base.names_with_role(Role::Finding).into_iter().filter(|&name| base.is_guarded(Vertex::Name(name)));
            let findings = findings.collect_vec();
            for _ in 0..STIRS {
                self.rounds += 1;
                self.stir(base, &findings);
            }
            self.needs_stirring = false;
            self.pool.catch_up(base, 0, limits);
        }
        Validity::Exists
    }

    fn measure(&mut self, constraints: &[ItemId]) -> usize {
        self.pool.valid = constraints.iter().fold(Lanes::ALL, |valid, &item| valid & self.pool.batch.fires(item));
        self.pool.valid.count()
    }

    /// Draws the findings near each broken constraint again, which soon mends loose constraints however many they are.
    fn redraw(&mut self, base: &RuleBase, constraints: &[ItemId], limits: Limits) {
        let mut fewest_violations = usize::MAX;
        for _ in 0..REDRAWS {
            let violations = constraints.iter().map(|&item| (item, !self.pool.batch.fires(item)));
            let violations = violations.filter(|(_, lanes)| !lanes.is_empty()).collect_vec();
            let count: usize = violations.iter().map(|(_, lanes)| lanes.count()).sum();
            if self.measure(constraints) > Lanes::COUNT * 7 / 8 || count >= fewest_violations || limits.is_cancelled() {
                return;
            }
            fewest_violations = count - count / 4;
            self.rounds += 1;
            let near = violations.iter().flat_map(|&(item, lanes)| near_findings(base, item).map(move |f| (f, lanes)));
            for (finding, lanes) in near.into_grouping_map().reduce(|all, _, lanes| all | lanes) {
                let drawn = draw(base, finding, self.rounds);
                self.pool.overwrite(
                    finding,
                    lanes,
                    drawn.entries().iter().map(|entry| (entry.term.clone(), entry.when)),
                );
            }
            self.pool.catch_up(base, 0, limits);
        }
    }

    fn solve_each_component(
        &mut self,
        base: &RuleBase,
        constraints: &[ItemId],
        limits: Limits,
    ) -> Result<(), Validity> {
        let mut done = VertexSet::default();
        let mut undecided = None;
        for &constraint in constraints {
            if done.contains(Vertex::Item(constraint)) {
                continue;
            }
            let window = Window::around(base.into(), &[Vertex::Item(constraint)], usize::MAX, Some(&self.ties));
            done.extend(window.vertices.iter().copied());
            let invalid =
                !window.constraints(base, 0).fold(Lanes::ALL, |valid, item| valid & self.pool.batch.fires(item));
            if invalid.is_empty() {
                continue;
            }
            let wanted = (400_000 / window.vertices.len()).clamp(2, 16).min(invalid.count());
            let mut session = Session::new(
                base.into(),
                window,
                limits,
                Setup { taste: Taste::Scattered, ..Setup::default() },
                |_| true,
            );
            let mut cases = Vec::new();
            while cases.len() < wanted {
                match session.solve(&[]) {
                    Verdict::Possible => cases.push(session.case()),
                    Verdict::Impossible => return Err(Validity::Impossible(constraint)),
                    Verdict::Undecided => break,
                }
            }
            if cases.is_empty() && invalid == Lanes::ALL {
                undecided = undecided.or(Some(constraint));
            }
            let shares: Vec<Lanes> =
                (0..cases.len()).map(|case| invalid.iter().skip(case).step_by(cases.len()).collect()).collect();
            for (index, &finding) in session.findings.iter().enumerate().filter(|_| !cases.is_empty()) {
                let values = cases
                    .iter()
                    .zip(&shares)
                    .flat_map(|(case, &share)| case[index].values.iter().map(move |v| (v.clone(), share)));
                self.pool.overwrite(finding, invalid, values);
            }
        }
        self.pool.catch_up(base, 0, limits);
        undecided.map_or(Ok(()), |constraint| Err(Validity::Undecided(constraint)))
    }
}

fn near_findings(base: &RuleBase, constraint: ItemId) -> impl Iterator<Item = NameId> {
    let mut room = 32_usize;
    let near = RuleBase::reach([Vertex::Item(constraint)], |vertex| {
        let mut inputs = if room > 0 { base.inputs(vertex) } else { Default::default() };
        if vertex != Vertex::Item(constraint) {
            inputs.truncate(room);
            room -= inputs.len();
        }
        inputs
    });
    near.into_iter().filter_map(Vertex::as_name).filter(|&name| base.is_finding(name))
}
