//! What hovers say in the terms of a format other than the rule language.

use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_logic::{Inquiry, Limits, Verdict, Within};
use rulelens_model::{Code, ItemId, Literal, Message, NameId, Type, ValueSet, Vertex};

use super::Format;
use crate::{Model, Project, Target, markdown};

/// Markdown sections that replace the general ones.
pub fn in_own_terms(project: &Project, target: Target) -> Option<Vec<String>> {
    let model = project.model();
    match (Format::of(model.root()).language, target) {
        ("uvl", Target::Name(name)) => about_feature(project, name),
        ("clips", Target::Name(name)) => Some(about_fact(model, name)),
        ("clips", Target::Item(rule) | Target::Node(rule, _)) => about_rule(model, rule),
        _ => None,
    }
}

fn about_feature(project: &Project, name: NameId) -> Option<Vec<String>> {
    let base = project.model().base();
    let declared = base.declaration(name).filter(|declared| declared.ty == Type::YesNo)?;
    let mut sections = vec![markdown::block("uvl", base.text(name))];
    sections.extend(declared.doc.as_deref().map(markdown::escape));
    // The reader silences this check while the tree has errors.
    if base.dialect.silenced.contains(&Code::DeadValue) {
        return Some(sections);
    }
    let verdicts = project.ask(|prover| {
        let limits = Limits { budget: project.settings().budget, cancel: &AtomicBool::new(false) };
        let mut inquiry = Inquiry::new(prover, base.into(), vec![Vertex::Name(name)], limits);
        [true, false].map(|holds| inquiry.possible(&Within(&[Literal { name, set: ValueSet::TRUE, holds }])))
    });
    if verdicts == Some([Verdict::Possible, Verdict::Impossible]) {
        sections.push("A **core** feature: every product has it.".into());
    }
    Some(sections)
}

fn about_fact(model: &Model, name: NameId) -> Vec<String> {
    let (base, text) = (model.base(), model.base().text(name));
    let declared = base.declaration(name);
    let fact = match declared.map(|declared| &declared.ty) {
        _ if text.ends_with(')') => text.to_string(),
        Some(Type::Listed(values)) => format!("({text} {})", values.iter().join("|")),
        _ => format!("({text})"),
    };
    let mut sections = vec![markdown::block("clips", &fact)];
    sections.extend(declared.and_then(|declared| declared.doc.as_deref()).map(markdown::escape));
    let rules = |verb: &str, items: &[ItemId]| {
        let items = items.iter().copied().filter(|item| !base.dialect.structural.contains(item));
        let items = items.sorted_by_key(|&item| base.position(item)).collect_vec();
        (!items.is_empty()).then(|| markdown::message(&format!("{verb} by {}.", model.render(&Message::list(items)))))
    };
    sections.extend(rules("Asserted", base.concluders(name)));
    sections.extend(rules("Tested", base.readers(name)));
    sections
}

fn about_rule(model: &Model, rule: ItemId) -> Option<Vec<String>> {
    let (base, item) = (model.base(), model.base().item(rule));
    let mut sections = vec![markdown::block("clips", &format!("(defrule {})", item.label.as_ref()?))];
    sections.extend(item.doc.as_deref().map(markdown::escape));
    if item.reads().any(|name| base.dialect.internal.contains(&name)) {
        sections.push("**Approximated**: it is taken to be able to fire whenever its patterns can match.".into());
    }
    Some(sections)
}
