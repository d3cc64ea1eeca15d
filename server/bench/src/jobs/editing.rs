//! Edits in the editor.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Settings;
use crate::base::Rule;
use crate::editor::{Editor, uri};
use crate::process::{cpu_ticks, resident_memory};
use crate::table::{Cost, NOTHING, Row, figure, megabytes, percentile, spread, time, times};
use crate::workload::{Site, Workload};
use crate::write::{Format, rulebase};

/// A line that is a fault where it is put.
pub struct Probe {
    text: String,
    /// Outside the rule language it is a copy of the line above, and any diagnostic on it counts.
    code: Option<&'static str>,
}

/// A code, and how to make a rule that earns it from a sound one.
type Fault = (&'static str, fn(&Rule) -> Rule);

const FAULTS: [Fault; 3] =
    [("contradiction", Rule::contradicting), ("dead-rule", Rule::dead), ("redundant-rule", Rule::duplicate)];

pub fn edits(workload: &Workload, settings: &Settings) -> Result<Row> {
    let (mut editor, cold, diagnostics) = cold_open(workload, settings)?;
    let (mut shown, mut gone, mut done) = (Vec::new(), Vec::new(), Vec::new());
    for (site, probe) in samples(workload, settings) {
        visit(&mut editor, &site)?;
        // Of two CLIPS rules with one name, the earlier is reported.
        let lines = site.line + usize::from(probe.code.is_some())..=site.line + 1;
        let is_fault = |found: &Value| {
            let line = found["range"]["start"]["line"].as_u64().unwrap_or_default();
            probe.code.is_none_or(|code| found["code"] == code) && lines.contains(&(line as usize))
        };
        let mut watch = |editor: &mut Editor, sent: Instant, wanted: bool| -> Result<Option<Duration>> {
            let mut first = None;
            let end = editor.settle(site.path, |arrived, file, list| {
                if first.is_none() && file == uri(site.path) && list.iter().any(is_fault) == wanted {
                    first = Some(arrived - sent);
                }
            })?;
            done.push(end - sent);
            Ok(first)
        };
        let sent = insert(&mut editor, &site, &probe);
        let appeared = watch(&mut editor, sent, true)?;
        // The copy of a rule that happens to be dead is dead, and nothing else.
        if appeared.is_some() || probe.code == Some("dead-rule") {
            shown.push(appeared.with_context(|| format!("no dead rule on line {}", site.line + 2))?);
        }
        let sent = remove(&mut editor, &site);
        gone.extend(watch(&mut editor, sent, false)?);
    }
    let tried = done.len() / 2;
    let cells = vec![
        figure(diagnostics as f64),
        time(cold),
        if shown.len() == tried { tried.to_string() } else { format!("{tried}, {} not shown", tried - shown.len()) },
        spread(&shown),
        spread(&gone),
        spread(&done),
        percentile(&shown, 50).map_or(NOTHING.into(), |median| times(cold.div_duration_f64(median))),
    ];
    Ok(Row { cells, cost: Cost { time: cold, memory: editor.peak_memory() } })
}

/// Types rules a character at a time, each about a new name, and deletes them.
pub fn endurance(workload: &Workload, settings: &Settings) -> Result<Row> {
    const IDLE: Duration = Duration::from_secs(5);
    let (mut editor, ..) = cold_open(workload, settings)?;
    let (start, mut edits, mut early) = (Instant::now(), 0, None);
    for (number, site) in workload.sites().enumerate() {
        let Some(rule) = site.rule.filter(|_| edits < settings.edits) else { break };
        visit(&mut editor, &site)?;
        let text = rulebase::rule(&format!("typed{number}"), &Rule { name: format!("n{number}_new"), ..rule.clone() });
        for length in 1..=text.len() {
            editor.edit(
                site.path,
                site.line + 1..site.line + 1 + usize::from(length > 1),
                &format!("{}\n", &text[..length]),
            );
            // An answer makes sure that the edit was taken in on its own.
            editor.request(
                "textDocument/hover",
                json!({"textDocument": {"uri": uri(site.path)}, "position": site.view()["start"]}),
            )?;
        }
        remove(&mut editor, &site);
        editor.settle(site.path, |_, _, _| ())?;
        edits += text.len() + 1;
        early = early.or_else(|| resident_memory(editor.process()).filter(|_| edits >= settings.edits / 10));
    }
    let (time, late) = (start.elapsed(), resident_memory(editor.process()));
    std::thread::sleep(IDLE / 2);
    let before = cpu_ticks(editor.process());
    std::thread::sleep(IDLE);
    let ticks = cpu_ticks(editor.process()).zip(before).map(|(after, before)| (after - before).to_string());
    let cells = vec![figure(edits as f64), megabytes(early), megabytes(late), ticks.unwrap_or(NOTHING.into())];
    Ok(Row { cells, cost: Cost { time, memory: editor.peak_memory() } })
}

/// Returns the editor, the time from opening the main file to the last proof, and the number of diagnostics.
pub fn cold_open(workload: &Workload, settings: &Settings) -> Result<(Editor, Duration, usize)> {
    let mut editor = Editor::start(&settings.binary, &workload.folder, settings.timeout)?;
    let main = workload.folder.join(&workload.main);
    let mut counts = HashMap::new();
    let sent = editor.open(&main)?;
    let end = editor.settle(&main, |_, file, list| {
        counts.insert(file.to_string(), list.len());
    })?;
    Ok((editor, end - sent, counts.values().sum()))
}

/// Places and faults to try, until there are enough or the time is up.
pub fn samples<'a>(workload: &'a Workload, settings: &'a Settings) -> impl Iterator<Item = (Site<'a>, Probe)> {
    let start = Instant::now();
    let all = workload.sites().zip(FAULTS.into_iter().cycle()).take(settings.samples);
    all.take_while(move |_| start.elapsed() < settings.timeout).map(|(site, (code, make))| {
        match site.rule.filter(|_| workload.format == Format::Rulebase) {
            Some(rule) => (site, Probe { text: rulebase::rule("probe", &make(rule)), code: Some(code) }),
            None => (site, Probe { text: site.text.into(), code: None }),
        }
    })
}

/// Opens the file of a statement and scrolls to it.
pub fn visit(editor: &mut Editor, site: &Site) -> Result<()> {
    editor.open(site.path)?;
    editor.notify("rulelens/visibleRange", json!({"uri": uri(site.path), "range": site.view()}));
    editor.settle(site.path, |_, _, _| ()).map(drop)
}

pub fn insert(editor: &mut Editor, below: &Site, probe: &Probe) -> Instant {
    editor.edit(below.path, below.line + 1..below.line + 1, &format!("{}\n", probe.text))
}

pub fn remove(editor: &mut Editor, below: &Site) -> Instant {
    editor.edit(below.path, below.line + 1..below.line + 2, "")
}
