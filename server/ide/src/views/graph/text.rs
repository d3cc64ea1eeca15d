//! The formats that leave the layout to another program. Nodes go by number, so users' text is only ever a label.

use std::io::{self, Write};

use itertools::Itertools;

use super::drawing::Kind;
use super::palette::printable;
use super::{Drawing, Node};

impl Drawing {
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph rules {{\n  rankdir=LR\n  node [fontname=\"sans-serif\"]")?;
        for (index, node) in self.nodes.iter().enumerate() {
            let shape = match node.kind {
                Kind::Finding => "style=\"filled,rounded\" shape=box",
                Kind::Hypothesis => "style=filled shape=ellipse",
                Kind::Class => "style=filled shape=ellipse peripheries=2",
                Kind::Rule | Kind::Operator | Kind::Test => "style=filled shape=box",
            };
            let (label, (_, it)) = (lines(node).map(|line| for_dot(&line)).join("\\n"), node.marks.look());
            let colours = format!("color=\"{}\" fillcolor=\"{}\" fontcolor=\"{}\"", it.line, it.fill, it.text);
            writeln!(out, "  n{index} [label=\"{label}\" {shape} {colours}]")?;
        }
        for edge in &self.edges {
            let style = if edge.is_dashed { " style=dashed" } else { "" };
            writeln!(out, "  n{} -> n{} [color=\"{}\"{style}]", edge.from, edge.to, edge.marks.look().1.line)?;
        }
        writeln!(out, "}}")
    }

    pub fn write_mermaid(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "flowchart LR")?;
        // Unmarked nodes keep the colours of the page that shows them.
        let look = |node: &Node| Some(node.marks.look()).filter(|(class, _)| *class != "plain");
        for (index, node) in self.nodes.iter().enumerate() {
            let (open, close) = match node.kind {
                Kind::Finding => ("(", ")"),
                Kind::Hypothesis => ("([", "])"),
                Kind::Class => ("{{", "}}"),
                Kind::Rule | Kind::Operator | Kind::Test => ("[", "]"),
            };
            let label = lines(node).map(|line| for_mermaid(&line)).join("<br>");
            let class = look(node).map(|(class, _)| format!(":::{class}")).unwrap_or_default();
            writeln!(out, "  n{index}{open}\"{label}\"{close}{class}")?;
        }
        for edge in &self.edges {
            writeln!(out, "  n{} {} n{}", edge.from, if edge.is_dashed { "-.->" } else { "-->" }, edge.to)?;
        }
        for (class, it) in self.nodes.iter().filter_map(look).unique_by(|(class, _)| *class) {
            writeln!(out, "  classDef {class} stroke:{},fill:{},color:{}", it.line, it.fill, it.text)?;
        }
        Ok(())
    }
}

fn lines(node: &Node) -> impl Iterator<Item = String> {
    node.caption.iter().chain([&node.label]).map(|line| printable(line))
}

/// Graphviz reads entities in labels, and escapes such as `\N`.
fn for_dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Mermaid reads labels as Markdown and HTML, so punctuation is written as entity codes. Inside a word, `_` and `.`
/// mean nothing to either.
fn for_mermaid(text: &str) -> String {
    let spell = |(before, letter, after): (char, char, char)| {
        let is_inside = before.is_alphanumeric() && after.is_alphanumeric() && "_.".contains(letter);
        match letter.is_alphanumeric() || " =,".contains(letter) || is_inside {
            true => letter.to_string(),
            false => format!("#{};", u32::from(letter)),
        }
    };
    format!(" {text} ").chars().tuple_windows().map(spell).collect()
}
