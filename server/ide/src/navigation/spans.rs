//! Where names are written, as far as the model's spans tell.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use rulelens_model::{ItemId, NameId, Place, RuleBase, Span};
use rulelens_syntax::Usage;

use crate::Model;
use crate::document::touch;

/// A span may be a whole table, which is not to be searched once for each of its cells.
const MAX_SEARCHED_BYTES: usize = 1000;

pub(super) struct Written {
    pub name: NameId,
    pub usage: Usage,
    pub place: Place,
    /// Otherwise the place only stands for the name, as a table's cell does for its column.
    pub is_spelt_out: bool,
}

pub(super) type Use = (NameId, Usage, Span);

/// False for a name that only serves a format's structure.
pub(super) fn is_shown(base: &RuleBase, name: NameId) -> bool {
    let has_no_text = base.declaration(name).and_then(|it| it.span).is_some_and(|span| span.start == span.end);
    !has_no_text && !base.dialect.internal.contains(&name)
}

/// A typed feature and its value are written as one name.
pub(super) fn as_written(base: &RuleBase, name: NameId) -> NameId {
    let span = |name| base.declaration(name).and_then(|declared| declared.span);
    let feature = base.text(name).strip_suffix(".value").and_then(|feature| base.lookup(feature));
    feature.filter(|&feature| span(name).is_some() && span(feature) == span(name)).unwrap_or(name)
}

pub(super) fn uses(base: &RuleBase, id: ItemId) -> impl Iterator<Item = Use> {
    let item = base.item(id);
    let is_implied = item.constrains() && base.dialect.structural.contains(&id);
    let concluded = item.conclusions().iter().map(|conclusion| (conclusion.name, Usage::Concludes, conclusion.span));
    let tested = item.nodes.iter().filter_map(|(_, node)| Some((node.expr.name()?, Usage::Tests, node.span)));
    let all = concluded.chain(tested).filter(move |_| !is_implied);
    all.map(|(name, usage, span)| (as_written(base, name), usage, span))
}

/// Every use, and then every declaration, that is wanted. It reads the whole model.
pub(super) fn all_written(model: &Model, is_wanted: impl Fn(&Use) -> bool) -> Vec<Written> {
    let base = model.base();
    let declared = base.names().filter_map(|(name, it)| Some((as_written(base, name), Usage::Declares, it.span?)));
    let mentions = model.source().mentions();
    let items = base.items().filter(|(id, _)| mentions.is_none() || !base.dialect.structural.contains(id));
    let spelt = mentions.iter().flatten().map(|&(name, span)| (name, Usage::Tests, span));
    let all = items.flat_map(|(id, _)| uses(base, id)).chain(spelt).chain(declared);
    all.filter(|it| is_wanted(it) && is_shown(base, it.0)).filter_map(|it| written(model, it)).collect()
}

pub(super) fn written_in(model: &Model, path: &Path, bytes: &Range<usize>) -> Vec<Written> {
    let is_here = |span: Span| model.locate(span).is_some_and(|it| touch(&it.bytes, bytes) && *it.file == *path);
    let mut all = all_written(model, |&(_, _, span)| is_here(span));
    all.retain(|it| touch(&it.place.bytes, bytes));
    all
}

pub(super) fn written(model: &Model, (name, usage, span): Use) -> Option<Written> {
    let (whole, text) = (model.locate(span)?, model.base().text(name));
    // In its own file, an imported name lacks its prefix.
    let own = || text.rsplit_once('.').and_then(|(_, own)| find_word(model, &whole, own));
    let word = find_word(model, &whole, text).or_else(own);
    Some(Written { name, usage, is_spelt_out: word.is_some(), place: word.unwrap_or(whole) })
}

pub(super) fn find_word(model: &Model, within: &Place, word: &str) -> Option<Place> {
    let Range { start, end } = within.bytes;
    let rope = model.text(&within.file)?;
    let end = rope.char_to_byte(rope.try_byte_to_char(end.min(start + MAX_SEARCHED_BYTES)).ok()?);
    let text = Cow::<str>::from(rope.get_byte_slice(start..end)?);
    let stands_alone =
        |&at: &usize| !text[..at].ends_with(is_word_letter) && !text[at + word.len()..].starts_with(is_word_letter);
    let at = start + text.match_indices(word).map(|(at, _)| at).find(stands_alone)?;
    Some(Place { file: within.file.clone(), bytes: at..at + word.len() })
}

pub(super) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Where a name is declared, or else first concluded, or else first tested.
pub(super) fn home(model: &Model, name: NameId) -> Option<Place> {
    let base = model.base();
    let first_use = || {
        let first_reader = || base.readers(name).iter().min_by_key(|&&id| base.position(id));
        uses(base, *base.concluders(name).first().or_else(first_reader)?).find(|it| it.0 == name)
    };
    let declared = base.declaration(name).and_then(|it| Some((name, Usage::Declares, it.span?)));
    Some(written(model, declared.or_else(first_use)?)?.place)
}
