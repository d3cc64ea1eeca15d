//! The two ways out of something uncovered: prune it, or add a test that covers it.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_engine::Omission;
use rulelens_logic::Search;
use rulelens_model::graph::{Parts, Shape};
use rulelens_model::{Change, ItemId, NodeId, Span, TextEdit};
use rulelens_testing::prune::preview;
use rulelens_testing::run::Outcome;
use rulelens_testing::suite::Suite;
use rulelens_testing::{Context, Rules, generate};

use super::wording::as_test;
use crate::document::touch;
use crate::{Action, Command, Model, Project, counted, shortened};

pub const PRUNE: &str = "rulelens.prune";
pub const ADD_TEST: &str = "rulelens.addTest";

/// A rule that never fired, or a part of one that was never true, in a run that still describes the rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncovered {
    rule: ItemId,
    /// With whether it is a part of `and`, so that the rule fires in more cases without it.
    part: Option<(NodeId, bool)>,
    bytes: Range<usize>,
    is_removable: bool,
}

pub fn actions(project: &Project, path: &Path, bytes: Range<usize>) -> Vec<Action> {
    const MOST_OFFERED: usize = 6;
    let model = project.model();
    let mut found = Uncovered::touching(project, path, bytes.clone());
    // What is selected comes first, as when the editor asks about a diagnostic, and then the innermost.
    found.sort_by_key(|it| (it.bytes != bytes, it.bytes.len()));
    found.truncate(MOST_OFFERED);
    let action = |title: String, name, it: &Uncovered| {
        Action::running(Command::new(title, name).with("start", it.bytes.start).with("end", it.bytes.end))
    };
    let can_add = model.source().rewrite(&Change::AddTests(Vec::new())).is_some();
    let add =
        found.first().filter(|_| can_add).map(|first| action("Add a test that covers this".into(), ADD_TEST, first));
    let prunable = found.iter().filter(|it| it.is_removable && model.source().rewrite(&it.cut()).is_some());
    add.into_iter().chain(prunable.map(|it| action(it.title(model), PRUNE, it))).collect()
}

impl Uncovered {
    /// What stands exactly there, if it is still uncovered.
    pub fn at(project: &Project, path: &Path, bytes: Range<usize>) -> Option<Self> {
        Self::touching(project, path, bytes.clone()).into_iter().find(|it| it.bytes == bytes)
    }

    fn touching(project: &Project, path: &Path, bytes: Range<usize>) -> Vec<Self> {
        let model = project.model();
        let Some(last) = project.coverage.last().filter(|last| last.run.counted > 0) else { return Vec::new() };
        let of_rule = |rule: ItemId| {
            let (item, figures) = (model.base().item(rule), last.fresh(rule)?);
            let parts = Parts::of(model.base(), item);
            let never_true = parts.iter().zip(&figures.counts).filter(|(_, count)| **count == 0);
            let found = never_true.filter_map(|(part, _)| {
                let (node, operator) = (&item.nodes[part.node], part.parent.map(|parent| parts[parent]));
                let is_removable = operator.is_none_or(|operator| {
                    let needed = if let Shape::AtLeast(needed) = operator.shape { needed.max(1) } else { 1 };
                    !node.inlined && item.nodes[operator.node].expr.operands().len() > needed as usize
                });
                let place = model.locate(if operator.is_some() { node.span } else { item.span })?;
                let part = operator.map(|operator| (part.node, operator.shape == Shape::And));
                touch(&place.bytes, &bytes).then_some(Self { rule, part, bytes: place.bytes, is_removable })
            });
            Some(found.collect_vec())
        };
        model.items_in(path, bytes.clone()).into_iter().filter_map(of_rule).flatten().collect()
    }

    fn cut(&self) -> Change {
        self.part.map_or(Change::RemoveItem(self.rule), |(node, _)| Change::RemoveParts(self.rule, vec![node]))
    }

    fn span(&self, model: &Model) -> Option<Span> {
        self.part.map(|(node, _)| model.base().item(self.rule).nodes[node].span)
    }

    fn what(&self, model: &Model) -> String {
        const LONGEST: usize = 50;
        match self.span(model) {
            Some(span) => format!("`{}`", shortened(&model.quote(span), LONGEST)),
            None => model.mention(self.rule),
        }
    }

    fn effect(&self) -> &'static str {
        match self.part {
            Some((_, true)) => "widens the rule",
            Some((_, false)) => "narrows the rule",
            None => "narrows the rule base",
        }
    }

    fn title(&self, model: &Model) -> String {
        format!("Prune {} ({})", self.what(model), self.effect())
    }

    /// The edits that cut it, and what they do: to the suite, and to some case outside it.
    pub fn prune(&self, model: &Model, context: &Context, suite: &Suite) -> Result<(Vec<TextEdit>, String), String> {
        let edits = model.source().rewrite(&self.cut()).ok_or("this cannot be cut out of the text")?;
        let cut = self.part.map_or(Omission::Item(self.rule), |(node, _)| Omission::Part(self.rule, node));
        let preview = preview(context, suite, cut).map_err(|cancelled| cancelled.to_string())?;
        if let Some((path, fault)) =
            suite.tables.iter().zip(&preview.tables).find_map(|(path, it)| Some((path, it.fault.as_ref()?)))
        {
            return Err(format!("nothing was pruned, as {} cannot be run: {fault}", path.display()));
        }

        let changes = preview.changes.iter().map(|(case, _, then)| {
            format!(
                "{} now {}",
                case.describe(|table| Some(&suite.tables[table])),
                if *then == Outcome::Failed { "fails" } else { "no longer fails" }
            )
        });
        let outcomes = match preview.changed {
            0 => format!("No outcome changes in {}.", counted(preview.cases, "test case")),
            changed => format!(
                "The outcome changes in {changed} of {}: {}.",
                counted(preview.cases, "test case"),
                changes.format("; ")
            ),
        };
        let difference = match &preview.difference {
            Search::Found(found) => format!(
                "The two versions differ on this case: `{}` held before, and now it gives {}.",
                as_test(model, found),
                found.variant
            ),
            Search::Impossible => "No ok case tells the two versions apart.".into(),
            Search::Unconfirmed | Search::Undecided => "No case was found on which they differ, nor ruled out.".into(),
        };
        Ok((edits, format!("Pruned {}, which {}. {outcomes} {difference}", self.what(model), self.effect())))
    }

    /// The edits that add a test which covers it.
    pub fn add_test(&self, model: &Model, context: &Context) -> Result<Vec<TextEdit>, String> {
        let aim = if self.part.is_some() { "makes {} true" } else { "fires {}" }.replace("{}", &self.what(model));
        match generate::test_for(context, self.rule, self.part.map(|(node, _)| node)) {
            Search::Found(test) => {
                model.source().rewrite(&Change::AddTests(vec![test])).ok_or("this format has no inline tests".into())
            }
            Search::Impossible => Err(format!("no test can cover this: it is proved that no ok case {aim}")),
            Search::Unconfirmed | Search::Undecided => {
                Err(format!("no case was found that {aim}, nor a proof that none does"))
            }
        }
    }
}
