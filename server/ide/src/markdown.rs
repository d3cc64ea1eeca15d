//! Users' text in Markdown stays text.

use itertools::Itertools;

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if "\\`*_[]<>#|~&!$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A message, whose names in backticks stay code and whose other text is escaped.
pub fn message(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 && !piece.is_empty() { code(piece) } else { escape(piece) }).collect()
}

/// Inline code, on one line.
pub fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.lines().map(str::trim).join(" "))
}

pub fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// More backticks than the text has in a row.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_break_out() {
        assert_eq!(escape("[run](command:x) <b>"), r"\[run\](command:x) \<b\>");
        assert_eq!(code("`joint pain`\n and x"), "`` `joint pain` and x ``");
        assert_eq!(block("text", "```\n# title"), "````text\n```\n# title\n````");
    }
}
