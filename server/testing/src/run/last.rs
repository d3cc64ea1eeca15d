//! The last run, held against the rule base as it is edited.

use std::path::Path;
use std::sync::Arc;

use rulelens_model::{Changes, ItemId, NameId, Role, RuleBase, Source, Vertex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::prints::{Print, Prints, traits};
use super::{CaseResult, NameFigures, Problem, RuleFigures, Run, TableResult};
use crate::suite::Suite;

#[derive(Clone)]
pub struct LastRun {
    pub run: Arc<Run>,
    index: Arc<Index>,
    prints: Prints,
}

#[derive(Default)]
struct Index {
    /// The place of each rule, name or test in its list; those of other prints mean nothing.
    places: FxHashMap<Print, u32>,
    /// For each kind of trait, the one rule that had it.
    by_trait: FxHashMap<(usize, u32), Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figures<'a> {
    /// The rule and all that it depends on are as they were.
    Fresh(&'a RuleFigures),
    /// From before an edit of the rule or of what it depends on.
    Stale(&'a RuleFigures),
    /// The run knew nothing like this rule.
    Unknown,
}

/// What the edits since the run can have changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affected {
    /// As they stand in the source.
    pub classes: Vec<NameId>,
    pub suite: Suite,
}

impl LastRun {
    pub fn new(base: &RuleBase, run: Arc<Run>) -> Self {
        let mut index = Index::default();
        index.places.extend(run.constraints.iter().chain(&run.retested).copied().zip(0..));
        index.places.extend(run.names.iter().map(|name| name.print).zip(0..));
        index.places.extend(run.tests.iter().map(|(print, _)| *print).zip(0..));
        for (rule, place) in run.rules.iter().zip(0..) {
            index.places.insert(rule.print, place);
            for key in rule.traits.iter().enumerate().filter_map(|(kind, own)| Some((kind, (*own)?))) {
                index.by_trait.entry(key).and_modify(|shared| *shared = None).or_insert(Some(place));
            }
        }
        Self { prints: Prints::new(base, |print| index.places.contains_key(&print)), index: Arc::new(index), run }
    }

    /// Must be told of every commit.
    pub fn update(&mut self, base: &RuleBase, changes: &Changes) {
        self.prints.update(base, changes, |print| self.index.places.contains_key(&print));
    }

    fn place(&self, vertex: Vertex) -> Option<usize> {
        Some(*self.index.places.get(&self.prints.of(vertex)?)? as usize)
    }

    /// The figures of a rule or default, if they still describe it.
    pub fn fresh(&self, rule: ItemId) -> Option<&RuleFigures> {
        let print = self.prints.of(Vertex::Item(rule))?;
        self.run.rules.get(self.place(Vertex::Item(rule))?).filter(|figures| figures.print == print)
    }

    pub fn figures(&self, base: &RuleBase, rule: ItemId) -> Figures<'_> {
        if let Some(figures) = self.fresh(rule) {
            return Figures::Fresh(figures);
        }
        let keys = traits(base, base.item(rule)).into_iter().enumerate().filter_map(|(kind, own)| Some((kind, own?)));
        let mut alike = keys.filter_map(|key| self.run.rules.get((*self.index.by_trait.get(&key)?)? as usize));
        // Figures that another rule still has are not this one's.
        alike.find(|figures| !self.prints.has(figures.print)).map_or(Figures::Unknown, Figures::Stale)
    }

    /// `None` once the name or what it depends on has changed.
    pub fn name(&self, name: NameId) -> Option<&NameFigures> {
        let print = self.prints.of(Vertex::Name(name))?;
        self.run.names.get(self.place(Vertex::Name(name))?).filter(|figures| figures.print == print)
    }

    /// `None` once the test or what it expects has changed.
    pub fn test(&self, test: ItemId) -> Option<&CaseResult> {
        self.run.tests.get(self.place(Vertex::Item(test))?).map(|(_, result)| result)
    }

    pub fn table(&self, path: &Path) -> Option<&TableResult> {
        self.run.tables.iter().find(|table| table.path == path)
    }

    /// Whether what made a case fail is still there.
    pub fn still_stands(&self, problem: &Problem) -> bool {
        match problem.rests_on.as_slice() {
            prints if prints == self.run.constraints && problem.expected.is_some() => !self.have_constraints_changed(),
            prints => prints.iter().all(|&print| self.prints.has(print)),
        }
    }

    fn have_constraints_changed(&self) -> bool {
        self.prints.of_constraints() != self.run.constraints
    }

    pub fn affected(&self, source: &dyn Source) -> Affected {
        let base = source.base();
        let changed = base.names().filter(|&(name, _)| self.prints.of(Vertex::Name(name)).is_none());
        let (mut classes, mut may_change_status) = (Vec::new(), self.have_constraints_changed());
        for (name, declaration) in changed {
            // Any case can turn into a conflict, or be refused for what it gives a finding.
            may_change_status = may_change_status || declaration.role == Role::Finding || base.may_conflict(name);
            classes.extend((declaration.role == Role::Class).then_some(name));
        }
        classes.sort_by_key(|&class| base.name_position(class));
        let mut suite = Suite::of(source);
        if !may_change_status {
            let is_as_it_was = |problem: &Problem| self.still_stands(problem);
            suite
                .tests
                .retain(|&test| !self.test(test).is_some_and(|it| it.problem.as_deref().is_none_or(is_as_it_was)));
            suite.tables.retain(|path| {
                self.table(path).is_none_or(|table| !table.expects.iter().all(|&print| self.prints.has(print)))
            });
        }
        Affected { classes, suite }
    }
}

impl Run {
    /// Takes over the outcomes of a run of the affected tests. The figures of rules stay those of the last whole run.
    pub fn with_outcomes_of(&self, partial: &Self) -> Self {
        let mut run = self.clone();
        run.retested = partial.rules.iter().map(|it| it.print).chain(partial.names.iter().map(|it| it.print)).collect();
        let rerun: FxHashSet<&str> = partial.tests.iter().map(|(_, test)| test.case.label.as_str()).collect();
        run.tests.retain(|(_, test)| !rerun.contains(test.case.label.as_str()));
        run.tests.extend(partial.tests.iter().cloned());
        for mut table in partial.tables.iter().cloned() {
            let place = run.tables.iter().position(|own| own.path == table.path).unwrap_or(run.tables.len());
            table.rows.iter_mut().flat_map(|row| &mut row.case.row).for_each(|(table, _)| *table = place);
            run.tables.splice(place..run.tables.len().min(place + 1), [table]);
        }
        run
    }
}
