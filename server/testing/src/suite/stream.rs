//! Running a suite on all cores, in constant memory.

use std::ops::ControlFlow;

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::{Batch, Column, Lanes, Schedule, Statuses, Store};
use rulelens_formats::cases::{Chunk, Decoder, Fault, Table};
use rulelens_model::{ItemId, ItemKind, RuleBase};

use super::{Cases, Origin, Suite};
use crate::{Cancelled, Context, Progress};

/// How many batches a thread runs before all wait for each other.
const BATCHES_PER_ROUND: usize = 2;

pub trait Visitor: Sync {
    /// What one thread keeps to itself. It sees its share of the batches in their order.
    type Worker: Default + Send;
    type Output: Send;

    fn visit(&self, worker: &mut Self::Worker, cases: &Cases) -> Self::Output;

    /// Gets the outputs in the order of the cases.
    fn merge(&mut self, output: Self::Output) -> ControlFlow<()>;
}

/// What there is to say of a table as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableNotes {
    /// Why it could not be read, or not to its end.
    pub fault: Option<Fault>,
    pub ignored_columns: Vec<String>,
    pub ignored_sheets: Vec<String>,
}

/// Returns the workers, and notes on each table that was reached.
pub fn stream<V: Visitor>(
    context: &Context,
    suite: &Suite,
    visitor: &mut V,
) -> Result<(Vec<V::Worker>, Vec<TableNotes>), Cancelled> {
    let base = context.base();
    let threads = (0..rayon::current_num_threads()).map(|_| Default::default()).collect();
    let mut stream = Stream { context, schedule: Schedule::new(base), threads, visitor, count: 0, is_stopped: false };
    let given = suite.tests.iter().copied().filter(|&id| matches!(base.item(id).kind, ItemKind::Test(_))).collect_vec();
    for round in given.chunks(Lanes::COUNT).collect_vec().chunks(stream.round_size()) {
        stream.run(round.iter().map(|tests| Load::Tests(tests)).collect())?;
    }
    let mut notes = Vec::new();
    for (index, path) in suite.tables.iter().enumerate() {
        if stream.is_stopped {
            break;
        }
        notes.push(match (context.open)(path).map_err(Fault::new).and_then(|input| Table::open(base, path, input)) {
            Ok((table, decoder)) => stream.run_table(index, table, &decoder)?,
            Err(fault) => TableNotes { fault: Some(fault), ..TableNotes::default() },
        });
    }
    Ok((stream.threads.into_iter().map(|(_, worker)| worker).collect(), notes))
}

struct Stream<'a, V: Visitor> {
    context: &'a Context<'a>,
    schedule: Schedule,
    threads: Vec<(Batch, V::Worker)>,
    visitor: &'a mut V,
    count: u64,
    is_stopped: bool,
}

enum Load<'a> {
    Tests(&'a [ItemId]),
    Rows(usize, &'a Chunk, &'a Decoder<'a>),
}

impl<V: Visitor> Stream<'_, V> {
    fn round_size(&self) -> usize {
        self.threads.len() * BATCHES_PER_ROUND
    }

    fn run_table(&mut self, index: usize, mut table: Table, decoder: &Decoder) -> Result<TableNotes, Cancelled> {
        const MAX_IGNORED_KEYS: usize = 100;
        let (mut fault, mut chunks) = (None, vec![Chunk::default(); self.round_size()]);
        let mut filled = chunks.len();
        while filled == chunks.len() && !self.is_stopped {
            let mut read = |chunk: &mut Chunk| table.read(chunk).map_err(|cause| fault = Some(cause)) == Ok(true);
            filled = chunks.iter_mut().position(|chunk| !read(chunk)).unwrap_or(filled);
            for key in self.run(chunks[..filled].iter().map(|chunk| Load::Rows(index, chunk, decoder)).collect())? {
                if table.ignored_columns.len() < MAX_IGNORED_KEYS && !table.ignored_columns.contains(&key) {
                    table.ignored_columns.push(key);
                }
            }
        }
        Ok(TableNotes { fault, ignored_columns: table.ignored_columns, ignored_sheets: table.ignored_sheets })
    }

    /// Runs one round. Returns the keys that its rows hold and that were ignored.
    fn run(&mut self, loads: Vec<Load>) -> Result<Vec<String>, Cancelled> {
        let numbered = loads.into_iter().map(|load| {
            let first = self.count;
            self.count += match load {
                Load::Tests(tests) => tests.len() as u64,
                Load::Rows(_, chunk, _) => chunk.row_count() as u64,
            };
            (first, load)
        });
        let loads = numbered.collect_vec();
        let (base, schedule, visitor) = (self.context.base(), &self.schedule, &*self.visitor);
        let shares = loads.par_chunks(loads.len().div_ceil(self.threads.len()).max(1));
        let outputs = shares.zip(&mut self.threads).flat_map_iter(|(share, (batch, worker))| {
            share.iter().map(|(first, load)| load.run(base, schedule, batch, *first, |it| visitor.visit(worker, it)))
        });
        let (outputs, ignored): (Vec<_>, Vec<_>) = outputs.unzip();
        self.is_stopped = self.is_stopped || outputs.into_iter().any(|output| self.visitor.merge(output).is_break());
        self.context.report(Progress::Cases(self.count))?;
        Ok(ignored.concat())
    }
}

impl Load<'_> {
    fn run<Output>(
        &self,
        base: &RuleBase,
        schedule: &Schedule,
        batch: &mut Batch,
        first: u64,
        visit: impl FnOnce(&Cases) -> Output,
    ) -> (Output, Vec<String>) {
        let mut rows;
        let (origin, mut refusals, ignored) = match *self {
            Self::Tests(tests) => {
                let given = tests.iter().map(|&id| match &base.item(id).kind {
                    ItemKind::Test(test) => test.given.as_slice(),
                    _ => &[],
                });
                let refusals = batch.load(base, schedule, &given.collect_vec()).into_iter();
                (Origin::Tests(tests), refusals.map(|(lane, why)| (lane, why.to_string())).collect_vec(), Vec::new())
            }
            Self::Rows(table, chunk, decoder) => {
                rows = decoder.decode(chunk);
                for (finding, values) in rows.findings.drain(..) {
                    let values = values.into_iter().map(|(value, mask)| (value, Lanes(mask)));
                    batch.set_column(finding, Column::from_masks(values));
                }
                let faults =
                    rows.faults.drain(..).map(|(lane, fault)| (lane, Fault { row: None, ..fault }.to_string()));
                let (faults, ignored) = (faults.collect(), std::mem::take(&mut rows.ignored));
                (Origin::Rows(table, &rows), faults, ignored)
            }
        };
        let accepted = Lanes::first(origin.count()) & !refusals.iter().map(|(lane, _)| *lane).collect::<Lanes>();
        let all = batch.run(base, schedule);
        let overflowed = all.overflowed.lanes() & accepted;
        refusals.extend(overflowed.iter().map(|lane| (lane, all.overflowed.refusal(lane).to_string())));
        refusals.sort_by_key(|(lane, _)| *lane);
        let [ok, conflict, invalid] = [all.ok, all.conflict, all.invalid].map(|lanes| lanes & accepted);
        let statuses = Statuses { ok, conflict, invalid, ..Statuses::default() };
        (visit(&Cases { origin, first, batch, statuses, refusals }), ignored)
    }
}
