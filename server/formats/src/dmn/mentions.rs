//! Where expressions spell the names of the model. Rules do not keep these places, as equal expressions share theirs.

use rulelens_model::{NameId, Span, Text};
use rustc_hash::FxHashMap;

use super::feel::{Names, first_word, normalize};

/// Of one element of the root file.
pub struct Spellings {
    /// Its cells and literal expressions.
    pub texts: Vec<Span>,
    /// The names and paths in those, with what they stand for.
    pub names: FxHashMap<Text, NameId>,
}

impl Spellings {
    pub fn mentions(&self, source: &str) -> Vec<(NameId, Span)> {
        let mut long = Names::default();
        self.names.keys().for_each(|name| long.add(name));
        let (mut found, mut free_from) = (Vec::new(), 0);
        for (start, rest) in self.texts.iter().flat_map(|&text| words(source, text)) {
            let length = long.length_at(rest).unwrap_or(first_word(rest).len());
            if let Some(&name) = self.names.get(&normalize(&rest[..length])).filter(|_| start >= free_from) {
                free_from = start + length as u32;
                found.push((name, Span { anchor: 0, start, end: free_from }));
            }
        }
        found
    }
}

/// Where a text first has this name.
pub fn find(source: &str, text: Span, name: &str) -> Option<Span> {
    let is_it = |rest: &str| rest.strip_prefix(name).is_some_and(|after| first_word(after).is_empty());
    let (start, _) = words(source, text).find(|(_, rest)| is_it(rest))?;
    Some(Span { start, end: start + name.len() as u32, ..text })
}

/// Where each word starts that is no member and in no string, with the rest of the text from there.
fn words(source: &str, text: Span) -> impl Iterator<Item = (u32, &str)> {
    let (mut rest, mut is_in_string, mut previous) = (&source[text.bytes()], false, "");
    std::iter::from_fn(move || {
        loop {
            let (here, word) = (rest, first_word(rest));
            let marks = ["&quot;", "&lt;", "&gt;", "&amp;", ".."].into_iter().find(|mark| here.starts_with(mark));
            let length = marks.map_or(word.len().max(here.chars().next()?.len_utf8()), str::len);
            let before = std::mem::replace(&mut previous, &here[..length]);
            rest = &here[length..];
            match previous {
                _ if before == "\\" => previous = "",
                "\"" | "&quot;" => is_in_string = !is_in_string,
                _ if !is_in_string && !word.is_empty() && before != "." => {
                    return Some((text.end - here.len() as u32, here));
                }
                _ => {}
            }
        }
    })
}
