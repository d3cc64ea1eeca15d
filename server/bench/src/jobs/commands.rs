//! The jobs on the command line.

use std::ffi::OsStr;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{CLIPS_CASES, Settings};
use crate::process::{Finished, is_on_path, measure};
use crate::table::{Cost, NOTHING, Row, failure, figure, time, times};
use crate::workload::{CLIPS_LOAD, CLIPS_RUN, MAIN, REGO, Workload};

/// A command that takes longer is run only once.
const LONG: Duration = Duration::from_secs(5);

pub fn check(workload: &Workload, settings: &Settings) -> Result<Row> {
    let runner = Runner { workload, settings };
    let ours = runner.rulelens(&["check", MAIN])?;
    let show = |theirs: Duration| [time(theirs), times(theirs.div_duration_f64(ours.time))];
    let mut cells = vec![time(ours.time)];
    cells.extend(runner.peer("clips", || runner.clips(CLIPS_LOAD, workload.write_clips(0)?).map(show)));
    cells.extend(runner.peer("opa", || {
        workload.write_rego()?;
        Ok(show(runner.median("opa", &["check", REGO], &[0])?.time))
    }));
    Ok(Row { cells, cost: Cost { time: ours.time, memory: ours.memory } })
}

pub fn test(workload: &Workload, settings: &Settings) -> Result<Row> {
    let runner = Runner { workload, settings };
    let cases = settings.cases.unwrap_or(workload.usual_cases());
    let (start, whole) = (runner.test("one.csv", 1)?, runner.test("cases.csv", cases)?);
    let spent = beyond(whole.time, start.time);
    let rate = spent.map(|spent| cases as f64 / spent.as_secs_f64());
    let mut cells = vec![figure(cases as f64), time(whole.time), rate.map_or(NOTHING.into(), figure)];
    cells.extend(runner.peer("clips", || {
        let rules = workload.write_clips(CLIPS_CASES)?;
        let (load, run) = (runner.clips(CLIPS_LOAD, rules)?, runner.clips(CLIPS_RUN, rules)?);
        let theirs = CLIPS_CASES as f64 / beyond(run, load).context("too quick to tell")?.as_secs_f64();
        Ok([figure(theirs), rate.map_or(NOTHING.into(), |ours| times(ours / theirs))])
    }));
    let reading = read_csv(workload)?;
    cells.push(spent.map_or(NOTHING.into(), |spent| times(spent.div_duration_f64(reading))));
    Ok(Row { cells, cost: Cost { time: whole.time, memory: whole.memory } })
}

/// What a run took beyond its start-up, unless that is lost in the noise of the start-up.
fn beyond(whole: Duration, start: Duration) -> Option<Duration> {
    whole.checked_sub(start).filter(|&rest| rest > start / 10)
}

fn read_csv(workload: &Workload) -> Result<Duration> {
    let start = Instant::now();
    let (mut reader, mut record) = (csv::Reader::from_path(workload.folder.join("cases.csv"))?, csv::ByteRecord::new());
    while reader.read_byte_record(&mut record)? {}
    Ok(start.elapsed())
}

struct Runner<'a> {
    workload: &'a Workload,
    settings: &'a Settings,
}

impl Runner<'_> {
    fn rulelens(&self, arguments: &[&str]) -> Result<Finished> {
        self.median(&self.settings.binary, arguments, &[0, 1])
    }

    fn test(&self, table: &str, cases: usize) -> Result<Finished> {
        self.workload.write_cases(table, cases)?;
        let finished = self.rulelens(&["test", MAIN, table, "--format", "json"])?;
        let report: serde_json::Value = serde_json::from_str(&finished.stdout).context("no report")?;
        let ran: u64 = ["passed", "failed", "inconclusive"].iter().filter_map(|key| report[key].as_u64()).sum();
        ensure!(ran == cases as u64, "ran {ran} of {cases} cases");
        Ok(finished)
    }

    fn clips(&self, batch: &str, rules: usize) -> Result<Duration> {
        let finished = self.median("clips", &["-f2", batch], &[0])?;
        ensure!(finished.stdout.trim() == rules.to_string(), "CLIPS printed {}", finished.stdout.trim());
        Ok(finished.time)
    }

    /// A peer's figure and its ratio to ours. A peer that fails spoils only its own cells.
    fn peer(&self, program: &str, cells: impl FnOnce() -> Result<[String; 2]>) -> [String; 2] {
        if !self.settings.peers || !is_on_path(program) {
            return [NOTHING.into(), NOTHING.into()];
        }
        cells().unwrap_or_else(|error| [failure(&error), NOTHING.into()])
    }

    fn median(&self, program: impl AsRef<OsStr>, arguments: &[&str], statuses: &[i32]) -> Result<Finished> {
        let mut runs: Vec<Finished> = Vec::new();
        while runs.len() < self.settings.runs && runs.iter().all(|run| run.time < LONG) {
            let mut command = Command::new(&program);
            let run = measure(command.args(arguments).current_dir(&self.workload.folder), self.settings.timeout)?;
            let status = run.status.context("ended by a signal")?;
            ensure!(statuses.contains(&status), "exit status {status}: {}", run.stderr.trim());
            runs.push(run);
        }
        runs.sort_by_key(|run| run.time);
        Ok(runs.swap_remove(runs.len() / 2))
    }
}
