//! What a drawing shows besides the rules: the last run, faults, and the way that one case takes.

use itertools::Itertools;
use rulelens_engine::{Evaluator, Facts, Words};
use rulelens_model::graph::Parts;
use rulelens_model::{Id, ItemId, RuleBase, Severity, Span, Subject, Value};
use rulelens_testing::run::LastRun;
use rustc_hash::FxHashMap;

use super::Drawing;
use super::drawing::{Coverage, Kind, Meaning, PartOf};
use crate::views::Trial;
use crate::views::cases::faults;
use crate::{Model, Project, Workspace, counted};

/// Of one node.
const MOST_NOTES: usize = 6;

impl Drawing {
    pub fn mark_coverage(&mut self, last: &LastRun) {
        let of_part = |(rule, place): PartOf| last.fresh(rule)?.counts.get(place).copied();
        let coverage = |count| match count {
            None => Coverage::Stale,
            Some(0) => Coverage::Uncovered,
            Some(_) => Coverage::Covered,
        };
        let cases = counted(last.run.counted, "case");
        for node in self.nodes.iter_mut().filter(|node| node.kind != Kind::Finding) {
            let (verb, count) = match &node.meaning {
                Meaning::Part(part) => (if part.1 == 0 { "Fired" } else { "True" }, of_part(*part)),
                Meaning::Name(name, value) => {
                    let value = value.as_ref().map(Value::to_string);
                    let counts = last.name(*name).map(|figures| figures.counts.iter());
                    ("Concluded", counts.map(|mut all| all.find(|(own, _)| *own == value).map_or(0, |it| it.1)))
                }
            };
            node.marks.coverage = coverage(count);
            node.notes
                .push(count.map_or("Changed since the last run.".into(), |it| format!("{verb} in {it} of {cases}.")));
        }
        self.edges.iter_mut().for_each(|edge| edge.marks.coverage = coverage(of_part(edge.part)));
    }

    /// Hints are left out: they tell of coverage, which has its colours.
    pub fn mark_faults(&mut self, workspace: &Workspace, project: &Project) {
        let model = project.model();
        let named = self.nodes.iter().enumerate().filter(|(_, node)| matches!(node.meaning, Meaning::Name(..)));
        let spellings = named.flat_map(|(index, node)| {
            let texts = [node.label.clone(), model.base().text(node.name).to_string()];
            texts.into_iter().dedup().map(move |text| (text, index))
        });
        let by_text = spellings.into_group_map();
        for fault in faults(workspace, project).into_iter().filter(|fault| fault.severity > Severity::Hint) {
            let diagnostic = fault.diagnostic();
            let nodes = match &diagnostic.subject {
                Subject::Item(rule) => Vec::from_iter(self.innermost(model, *rule, diagnostic.span)),
                // A finding has one node for all its values.
                Subject::Text(text) => {
                    let of_name = || by_text.get(text.split_once(" = ")?.0).filter(|nodes| nodes.len() == 1);
                    by_text.get(&**text).or_else(of_name).cloned().unwrap_or_default()
                }
                Subject::None => Vec::new(),
            };
            for index in nodes {
                let node = &mut self.nodes[index];
                node.marks.fault = node.marks.fault.max(Some(fault.severity));
                if node.notes.len() < MOST_NOTES {
                    node.notes.push(format!("{}: {}", diagnostic.code, model.render(&diagnostic.message)));
                }
            }
        }
    }

    /// The last of a rule's nodes that holds the span, since operators come before their operands.
    fn innermost(&self, model: &Model, rule: ItemId, span: Span) -> Option<usize> {
        let (nodes, inner) = (self.of_rule.get(&rule)?.clone(), model.locate(span)?.bytes);
        let holds = |&index: &usize| {
            let outer = self.nodes[index].span.and_then(|span| model.locate(span));
            outer.is_some_and(|outer| outer.bytes.start <= inner.start && inner.end <= outer.bytes.end)
        };
        nodes.clone().rev().find(holds).or(Some(nodes.start))
    }

    /// Lights the rules that fired, the parts and findings that made them fire, and what they concluded.
    pub fn light(&mut self, base: &RuleBase, trial: &Trial) {
        let of_rule: FxHashMap<_, _> = self.of_rule.keys().map(|&id| (id, lit_parts(base, trial, id))).collect();
        let of_part = |(rule, place): PartOf| of_rule[&rule][place];
        for node in &mut self.nodes {
            node.marks.is_lit = Some(match &node.meaning {
                Meaning::Part(part) => of_part(*part),
                Meaning::Name(name, value) => {
                    let held = trial.batch.column(*name).in_lane(0).map(|(value, _)| value).collect_vec();
                    if value.is_none() && !held.is_empty() {
                        node.notes.push(format!("In this case: {}", held.iter().join(", ")));
                    }
                    node.kind != Kind::Finding && held.iter().any(|own| value.as_ref().is_none_or(|it| it == *own))
                }
            });
        }
        for edge in &mut self.edges {
            let source = &mut self.nodes[edge.from];
            if source.kind == Kind::Finding && of_part(edge.part) {
                source.marks.is_lit = Some(true);
            }
            edge.marks.is_lit = Some(of_part(edge.part) && source.marks.is_lit == Some(true));
        }
    }
}

fn lit_parts(base: &RuleBase, trial: &Trial, id: ItemId) -> Vec<bool> {
    let (item, mut evaluator) = (base.item(id), Evaluator::<Words>::default());
    let Some(rule) = item.as_rule() else {
        let name = item.conclusions()[0].name;
        let mut rules = base.concluders(name).iter().filter(|&&other| other != id);
        return vec![rules.all(|&rule| evaluator.given_by(base, &trial.batch, rule, name).in_lane(0).next().is_none())];
    };
    let truths = evaluator.truths(&trial.batch, &item.nodes, rule.condition);
    let mut lit: Vec<bool> = Vec::new();
    for part in Parts::of(base, item).iter() {
        lit.push(match part.parent {
            Some(parent) => lit[parent] && truths[part.node.index()].contains(0),
            None => trial.batch.fires(id).contains(0),
        });
    }
    lit
}
