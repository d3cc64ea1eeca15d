//! What CLIPS prints under `(watch rules)`.

use itertools::Itertools;
use rulelens_model::{ItemId, RuleBase};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub runs: Vec<TracedRun>,
    /// Rules that fired, but that the program does not have.
    pub unknown: Vec<String>,
    /// Names that several modules have, where the log does not tell which of them had the focus.
    pub ambiguous: Vec<String>,
}

/// One `(run)`.
#[derive(Debug, PartialEq, Eq)]
pub struct TracedRun {
    /// Of its first firing, from 1.
    pub line: usize,
    /// Each rule once.
    pub fired: Vec<ItemId>,
}

impl Trace {
    pub fn read(base: &RuleBase, log: &str) -> Self {
        let labelled = base.items().filter_map(|(id, item)| Some((item.label.as_deref()?, id)));
        let by_name =
            labelled.map(|(label, id)| (label.rsplit("::").next().unwrap_or(label), (label, id))).into_group_map();
        let (mut trace, mut focus, mut last_number) = (Self::default(), None, u64::MAX);
        for (line, number) in log.lines().flat_map(|line| line.split('\r')).zip(1..) {
            focus = focus_after(line).unwrap_or(focus);
            let Some((count, name)) = firing(line) else { continue };
            // CLIPS numbers the firings of each run from 1.
            if count <= std::mem::replace(&mut last_number, count) {
                trace.runs.push(TracedRun { line: number, fired: Vec::new() });
            }
            let has_focus = |label: &str| label.split_once("::").is_none_or(|(module, _)| Some(module) == focus);
            let Some(rules) = by_name.get(name) else {
                trace.unknown.push(name.into());
                continue;
            };
            match (rules.iter().filter(|(label, _)| has_focus(label)).exactly_one(), trace.runs.last_mut()) {
                (Ok((_, rule)), Some(run)) => run.fired.push(*rule),
                _ => trace.ambiguous.push(name.into()),
            }
        }
        trace.runs.iter_mut().for_each(|run| run.fired = run.fired.iter().copied().unique().collect());
        for names in [&mut trace.unknown, &mut trace.ambiguous] {
            names.sort();
            names.dedup();
        }
        trace
    }
}

/// `FIRE    3 name: f-1,*`, which follows a prompt on its line if that ended without a line break.
fn firing(line: &str) -> Option<(u64, &str)> {
    line.rmatch_indices("FIRE").find_map(|(start, word)| {
        let (count, name) = line[start + word.len()..].split_whitespace().next_tuple()?;
        Some((count.parse().ok()?, name.strip_suffix(':')?))
    })
}

/// Under `(watch focus)`: `==> Focus B from A`, `<== Focus B to A`, or `<== Focus A` when none is left.
fn focus_after(line: &str) -> Option<Option<&str>> {
    let gained = line.rsplit_once("==> Focus ").map(|(_, rest)| rest.split_whitespace().next());
    gained.or_else(|| line.rsplit_once("<== Focus ").map(|(_, rest)| rest.split_whitespace().nth(2)))
}
