//! The commands that have peers.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::runner::Runner;
use super::{CLIPS_CASES, Settings};
use crate::table::{Cost, NOTHING, Row, figure, time, times};
use crate::workload::{CLIPS_LOAD, CLIPS_RUN, REGO, Workload};

const HAS_CLIPS: &[&str] = &["python3", "-c", "import clips"];

pub fn check(workload: &Workload, settings: &Settings) -> Result<Row> {
    let runner = Runner { folder: &workload.folder, settings };
    let ours = runner.rulelens(&["check", &workload.main])?;
    let show = |theirs| beside(theirs, ours.time);
    let mut cells = vec![time(ours.time)];
    cells.extend(runner.peer(HAS_CLIPS, || clips(&runner, CLIPS_LOAD, workload.write_clips(0)?).map(show)));
    cells.extend(runner.peer(&["opa", "help"], || {
        workload.write_rego()?;
        Ok(show(runner.median("opa", &["check", REGO], &[0])?.time))
    }));
    Ok(Row { cells, cost: Cost { time: ours.time, memory: ours.memory } })
}

pub fn test(workload: &Workload, settings: &Settings) -> Result<Row> {
    let runner = Runner { folder: &workload.folder, settings };
    let test = |table: &str, cases: usize| {
        workload.write_cases(table, cases)?;
        let finished = runner.rulelens(&["test", &workload.main, table, "--format", "json"])?;
        let report: serde_json::Value = serde_json::from_str(&finished.stdout).context("no report")?;
        let ran: u64 = ["passed", "failed", "inconclusive"].iter().filter_map(|key| report[key].as_u64()).sum();
        ensure!(ran == cases as u64, "ran {ran} of {cases} cases");
        Ok(finished)
    };
    let cases = settings.cases.unwrap_or(workload.usual_cases());
    let (start, whole) = (test("one.csv", 1)?, test("cases.csv", cases)?);
    let spent = beyond(whole.time, start.time);
    let rate = spent.map(|spent| cases as f64 / spent.as_secs_f64());
    let mut cells = vec![figure(cases as f64), time(whole.time), rate.map_or(NOTHING.into(), figure)];
    cells.extend(runner.peer(HAS_CLIPS, || {
        let rules = workload.write_clips(CLIPS_CASES)?;
        let (load, run) = (clips(&runner, CLIPS_LOAD, rules)?, clips(&runner, CLIPS_RUN, rules)?);
        let theirs = CLIPS_CASES as f64 / beyond(run, load).context("too quick to tell")?.as_secs_f64();
        Ok([figure(theirs), rate.map_or(NOTHING.into(), |ours| times(ours / theirs))])
    }));
    let reading = read_csv(workload)?;
    cells.push(spent.map_or(NOTHING.into(), |spent| times(spent.div_duration_f64(reading))));
    Ok(Row { cells, cost: Cost { time: whole.time, memory: whole.memory } })
}

/// `check` on somebody's feature model.
pub fn feature_model(model: &Path, settings: &Settings) -> Result<Row> {
    let folder = tempfile::tempdir()?;
    let runner = Runner { folder: folder.path(), settings };
    std::fs::copy(model, folder.path().join("model.uvl"))?;
    let ours = runner.rulelens(&["check", "model.uvl"])?;
    let theirs = runner.peer(&["python3", "-c", "import flamapy"], || {
        Ok(beside(python(&runner, include_str!("peers/flamapy.py"), "model.uvl")?.0, ours.time))
    });
    let cells = [time(ours.time)].into_iter().chain(theirs).collect();
    Ok(Row { cells, cost: Cost { time: ours.time, memory: ours.memory } })
}

fn beside(theirs: Duration, ours: Duration) -> [String; 2] {
    [time(theirs), times(theirs.div_duration_f64(ours))]
}

fn clips(runner: &Runner, batch: &str, rules: usize) -> Result<Duration> {
    let (time, loaded) = python(runner, include_str!("peers/clips.py"), batch)?;
    ensure!(loaded == rules.to_string(), "CLIPS loaded {loaded} of {rules} rules");
    Ok(time)
}

/// The script prints its own time, which leaves out Python's start-up, and a result.
fn python(runner: &Runner, script: &str, argument: &str) -> Result<(Duration, String)> {
    let printed = runner.median("python3", &["-c", script, argument], &[0])?.stdout;
    let (seconds, result) = printed.trim().split_once(' ').with_context(|| format!("it printed {printed}"))?;
    Ok((Duration::from_secs_f64(seconds.parse()?), result.into()))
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
