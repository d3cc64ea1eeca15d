//! Pruning in bulk: Barr's two phases, static and by coverage, repeated until neither finds anything.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_checks::{Progress, Verifier};
use rulelens_model::graph::{Graph, Size};
use rulelens_model::{Change, Code, ItemId, ItemKind, NameId, Role, RuleBase, Span, Subject, Vertex, VertexSet};
use rulelens_testing::prune::{protected, uncovered};
use rulelens_testing::run::{LastRun, Outcome, Plan, Run, run};
use rulelens_testing::suite::Suite;
use rulelens_testing::{Cancelled, Context};
use rustc_hash::FxHashSet;

use super::{obstacle, rule_coverage};
use crate::Model;

pub struct Pruned {
    pub model: Model,
    pub rounds: Vec<Round>,
    /// Before and after.
    pub sizes: [Size; 2],
    pub runs: [Arc<Run>; 2],
    /// What passed before and does not now. The result must not be kept unless this is empty.
    pub regressions: Vec<String>,
    /// How many rules stay though they never fired, because cutting them could widen others.
    pub spared: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Round {
    pub is_static: bool,
    pub rules: usize,
    pub alternatives: usize,
    pub findings: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PruningError {
    Cancelled,
    /// Why there is no result to show.
    Refused(String),
}

impl From<Cancelled> for PruningError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// One version of the rule base, and how the tests do on it.
struct Version {
    model: Model,
    last: LastRun,
}

/// Cuts only in the root file. The tests are the file's own and the extra tables.
pub fn prune(model: &Model, context: &Context, extra_tables: &[std::path::PathBuf]) -> Result<Pruned, PruningError> {
    let test = |model: Model| {
        if let Some(obstacle) = obstacle(&model) {
            return Err(PruningError::Refused(format!("the pruned rules could not be run: {obstacle}")));
        }
        let suite = Suite::of(model.source()).with_tables(extra_tables.iter().cloned());
        let run = run(&Context { rules: &model, ..*context }, &suite, &Plan::default())?.run;
        Ok(Version { last: LastRun::new(model.base(), Arc::new(run)), model })
    };
    let mut now = test(model.clone())?;
    let first = now.last.run.clone();
    // What the unread rows would have covered must not be cut.
    if let Some(table) = first.tables.iter().find(|table| table.fault.is_some() || table.totals.refused > 0) {
        let cause = table.fault.clone().unwrap_or_else(|| "it has bad rows, which `rulelens test` lists".into());
        return Err(PruningError::Refused(format!("{} cannot be run in full: {cause}", table.path.display())));
    }
    let mut rounds = Vec::new();
    loop {
        let mut next = now.apply(now.static_cuts(context)?, true);
        next = next.or_else(|| now.apply(now.allowed(uncovered(now.model.base(), &now.last)), false));
        let Some((model, round)) = next else { break };
        rounds.push(round);
        now = test(model)?;
    }
    // Without its finding, a table's column may be taken for a misspelling of another name.
    if let Some((model, round)) = now.apply(vec![Change::RemoveDeclarations(now.unused_findings())], true)
        && let without = test(model)?
        && regressions(&now.last.run, &without.last.run).is_empty()
    {
        rounds.push(round);
        now = without;
    }
    let sizes = [model.base(), now.model.base()].map(|base| Graph::new(base).size(base));
    let regressions = regressions(&first, &now.last.run);
    let (base, protected) = (now.model.base(), protected(now.model.base()));
    let idle = rule_coverage(base, &now.last.run).into_iter().filter(|it| it.fired == 0 && first.counted > 0);
    let spared = idle.filter(|it| protected.contains(Vertex::Item(it.rule))).count();
    Ok(Pruned { runs: [first, now.last.run], model: now.model, rounds, sizes, regressions, spared })
}

impl Version {
    fn is_own(&self, span: Span) -> bool {
        self.model.locate(span).is_some_and(|place| place.file == *self.model.root())
    }

    /// Dead and redundant rules, and those on which nothing that matters depends.
    fn static_cuts(&self, context: &Context) -> Result<Vec<Change>, Cancelled> {
        let (base, protected) = (self.model.base(), protected(self.model.base()));
        let is_free = |id: ItemId| !protected.contains(Vertex::Item(id)) && self.is_own(base.item(id).span);
        let mut verifier = Verifier::new(context.budget);
        verifier.absorb_all(base);
        verifier.keep(base.items().filter(|&(id, item)| item.constrains() || !is_free(id)).map(|(id, _)| id));
        loop {
            match verifier.advance(base, context.cancel) {
                Progress::Finished => break,
                Progress::Cancelled => return Err(Cancelled),
                _ => {}
            }
        }
        let needless = verifier.diagnostics(base).into_iter().filter_map(|found| match (found.code, found.subject) {
            (Code::DeadRule | Code::RedundantRule, Subject::Item(id)) => Some(id),
            _ => None,
        });
        let (needless, used) = (needless.collect::<FxHashSet<_>>(), self.used());
        let rules = base.items_in_order(|item| item.as_rule().is_some()).into_iter().filter(|&id| is_free(id));
        let cut = rules.filter(|&id| needless.contains(&id) || !used.contains(Vertex::Item(id)));
        Ok(self.allowed(cut.map(Change::RemoveItem).collect()))
    }

    /// What a class depends on, or anything else that is no rule, or a name that a table checks.
    fn used(&self) -> VertexSet {
        let base = self.model.base();
        let checked: FxHashSet<_> = self.last.run.tables.iter().flat_map(|table| &table.expects).collect();
        let matters = |name| {
            base.role(name) == Some(Role::Class) || self.last.name(name).is_some_and(|it| checked.contains(&it.print))
        };
        let names = base.names().map(|(name, _)| name).filter(|&name| matters(name)).map(Vertex::Name);
        let statements = base.items().filter(|(_, item)| item.conclusions().is_empty() || !self.is_own(item.span));
        let mut used = VertexSet::default();
        used.extend(base.upstream(names.chain(statements.map(|(id, _)| Vertex::Item(id)))));
        used
    }

    /// Those of the cuts that lie in the root file, and leave nothing dangling that a later round could not cut.
    fn allowed(&self, mut cuts: Vec<Change>) -> Vec<Change> {
        let base = self.model.base();
        cuts.retain(|cut| match cut {
            Change::RemoveItem(id) | Change::RemoveParts(id, _) => self.is_own(base.item(*id).span),
            _ => true,
        });
        let removed: FxHashSet<ItemId> = cuts.iter().filter_map(removed_item).collect();
        let concluded = removed.iter().flat_map(|&id| base.item(id).conclusions()).map(|conclusion| conclusion.name);
        let would_dangle = |&name: &NameId| {
            let stays = |&reader: &ItemId| match base.item(reader) {
                item if item.conclusions().is_empty() => base.role(name) != Some(Role::Class),
                item => !removed.contains(&reader) && (!self.is_own(item.span) || self.last.run.counted == 0),
            };
            base.concluders(name).iter().all(|id| removed.contains(id)) && base.readers(name).iter().any(stays)
        };
        let spared: FxHashSet<&ItemId> =
            concluded.unique().filter(would_dangle).flat_map(|name| base.concluders(name)).collect();
        cuts.retain(|cut| removed_item(cut).is_none_or(|id| !spared.contains(&id)));
        cuts
    }

    /// Those that no statement mentions, not even a test that gives them a value.
    fn unused_findings(&self) -> Vec<NameId> {
        let base = self.model.base();
        let given: FxHashSet<NameId> = given_in_tests(base).collect();
        let is_own = |name| base.declaration(name).and_then(|it| it.span).is_some_and(|span| self.is_own(span));
        let mut findings = base.names_with_role(Role::Finding);
        findings.retain(|&name| base.readers(name).is_empty() && !given.contains(&name) && is_own(name));
        findings
    }

    /// `None` if the format can express none of the cuts.
    fn apply(&self, cuts: Vec<Change>, is_static: bool) -> Option<(Model, Round)> {
        let (mut edits, mut round) = (Vec::new(), Round { is_static, ..Round::default() });
        for cut in cuts {
            let Some(own) = self.model.source().rewrite(&cut).filter(|own| !own.is_empty()) else { continue };
            edits.extend(own);
            match cut {
                Change::RemoveParts(_, parts) => round.alternatives += parts.len(),
                Change::RemoveDeclarations(findings) => round.findings += findings.len(),
                _ => round.rules += 1,
            }
        }
        edits.sort_by_key(|edit| (edit.place.bytes.start, edit.place.bytes.end));
        // Neighbours may both claim the blank between them.
        let mut free_from = 0;
        for bytes in edits.iter_mut().map(|edit| &mut edit.place.bytes) {
            *bytes = bytes.start.max(free_from)..bytes.end.max(free_from);
            free_from = bytes.end;
        }
        (!edits.is_empty()).then(|| (self.model.edited(&edits), round))
    }
}

fn removed_item(cut: &Change) -> Option<ItemId> {
    if let Change::RemoveItem(id) = cut { Some(*id) } else { None }
}

fn given_in_tests(base: &RuleBase) -> impl Iterator<Item = NameId> {
    let given =
        base.items().flat_map(|(_, item)| if let ItemKind::Test(test) = &item.kind { &test.given[..] } else { &[] });
    given.map(|given| given.name)
}

fn regressions(before: &Run, after: &Run) -> Vec<String> {
    let is_bad = |outcome| matches!(outcome, Outcome::Failed | Outcome::Refused);
    let known: FxHashSet<String> =
        before.results().filter(|it| is_bad(it.outcome)).map(|it| before.describe(&it.case)).collect();
    let bad = after.results().filter(|result| is_bad(result.outcome)).map(|result| after.describe(&result.case));
    let unreadable = after.tables.iter().filter(|table| table.fault.is_some()).map(|it| it.path.display().to_string());
    let mut regressions = bad.filter(|name| !known.contains(name)).chain(unreadable).collect_vec();
    if regressions.is_empty() && after.totals().passed < before.totals().passed {
        regressions.push(format!("{} cases", before.totals().passed - after.totals().passed));
    }
    regressions
}
