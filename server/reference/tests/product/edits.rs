//! After any series of edits, the diagnostics are those of a fresh open.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_ide::{Report, Workspace};
use rulelens_reference::{Options, generate, print};

use crate::reports::describe;
use crate::seeds::{SEEDS, compare};

const FILE: &str = "main.rulebase";
const EDITS: usize = 12;
const SCRAPS: [&str; 20] = [
    "🙂",
    "𝒳",
    "\r\n",
    "\r",
    "\n",
    " ",
    "#",
    "\"",
    "`",
    "(",
    ")",
    "{",
    "}",
    ",",
    "1",
    "not ",
    " and ",
    "if ",
    "first {",
    "optional ",
];

#[test]
fn edits_end_where_a_fresh_open_does() {
    compare(SEEDS / 10, Options::EXACT, &["syntax-error", "contradiction", "redundant-rule"], |sample, notes| {
        let mut rng = Rng::with_seed(sample.seed);
        let mut text = sample.printed.text.clone();
        // Statements of the same rule base fit in; those of another bring new names and clashes.
        let donors = [print(sample.base, 0).text, print(&generate(!sample.seed, Options::EXACT), 0).text];
        let mut workspace = open(&text);
        let (mut undo, mut history) = (Vec::new(), String::new());
        for _ in 0..EDITS {
            let undone = if rng.u8(..3) == 0 { undo.pop() } else { None };
            let (bytes, new) = undone.unwrap_or_else(|| {
                let (bytes, new) = random_edit(&text, &donors[usize::from(rng.u8(..4) == 0)], &mut rng);
                undo.push((bytes.start..bytes.start + new.len(), text[bytes.clone()].to_string()));
                (bytes, new)
            });
            history += &format!("{bytes:?} {:?} becomes {new:?}\n", &text[bytes.clone()]);
            workspace.edit(Path::new(FILE), bytes.clone(), &new);
            text.replace_range(bytes, &new);
            // Typing does not always wait for the proofs, or even for the parser.
            match rng.u8(..6) {
                0 => continue,
                1 => {
                    workspace.settle();
                    continue;
                }
                _ => workspace.finish(),
            }
            history += "(compared)\n";
            let (edited, fresh) = (workspace.reports(Path::new(FILE)), open(&text).reports(Path::new(FILE)));
            fresh.iter().for_each(|report| notes.saw(report.code.as_str()));
            if edited != fresh {
                let only = |one: &[Report], other: &[Report]| {
                    let own = one.iter().filter(|report| !other.contains(report));
                    own.map(|report| format!("{} {:?}", describe(report), report.witness)).join("\n")
                };
                let places = |reports: &[Report]| reports.iter().map(|r| (r.code, r.at.place.clone())).collect_vec();
                let kind = if places(&edited) == places(&fresh) { "other words" } else { "other faults" };
                let (stale, missing) = (only(&edited, &fresh), only(&fresh, &edited));
                return notes.mismatch(kind, format!("{history}{text}\nedited: {stale}\nfresh: {missing}"));
            }
        }
    });
}

#[test]
fn breaking_and_mending_a_declaration_reaches_what_follows_from_a_block_that_concludes_it() {
    let rules = "finding a, b\nclass load\nfirst {\nif a then risk = high\nif a and b then red\n}\n";
    let sound = format!("{rules}if b or red then load\nclass risk: low | high");
    let (at, file) = (sound.len() - " high".len(), Path::new(FILE));
    let broken = format!("{})  high", &sound[..at]);
    for (from, to) in [(&sound, &broken), (&broken, &sound)] {
        let mut workspace = open(from);
        workspace.edit(file, at..from.len(), &to[at..]);
        workspace.finish();
        assert_eq!(workspace.reports(file), open(to).reports(file));
    }
}

fn open(text: &str) -> Workspace {
    let mut workspace = Workspace::new(Arc::new(|_: &Path| Err("there are no files".to_string())));
    workspace.open(Path::new(FILE), text);
    workspace.finish();
    workspace
}

fn random_edit(text: &str, donor: &str, rng: &mut Rng) -> (Range<usize>, String) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stretches = |text: &str, ends: &dyn Fn(char) -> bool| {
        let cuts = text.match_indices(ends).map(|(at, found)| at + found.len());
        [0].into_iter().chain(cuts).chain([text.len()]).tuple_windows().map(|(from, to)| from..to).collect_vec()
    };
    let mut some = |text: &str, ends: &dyn Fn(char) -> bool| rng.choice(stretches(text, ends)).unwrap_or_default();
    let (line, other_line) = (some(text, &|c| c == '\n'), &donor[some(donor, &|c| c == '\n')]);
    let (word, other_word) = (some(text, &|c| !is_word(c)), &donor[some(donor, &|c| !is_word(c))]);
    let letter = some(text, &|_| true);
    let scrap = SCRAPS[rng.usize(..SCRAPS.len())];
    let (bytes, new) = match rng.u8(..12) {
        0..3 => (line.start..line.start, other_line),
        3..5 => (line, ""),
        5 => (line, other_line),
        6 | 7 => (word, other_word),
        8 => (letter, ""),
        9 => (line.start.min(letter.start)..line.start.max(letter.start), scrap),
        _ => (letter.start..letter.start, scrap),
    };
    (bytes, new.to_string())
}
