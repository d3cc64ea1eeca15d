//! What a name, a statement or a part of a condition is.

use std::path::Path;

use itertools::Itertools;
use rulelens_checks::opaque_conditions;
use rulelens_model::{ItemId, Message, NameId, NodeId, Place, Role, Type};

use crate::document::touch;
use crate::format::hover::in_own_terms;
use crate::{Model, Project, Target, coverage, markdown};

const MAX_VALUES_SHOWN: usize = 20;
const MAX_EXCERPT_BYTES: usize = 400;

/// Markdown, and the place that it is about.
pub fn hover(project: &Project, path: &Path, offset: usize) -> Option<(String, Place)> {
    let model = project.model();
    let (target, place) = model.target_at(path, offset)?;
    let mut sections = in_own_terms(project, target).unwrap_or_else(|| match target {
        Target::Name(name) => about_name(model, name),
        Target::Item(item) => about_item(model, item),
        Target::Node(item, node) => about_part(model, item, node),
    });
    sections.extend(about_opacity(model, &place));
    sections.extend(coverage::hover(project, target));
    (!sections.is_empty()).then(|| (sections.join("\n\n"), place))
}

fn about_name(model: &Model, name: NameId) -> Vec<String> {
    let base = model.base();
    let Some(declared) = base.declaration(name) else {
        return vec![format!("{} is no finding, and no rule concludes it.", markdown::code(base.text(name)))];
    };
    let optional = if declared.optional { "optional " } else { "" };
    let set = if declared.is_set { "set of " } else { "" };
    let ty = match &declared.ty {
        Type::Listed(values) if values.len() > MAX_VALUES_SHOWN => {
            format!("{} | … ({} values)", values[..MAX_VALUES_SHOWN].iter().join(" | "), values.len())
        }
        ty => ty.to_string(),
    };
    let signature = format!("{optional}{} {}: {set}{ty}", declared.role, base.text(name));
    let mut sections = vec![markdown::block("rulebase", &signature)];
    sections.extend(declared.doc.as_deref().map(markdown::escape));
    if let Some(default) = declared.default.as_ref().filter(|_| declared.role == Role::Finding) {
        sections.push(format!("A case that leaves it out gives it {}.", markdown::code(&base.quote(name, default))));
    }
    sections
}

fn about_item(model: &Model, id: ItemId) -> Vec<String> {
    let item = model.base().item(id);
    let title = item.label.as_ref().map_or_else(|| item.noun().into(), |label| format!("{} {label}", item.noun()));
    let mut sections = vec![markdown::block("rulebase", &title)];
    sections.extend(item.doc.as_deref().map(markdown::escape));
    sections
}

fn about_part(model: &Model, item: ItemId, node: NodeId) -> Vec<String> {
    let part = &model.base().item(item).nodes[node];
    let written = model.excerpt(part.span).filter(|text| text.len() <= MAX_EXCERPT_BYTES);
    Vec::from_iter(written.map(|text| markdown::block("rulebase", &text)))
}

/// Of the conditions that touch the place.
fn about_opacity(model: &Model, place: &Place) -> Option<String> {
    let base = model.base();
    let opaque = opaque_conditions(base, model.items_in(&place.file, place.bytes.clone()));
    let spans = opaque.into_iter().map(|(item, node)| base.item(item).nodes[node].span);
    let here = spans.filter(|&span| model.locate(span).is_some_and(|opaque| touch(&opaque.bytes, &place.bytes)));
    let quoted = here.filter_map(|span| model.excerpt(span)).unique().map(|text| markdown::code(&text)).collect_vec();
    let verb = if quoted.len() == 1 { "is" } else { "are" };
    (!quoted.is_empty()).then(|| {
        let list = model.render(&Message::list(quoted));
        format!("{list} {verb} **opaque**: proofs allow for true and for false, which may hide a fault.")
    })
}
