//! Names in DMN expressions, CLIPS patterns and UVL constraints.

use std::path::Path;

use itertools::Itertools;
use rulelens_model::Type;

use super::names::of_name;
use super::{Completion, Completions, MAX_OFFERED};
use crate::navigation::outline::is_listed;
use crate::navigation::spans::is_word_letter;
use crate::navigation::{Query, xml};
use crate::{Format, Model};

pub(super) fn complete(model: &Model, path: &Path, offset: usize) -> Option<Completions> {
    let (base, text, language) = (model.base(), model.text(path)?, Format::of(path).language);
    let line = text.get_byte_slice(text.line_to_byte(text.byte_to_line(offset))..offset)?.to_string();
    let typed = match language {
        // A fact is all that stands between its parentheses.
        "clips" => {
            line.rsplit_once('(').filter(|(before, fact)| !before.contains(';') && !fact.contains([')', '"', ';']))?.1
        }
        "dmn" if !xml::is_in_expression(text, offset) => return None,
        _ => &line[line.trim_end_matches(|letter| is_word_letter(letter) || letter == '.').len()..],
    };
    let is_quoted = line[..line.len() - typed.len()].ends_with('"');
    let query = Query::new(typed);
    let names = base.names().filter(|&(name, _)| is_listed(model, name));
    let spellings = names.flat_map(|(name, declared)| match (&declared.ty, language) {
        (Type::Listed(values), "clips") => {
            values.iter().map(|it| (format!("{} {it}", base.text(name)), name)).collect()
        }
        _ => vec![(base.text(name).to_string(), name)],
    });
    let best =
        spellings.filter_map(|(label, name)| Some((query.fit(&label)?, label, name))).k_smallest(MAX_OFFERED + 1);

    let mut list = Completions { replaces: offset - typed.len()..offset, ..Completions::default() };
    list.add_bounded(best.map(|(_, label, name)| {
        let quote = |step: &str| if step.chars().all(is_word_letter) { step.into() } else { format!("\"{step}\"") };
        let text = match language {
            "uvl" if !is_quoted => label.split('.').map(quote).collect::<Vec<String>>().join("."),
            "dmn" => label.replace('&', "&amp;").replace('<', "&lt;"),
            _ => label.clone(),
        };
        Completion { label, ..of_name(model, name, text) }
    }));
    Some(list)
}
