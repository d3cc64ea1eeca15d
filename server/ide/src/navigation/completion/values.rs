//! The values that a name can be compared with or given.

use itertools::Itertools;
use rulelens_model::{Expr, NameId, Type, Value};
use rulelens_syntax::print;

use super::{Completion, Typing};
use crate::navigation::Kind;

/// Of the rules that conclude a name, and of those that test it.
const MAX_RULES_READ: usize = 2000;

pub(super) fn offer(typing: &Typing, name: NameId) -> impl Iterator<Item = Completion> {
    let base = typing.model.base();
    let values = match base.declaration(name).map(|declared| &declared.ty) {
        Some(Type::Listed(values)) => values.to_vec(),
        Some(Type::Text | Type::Any) => words_in_use(typing, name),
        _ => Vec::new(),
    };
    values.into_iter().filter_map(move |value| {
        let label = value.to_string();
        typing.query.fit(&label)?;
        let is_bare = base.declaration(name).is_some_and(|declared| declared.ty == Type::Any)
            && print::name(&label) == label
            && base.lookup(&label).is_none_or(|word| base.declaration(word).is_none());
        let text = if is_bare { label.clone() } else { print::value(base, name, &value) };
        Some(Completion {
            text,
            detail: Some(format!("value of {}", base.text(name))),
            ..Completion::new(label, Kind::Value)
        })
    })
}

/// In other statements than the one that is being typed.
fn words_in_use(typing: &Typing, name: NameId) -> Vec<Value> {
    let (base, here) = (typing.model.base(), typing.model.items_in(typing.path, typing.offset..typing.offset));
    let readers = base.readers(name).iter().k_smallest_by_key(MAX_RULES_READ, |&&id| base.position(id));
    let ids = base.concluders(name).iter().take(MAX_RULES_READ).chain(readers).filter(|id| !here.contains(id));
    let values = ids.map(|&id| base.item(id)).flat_map(|item| {
        let concluded = item.conclusions().iter().filter(|it| it.name == name).filter_map(|it| item.constant(it));
        concluded.chain(item.nodes.iter().filter_map(|(_, node)| match &node.expr {
            Expr::Test(tested, set) if *tested == name => set.as_one(),
            _ => None,
        }))
    });
    values.filter(|value| matches!(value, Value::Text(_))).sorted().dedup().cloned().collect()
}
