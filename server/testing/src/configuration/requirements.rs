//! What a customer can ask for, as findings of their own, so that they are combined as parts are.

use itertools::Itertools;
use rulelens_model::{
    Declaration, Expr, Given, Item, ItemKind, NameId, NodeId, Nodes, Role, RuleBase, Span, Text, Type, Value, ValueSet,
};
use rustc_hash::FxHashMap;

use super::{Condition, Refusal};

type Alternative = (Value, Nodes, NodeId);

pub struct Requirements {
    /// One optional finding for each category, whose values are the alternatives. Unknown means not asked for.
    pub categories: RuleBase,
    alternatives: FxHashMap<NameId, Vec<Alternative>>,
}

impl Requirements {
    /// With no `requirement` statement, each class is a category and its values are the alternatives.
    pub fn of(base: &RuleBase) -> Result<Self, Refusal> {
        let stated = base.items_in_order(|item| matches!(item.kind, ItemKind::Requirement(_)));
        let mut found =
            stated.iter().zip(1..).filter_map(|(&id, number)| stated_category(base.item(id), number)).collect_vec();
        if stated.is_empty() {
            found.extend(base.names_with_role(Role::Class).into_iter().filter_map(|class| class_category(base, class)));
        }
        let mut requirements = Self { categories: RuleBase::default(), alternatives: FxHashMap::default() };
        for ((label, alternatives), position) in found.into_iter().filter(|(_, all)| !all.is_empty()).zip(0..) {
            let name = requirements.categories.intern(&label);
            let ty = Type::Listed(alternatives.iter().map(|(value, ..)| value.clone()).unique().collect());
            let declaration =
                Declaration { optional: true, ..Declaration::new(Role::Finding, ty, Some(Span::default())) };
            requirements.categories.declare(name, Some(declaration), position);
            requirements.alternatives.insert(name, alternatives);
        }
        requirements.categories.commit();
        if requirements.alternatives.is_empty() {
            Err(Refusal::NothingToCombine("requirements or classes"))
        } else {
            Ok(requirements)
        }
    }

    /// What a case of the categories asks for.
    pub fn conditions(&self, case: &[Given]) -> Vec<Condition<'_>> {
        let asked =
            |given: &Given| self.alternatives[&given.name].iter().find(|(value, ..)| given.values.contains(value));
        case.iter().filter_map(asked).map(|(_, nodes, root)| (nodes, *root)).collect()
    }

    /// The case of the categories that asks for just this, if there is one.
    pub fn case_of(&self, (nodes, root): Condition) -> Option<Vec<Given>> {
        let parts = nodes.conjuncts(root).filter(|&part| nodes[part].expr != Expr::Bool(true));
        let mut left = parts.map(|part| nodes.outline(part)).collect_vec();
        let mut case = Vec::new();
        for name in self.categories.names_with_role(Role::Finding) {
            let with_parts = self.alternatives[&name].iter().map(|(value, nodes, root)| {
                (value, nodes.conjuncts(*root).map(|part| nodes.outline(part)).collect_vec())
            });
            let held = with_parts.filter(|(_, parts)| parts.iter().all(|part| left.contains(part)));
            if let Some((value, parts)) = held.max_by_key(|(_, parts)| parts.len()) {
                for part in parts {
                    left.iter().position(|other| *other == part).map(|place| left.remove(place));
                }
                case.push(Given::one(name, value.clone()));
            }
        }
        left.is_empty().then_some(case)
    }
}

fn stated_category(item: &Item, number: usize) -> Option<(Text, Vec<Alternative>)> {
    let ItemKind::Requirement(alternatives) = &item.kind else { return None };
    let alternatives = alternatives.iter().map(|(text, root)| (Value::Text(text.clone()), item.nodes.clone(), *root));
    Some((item.label.clone().unwrap_or_else(|| format!("requirement {number}").into()), alternatives.collect()))
}

fn class_category(base: &RuleBase, class: NameId) -> Option<(Text, Vec<Alternative>)> {
    let concluded = base.concluders(class).iter().map(|&id| base.item(id)).flat_map(|item| {
        item.conclusions().iter().filter(|conclusion| conclusion.name == class).filter_map(|it| item.constant(it))
    });
    let values = match &base.declaration(class)?.ty {
        Type::Listed(values) => values.to_vec(),
        Type::YesNo => [&Value::TRUE].into_iter().chain(concluded).unique().cloned().collect(),
        _ => concluded.sorted().dedup().cloned().collect(),
    };
    let alternative = |value: Value| {
        let mut nodes = Nodes::default();
        let root = nodes.push(Expr::Test(class, ValueSet::one(value.clone())), Span::default());
        (value, nodes, root)
    };
    Some((base.text(class).clone(), values.into_iter().map(alternative).collect()))
}
