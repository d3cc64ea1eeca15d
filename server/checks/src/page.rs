//! The page of each diagnostic, which is the doc comment in its file.

use itertools::Itertools;
use rulelens_model::Code;

/// Keeps a doc comment as text that the program can show.
macro_rules! define {
    ($(#[doc = $line:literal])* $name:ident) => {
        $(#[doc = $line])*
        pub(crate) const $name: &str = concat!($($line, "\n"),*);
    };
}

pub(crate) use define;

/// What a diagnostic means, with a bad and a good example, in Markdown.
pub fn page(code: Code) -> String {
    let lines = crate::codes::page_text(code).lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
    format!("# {code}\n\nDefault level: {}.\n\n{}\n", code.default_severity().as_str(), lines.format("\n"))
}

/// All the pages as one document.
pub fn manual() -> String {
    let one_level_down = |code: &Code| {
        let mut is_example = false;
        let demote = |line: &str| {
            is_example ^= line.starts_with("```");
            format!("{}{line}\n", if line.starts_with('#') && !is_example { "#" } else { "" })
        };
        page(*code).lines().map(demote).collect::<String>()
    };
    let contents = Code::ALL.iter().map(|code| format!("[`{code}`](#{code})")).join(" ·\n");
    let preface = "Generated from the doc comments in `server/checks/src/codes/`. `rulelens help CODE` shows one page.\n\
                   [Proofs](proofs.md) says what a verdict rests on.";
    format!("# Diagnostics\n\n{preface}\n\n{contents}\n\n{}", Code::ALL.iter().map(one_level_down).join("\n"))
}
