//! Inputs, decisions, business knowledge models and decision services, and what each requires.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use roxmltree::Node;
use rulelens_model::{Code, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::boxed::Reader;
use super::imports::qualified;
use super::types::Types;
use super::{Body, Element, Graph, span};
use crate::dmn::feel::{Entry, Expr, Lambda, Names, normalize};
use crate::dmn::xml;

const TAGS: [&str; 4] = ["inputData", "decision", "businessKnowledgeModel", "decisionService"];
/// The engines that hand a decision all the variables of the process that calls it.
const OPEN_ENGINES: [&str; 4] = ["camunda", "flowable", "operaton", "activiti"];

/// Finds an element by an `href`.
struct Ids<'a> {
    namespaces: Vec<Option<&'a str>>,
    elements: FxHashMap<(usize, &'a str), usize>,
}

impl Ids<'_> {
    fn find(&self, document: usize, reference: Node) -> Option<usize> {
        let href = xml::attribute(reference, "href")?;
        let (namespace, id) = href.rsplit_once('#').unwrap_or(("", href));
        let home = self.namespaces.iter().position(|own| *own == Some(namespace)).unwrap_or(document);
        self.elements.get(&(home, id)).copied()
    }
}

pub fn read<'a>(graph: &mut Graph, roots: &[Option<Node<'a, 'a>>]) {
    let mut types = Types::new(graph, roots);
    let namespaces = roots.iter().map(|root| xml::attribute((*root)?, "namespace")).collect();
    let (mut ids, mut nodes) = (Ids { namespaces, elements: FxHashMap::default() }, Vec::new());
    let roots = roots.iter().enumerate().filter_map(|(document, root)| Some((document, (*root)?))).collect_vec();
    for &(document, root) in &roots {
        graph.documents[document].is_open = OPEN_ENGINES.iter().any(|engine| is_for(root, engine))
            || xml::child(root, "inputData").is_none() && xml::child(root, "itemDefinition").is_none();
        for node in root.children().filter(|node| TAGS.contains(&xml::tag(*node))) {
            ids.elements.extend(xml::attribute(node, "id").map(|id| ((document, id), nodes.len())));
            nodes.push(node);
            declare(graph, document, node, &mut types);
        }
    }
    see_imports(graph);
    // Members and outputs are named in other elements, and in other documents, than their own.
    let mut names = Names::default();
    let members = roots.iter().flat_map(|(_, root)| root.descendants());
    let members = members.filter(|node| matches!(xml::tag(*node), "itemComponent" | "output" | "column"));
    let members = members.filter_map(|node| xml::attribute(node, "name")).map(normalize);
    let visible = graph.documents.iter().flat_map(|document| document.visible.keys().cloned());
    members.chain(visible).unique().for_each(|name| names.add(&name));
    for (index, &node) in nodes.iter().enumerate() {
        let document = graph.elements[index].document;
        let references =
            node.children().filter(|it| xml::tag(*it).ends_with("Requirement")).flat_map(|it| it.children());
        let references = references.filter(|it| xml::tag(*it) != "requiredAuthority");
        graph.elements[index].requires = references.filter_map(|it| ids.find(document, it)).collect();
        let label = qualified(&graph.documents[document].prefix, &graph.elements[index].name);
        let language = node.parent().and_then(|root| xml::attribute(root, "expressionLanguage"));
        let (types, names, texts) = (&mut types, &mut names, Vec::new());
        let mut reader = Reader { graph, types, names, document, language, depth: 0, texts };
        let (body, mut texts) = (body(&mut reader, node, &label).unwrap_or(Body::Given), reader.texts);
        texts.sort_by_key(|text| text.start);
        (graph.elements[index].body, graph.elements[index].texts) = (body, texts);
    }
    for (index, &node) in nodes.iter().enumerate().filter(|(_, node)| xml::tag(**node) == "decisionService") {
        service(graph, &ids, index, node);
    }
}

/// Whether the model's namespaces name this engine.
pub fn is_for(root: Node, engine: &str) -> bool {
    root.namespaces().map(|own| own.uri()).chain(xml::attribute(root, "namespace")).any(|uri| uri.contains(engine))
}

fn declare(graph: &mut Graph, document: usize, node: Node, types: &mut Types) {
    let (id, variable) = (xml::attribute(node, "id"), xml::child(node, "variable"));
    let name = normalize(xml::attribute(node, "name").or(id).unwrap_or(xml::tag(node)));
    let element = Element {
        document,
        variable: variable.and_then(|it| xml::attribute(it, "name")).map_or_else(|| name.clone(), normalize),
        name: name.clone(),
        id: id.map(Text::from),
        span: span(document, xml::name_place(node)),
        doc: description(node),
        shape: types.of(document, variable),
        requires: Vec::new(),
        texts: Vec::new(),
        is_service: xml::tag(node) == "decisionService",
        body: Body::Given,
    };
    let own = &mut graph.documents[document];
    let is_repeat = own.visible.contains_key(&element.variable) && !own.is_open;
    for name in [&element.variable, &name] {
        own.visible.entry(name.clone()).or_insert(graph.elements.len());
    }
    if is_repeat {
        let message = format!("another element of this model is named `{}` too", element.variable);
        graph.report(Code::DuplicateName, Some(&name), element.span, message);
    }
    graph.elements.push(element);
}

pub fn description(node: Node) -> Option<Text> {
    Some(xml::text(xml::child(node, "description")?).trim().into()).filter(|text: &Text| !text.is_empty())
}

fn see_imports(graph: &mut Graph) {
    for document in &mut graph.documents {
        for (import, home) in &document.imports {
            for (index, element) in graph.elements.iter().enumerate().filter(|(_, it)| Some(it.document) == *home) {
                document.visible.entry(qualified(import, &element.variable)).or_insert(index);
            }
        }
    }
}

fn body(reader: &mut Reader, node: Node, label: &Text) -> Option<Body> {
    let Some(logic) = xml::child(node, "encapsulatedLogic") else {
        return reader.logic_in(node, label).map(Body::Decision);
    };
    let shapes = xml::children(logic, "formalParameter").map(|it| reader.types.of(reader.document, Some(it))).collect();
    Some(Body::Function(reader.function(logic, label, true), shapes))
}

/// A service is a function that works out its decisions one after the other.
fn service(graph: &mut Graph, ids: &Ids, index: usize, node: Node) {
    let document = graph.elements[index].document;
    let listed = |tags: &[&'static str]| {
        tags.iter()
            .flat_map(|tag| xml::children(node, tag))
            .filter_map(|it| ids.find(document, it))
            .unique()
            .collect_vec()
    };
    let (given, outputs) = (listed(&["inputData", "inputDecision"]), listed(&["outputDecision"]));
    let elements = &graph.elements;
    let (mut inner, mut pending) = (FxHashSet::default(), outputs.clone());
    while let Some(next) = pending.pop() {
        if matches!(elements[next].body, Body::Decision(_)) && !given.contains(&next) && inner.insert(next) {
            pending.extend(&elements[next].requires);
        }
    }
    let inner = inner.into_iter().sorted().collect_vec();
    let order = sorted_by_need(&inner, |element| &elements[element].requires).concat();
    let entries = order.iter().filter_map(|&decision| match &elements[decision].body {
        Body::Decision(logic) => {
            Some(Entry { name: elements[decision].variable.clone(), span: None, value: logic.clone() })
        }
        _ => None,
    });
    let variable = |element: &usize| elements[*element].variable.clone();
    let result = match outputs.as_slice() {
        [only] => Expr::Name(variable(only)),
        all => Expr::Record(all.iter().map(|output| (variable(output), Expr::Name(variable(output)))).collect(), false),
    };
    let name = Some(qualified(&graph.documents[document].prefix, &elements[index].name));
    let body = Expr::Context(entries.collect(), Some(Box::new(result)));
    let function = Expr::Function(Arc::new(Lambda { name, parameters: given.iter().map(variable).collect(), body }));
    let needs = inner.iter().flat_map(|&decision| &elements[decision].requires).copied();
    let needs = needs.filter(|need| !given.contains(need) && inner.binary_search(need).is_err()).collect();
    let service = &mut graph.elements[index];
    (service.requires, service.body) = (needs, Body::Function(function, Vec::new()));
}

/// The ascending `members` in groups, each after those that it requires. A group of several is a cycle.
pub fn sorted_by_need<'r>(members: &[usize], requires: impl Fn(usize) -> &'r Vec<usize>) -> Vec<Vec<usize>> {
    // The search starts from the last node, so adding them backwards keeps unrelated members in their order.
    let mut needs = DiGraph::<usize, (), usize>::default();
    let mut nodes = members.iter().rev().map(|&member| needs.add_node(member)).collect_vec();
    nodes.reverse();
    for (&member, &node) in members.iter().zip(&nodes) {
        let needed = requires(member).iter().filter_map(|need| members.binary_search(need).ok());
        needed.for_each(|need| _ = needs.add_edge(node, nodes[need], ()));
    }
    kosaraju_scc(&needs).into_iter().map(|group| group.into_iter().map(|node| needs[node]).sorted().collect()).collect()
}
