//! The features, and the constraints that the tree stands for.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rulelens_model::{
    Code, Declaration, Diagnostic, Expr, Item, ItemKind, NodeId, Nodes, Quantifier, Related, Role, Span, Subject, Type,
    Value,
};

use super::Lowering;
use crate::uvl::document::{Attribute, Bounds, Feature, Group, GroupKind};

impl Lowering<'_> {
    pub(super) fn declare_features(&mut self) {
        let whole = self.whole;
        for (index, feature) in whole.features.iter().enumerate() {
            let (text, span) = (feature.name.text.as_str(), feature.name.span);
            let name = self.base.intern(text);
            self.names.push(name);
            match self.by_name.entry(text) {
                Entry::Vacant(vacant) => vacant.insert(index),
                Entry::Occupied(first) => {
                    self.errors.push(duplicate(&whole.features[*first.get()], feature));
                    self.is_tree_broken = true;
                    continue;
                }
            };
            for key in feature.attributes.iter().map(|attribute| attribute.key.as_str()).unique() {
                self.holders.entry(key).or_default().push(index);
            }
            let doc = Some(self.documentation(index).into());
            let declaration = Declaration { doc, ..Declaration::new(Role::Finding, Type::YesNo, Some(span)) };
            self.base.declare(name, Some(declaration), index as u64);
            if let Some(ty) = &feature.ty {
                let default = if *ty == Type::Text { "".into() } else { 0.into() };
                self.companion(index, "value", ty.clone(), default);
            }
        }
    }

    /// Declares a further finding about a feature, named `Feature.aspect`.
    pub(super) fn companion(&mut self, feature: usize, aspect: &str, ty: Type, default: Value) -> Expr {
        let owner = &self.whole.features[feature].name;
        let name = self.base.intern(&format!("{}.{aspect}", owner.text));
        let declaration =
            Declaration { default: Some(default), ..Declaration::new(Role::Finding, ty, Some(owner.span)) };
        self.base.declare(name, Some(declaration), feature as u64);
        Expr::Name(name)
    }

    pub(super) fn add_tree(&mut self) {
        let whole = self.whole;
        let mut members = vec![Vec::new(); whole.groups.len()];
        for (index, feature) in whole.features.iter().enumerate() {
            let (text, span) = (&feature.name.text, feature.name.span);
            let mut nodes = Nodes::default();
            let child = nodes.push_inlined(self.selected(index), span);
            let Some(group) = feature.group else {
                self.add_structure(nodes, child, span, format!("`{text}` is the root, which every product has"));
                continue;
            };
            members[group].push(index);
            let Group { kind, parent, .. } = whole.groups[group];
            let pair = [child, nodes.push_inlined(self.selected(parent), span)];
            let parent_text = &whole.features[parent].name.text;
            let (tie, meaning) = if kind == GroupKind::Mandatory && feature.copies.is_none_or(|copies| copies.min > 0) {
                (Expr::Iff(pair), format!("`{text}` is a mandatory feature of `{parent_text}`"))
            } else {
                (Expr::Implies(pair), format!("`{text}` needs its parent `{parent_text}`"))
            };
            let root = nodes.push_inlined(tie, span);
            self.add_structure(nodes, root, span, meaning);
            if kind != GroupKind::Mandatory {
                self.base.dialect.optional_under.insert(self.names[index], self.names[parent]);
            }
        }
        for (group, members) in whole.groups.iter().zip(members) {
            self.add_group(group, &members);
        }
    }

    fn add_group(&mut self, group: &Group, members: &[usize]) {
        let Bounds { min, max } = match group.kind {
            GroupKind::Mandatory | GroupKind::Optional => return,
            GroupKind::Or => Bounds { min: 1, max: None },
            GroupKind::Alternative => Bounds { min: 1, max: Some(1) },
            GroupKind::Cardinality(bounds) => bounds,
        };
        let limits = match max {
            Some(max) if max == min => [Some((Quantifier::Exactly, min)), None],
            _ => [
                (min > 0).then_some((Quantifier::AtLeast, min)),
                max.filter(|&max| (max as usize) < members.len()).map(|max| (Quantifier::AtMost, max)),
            ],
        };
        for (quantifier, bound) in limits.into_iter().flatten().filter(|_| !members.is_empty()) {
            let mut nodes = Nodes::default();
            let parent = nodes.push_inlined(self.selected(group.parent), group.span);
            let members = members.iter().map(|&member| nodes.push_inlined(self.selected(member), group.span)).collect();
            let (choice, words) = match quantifier {
                Quantifier::AtLeast if bound == 1 => (Expr::Or(members), "at least"),
                Quantifier::AtLeast => (Expr::Quantified(quantifier, bound, members), "at least"),
                Quantifier::AtMost => (Expr::Quantified(quantifier, bound, members), "at most"),
                Quantifier::Exactly => (Expr::Quantified(quantifier, bound, members), "exactly"),
            };
            let choice = nodes.push_inlined(choice, group.span);
            let root = nodes.push_inlined(Expr::Implies([parent, choice]), group.span);
            let owner = &self.whole.features[group.parent].name.text;
            self.add_structure(nodes, root, group.span, format!("`{owner}` takes {words} {bound} of this group"));
        }
    }

    /// The meaning is kept as the item's documentation, to be quoted where it is blamed.
    fn add_structure(&mut self, nodes: Nodes, root: NodeId, span: Span, meaning: String) {
        let id = self.insert(Item { doc: Some(meaning.into()), ..Item::new(ItemKind::Constraint(root), nodes, span) });
        self.base.dialect.structural.insert(id);
    }

    fn documentation(&self, index: usize) -> String {
        let feature = &self.whole.features[index];
        let mut doc = feature.group.map_or("The root feature.".into(), |group| {
            let Group { kind, parent, .. } = self.whole.groups[group];
            let standing = match kind {
                GroupKind::Mandatory => "A mandatory feature",
                GroupKind::Optional => "An optional feature",
                GroupKind::Or => "In an or group",
                GroupKind::Alternative => "One of the alternatives",
                GroupKind::Cardinality(_) => "In a group with a cardinality, as a feature",
            };
            format!("{standing} of {}.", self.whole.features[parent].name.text)
        });
        let attribute = |Attribute { key, value }: &Attribute| match value {
            Some(Value::Bool(true)) | None => key.clone(),
            Some(value) => format!("{key} {value}"),
        };
        if !feature.attributes.is_empty() {
            doc += &format!(" Attributes: {}.", feature.attributes.iter().map(attribute).join(", "));
        }
        doc
    }
}

fn duplicate(first: &Feature, second: &Feature) -> Diagnostic {
    let subject = Subject::Text(second.name.text.as_str().into());
    let message = format!("there is already a feature named `{}`", second.name.text);
    let related =
        vec![Related { subject: subject.clone(), span: first.name.span, message: "the first one stands here".into() }];
    Diagnostic { related, ..Diagnostic::new(Code::DuplicateName, subject, second.name.span, message) }
}
