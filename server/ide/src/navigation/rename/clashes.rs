//! Why a word must not get a new spelling in one rule base.

use std::path::Path;

use itertools::Itertools;
use rulelens_model::{Expr, NameId, RuleBase, Span, TextEdit, Type};
use rulelens_syntax::{Program, Symbol};
use rustc_hash::FxHashMap;

use crate::Model;

/// `edits` are in order.
pub(super) fn check(model: &Model, symbol: &Symbol, new: &str, edits: &[TextEdit]) -> Result<(), String> {
    let (Some(program), base) = (model.program(), model.base()) else { return Ok(()) };
    let rivals = match symbol {
        Symbol::Name(_) | Symbol::Let(_) => {
            base.lookup(new).into_iter().flat_map(|word| [Symbol::Name(word), Symbol::Let(word)]).collect()
        }
        Symbol::Label(head, _) => vec![Symbol::Label(*head, new.into())],
        Symbol::Value(name, _) => vec![Symbol::Value(*name, new.into())],
    };
    for rival in rivals {
        let first_use = || program.occurrences(&rival).first().map(|it| it.span);
        if let Some(span) = program.definition(&rival).or_else(first_use) {
            let what = match rival {
                Symbol::Name(name) => base.role(name).map_or("in use".into(), |role| format!("a {role}")),
                Symbol::Let(_) => "a `let`".into(),
                Symbol::Label(..) => "the name of another such statement".into(),
                Symbol::Value(name, _) => format!("a value of `{}`", base.text(name)),
            };
            return Err(format!("`{new}` is already {what}, {}", whereabouts(model, span)));
        }
    }
    if let Symbol::Value(owner, old) = symbol {
        if let Some(span) = program.loose_in_let(old).or_else(|| shared_with_others(base, *owner)) {
            let at = whereabouts(model, span);
            return Err(format!("`{old}` may pass between `{}` and another name, {at}", base.text(*owner)));
        }
    } else if matches!(symbol, Symbol::Label(..)) {
        return Ok(());
    }
    if program.is_unused(new) { Ok(()) } else { keeps_each_meaning(model, program, new, edits) }
}

/// The names that are declared with this one, and so share its values.
pub(super) fn declared_with(base: &RuleBase, name: NameId) -> Vec<NameId> {
    let Some(own) = base.declaration(name).and_then(|declared| declared.span) else { return vec![name] };
    base.names().filter(|(_, it)| it.span.is_some_and(|span| span.anchor == own.anchor)).map(|(name, _)| name).collect()
}

/// A statement that compares the name's words with another's, or copies them.
fn shared_with_others(base: &RuleBase, owner: NameId) -> Option<Span> {
    let owners = declared_with(base, owner);
    let holds_words = |name: &NameId| {
        base.declaration(*name).is_some_and(|it| matches!(it.ty, Type::Listed(_) | Type::Any | Type::Text))
    };
    let users = owners.iter().flat_map(|&name| base.readers(name).iter().chain(base.concluders(name)));
    let sharing = users.copied().filter(|&id| {
        let item = base.item(id);
        let read =
            item.nodes.iter().filter_map(|(_, node)| if let Expr::Name(name) = node.expr { Some(name) } else { None });
        let computed = item.conclusions().iter().filter(|it| item.constant(it).is_none()).map(|it| it.name);
        !read.chain(computed).filter(holds_words).map(|name| owners.contains(&name)).all_equal()
    });
    sharing.min_by_key(|&id| base.position(id)).map(|id| base.item(id).span)
}

/// Whether a word is a name, a value or a keyword depends on what stands beside it, so the result is read and compared.
fn keeps_each_meaning(model: &Model, before: &Program, new: &str, edits: &[TextEdit]) -> Result<(), String> {
    let by_file = edits.iter().into_group_map_by(|edit| &*edit.place.file);
    let edited = |path: &Path| {
        let old = model.text(path)?.to_string();
        let (mut text, mut done) = (String::with_capacity(old.len()), 0);
        for TextEdit { place, text: word } in by_file.get(path).into_iter().flatten() {
            text.extend([&old[done..place.bytes.start], word.as_str()]);
            done = place.bytes.end;
        }
        Some(text + &old[done..])
    };
    let texts: FxHashMap<&Path, String> = model.files().filter_map(|file| Some((&**file, edited(file)?))).collect();
    let read = |path: &Path| texts.get(path).cloned().ok_or_else(String::new);
    let (after, _) = Program::open(model.root(), &read(model.root())?, read);
    for file in model.files() {
        let [old, fresh] = [before, &after].map(|program| program.tokens(file, 0..usize::MAX));
        if let Some(((bytes, _), _)) = old.iter().zip(&fresh).find(|(old, fresh)| old.1 != fresh.1) {
            let line = model.text(file).map_or(0, |text| text.byte_to_line(bytes.start)) + 1;
            return Err(format!("`{new}` would mean something else {}", on_line(file, line)));
        }
    }
    Ok(())
}

fn whereabouts(model: &Model, span: Span) -> String {
    model.location(span).map(|at| on_line(&at.place.file, at.start().line)).unwrap_or_default()
}

fn on_line(file: &Path, line: usize) -> String {
    format!("on line {line} of {}", file.file_name().unwrap_or_default().display())
}
