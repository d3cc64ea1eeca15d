//! `rulelens graph`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow};
use rulelens_ide::testing::run::LastRun;
use rulelens_ide::views::Trial;
use rulelens_ide::views::graph::{Drawing, Focus, Scope};

use super::input::{load_structure, parse_given};
use super::{Outcome, print};
use crate::files::read_run;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule file
    file: PathBuf,
    /// Draw only what leads to these names and what follows from them
    names: Vec<String>,
    /// Stop this many rules away from the names
    #[arg(long, value_name = "RULES", requires = "names")]
    depth: Option<usize>,
    /// Colour by what the last `rulelens test` covered
    #[arg(long)]
    coverage: bool,
    /// Light up the paths of a case, written as in a test: "fever, not rash, age = 4"
    #[arg(long, value_name = "CASE", conflicts_with = "coverage")]
    given: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
}

pub fn run(Arguments { file, names, depth, coverage, given, format }: Arguments) -> Result<Outcome> {
    let model = load_structure(&file)?;
    let base = model.base();
    let focus = Focus::named(base, &names).map_err(Error::msg)?;
    let scope = match names.is_empty() {
        true => Scope::whole(base),
        false => Scope::around(base, &focus, depth.unwrap_or(usize::MAX), usize::MAX),
    };
    let mut drawing = Drawing::new(&model, &scope, &focus);
    if coverage {
        let run = read_run(model.root())?.context("no run is stored for this file: run `rulelens test` on it first")?;
        drawing.mark_coverage(&LastRun::new(base, Arc::new(run)));
    }
    if let Some(given) = given {
        drawing.light(base, &Trial::new(&model, parse_given(&model, &given)?).map_err(Error::msg)?);
    }
    match format {
        Format::Dot => print(|out| drawing.write_dot(out))?,
        Format::Mermaid => print(|out| drawing.write_mermaid(out))?,
        Format::Svg => {
            let svg = drawing.svg().map_err(|cause| anyhow!("{cause}; give a name and --depth, or --format dot"))?;
            print(|out| out.write_all(svg.as_bytes()))?;
        }
    }
    Ok(Outcome::Clean)
}
