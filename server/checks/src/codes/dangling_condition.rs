use itertools::Itertools;
use rulelens_model::{
    Change, Code, Diagnostic, Expr, Fix, Item, ItemId, ItemKind, Literal, NameId, NodeId, Role, RuleBase, Subject,
    Type, Value, ValueSet, Vertex, did_you_mean, nearest,
};

use crate::verdicts::{Filing, Topic};
use crate::vocabulary::nearest_name;
use crate::wording::fix;

crate::page::define! {
    /// A condition names something that is no finding and that no rule concludes, so it is never true. That is usually a
    /// typo or a missing declaration. So is `x = false` when no rule concludes `not x`: a name that nothing concluded is
    /// unknown rather than false, and `not x` is the test for that.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding fever, cough
    /// class flu
    /// if fever and cuogh then flu
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding fever, cough
    /// class flu
    /// if fever and cough then flu
    /// ```
    PAGE
}

/// The items in which something may have started or stopped dangling, or may now be a slip for another name.
pub(crate) fn suspects(
    base: &RuleBase,
    changed: &[Vertex],
    renamed: &[NameId],
    dangling: impl Iterator<Item = ItemId>,
) -> Vec<ItemId> {
    const MOST_COMPARED: usize = 16;
    let is_near = |name| nearest(base.text(name), renamed.iter().map(|&other| &**base.text(other))).is_some();
    let is_respelt = |item: &Item| {
        renamed.len() > MOST_COMPARED || item.reads().any(|name| base.declaration(name).is_none() && is_near(name))
    };
    let respelt = dangling.take_while(|_| !renamed.is_empty()).filter(|&item| is_respelt(base.item(item)));
    let readers =
        changed.iter().filter_map(|vertex| vertex.as_name()).flat_map(|name| base.readers(name).iter().copied());
    let mut items = changed.iter().filter_map(|vertex| vertex.as_item()).chain(readers).chain(respelt).collect_vec();
    items.sort_unstable();
    items.dedup();
    items.retain(|&item| base.get(item).is_some());
    items
}

pub(crate) fn is_in(base: &RuleBase, item: &Item) -> bool {
    item.nodes.iter().any(|(_, node)| dangles(base, &node.expr))
}

fn dangles(base: &RuleBase, expr: &Expr) -> bool {
    matches!(expr, Expr::Test(name, set) if base.awaits_false_in_vain(*name, set))
        || expr.name().is_some_and(|name| base.is_dangling(name))
}

pub(crate) fn check(base: &RuleBase, id: ItemId) -> Filing {
    let item = base.item(id);
    // A test may well expect that a declared class is not concluded.
    let is_test = matches!(item.kind, ItemKind::Test(_) | ItemKind::Suitability { .. });
    let dangling = item.nodes.iter().filter(|(_, node)| dangles(base, &node.expr));
    let dangling = dangling.filter_map(|(at, node)| Some((at, node.expr.name()?, node.span)));
    let dangling = dangling.filter(|(_, name, _)| !is_test || base.declaration(*name).is_none());
    let found = dangling.unique_by(|(_, name, span)| (*name, *span)).map(|(node, name, span)| {
        let text = base.text(name);
        let mut diagnostic = Diagnostic::new(Code::DanglingCondition, Subject::Item(id), span, "");
        let message = match base.role(name) {
            _ if !base.is_dangling(name) => {
                let negation = Change::ReplacePart(id, node, Literal { name, set: ValueSet::TRUE, holds: false });
                diagnostic.fixes.push(fix(format!("Change to `not {text}`"), negation, false));
                format!("no rule concludes that `{text}` is false, so this is never true; did you mean `not {text}`?")
            }
            Some(role) => format!("no rule concludes the {role} `{text}`"),
            None => {
                let is_usable = |other| base.role(other) == Some(Role::Class) || !base.is_dangling(other);
                let suggestion = nearest_name(base, name, is_usable);
                diagnostic.fixes.extend(suggestion.map(|meant| Fix::respelling(span, text, meant)));
                let declaration = Change::DeclareFinding { name, ty: likely_type(base, name, item, node), near: id };
                diagnostic.fixes.push(fix(format!("Declare `{text}` as a finding"), declaration, false));
                format!("`{text}` is not a finding, and no rule concludes it{}", did_you_mean(suggestion))
            }
        };
        Diagnostic { message: message.into(), ..diagnostic }
    });
    (Topic::Dangling(id), found.collect())
}

/// The type that fits how the name is used.
fn likely_type(base: &RuleBase, name: NameId, item: &Item, node: NodeId) -> Type {
    let readers = base.readers(name).iter().take(64).sorted_by_key(|&&reader| base.position(reader));
    let sets = readers.flat_map(|&reader| base.item(reader).nodes.iter()).filter_map(|(_, node)| match &node.expr {
        Expr::Test(tested, set) if *tested == name => Some(set),
        _ => None,
    });
    let cuts = sets.flat_map(ValueSet::intervals).flat_map(|(low, high)| [low, high]).flatten();
    let values = cuts.map(|cut| cut.value).unique().collect_vec();
    match values.first() {
        Some(Value::Number(_)) => Type::Number(None, None),
        Some(Value::Date(_)) => Type::Date(None, None),
        Some(Value::Text(_)) if values.len() == 1 => {
            Type::Listed([values[0].clone(), "other".into()].into_iter().unique().collect())
        }
        Some(Value::Text(_)) => Type::Listed(values.into()),
        None if matches!(item.nodes[node].expr, Expr::Name(_)) => Type::Number(None, None),
        _ => Type::YesNo,
    }
}
