//! The jobs in the editor.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Settings;
use crate::base::Rule;
use crate::editor::{Editor, uri};
use crate::table::{Cost, NOTHING, Row, percentile, spread, time, times};
use crate::workload::{MAIN, Site, Workload};
use crate::write::rulebase;

/// A code, and how to make a rule that earns it from a sound one.
type Fault = (&'static str, fn(&Rule) -> Rule);

const FAULTS: [Fault; 3] =
    [("contradiction", Rule::contradicting), ("dead-rule", Rule::dead), ("redundant-rule", Rule::duplicate)];

pub fn edits(workload: &Workload, settings: &Settings) -> Result<Row> {
    let (mut editor, cold, diagnostics) = cold_open(workload, settings)?;
    let (mut shown, mut gone, mut done) = (Vec::new(), Vec::new(), Vec::new());
    for (site, (code, make)) in samples(workload, settings) {
        visit(&mut editor, &site)?;
        let line = site.line + 1;
        let has_fault = |list: &[Value]| list.iter().any(|d| d["code"] == code && d["range"]["start"]["line"] == line);
        let mut watch = |editor: &mut Editor, sent: Instant, wanted: bool| -> Result<Option<Duration>> {
            let mut first = None;
            let end = editor.settle(site.path, |arrived, file, list| {
                if first.is_none() && file == uri(site.path) && has_fault(list) == wanted {
                    first = Some(arrived - sent);
                }
            })?;
            done.push(end - sent);
            Ok(first)
        };
        let sent = insert(&mut editor, &site, &make(site.rule));
        let appeared = watch(&mut editor, sent, true)?;
        // The copy of a rule that happens to be dead is dead, and nothing else.
        if appeared.is_some() || code == "dead-rule" {
            shown.push(appeared.with_context(|| format!("no {code} on line {}", line + 1))?);
        }
        let sent = editor.edit(site.path, line..line + 1, "");
        gone.extend(watch(&mut editor, sent, false)?);
    }
    let tried = done.len() / 2;
    let cells = vec![
        diagnostics.to_string(),
        time(cold),
        if shown.len() == tried { tried.to_string() } else { format!("{tried}, {} not shown", tried - shown.len()) },
        spread(&shown),
        spread(&gone),
        spread(&done),
        percentile(&shown, 50).map_or(NOTHING.into(), |median| times(cold.div_duration_f64(median))),
    ];
    Ok(Row { cells, cost: Cost { time: cold, memory: editor.peak_memory() } })
}

pub fn requests(workload: &Workload, settings: &Settings) -> Result<Row> {
    const METHODS: [&str; 3] = ["textDocument/hover", "textDocument/codeLens", "textDocument/completion"];
    let (mut editor, ..) = cold_open(workload, settings)?;
    let mut answers = METHODS.map(|_| Vec::new());
    let mut count = 0;
    for (site, (_, make)) in samples(workload, settings) {
        visit(&mut editor, &site)?;
        let (line, probe) = (site.line + 1, make(site.rule));
        let character = rulebase::rule(PROBE, &probe).rfind(&probe.name).context("no conclusion")? + 1;
        let params =
            json!({"textDocument": {"uri": uri(site.path)}, "position": {"line": line, "character": character}});
        for (method, answers) in METHODS.iter().zip(&mut answers) {
            insert(&mut editor, &site, &probe);
            let (time, result) = editor.request(method, params.clone())?;
            // An error or an empty answer is quick, and no measure of anything.
            answers.extend(result.filter(|result| !result.is_null() && *result != json!([])).map(|_| time));
            editor.edit(site.path, line..line + 1, "");
            editor.settle(site.path, |_, _, _| ())?;
        }
        count += 1;
    }
    let cell = |times: &Vec<Duration>| match count - times.len() {
        0 => spread(times),
        empty => format!("{} ({empty} unanswered)", spread(times)),
    };
    let cells = [count.to_string()].into_iter().chain(answers.iter().map(cell)).collect();
    let time = percentile(&answers.concat(), 50).context("no request was answered")?;
    Ok(Row { cells, cost: Cost { time, memory: editor.peak_memory() } })
}

const PROBE: &str = "probe";

/// Returns the editor, the time from opening the main file to the last proof, and the number of diagnostics.
fn cold_open(workload: &Workload, settings: &Settings) -> Result<(Editor, Duration, usize)> {
    let mut editor = Editor::start(&settings.binary, &workload.folder, settings.timeout)?;
    let main = workload.folder.join(MAIN);
    let mut counts = HashMap::new();
    let sent = editor.open(&main)?;
    let end = editor.settle(&main, |_, file, list| {
        counts.insert(file.to_string(), list.len());
    })?;
    Ok((editor, end - sent, counts.values().sum()))
}

/// Places and faults to try, until there are enough or the time is up.
fn samples<'a>(workload: &'a Workload, settings: &'a Settings) -> impl Iterator<Item = (Site<'a>, Fault)> {
    let start = Instant::now();
    let all = workload.sites().zip(FAULTS.into_iter().cycle()).take(settings.samples);
    all.take_while(move |_| start.elapsed() < settings.timeout)
}

/// Opens the file of a rule and scrolls to it.
fn visit(editor: &mut Editor, site: &Site) -> Result<()> {
    editor.open(site.path)?;
    let at = |line| json!({"line": line, "character": 0});
    let range = json!({"start": at(site.line.saturating_sub(25)), "end": at(site.line + 25)});
    editor.notify("rulelens/visibleRange", json!({"uri": uri(site.path), "range": range}));
    editor.settle(site.path, |_, _, _| ()).map(drop)
}

fn insert(editor: &mut Editor, below: &Site, rule: &Rule) -> Instant {
    editor.edit(below.path, below.line + 1..below.line + 1, &(rulebase::rule(PROBE, rule) + "\n"))
}
