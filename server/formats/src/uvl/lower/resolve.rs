//! What a reference in a constraint names.

use rulelens_model::{Code, Diagnostic, Fix, Span, Subject, Value, did_you_mean, nearest};

use super::Lowering;
use crate::uvl::document::Reference;

/// Each suggestion compares with every name, so a file with more errors than this gets none for the rest.
const MAX_SUGGESTIONS: usize = 200;

/// The constraint cannot be used. Either that has been reported, or it follows from an error that has.
pub struct Unusable;

pub enum Referent<'a> {
    Feature(usize),
    Attribute(usize, &'a Value),
}

impl<'a> Lowering<'a> {
    pub(super) fn feature_named(&self, prefix: &str, name: &str) -> Option<usize> {
        match prefix {
            "" => self.by_name.get(name).copied(),
            _ => self.by_name.get(format!("{prefix}{name}").as_str()).copied(),
        }
    }

    pub(super) fn attribute(&mut self, feature: usize, key: &str, span: Span) -> Result<&'a Value, Unusable> {
        let feature = &self.whole.features[feature];
        let owner = &feature.name.text;
        match feature.attributes.iter().find(|attribute| attribute.key == key).map(|attribute| &attribute.value) {
            Some(Some(value)) => Ok(value),
            Some(None) => Err(self.type_error(span, format!("`{owner}.{key}` holds several values, not one"))),
            None => {
                let keys = feature.attributes.iter().map(|attribute| attribute.key.as_str());
                Err(self.unknown(span, key, format!("`{owner}` has no attribute `{key}`"), keys))
            }
        }
    }

    pub(super) fn resolve(&mut self, reference: &Reference, prefix: &str) -> Result<Referent<'a>, Unusable> {
        let Reference { text, span, .. } = reference;
        if let Some(feature) = self.feature_named(prefix, text) {
            return Ok(Referent::Feature(feature));
        }
        if let Some((owner, key)) = reference.split()
            && let Some(feature) = self.feature_named(prefix, owner)
        {
            return Ok(Referent::Attribute(feature, self.attribute(feature, key, *span)?));
        }
        let whole = self.whole;
        for alias in text.match_indices('.').map(|(dot, _)| &text[..dot]) {
            match whole.absent.get(&format!("{prefix}{alias}.")) {
                Some(true) => return Err(Unusable),
                Some(false) => {
                    let message = format!("`{alias}` is imported, but its root feature stands nowhere in the tree");
                    return Err(self.unknown(*span, text, message, []));
                }
                None => {}
            }
        }
        let names = whole.features.iter().filter_map(|feature| feature.name.text.strip_prefix(prefix));
        let is_attribute = reference.split().is_some_and(|(_, key)| self.holders.contains_key(key));
        let name = reference.split().filter(|_| is_attribute).map_or(text.as_str(), |(owner, _)| owner);
        Err(self.unknown(*span, name, format!("there is no feature `{name}`"), names))
    }

    pub(super) fn unknown<'c>(
        &mut self,
        span: Span,
        name: &str,
        mut message: String,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> Unusable {
        if self.whole.is_tree_broken {
            return Unusable;
        }
        let near = (self.errors.len() < MAX_SUGGESTIONS).then(|| nearest(name, candidates)).flatten();
        message += &did_you_mean(near);
        let error = Diagnostic::new(Code::DanglingCondition, Subject::Text(name.into()), span, message);
        self.errors.push(Diagnostic {
            fixes: near.map(|near| Fix::respelling(span, name, near)).into_iter().collect(),
            ..error
        });
        Unusable
    }

    pub(super) fn type_error(&mut self, span: Span, message: impl Into<String>) -> Unusable {
        self.errors.push(Diagnostic::new(Code::TypeError, Subject::None, span, message.into()));
        Unusable
    }
}
