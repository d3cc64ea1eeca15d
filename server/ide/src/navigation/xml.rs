//! Names in DMN that no rule has a span for: the headings of columns, and the ids in requirements.

use std::ops::Range;
use std::path::Path;

use ropey::Rope;
use rulelens_model::{NameId, Place};
use rulelens_syntax::Usage;

use super::spans::{is_shown, written_in};
use crate::{Format, Model};

/// No name or id is longer.
const MAX_LETTERS: usize = 1000;

pub(super) fn is_xml(path: &Path) -> bool {
    Format::of(path).language == "dmn"
}

pub(super) fn name_at(model: &Model, path: &Path, offset: usize) -> Option<(NameId, Place)> {
    let (base, text) = (model.base(), model.text(path)?);
    let bytes = between(text, offset, &['<', '>', '"']);
    let content = text.byte_slice(bytes.clone()).to_string();
    let name = match (text.get_byte(bytes.start.checked_sub(1)?)?, content.strip_prefix('#')) {
        (b'"', Some(id)) => with_id(model, path, id)?,
        (b'>' | b'"', _) => base.lookup(content.trim()).filter(|&it| base.role(it).is_some() && is_shown(base, it))?,
        _ => return None,
    };
    let start = bytes.end - content.trim_start().len();
    Some((name, Place { file: path.into(), bytes: start..start + content.trim().len() }))
}

fn with_id(model: &Model, path: &Path, id: &str) -> Option<NameId> {
    let text = model.text(path)?;
    let tag = between(text, text.to_string().find(&format!("id=\"{id}\""))?, &['<', '>']);
    let declared = written_in(model, path, &tag).into_iter().filter(|it| it.usage == Usage::Declares);
    declared.map(|it| it.name).min_by_key(|&name| model.base().text(name))
}

/// Whether the offset is in the content of a `text` element, where expressions stand.
pub(super) fn is_in_expression(text: &Rope, offset: usize) -> bool {
    let Some(end) = between(text, offset, &['<', '>']).start.checked_sub(1) else { return false };
    let is_after_tag = text.get_byte(end) == Some(b'>');
    is_after_tag && {
        let tag = text.byte_slice(between(text, end, &['<', '>'])).to_string();
        !tag.starts_with('/') && tag.rsplit(':').next() == Some("text")
    }
}

fn between(text: &Rope, offset: usize, ends: &[char]) -> Range<usize> {
    let reach = |letters: ropey::iter::Chars| -> usize {
        letters.take(MAX_LETTERS).take_while(|letter| !ends.contains(letter)).map(char::len_utf8).sum()
    };
    let here = text.byte_to_char(offset);
    offset - reach(text.chars_at(here).reversed())..offset + reach(text.chars_at(here))
}
