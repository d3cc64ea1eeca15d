//! Item definitions.

use itertools::Itertools;
use roxmltree::Node;
use rulelens_model::Text;
use rustc_hash::FxHashMap;

use super::imports::qualified;
use super::{Graph, span};
use crate::dmn::feel::{Kind, Names, normalize, parse_tests};
use crate::dmn::shape::{Allowed, Shape};
use crate::dmn::xml;

/// What is nested more deeply, or within itself, may be any value.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Types<'a> {
    /// By the document that uses it and the name that it has there.
    definitions: FxHashMap<(usize, Text), (usize, Node<'a, 'a>)>,
    known: FxHashMap<(usize, Text), Shape>,
    depth: usize,
}

impl<'a> Types<'a> {
    pub fn new(graph: &Graph, roots: &[Option<Node<'a, 'a>>]) -> Self {
        let mut types = Self::default();
        for (user, document) in graph.documents.iter().enumerate() {
            let imports = document.imports.iter().filter_map(|(name, found)| Some((&**name, (*found)?)));
            for (import, home) in imports.chain([("", user)]) {
                for node in roots[home].iter().flat_map(|root| xml::children(*root, "itemDefinition")) {
                    let name = normalize(xml::attribute(node, "name").unwrap_or_default());
                    types.definitions.insert((user, qualified(import, &name)), (home, node));
                }
            }
        }
        types
    }

    /// The shape that an element's `typeRef` names.
    pub fn of(&mut self, document: usize, node: Option<Node>) -> Shape {
        node.and_then(|node| xml::attribute(node, "typeRef")).map(|name| self.named(document, name)).unwrap_or_default()
    }

    fn named(&mut self, document: usize, name: &str) -> Shape {
        // DMN 1.1 writes `feel:string` and `{namespace}tLoan`.
        let key = (document, normalize(name.rsplit([':', '}']).next().filter(|_| !name.contains('<')).unwrap_or(name)));
        let Some(&(home, definition)) = self.definitions.get(&key) else {
            let is_whole = matches!(&*key.1, "integer" | "int" | "long");
            return Shape { kind: Kind::named(&key.1), is_whole, ..Shape::default() };
        };
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key.clone(), Shape::default());
        let shape = self.defined(home, definition);
        self.known.insert(key, shape.clone());
        shape
    }

    fn defined(&mut self, document: usize, definition: Node) -> Shape {
        if xml::attribute(definition, "isCollection") == Some("true") {
            return Shape { kind: Some(Kind::List), ..Shape::default() };
        }
        if self.depth == MAX_DEPTH {
            return Shape::default();
        }
        self.depth += 1;
        let component =
            |node| (normalize(xml::attribute(node, "name").unwrap_or_default()), self.defined(document, node));
        let components = xml::children(definition, "itemComponent").map(component).collect_vec();
        let mut shape = match xml::child(definition, "typeRef") {
            _ if !components.is_empty() => {
                let leaves = components.iter().fold(0, |sum: usize, (_, it)| sum.saturating_add(it.leaves.max(1)));
                Shape { kind: Some(Kind::Context), components: components.into(), leaves, ..Shape::default() }
            }
            Some(base) => self.named(document, xml::text(base).trim()),
            None => Shape::default(),
        };
        self.depth -= 1;
        shape.allowed = allowed(document, definition, "typeConstraint")
            .or_else(|| allowed(document, definition, "allowedValues"))
            .or(shape.allowed);
        shape
    }
}

pub fn allowed(document: usize, parent: Node, tag: &str) -> Option<Allowed> {
    let node = xml::child(xml::child(parent, tag)?, "text")?;
    Allowed::of(&parse_tests(&xml::text(node), &Names::default(), false).ok()??, span(document, xml::content(node)))
}
