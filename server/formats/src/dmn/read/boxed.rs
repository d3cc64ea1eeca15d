//! Literal and boxed expressions.

use std::sync::Arc;

use itertools::Itertools;
use roxmltree::Node;
use rulelens_model::{Code, Span, Text};

use super::types::Types;
use super::{Graph, span};
use crate::dmn::feel::{self, Entry, Expr, Lambda, Loop, MAX_DEPTH, Names, normalize};
use crate::dmn::xml;

pub struct Reader<'r, 'a> {
    pub graph: &'r mut Graph,
    pub types: &'r mut Types<'a>,
    pub names: &'r mut Names,
    pub document: usize,
    /// The model's `expressionLanguage`.
    pub language: Option<&'a str>,
    pub depth: usize,
    /// Where the expressions that it has read stand.
    pub texts: Vec<Span>,
}

impl Reader<'_, '_> {
    pub fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        span(self.document, bytes)
    }

    /// The expression among an element's children.
    pub fn logic_in(&mut self, parent: Node, label: &Text) -> Option<Expr> {
        parent.children().find_map(|node| self.logic(node, label))
    }

    /// The text of an element that has a `text`, and where it stands.
    pub fn written(&mut self, node: Node) -> (String, Span) {
        let text = xml::child(node, "text").map(|text| (xml::text(text), text)).filter(|it| !it.0.trim().is_empty());
        let Some((text, place)) = text else { return (String::new(), self.span(xml::opening_tag(node))) };
        let span = self.span(xml::content(place));
        self.texts.push(span);
        (text.trim().into(), span)
    }

    pub fn is_feel(&self, node: Node) -> bool {
        let language = xml::attribute(node, "expressionLanguage").or(self.language);
        language.is_none_or(|language| language.to_lowercase().contains("feel"))
    }

    /// Whether text that is no FEEL is a mistake. Some engines take JUEL or Python without being told.
    pub fn is_mistake(&self, node: Node, text: &str) -> bool {
        let looks_like_script = ["${", "#{", "['", "('", "&&", "||"].iter().any(|sign| text.contains(sign))
            || text.starts_with('\'')
            || xml::tag(node) == "inputExpression";
        self.is_feel(node) && !(looks_like_script && self.graph.documents[self.document].is_open)
    }

    pub fn function(&mut self, node: Node, label: &Text, is_named: bool) -> Expr {
        let parameters = xml::children(node, "formalParameter").map(name_of).collect_vec();
        parameters.iter().for_each(|name| self.names.add(name));
        let is_external = xml::attribute(node, "kind").is_some_and(|kind| !kind.eq_ignore_ascii_case("feel"));
        let body = if is_external { Expr::Unknown(label.clone()) } else { self.part(Some(node), label) };
        parameters.iter().for_each(|name| self.names.remove(name));
        Expr::Function(Arc::new(Lambda { name: is_named.then(|| label.clone()), parameters, body }))
    }

    fn part(&mut self, parent: Option<Node>, label: &Text) -> Expr {
        parent.and_then(|parent| self.logic_in(parent, label)).unwrap_or(Expr::NULL)
    }

    /// `None` for an element that is no expression.
    fn logic(&mut self, node: Node, label: &Text) -> Option<Expr> {
        if self.depth == MAX_DEPTH && node.is_element() {
            let message = format!("its boxes nest more than {MAX_DEPTH} levels deep");
            self.graph.report(Code::SyntaxError, Some(label), self.span(xml::opening_tag(node)), message);
            return Some(Expr::Unknown(label.clone()));
        }
        self.depth += 1;
        let logic = self.boxed(node, label);
        self.depth -= 1;
        logic
    }

    fn boxed(&mut self, node: Node, label: &Text) -> Option<Expr> {
        let mut part = |tag| self.part(xml::child(node, tag), label);
        let over = |kind, source, body| {
            let variable = normalize(xml::attribute(node, "iteratorVariable").unwrap_or_default());
            Expr::Loop(kind, vec![(variable, source)], Box::new(body))
        };
        Some(match xml::tag(node) {
            "conditional" => Expr::If(vec![[part("if"), part("then")]], Box::new(part("else"))),
            "filter" => Expr::Filter(Box::new([part("in"), part("match")])),
            "for" => over(Loop::For, part("in"), part("return")),
            "some" => over(Loop::Some, part("in"), part("satisfies")),
            "every" => over(Loop::Every, part("in"), part("satisfies")),
            "literalExpression" => self.literal(node, label),
            "decisionTable" => Expr::Table(self.table(node, label)),
            "context" => self.context(node, label),
            "functionDefinition" => self.function(node, label, false),
            "invocation" => {
                let callee = xml::child(node, "literalExpression").map(|it| normalize(&self.written(it).0));
                let bindings = xml::children(node, "binding").filter_map(|binding| {
                    let name = name_of(xml::child(binding, "parameter")?);
                    Some((Some(name.clone()), self.part(Some(binding), &format!("{label}.{name}").into())))
                });
                Expr::Call(Box::new(callee.map_or(Expr::NULL, Expr::Name)), bindings.collect())
            }
            "list" => Expr::List(self.members(node, label)),
            "relation" => {
                let columns = xml::children(node, "column").map(name_of).collect_vec();
                let row = |row| Expr::Record(columns.iter().cloned().zip(self.members(row, label)).collect(), false);
                Expr::List(xml::children(node, "row").map(row).collect())
            }
            _ => return None,
        })
    }

    fn members(&mut self, list: Node, label: &Text) -> Vec<Expr> {
        list.children().filter_map(|member| self.logic(member, label)).collect()
    }

    fn literal(&mut self, node: Node, label: &Text) -> Expr {
        let (text, span) = self.written(node);
        match feel::parse(&text, self.names) {
            _ if text.is_empty() => Expr::NULL,
            Ok(expr) if self.is_feel(node) || expr.as_literal().is_some() => expr,
            result => {
                if let (Err(cause), true) = (result, self.is_mistake(node, &text)) {
                    self.graph.report(Code::SyntaxError, Some(label), span, format!("`{label}` is not FEEL: {cause}"));
                }
                Expr::Unknown(normalize(&text))
            }
        }
    }

    fn context(&mut self, node: Node, label: &Text) -> Expr {
        let (mut entries, mut result) = (Vec::new(), None);
        for entry in xml::children(node, "contextEntry") {
            let Some(variable) = xml::child(entry, "variable") else {
                result = Some(Box::new(self.part(Some(entry), label)));
                continue;
            };
            let name = name_of(variable);
            let value = self.part(Some(entry), &format!("{label}.{name}").into());
            self.names.add(&name);
            entries.push(Entry { name, span: Some(self.span(xml::name_place(variable))), value });
        }
        entries.iter().for_each(|entry| self.names.remove(&entry.name));
        Expr::Context(entries, result)
    }
}

fn name_of(node: Node) -> Text {
    normalize(xml::attribute(node, "name").unwrap_or_default())
}
