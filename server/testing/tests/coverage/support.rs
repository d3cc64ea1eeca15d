//! A rule base and its tables, all in memory.

use std::io::Cursor;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_formats::cases::Input;
use rulelens_model::{ItemId, RuleBase, Source, Span};
use rulelens_reference as reference;
use rulelens_syntax::Program;
use rulelens_testing::measures::Measure;
use rulelens_testing::run::{Plan, Run, run};
use rulelens_testing::suite::Suite;
use rulelens_testing::{Context, Effort, Rules};

pub struct Project {
    pub program: Program,
    pub text: String,
}

impl Rules for Project {
    fn source(&self) -> &dyn Source {
        &self.program
    }

    fn quote(&self, span: Span) -> String {
        self.text[self.program.locate(span).unwrap().bytes].into()
    }

    fn mention(&self, item: ItemId) -> String {
        format!("`{}`", self.base().item(item).label.as_deref().unwrap_or("?"))
    }
}

impl Project {
    pub fn new(text: &str) -> Self {
        Self { program: Program::from_text(text), text: text.into() }
    }

    pub fn base(&self) -> &RuleBase {
        self.program.base()
    }

    /// The suite is the inline tests and the tables, which are named by their places.
    pub fn with<T>(&self, tables: &[&str], job: impl FnOnce(&Context, &Suite) -> T) -> T {
        let open = |path: &Path| -> Result<Box<dyn Input>, String> {
            Ok(Box::new(Cursor::new(tables[path.to_string_lossy().parse::<usize>().unwrap()].to_string())))
        };
        let suite = Suite::of(&self.program).with_tables((0..tables.len()).map(|place| place.to_string().into()));
        let cancel = AtomicBool::new(false);
        job(
            &Context { rules: self, open: &open, progress: &|_| {}, cancel: &cancel, budget: Default::default() },
            &suite,
        )
    }

    pub fn run(&self, tables: &[&str]) -> Run {
        let plan = Plan::measuring(Measure::ALL, Effort::Unbounded);
        self.with(tables, |context, suite| run(context, suite, &plan)).unwrap().run
    }
}

/// Rule bases that can be run and have nothing opaque. `RULELENS_SEEDS` asks for more of them.
pub fn random_bases(count: u64) -> impl Iterator<Item = (reference::RuleBase, Project)> {
    let count = std::env::var("RULELENS_SEEDS").map_or(count, |count| count.parse().unwrap());
    let bases = (0..count).map(|seed| reference::generate(seed, reference::Options::RUNNABLE));
    bases.filter(|base| !base.is_opaque()).map(|base| {
        let project = Project::new(&reference::print(&base, 0).text);
        (base, project)
    })
}

pub fn json_lines<'a>(base: &reference::RuleBase, cases: impl IntoIterator<Item = &'a reference::Case>) -> String {
    let cell = |(name, values): (&reference::Name, &Vec<reference::Value>)| {
        let mut values = values.iter().map(|value| serde_json::Value::from(value.to_string()));
        (name.to_string(), if base.is_set(name) { values.collect() } else { values.next().into() })
    };
    cases.into_iter().map(|case| serde_json::Value::Object(case.iter().map(cell).collect()).to_string()).join("\n")
}
