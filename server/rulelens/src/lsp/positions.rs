//! Between byte offsets and LSP's positions.

use std::ops;

use ropey::Rope;

use super::types::{Position, Range};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
        }
    }

    /// Any position gives an offset between two characters, and none between the halves of a line break.
    pub fn offset(self, text: &Rope, position: Position) -> usize {
        let Some(line) = text.get_line(position.line as usize) else { return text.len_bytes() };
        let breaks = line.chars_at(line.len_chars()).reversed().take_while(|end| matches!(end, '\r' | '\n')).count();
        let line = line.slice(..line.len_chars() - breaks);
        let character = match self {
            Self::Utf8 => line.byte_to_char(line.len_bytes().min(position.character as usize)),
            Self::Utf16 => line.utf16_cu_to_char(line.len_utf16_cu().min(position.character as usize)),
        };
        text.line_to_byte(position.line as usize) + line.char_to_byte(character)
    }

    pub fn bytes(self, text: &Rope, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(text, range.start), self.offset(text, range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(self, text: &Rope, offset: usize) -> Position {
        let offset = offset.min(text.len_bytes());
        let line = text.byte_to_line(offset);
        let start = text.line_to_byte(line);
        let units_before = |offset| text.char_to_utf16_cu(text.byte_to_char(offset));
        let counts_bytes = self == Self::Utf8 || text.len_bytes() == text.len_chars();
        let column = if counts_bytes { offset - start } else { units_before(offset) - units_before(start) };
        Position { line: line as u32, character: column as u32 }
    }

    pub fn range(self, text: &Rope, bytes: &ops::Range<usize>) -> Range {
        Range { start: self.position(text, bytes.start), end: self.position(text, bytes.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a😀é\u{2028}b\r\nc\rd\n";

    #[test]
    fn offsets_survive_the_round_trip() {
        let text = Rope::from(TEXT);
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            for (offset, _) in TEXT.char_indices().filter(|&(offset, _)| !TEXT[offset..].starts_with("\nc")) {
                assert_eq!(encoding.offset(&text, encoding.position(&text, offset)), offset);
            }
        }
        assert_eq!(Encoding::Utf16.position(&text, 10), Position::new(0, 5));
        assert_eq!(Encoding::Utf8.position(&text, 15), Position::new(2, 0));
    }

    #[test]
    fn impossible_positions_move_back() {
        let offset = |encoding: Encoding, line, column| encoding.offset(&TEXT.into(), Position::new(line, column));
        assert_eq!(offset(Encoding::Utf16, 0, 2), 1);
        assert_eq!(offset(Encoding::Utf8, 0, 3), 1);
        assert_eq!(offset(Encoding::Utf16, 0, u32::MAX), 11);
        assert_eq!(offset(Encoding::Utf16, u32::MAX, 0), TEXT.len());
    }
}
