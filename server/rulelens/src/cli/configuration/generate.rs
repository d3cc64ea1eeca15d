//! `rulelens generate --strength` and `rulelens test --strength`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow};
use indicatif::HumanCount;
use itertools::Itertools;
use rulelens_ide::Model;
use rulelens_ide::formats::cases::Separator;
use rulelens_ide::model::{Given, Group, Role, RuleBase, suggestion};
use rulelens_ide::testing::configuration::{
    CaseWriter, Configurator, Covering, Effort, MAX_STRENGTH, Plan, Remark, Request, Requirements, TupleCoverage,
};
use rulelens_ide::testing::generate::write_table;
use rulelens_ide::testing::suite::Suite;
use rulelens_ide::testing::{Context, Progress};

use super::Combined;
use crate::cli::input::with_context;
use crate::cli::{self, Outcome, counted, note};
use crate::files;

#[derive(clap::Args)]
#[group(id = "combining", multiple = true)]
#[command(next_help_heading = "Covering arrays")]
pub struct GenerateArgs {
    /// Cover every combination of values of any T findings, for T from 1 to 6 [default for PICT and ACTS models: 2]
    #[arg(long, value_name = "T", value_parser = strength)]
    strength: Option<usize>,
    /// What to combine
    #[arg(long, value_enum)]
    over: Option<Combined>,
    /// Combine some findings at a higher strength, as in motor,battery,aircon@3; may be repeated
    #[arg(long, value_name = "NAMES@T")]
    group: Vec<String>,
    /// Ignore the constraints, to test the constraints themselves
    #[arg(long)]
    include_invalid: bool,
    /// Keep the cases of this table, fill in the values that they leave open, and add only what they lack; may be
    /// repeated
    #[arg(long, value_name = "CASES")]
    extend: Vec<PathBuf>,
    /// How long to search for fewer rows
    #[arg(long, value_enum)]
    effort: Option<Search>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Search {
    /// Up to about a second
    Normal,
    /// Up to about ten seconds
    High,
}

/// Reads the argument of `--strength`.
pub fn strength(text: &str) -> Result<usize, String> {
    let strength = text.trim().parse().ok().filter(|strength| (1..=MAX_STRENGTH).contains(strength));
    strength.ok_or(format!("a strength is a whole number from 1 to {MAX_STRENGTH}"))
}

impl GenerateArgs {
    /// Whether any of these options is given.
    pub fn is_asked(&self) -> bool {
        let Self { strength, over, group, include_invalid, extend, effort } = self;
        strength.is_some() || over.is_some() || effort.is_some() || *include_invalid || group.len() + extend.len() > 0
    }

    fn strength(&self) -> usize {
        self.strength.unwrap_or(2)
    }

    fn cover(&self, base: &RuleBase, context: &Context, seed: u64) -> Result<Covering> {
        let groups = self.group.iter().map(|text| group(base, text).with_context(|| format!("--group {text}")));
        let request = Request {
            strength: self.strength(),
            groups: groups.try_collect()?,
            includes_invalid: self.include_invalid,
        };
        let plan = Plan::new(base, &request, context.limits())?;
        let existing = plan.read_seeds(context, self.extend.iter().map(|table| files::absolute(table)).collect())?;
        let effort = if self.effort == Some(Search::High) { Effort::High } else { Effort::Normal };
        Ok(plan.cover(&existing, effort, seed, &|done, all| (context.progress)(Progress::Proofs(done, all)))?)
    }
}

fn group(base: &RuleBase, text: &str) -> Result<Group> {
    let (names, order) = text.rsplit_once('@').context("write it as NAME,NAME,NAME@STRENGTH")?;
    let finding = |name: &str| {
        base.lookup(name).filter(|&name| base.is_finding(name)).ok_or_else(|| {
            let all = base.names_with_role(Role::Finding).into_iter().map(|finding| &**base.text(finding));
            anyhow!("there is no column `{name}`{}", suggestion(name, all))
        })
    };
    let findings = names.split(',').map(str::trim).map(finding).try_collect()?;
    Ok(Group { findings, strength: strength(order).map_err(|cause| anyhow!(cause))? })
}

pub fn generate(model: &Model, arguments: &GenerateArgs, seed: u64, separator: Separator) -> Result<Outcome> {
    let base = model.base();
    let requirements = (arguments.over == Some(Combined::Requirements)).then(|| Requirements::of(base)).transpose()?;
    let combined = requirements.as_ref().map_or(base, |requirements| &requirements.categories);
    let (cases, added, before, counts, remarks) = with_context(model, &arguments.extend, |context| -> Result<_> {
        let Covering { kept: mut cases, remarks, cases: added, before } = arguments.cover(combined, context, seed)?;
        let count = added.len();
        cases.extend(added);
        let counts = requirements.as_ref().map(|requirements| count_suitable(base, requirements, &cases, context));
        Ok((cases, count, before, counts, remarks))
    })??;
    cli::print(|out| {
        if counts.is_none() && base.dialect.combining.is_none() {
            return write_table(base, &cases, separator, out);
        }
        let mut writer = CaseWriter::new(combined, counts.as_ref().map(|_| "suitable"), separator, out)?;
        let mut counts = counts.into_iter().flatten();
        cases.iter().try_for_each(|case| writer.row(case, counts.next()))?;
        writer.finish()
    })?;
    note_remarks(&remarks);
    let (feasible, infeasible) = (HumanCount(before.covered + before.uncovered), HumanCount(before.infeasible));
    let rows = match arguments.extend.is_empty() {
        true => counted(added, "row"),
        false => format!("{} kept and {added} added", counted(cases.len() - added, "row")),
    };
    let excluded =
        if before.infeasible > 0 { format!("; the constraints exclude {infeasible} more") } else { String::new() };
    note(format!("{rows} for all {feasible} combinations at strength {}{excluded}.", arguments.strength()));
    if before.undecided > 0 {
        note(format!(
            "warning: the solver's budget ran out on {} more, which may be missing",
            HumanCount(before.undecided)
        ));
        return Ok(Outcome::Faults);
    }
    Ok(Outcome::Clean)
}

fn note_remarks(remarks: &[Remark]) {
    const SHOWN: usize = 10;
    remarks.iter().take(SHOWN).for_each(|it| note(format!("warning: {}: {}", files::shown(&it.table), it.text)));
    if remarks.len() > SHOWN {
        note(format!("warning: and {}", counted(remarks.len() - SHOWN, "more such row")));
    }
}

/// A count that cannot be had is `?`.
fn count_suitable(
    base: &RuleBase,
    requirements: &Requirements,
    cases: &[Vec<Given>],
    context: &Context,
) -> Vec<String> {
    let configurator = Configurator::new(base, context.limits());
    let mut remarks = Vec::new();
    let count = |case: &Vec<Given>| {
        let counted = configurator.suitable(&requirements.conditions(case)).and_then(|suitable| {
            let endless = suitable.endless_findings().into_iter().map(|name| base.text(name));
            remarks.extend(
                endless.map(|name| format!("note: `{name}` counts once for each range that the rules tell apart")),
            );
            suitable.count()
        });
        counted.map(|count| count.to_string()).unwrap_or_else(|refusal| {
            remarks.push(format!("warning: `?` stands where no count was found: {refusal}"));
            "?".into()
        })
    };
    let counts = cases.iter().map(count).collect();
    remarks.iter().unique().for_each(note);
    counts
}

/// `named` are the tables that were named on the command line.
pub fn strength_coverage(model: &Model, suite: &Suite, named: &[PathBuf], strength: usize) -> Result<TupleCoverage> {
    with_context(model, named, |context| {
        let plan = Plan::new(model.base(), &Request { strength, ..Request::default() }, context.limits())?;
        Ok(plan.measure(&plan.read(context, suite)?)?)
    })?
}
