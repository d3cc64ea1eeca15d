//! Views of a program that do not depend on ids.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Block, Expectation, Item, ItemKind, NameId, RuleBase, Source, Span};
use rulelens_reference::Options;
use rulelens_syntax::{Program, print};

pub fn text_of(program: &Program, span: Span) -> String {
    let place = program.locate(span).expect("the span has a place");
    program.document(&place.file).expect("the file is open").rope().byte_slice(place.bytes).to_string()
}

/// `code «source» message` for each error.
pub fn errors(program: &Program) -> Vec<String> {
    let describe = |error: rulelens_model::Diagnostic| {
        format!("{} «{}» {}", error.code, text_of(program, error.span), error.message.render(|_| String::new()))
    };
    program.diagnostics().into_iter().map(describe).collect()
}

/// Each item, printed from the model.
pub fn items(program: &Program) -> Vec<String> {
    let base = program.base();
    let ids = base.items_in_order(|_| true);
    let describe = |&id: &rulelens_model::ItemId| {
        let item = base.item(id);
        let place = match item.as_rule().map(|rule| rule.block) {
            Some(Block::Opens) => "[first] ".into(),
            Some(Block::Follows(previous)) => {
                format!("[after {}] ", ids.iter().take_while(|&&id| id != previous).count())
            }
            _ => String::new(),
        };
        format!("{place}{}{}", item.label.iter().map(|label| format!("{label}: ")).join(""), describe(base, item))
    };
    ids.iter().map(describe).collect()
}

fn describe(base: &RuleBase, item: &Item) -> String {
    let show = |node| print::condition(base, &item.nodes, node);
    let names = |names: &[NameId]| names.iter().map(|&name| base.text(name)).sorted().join(" ");
    let conclusions = item.conclusions().iter().map(|conclusion| {
        let certainty =
            Some(format!(" cf {}", conclusion.certainty)).filter(|text| text != " cf 1").unwrap_or_default();
        format!("{} = {}{certainty}", print::name(base.text(conclusion.name)), show(conclusion.value))
    });
    let conclusions = conclusions.format(", ");
    match &item.kind {
        ItemKind::Rule(rule) => format!("if {} then {conclusions}", show(rule.condition)),
        ItemKind::Default(_) => format!("default {conclusions}"),
        ItemKind::Constraint(condition) => format!("constraint {}", show(*condition)),
        ItemKind::Assertion(condition) => format!("assert {}", show(*condition)),
        ItemKind::Requirement(choices) => {
            choices.iter().map(|(title, node)| format!("{title} ({})", show(*node))).join(" | ")
        }
        ItemKind::Test(test) => {
            let expected = match test.expectation {
                Expectation::Unstated => "anything".into(),
                Expectation::Invalid => "invalid".into(),
                Expectation::Holds(condition) => show(condition),
            };
            format!("given {} expect {expected}", print::given(base, &test.given))
        }
        ItemKind::Suitability { require, suits } => {
            format!("require {} suits {}", show(*require), suits.map_or("nothing".into(), show))
        }
        ItemKind::Cases(path) => format!("cases {path}"),
        ItemKind::Broken(broken) => {
            let noun = if broken.constrains { "broken constraint" } else { "broken" };
            format!("{noun} reads [{}] concludes [{}]", names(&broken.reads), names(&broken.concludes))
        }
    }
}

/// Each declaration, in source order.
pub fn declarations(program: &Program) -> Vec<String> {
    let base = program.base();
    let names = base.names().sorted_by_key(|&(name, _)| base.name_position(name));
    let described = names.map(|(name, declared)| {
        let optional = if declared.optional { "optional " } else { "" };
        let set = if declared.is_set { "set of " } else { "" };
        let default = declared.default.iter().map(|value| format!(" = {value}")).join("");
        format!("{optional}{} {}: {set}{}{default}", declared.role, base.text(name), declared.ty)
    });
    described.collect()
}

pub fn open(files: &[(&str, &str)]) -> Program {
    Program::open(Path::new(files[0].0), files[0].1, reader(files)).0
}

pub fn reader(files: &[(&str, impl AsRef<str>)]) -> impl FnMut(&Path) -> Result<String, String> {
    move |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.as_ref().into()).ok_or("there is no such file".into())
    }
}

/// How many seeds a property is tried on. Set `RULELENS_SEEDS` to search further.
pub fn seeds() -> u64 {
    std::env::var("RULELENS_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(40)
}

/// A random rule base in a random layout.
pub fn generated(seed: u64) -> String {
    rulelens_reference::print(&rulelens_reference::generate(seed, Options { opaque: true, ..Options::EXACT }), seed)
        .text
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "\u{A0}",
    "\u{FEFF}",
    "😀",
    "𝒳",
    "é",
    "e\u{301}",
    "\"",
    "`",
    "“",
    "(",
    ")",
    "{",
    "}",
    "\n}\n",
    "#",
    "# note\n",
    "# rulelens: allow(cycle)\n",
    ",",
    ":",
    "|",
    "..",
    " = ",
    " < ",
    "-",
    "1",
    "0.5",
    "x",
    "high",
    " if ",
    "\nif ",
    " then ",
    " and ",
    " or ",
    " not ",
    " in ",
    "first",
    "\nfirst {\n",
    "\nrule r: ",
    "\nfinding ",
    "\nclass ",
    "optional ",
    "\nlet ",
    "\ndefault ",
    "\ntest t: ",
    " given ",
    " expect ",
    "\nif rash then x = y\n",
    "\nif x = 1 then y = x\n",
    "\nif cough then y = 2\n",
    "\nlet x = y\n",
    "\nlet y = adult_age + 1\n",
    "\nlet high = x\n",
    "\nfinding x: low | high\n",
    "\nhypothesis y: int\n",
    "\ndefault age = adult_age\n",
    "\nimport \"a\"\n",
    "\nimport \"b\"\n",
    "\nimport \"main\"\n",
    "\nimport \"gone\"\n",
    "\nconstraint c: x\n",
    "\ntest t: given x\n",
];

/// Some bytes of the text, and what to put there.
pub fn random_edit(text: &str, random: &mut fastrand::Rng) -> (Range<usize>, String) {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |before| before + 1);
    let mut stretch = || {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let longest = [0, 0, 1, 6, 40, 150][random.usize(..6)];
        let end = text.floor_char_boundary(start + random.usize(..=longest));
        if random.bool() { line_start(start)..line_start(end) } else { start..end }
    };
    let (bytes, copied) = (stretch(), stretch());
    let inserted = match random.usize(..5) {
        0 => "",
        1 => &text[copied],
        _ => PIECES[random.usize(..PIECES.len())],
    };
    (bytes, inserted.into())
}

pub fn damaged(mut text: String, edits: usize, random: &mut fastrand::Rng) -> String {
    for _ in 0..edits {
        let (bytes, inserted) = random_edit(&text, random);
        text.replace_range(bytes, &inserted);
    }
    text
}
