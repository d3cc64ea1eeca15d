//! `rulelens metrics`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use rulelens_ide::model::graph::{Count, Graph, MAX_OVERLAP_CLASSES, Overlap, PathCounts, Size, Target, overlaps};
use rulelens_ide::model::{NameId, Role, RuleBase};
use serde_json::{Map, Value, json};

use super::{Format, Outcome, note, write_json};
use crate::cli::{self, printable};

/// With more classes, pairs that share nothing are left out.
const MOST_IN_FULL: usize = 100;
/// With more classes, a terminal gets a list in place of the table.
const MOST_COLUMNS: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

struct Metrics<'a> {
    base: &'a RuleBase,
    total: Count,
    classes: Vec<(NameId, Count)>,
    /// The values of the classes that have several.
    values: Vec<(NameId, String, Count)>,
    size: Size,
    overlaps: Option<Vec<Overlap>>,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let model = cli::input::load_structure(&arguments.file)?;
    let (base, mut counts) = (model.base(), PathCounts::default());
    let (graph, classes) = (Graph::new(base), base.names_with_role(Role::Class));
    let mut values = Vec::new();
    for &class in &classes {
        let own = Some(counts.by_value(base, class)).filter(|own| own.len() > 1).into_iter().flatten();
        values.extend(own.filter_map(|(value, count)| Some((class, base.describe_value(class, &value?), count))));
    }
    let classes = classes.into_iter().map(|class| (class, counts.to(base, &Target::Name(class)))).collect();
    let metrics = Metrics {
        base,
        total: counts.total(base),
        classes,
        values,
        size: graph.size(base),
        overlaps: overlaps(base, &graph),
    };
    if metrics.overlaps.is_none() {
        note(format!("note: the overlap is left out, as over {MAX_OVERLAP_CLASSES} classes share hypotheses widely"));
    }
    cli::print(|out| match arguments.format {
        Format::Text => metrics.text(out),
        Format::Json => write_json(out, &metrics.json()),
    })?;
    Ok(Outcome::Clean)
}

impl Metrics<'_> {
    fn name(&self, class: usize) -> String {
        self.base.text(self.classes[class].0).to_string()
    }

    fn json(&self) -> Value {
        let count = |count: &Count| json!(count.exact().map(ToString::to_string));
        let row = |(place, overlap): (usize, &Overlap)| {
            let others = match self.classes.len() {
                all @ ..=MOST_IN_FULL => (0..all).filter(|&other| other != place).collect_vec(),
                _ => overlap.shared.iter().map(|(other, _)| *other).collect(),
            };
            (self.name(place), others.into_iter().map(|other| (self.name(other), overlap.percent(other))).collect())
        };
        let Size { rules, findings, hypotheses, classes, operators, edges } = self.size;
        json!({
            "paths": count(&self.total),
            "classes": Map::from_iter(self.classes.iter().enumerate().map(|(place, (_, paths))| (self.name(place), count(paths)))),
            "values": Map::from_iter(self.values.iter().map(|(_, value, paths)| (value.clone(), count(paths)))),
            "overlap": self.overlaps.as_ref().map(|all| Map::from_iter(all.iter().enumerate().map(row))),
            "graph": {
                "rules": rules, "nodes": self.size.nodes(), "edges": edges,
                "findings": findings, "hypotheses": hypotheses, "classes": classes, "operators": operators,
            },
        })
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Execution paths: {}", self.total)?;
        let mut values = self.values.iter().peekable();
        for (class, paths) in &self.classes {
            writeln!(out, "  {}: {paths}", printable(self.base.text(*class)))?;
            let mut own = values.peeking_take_while(|(name, ..)| name == class);
            own.try_for_each(|(_, value, paths)| writeln!(out, "    {}: {paths}", printable(value)))?;
        }
        let Size { rules, findings, hypotheses, classes, operators, edges } = self.size;
        writeln!(out, "\nGraph: {} nodes and {edges} edges, from {}", self.size.nodes(), cli::counted(rules, "rule"))?;
        writeln!(
            out,
            "  findings: {findings}, hypothesis values: {hypotheses}, class values: {classes}, operators: {operators}"
        )?;
        match &self.overlaps {
            Some(overlaps) if overlaps.iter().all(|it| it.shared.is_empty()) => {
                writeln!(out, "\nNo two classes share a hypothesis.")
            }
            Some(overlaps) if overlaps.len() <= MOST_COLUMNS => self.overlap_table(out, overlaps),
            Some(overlaps) => self.overlap_list(out, overlaps),
            None => Ok(()),
        }
    }

    fn overlap_table(&self, out: &mut dyn Write, overlaps: &[Overlap]) -> io::Result<()> {
        writeln!(out, "\nOverlap: the percentage of the row's hypotheses that also lead to the column")?;
        let names = (0..overlaps.len()).map(|class| printable(&self.name(class))).collect_vec();
        let width = |name: &String| name.chars().count().max(6);
        let first = names.iter().map(width).max().unwrap_or(0);
        writeln!(out, "  {:first$}  {}", "", names.iter().map(|name| format!("{name:>0$}", width(name))).join("  "))?;
        for (row, overlap) in overlaps.iter().enumerate() {
            let cell = |(column, name)| match row == column {
                true => format!("{:>1$}", "-", width(name)),
                false => format!("{:>1$.2}", overlap.percent(column), width(name)),
            };
            writeln!(out, "  {:first$}  {}", names[row], names.iter().enumerate().map(cell).join("  "))?;
        }
        Ok(())
    }

    fn overlap_list(&self, out: &mut dyn Write, overlaps: &[Overlap]) -> io::Result<()> {
        const SHOWN: usize = 4;
        writeln!(
            out,
            "\nOverlap: the percentage of each class's hypotheses that also lead to another (JSON has all pairs)"
        )?;
        for (row, overlap) in overlaps.iter().enumerate().filter(|(_, overlap)| !overlap.shared.is_empty()) {
            let closest =
                overlap.shared.iter().k_smallest_by_key(SHOWN, |&&(other, shared)| (std::cmp::Reverse(shared), other));
            let closest = closest.map(|&(other, _)| format!("{} {:.2}", self.name(other), overlap.percent(other)));
            let more = (overlap.shared.len() > SHOWN).then(|| format!("and {} more", overlap.shared.len() - SHOWN));
            writeln!(out, "  {}", printable(&format!("{}: {}", self.name(row), closest.chain(more).join(", "))))?;
        }
        Ok(())
    }
}
