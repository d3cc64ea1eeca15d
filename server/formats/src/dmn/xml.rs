//! XML, whatever its namespaces. A document type declaration is refused, so no entity is ever expanded or fetched.

use std::ops::Range;

use roxmltree::{Document, Error, Node};

/// The document, or where and why it is none.
pub fn parse(text: &str) -> Result<Document<'_>, (Range<usize>, String)> {
    Document::parse(text).map_err(|error| {
        let position = error.pos();
        let line_start: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let column: usize = text[line_start..].chars().take(position.col as usize - 1).map(char::len_utf8).sum();
        let (start, cause) = match error {
            Error::DtdDetected => (
                text.find("<!DOCTYPE").unwrap_or(0),
                "a document type declaration is not read, nor are its entities: remove it".into(),
            ),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                (text.trim_end().rfind('<').unwrap_or(0), "the XML ends before all its elements are closed".into())
            }
            _ => (line_start + column, format!("malformed XML: {error}").replace(&format!(" at {position}"), "")),
        };
        let length = text[start..].find(['>', '\n', '\r']).unwrap_or(text.len() - start);
        (start..start + length, cause)
    })
}

pub fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'i>(node: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> + Clone {
    node.children().filter(move |child| tag(*child) == name)
}

pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &'a str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}

/// In any namespace. A blank one counts as absent.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|own| own.name() == name).map(|own| own.value().trim()).filter(|value| !value.is_empty())
}

/// An element's text, which comments may interrupt.
pub fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|part| part.text()).collect()
}

pub fn opening_tag(node: Node) -> Range<usize> {
    let from = node.attributes().next_back().map_or(node.range().start, |last| last.range().end);
    let rest = &node.document().input_text()[from..];
    node.range().start..from + rest.find('>').map_or(0, |place| place + 1)
}

/// Where the element's text is written, without the white space and CDATA marks round it.
pub fn content(node: Node) -> Range<usize> {
    let (source, start) = (node.document().input_text(), opening_tag(node).end);
    let inner = &source[start..node.range().end];
    let inner = inner[..inner.rfind("</").unwrap_or(0)].trim();
    let inner = inner.strip_prefix("<![CDATA[").and_then(|it| it.strip_suffix("]]>")).map_or(inner, str::trim);
    let start = start + source[start..].find(inner).unwrap_or(0);
    start..start + inner.len()
}

/// The value of its `name`, or else its opening tag.
pub fn name_place(node: Node) -> Range<usize> {
    let name = node.attributes().find(|own| own.name() == "name" && !own.value().is_empty());
    name.map_or_else(|| opening_tag(node), |name| name.range_value())
}
