//! What the checks report, in the terms of tables.

use itertools::Itertools;
use rulelens_model::{
    Change, Code, Diagnostic, Expr, Fix, ItemId, Message, NameId, Piece, Related, Subject, Value, ValueSet, message,
    nearest,
};

use super::feel::HitPolicy;
use super::lower::{Lowered, RowOf};

pub fn removal(row: ItemId, adjective: &str, safe: bool) -> Fix {
    Fix { title: format!("Remove the {adjective} row"), change: Change::RemoveItem(row), safe }
}

pub fn related_row(id: ItemId, row: &RowOf) -> Related {
    const LONGEST: usize = 60;
    let cells = row.table.outputs.iter().zip(&row.table.rows[row.index].results).filter(|(_, it)| !it.text.is_empty());
    let mut outputs = cells
        .map(|(column, cell)| {
            match cell.text.lines().next().filter(|it| it.len() == cell.text.len() && it.len() <= LONGEST) {
                Some(text) if row.table.outputs.len() == 1 => format!("`{text}`"),
                Some(text) => format!("`{} = {text}`", column.heading),
                None => format!("`{}`", column.heading),
            }
        })
        .peekable();
    let outputs = if outputs.peek().is_some() { Message::list(outputs) } else { "nothing".into() };
    Related { subject: Subject::Item(id), span: row.head(), message: message![id, " gives ", outputs] }
}

pub fn refine(lowered: &Lowered, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
    let mut decisive = diagnostic.witness.iter().flat_map(|witness| &witness.decisive);
    if diagnostic.span.anchor != 0 || decisive.any(|given| lowered.doubtful.contains(&given.name)) {
        return None;
    }
    diagnostic.related.retain_mut(|related| match related.subject {
        Subject::Item(id) if let Some(row) = lowered.rows.get(&id) => {
            let is_listing = related.message.0.contains(&Piece::Text(" concludes ".into()));
            *related = if is_listing { related_row(id, row) } else { Related { span: row.head(), ..related.clone() } };
            true
        }
        Subject::Item(id) => {
            lowered.base.item(id).conclusions().iter().all(|it| !lowered.base.dialect.internal.contains(&it.name))
        }
        _ => true,
    });
    diagnostic.fixes.retain(|fix| matches!(fix.change, Change::Respell { .. }));
    match &diagnostic.subject {
        Subject::Item(id) if let Some(row) = lowered.rows.get(id) => on_row(lowered, *id, row, diagnostic),
        Subject::Text(name) if let Some((table, span)) = lowered.gaps.get(name) => {
            let (general, own) = (format!("no rule gives `{name}` a value"), format!("no row of `{table}` matches"));
            reword(&mut diagnostic.message, &general, &own);
            reword(&mut diagnostic.message, &format!("`{name}`"), &format!("`{table}`"));
            Some(Diagnostic { subject: Subject::Text(table.clone()), span: *span, ..diagnostic })
        }
        _ => Some(diagnostic),
    }
}

fn on_row(lowered: &Lowered, id: ItemId, row: &RowOf, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
    if diagnostic.span == lowered.base.item(id).span {
        diagnostic.span = row.head();
    }
    match diagnostic.code {
        Code::DeadRule => {
            name_impossible_cell(lowered, id, row, &mut diagnostic);
            diagnostic.fixes.push(removal(id, "dead", false));
        }
        // Proofs take inputs not to be null, so only the removal of a plain repeat is sure to change no result.
        Code::RedundantRule if row.table.hit() == HitPolicy::Any => {
            diagnostic.fixes.push(removal(id, "redundant", row.repeats.is_some()))
        }
        // Where order decides, spelling out a case that a later row would catch too is the usual style.
        Code::RedundantRule => return None,
        Code::Overlap => diagnostic.fixes.extend(row.repeats.map(|_| removal(id, "duplicate", false))),
        // Rows can disagree on only one internal name.
        Code::Contradiction => {
            let names = lowered.base.item(id).conclusions().iter().map(|given| given.name);
            for name in names.filter(|name| lowered.base.dialect.internal.contains(name)) {
                let text = lowered.base.text(name);
                reword(&mut diagnostic.message, &format!("`{text}`"), "which outputs are empty");
            }
        }
        _ => {}
    }
    Some(diagnostic)
}

fn reword(message: &mut Message, from: &str, to: &str) {
    for piece in &mut message.0 {
        if let Piece::Text(text) = piece {
            *text = text.replace(from, to);
        }
    }
}

/// Points at a cell that no allowed value passes.
fn name_impossible_cell(lowered: &Lowered, id: ItemId, row: &RowOf, diagnostic: &mut Diagnostic) -> Option<()> {
    let base = &lowered.base;
    let (span, hint) = base.item(id).nodes.iter().filter(|(_, node)| !node.inlined).find_map(|(_, node)| {
        let (name, set) = match &node.expr {
            Expr::Bool(false) => return Some((node.span, None)),
            Expr::Test(name, set) => (*name, set),
            _ => return None,
        };
        let possible = possible_values(lowered, name)?;
        let is_impossible = possible.intersection(set).intervals().is_empty();
        let words = possible.intervals().into_iter().filter_map(|(low, _)| low?.value.as_text().cloned()).collect_vec();
        let written = set.as_one().and_then(Value::as_text).filter(|_| is_impossible);
        let fix = written
            .and_then(|word| Some(Fix::respelling(node.span, word, nearest(word, words.iter().map(|it| &**it))?)));
        is_impossible.then_some((node.span, fix))
    })?;
    let (column, cell) = row.table.cells(row.index).find(|(_, cell)| cell.span == span)?;
    let meant = match hint.as_ref().map(|fix| &fix.change) {
        Some(Change::Respell { to, .. }) => format!("; did you mean `\"{to}\"`?"),
        _ => String::new(),
    };
    let cause = format!(" can never match: no value of column `{}` passes `{}`{meant}", column.heading, cell.text);
    (diagnostic.span, diagnostic.message, diagnostic.fixes) = (span, message![id, cause], Vec::from_iter(hint));
    Some(())
}

fn possible_values(lowered: &Lowered, name: NameId) -> Option<ValueSet> {
    let base = &lowered.base;
    if base.is_finding(name) {
        return Some(lowered.domains.get(&name).cloned().unwrap_or_else(ValueSet::all));
    }
    let items = base.concluders(name).iter().map(|&id| base.item(id));
    let given = items
        .flat_map(|item| item.conclusions().iter().filter(|it| it.name == name).map(|it| item.constant(it).cloned()));
    given.collect::<Option<Vec<_>>>().map(ValueSet::of)
}
