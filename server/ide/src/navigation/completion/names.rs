//! The names that suit a place.

use itertools::Itertools;
use rulelens_model::{Declaration, NameId, Role, Type, Value};
use rulelens_syntax::{Program, Symbol, Usage, Wanted, print};
use rustc_hash::FxHashSet;

use super::{Completion, MAX_OFFERED, Typing};
use crate::Model;
use crate::navigation::Kind;
use crate::navigation::outline::signature;

/// Names that are written this close to the cursor come first.
const NEARBY_BYTES: usize = 1500;

pub(super) fn offer(typing: &Typing, program: &Program, wanted: Wanted) -> Vec<Completion> {
    let (model, base) = (typing.model, typing.model.base());
    if matches!(wanted, Wanted::Nothing | Wanted::NewName | Wanted::GivenValue(_) | Wanted::Path(_) | Wanted::Code) {
        return Vec::new();
    }
    let names_within = |reach: usize| {
        let words = program.occurrences_near(typing.path, typing.offset.saturating_sub(reach)..typing.offset + reach);
        words.filter_map(|word| match word.symbol {
            Symbol::Name(name) | Symbol::Let(name) => Some((name, word)),
            _ => None,
        })
    };
    let nearby: FxHashSet<NameId> = names_within(NEARBY_BYTES).map(|(name, _)| name).collect();
    let current = program.symbol_at(typing.path, typing.offset);
    let pointless = names_within(0).filter(|(name, word)| match Some(word) == current.as_ref() {
        // Concluding half a word is enough to make it a hypothesis.
        true => word.usage == Usage::Concludes && is_only_concluded_here(model, *name),
        false if wanted == Wanted::Given => model.locate(word.span).is_some_and(|it| it.bytes.end < typing.offset),
        false => false,
    });
    let pointless = pointless.map(|(name, _)| name).collect_vec();

    let subject = match wanted {
        Wanted::Value(name) => name.and_then(|name| Some((name, base.declaration(name)?))),
        _ => None,
    };
    let declared = base.names().filter_map(|(name, declared)| {
        let rank = match (wanted, declared.role) {
            (Wanted::Given, Role::Hypothesis | Role::Class) | (Wanted::Conclusion, Role::Finding) => None,
            (Wanted::Expectation, Role::Hypothesis) => Some(1),
            (Wanted::Expectation, Role::Finding) => Some(2),
            (Wanted::Value(_), _) => can_be_value(name, declared, subject).then_some(0),
            _ => Some(0),
        };
        Some((name, rank?))
    });
    // The type of a `let` is not known here, but one that names a value is nearly always a number or a date.
    let takes_lets = match wanted {
        Wanted::Value(_) => subject.is_none_or(|(_, it)| matches!(sort(&it.ty), Sort::Number | Sort::Date)),
        _ => matches!(wanted, Wanted::Condition | Wanted::Expectation),
    };
    let lets = program.lets().filter(|_| takes_lets).map(|name| (name, 1));
    // What is tested close by but never concluded is likely to be concluded next.
    let awaited = nearby.iter().filter(|&&name| {
        wanted == Wanted::Conclusion && base.declaration(name).is_none() && !base.readers(name).is_empty()
    });
    let all = declared.chain(lets).chain(awaited.map(|&name| (name, 0)));
    let fitting = all.filter(|(name, _)| !pointless.contains(name)).filter_map(|(name, rank): (NameId, u8)| {
        let text = base.text(name);
        Some(((typing.query.fit(text)?, rank, !nearby.contains(&name), text), name))
    });
    let completion = |(_, name)| match base.declaration(name).is_none()
        && program.definition(&Symbol::Let(name)).is_some()
    {
        true => {
            Completion { text: print::name(base.text(name)).into(), ..Completion::new(&**base.text(name), Kind::Let) }
        }
        false => of_name(model, name, print::name(base.text(name)).into()),
    };
    fitting.k_smallest_by_key(MAX_OFFERED + 1, |(key, _)| *key).map(completion).collect()
}

pub(super) fn of_name(model: &Model, name: NameId, text: String) -> Completion {
    let base = model.base();
    let (detail, doc) = (Some(signature(model, name)), base.declaration(name).and_then(|it| it.doc.clone()));
    Completion { text, detail, doc, ..Completion::new(&**base.text(name), Kind::Name(base.role(name))) }
}

fn is_only_concluded_here(model: &Model, name: NameId) -> bool {
    let base = model.base();
    base.declaration(name).is_none_or(|declared| declared.span.is_none())
        && base.concluders(name).len() + base.broken_concluders(name).len() <= 1
        && base.readers(name).iter().all(|reader| base.broken_concluders(name).contains(reader))
}

/// Without a subject, the place is in arithmetic.
fn can_be_value(name: NameId, declared: &Declaration, subject: Option<(NameId, &Declaration)>) -> bool {
    let Some((subject, wanted)) = subject else { return matches!(sort(&declared.ty), Sort::Number | Sort::Date) };
    name != subject
        && match (&wanted.ty, &declared.ty) {
            (ours @ Type::Listed(_), theirs) if sort(ours) == Sort::Words => ours == theirs,
            (ours, theirs) => sort(ours) == sort(theirs),
        }
}

#[derive(PartialEq, Eq)]
enum Sort {
    YesNo,
    Number,
    Date,
    Words,
}

fn sort(ty: &Type) -> Sort {
    match (ty, ty.listed().and_then(<[Value]>::first)) {
        (Type::YesNo, _) => Sort::YesNo,
        (Type::Int(..) | Type::Number(..), _) | (_, Some(Value::Number(_))) => Sort::Number,
        (Type::Date(..), _) | (_, Some(Value::Date(_))) => Sort::Date,
        _ => Sort::Words,
    }
}
