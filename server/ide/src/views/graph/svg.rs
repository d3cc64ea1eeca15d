//! The drawing as a picture, laid out by dagre. The editor's graph view shows this very picture.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};
use itertools::Itertools;
use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use super::drawing::{Edge, Kind};
use super::palette::printable;
use super::{Drawing, Node};
use crate::{counted, shortened};

/// Beyond this the layout takes too long, and nobody could read the picture.
const MOST_EDGES: usize = 1000;
/// The layout gives an edge a node of its own in each column that it crosses.
const MOST_COLUMNS_CROSSED: usize = 5000;
/// The tooltip has all of a longer text.
const MOST_LETTERS: usize = 36;
const MARGIN: f64 = 12.0;
/// Of a letter of a monospace font, as a share of its size.
const LETTER_WIDTH: f64 = 0.61;
const LABEL_SIZE: f64 = 12.0;
const CAPTION_SIZE: f64 = 10.0;

impl Drawing {
    /// Each node's group has its place in [`Self::nodes`] as `data-node`, and its kind and marks as classes.
    pub fn svg(&self) -> Result<String, String> {
        if self.edges.len().max(self.nodes.len()) > MOST_EDGES {
            let (nodes, edges) = (counted(self.nodes.len(), "node"), counted(self.edges.len(), "edge"));
            return Err(format!("{nodes} and {edges} are too many for one picture, which holds {MOST_EDGES} of each"));
        }
        if self.columns_crossed() > MOST_COLUMNS_CROSSED {
            return Err("the chains of rules are too long for one picture".into());
        }
        let graph = self.layout();
        let placed = (0..self.nodes.len()).filter_map(|index| graph.node(&index.to_string())).collect_vec();
        let route = |edge: &Edge| {
            let route = graph.edge(&edge.from.to_string(), &edge.to.to_string(), None)?;
            let [_, bends @ .., _] = route.points.as_slice() else { return None };
            let (start, end) = (side(placed[edge.from], bends.first()?), side(placed[edge.to], bends.last()?));
            Some([&[start], bends, &[end]].concat())
        };
        let corners = placed.iter().map(|it| Point::new(centre(it).x + it.width / 2.0, centre(it).y + it.height / 2.0));
        let extent = corners.chain(self.edges.iter().filter_map(route).flatten());
        let (width, height) = extent.fold((0.0, 0.0), |(x, y), it| (it.x.max(x), it.y.max(y)));
        let (width, height) = ((width + MARGIN).ceil(), (height + MARGIN).ceil());
        let edges = self.edges.iter().filter_map(|edge| draw_edge(edge, &route(edge)?)).join("\n");
        let nodes = self.nodes.iter().zip(placed).enumerate().map(|(index, (node, at))| draw_node(index, node, at));
        let nodes = nodes.format("\n");
        Ok(format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect class="paper" width="100%" height="100%" fill="#ffffff"/>
<g class="drawing" font-family="monospace" font-size="{LABEL_SIZE}" text-anchor="middle">
{edges}
{nodes}
</g>
</svg>
"##
        ))
    }

    /// By all edges together, with each node as far to the right as it can be.
    fn columns_crossed(&self) -> usize {
        let mut columns = vec![None; self.nodes.len()];
        let lengths = self
            .edges
            .iter()
            .map(|edge| self.column(edge.from, &mut columns).abs_diff(self.column(edge.to, &mut columns)));
        lengths.sum()
    }

    /// Counted from the right. [`MOST_EDGES`] bounds the recursion, and a cycle ends where it was entered.
    fn column(&self, node: usize, columns: &mut [Option<usize>]) -> usize {
        if let Some(column) = columns[node] {
            return column;
        }
        columns[node] = Some(0);
        let onward = self.edges.iter().filter(|edge| edge.from == node);
        let column = onward.map(|edge| self.column(edge.to, columns) + 1).max().unwrap_or(0);
        *columns[node].insert(column)
    }

    fn layout(&self) -> Graph<NodeLabel, EdgeLabel> {
        let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
        for (index, node) in self.nodes.iter().enumerate() {
            let width = |text: &str, size: f64| fitted(text).width() as f64 * size * LETTER_WIDTH;
            let caption = node.caption.as_deref().map_or(0.0, |caption| width(caption, CAPTION_SIZE));
            let width = (width(&node.label, LABEL_SIZE).max(caption) + 20.0).ceil();
            let height = if node.caption.is_some() { 36.0 } else { 24.0 };
            graph.set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for edge in &self.edges {
            graph.set_edge(edge.from.to_string(), edge.to.to_string(), Some(EdgeLabel::default()), None);
        }
        let spacing = LayoutOptions { nodesep: 12.0, edgesep: 8.0, ranksep: 44.0, ..LayoutOptions::default() };
        if !self.nodes.is_empty() {
            let options = LayoutOptions { rankdir: RankDir::LR, marginx: MARGIN, marginy: MARGIN, ..spacing };
            dagre::layout(&mut graph, Some(options));
        }
        graph
    }
}

fn centre(placed: &NodeLabel) -> Point {
    Point::new(placed.x.unwrap_or_default(), placed.y.unwrap_or_default())
}

/// An edge that ended at the top or bottom would cut through the nodes above or below.
fn side(placed: &NodeLabel, towards: &Point) -> Point {
    let centre = centre(placed);
    Point::new(centre.x + (placed.width / 2.0).copysign(towards.x - centre.x), centre.y)
}

fn fitted(text: &str) -> String {
    shortened(&printable(text), MOST_LETTERS)
}

fn draw_node(index: usize, node: &Node, placed: &NodeLabel) -> String {
    let (Point { x, y }, width, height) = (centre(placed), placed.width, placed.height);
    let (kind, radius, weight) = match node.kind {
        Kind::Finding => ("finding", 6.0, 1.0),
        Kind::Hypothesis => ("hypothesis", height / 2.0, 1.0),
        Kind::Class => ("class", height / 2.0, 2.5),
        Kind::Rule => ("rule", 0.0, 1.0),
        Kind::Operator => ("operator", 0.0, 1.0),
        Kind::Test => ("test", 0.0, 1.0),
    };
    let (look, colours) = node.marks.look();
    let classes = ["node", kind, look].into_iter().chain(node.marks.is_focus.then_some("focus")).join(" ");
    let tooltip = node.caption.iter().chain([&node.label]).chain(&node.notes).map(|line| printable(line)).join("\n");
    let text = |class: &str, size: f64, y: f64, text: &str| {
        let (text, fill) = (escape(fitted(text)), colours.text);
        format!(r#"<text class="{class}" y="{y}" font-size="{size}" fill="{fill}">{text}</text>"#)
    };
    let texts = match &node.caption {
        Some(caption) => text("caption", CAPTION_SIZE, -4.0, caption) + &text("label", LABEL_SIZE, 11.0, &node.label),
        None => text("label", LABEL_SIZE, 4.0, &node.label),
    };
    let (left, top) = (-width / 2.0, -height / 2.0);
    let badge = node.marks.fault.map(|severity| {
        let (severity, right) = (severity.as_str(), -left - 2.0);
        format!(r#"<g class="fault {severity}" transform="translate({right} {top})"><circle r="7"/><text y="4">!</text></g>"#)
    });
    let shape = format!(
        r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" rx="{radius}" stroke-width="{weight}" stroke="{}" fill="{}"/>"#,
        colours.line, colours.fill
    );
    let (tooltip, badge) = (escape(tooltip), badge.unwrap_or_default());
    format!(
        r#"<g class="{classes}" data-node="{index}" transform="translate({x:.1} {y:.1})"><title>{tooltip}</title>{shape}{texts}{badge}</g>"#
    )
}

/// A curve that the route's bends pull on, with an arrowhead at its end.
fn draw_edge(edge: &Edge, route: &[Point]) -> Option<String> {
    let (start, [before, end]) = (route.first()?, route.last_chunk()?);
    let bends = route[1..].iter().tuple_windows().map(|(bend, next)| {
        format!("Q{:.1} {:.1} {:.1} {:.1}", bend.x, bend.y, bend.x.midpoint(next.x), bend.y.midpoint(next.y))
    });
    let tip = format!("{:.1} {:.1}", end.x, end.y);
    let path = format!("M{:.1} {:.1}{}L{tip}", start.x, start.y, bends.format(""));
    let angle = (end.y - before.y).atan2(end.x - before.x).to_degrees();
    let ((look, colours), dashes) = (edge.marks.look(), if edge.is_dashed { r#" stroke-dasharray="4 3""# } else { "" });
    let line = format!(r#"<path d="{path}" fill="none" stroke="currentColor"{dashes}/>"#);
    let head =
        format!(r#"<path d="M0 0L-6 -3V3Z" fill="currentColor" transform="translate({tip}) rotate({angle:.0})"/>"#);
    Some(format!(r#"<g class="edge {look}" color="{}">{line}{head}</g>"#, colours.line))
}
