//! Each `let`, lowered once. Its users refer to the result.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::graph::DiGraph;
use rulelens_model::{Message, NameId, RuleBase, Value};
use rustc_hash::FxHashMap;

use super::drafts::{DraftId, Drafts};
use super::terms::Term;
use super::{Lowerer, Outcome, Scope, Stop};
use crate::fault::{Fault, excerpt};
use crate::limits::MAX_TOTAL_EXPANSION;
use crate::names::{Meaning, Names};
use crate::token::Kind;
use crate::token::sets::COMPARISONS;
use crate::tree::{Form, Ref, Shape, Statement};

#[derive(Clone, Default)]
pub(crate) struct Lets(FxHashMap<NameId, Definition>);

#[derive(Clone)]
struct Definition {
    statement: Arc<Statement>,
    expansion: Outcome<Expansion>,
    /// Known even when it is refused for being used too often.
    size: usize,
    is_overused: bool,
}

#[derive(Clone)]
pub(super) struct Expansion {
    pub term: Term,
    pub drafts: Drafts,
}

impl Lets {
    pub(super) fn expansion(&self, name: NameId) -> Outcome<&Expansion> {
        self.0.get(&name).and_then(|definition| definition.expansion.as_ref().ok()).ok_or(Stop::Silent)
    }

    pub(super) fn root(&self, name: NameId) -> (&Drafts, DraftId) {
        let expansion = self.expansion(name).ok().and_then(|it| Some((&it.drafts, it.term.draft()?)));
        expansion.expect("a draft refers only to a `let` that has nodes")
    }

    pub(super) fn stop(&self, name: NameId) -> Option<Stop> {
        self.0.get(&name)?.expansion.as_ref().err().cloned()
    }

    /// The word that a `let` is just another name for; otherwise the word itself.
    pub fn original(&self, word: NameId) -> NameId {
        match self.expansion(word) {
            Ok(&Expansion { term: Term::Word(original), .. }) => original,
            _ => word,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = NameId> {
        self.0.keys().copied()
    }

    pub fn statement(&self, name: NameId) -> Option<&Statement> {
        self.0.get(&name).map(|definition| &*definition.statement)
    }

    /// Whether the number of its users has crossed the limit, in either direction.
    pub fn has_crossed_limit(&self, name: NameId, names: &Names) -> bool {
        self.0.get(&name).is_some_and(|it| it.is_overused != is_overused(it.size, name, names))
    }

    pub fn remove(&mut self, name: NameId) {
        self.0.remove(&name);
    }

    /// Lowers these again, each after those that it uses. Every `let` that uses one of them must be among them.
    pub fn define(&mut self, definitions: Vec<(NameId, Arc<Statement>)>, base: &RuleBase, names: &Names) {
        let mut graph = DiGraph::<(NameId, Arc<Statement>), ()>::new();
        let vertices: FxHashMap<_, _> = definitions.into_iter().map(|entry| (entry.0, graph.add_node(entry))).collect();
        for user in graph.node_indices() {
            let used = used_lets(&graph[user].1, base, names).filter_map(|name| vertices.get(&name)).collect_vec();
            used.into_iter().for_each(|&used| _ = graph.add_edge(user, used, ()));
        }
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let is_cycle = component.len() > 1 || graph.contains_edge(component[0], component[0]);
            let members = component.iter().map(|&member| &graph[member]).sorted_by_key(|(name, _)| base.text(*name));
            let members = members.collect_vec();
            for (index, &(name, statement)) in members.iter().enumerate() {
                let lowered = match (is_cycle, index) {
                    (false, _) => lower(statement, Scope { base, names, lets: self }),
                    (true, 0) => {
                        Err(cycle_fault(statement, members.iter().map(|(name, _)| &**base.text(*name))).into())
                    }
                    (true, _) => Err(Stop::Silent),
                };
                let size = lowered.as_ref().ok().and_then(|it| Some(it.drafts.get(it.term.draft()?).size)).unwrap_or(0);
                let is_overused = is_overused(size, *name, names);
                let expansion = if is_overused { Err(overuse_fault(statement).into()) } else { lowered };
                self.0.insert(*name, Definition { statement: statement.clone(), expansion, size, is_overused });
            }
        }
    }
}

fn is_overused(size: usize, name: NameId, names: &Names) -> bool {
    size * names.mentions(name).len() > MAX_TOTAL_EXPANSION
}

fn lower(statement: &Statement, scope: Scope<'_>) -> Outcome<Expansion> {
    let Form::Let { value, .. } = statement.form else { return Err(Stop::Silent) };
    let mut lowerer = Lowerer::new(scope, statement, 0);
    lowerer.read_terms()?;
    let term = match lowerer.alias(value) {
        Some(word) => Term::Word(word),
        None => lowerer.operand(value, None)?.term,
    };
    term.draft().map_or(Ok(()), |root| lowerer.check_size(root))?;
    Ok(Expansion { term, drafts: lowerer.drafts })
}

fn fault_at_name(statement: &Statement, complaint: &str) -> Fault {
    let name = statement.targets().next().unwrap_or_default();
    Fault::mistyped(statement[name].extent, format!("{} {complaint}", excerpt(statement.source(name))))
}

fn cycle_fault<'a>(statement: &Statement, members: impl Iterator<Item = &'a str>) -> Fault {
    let others = Message::list(members.skip(1).map(excerpt)).render(|_| String::new());
    let way = if others.is_empty() { others } else { format!(", through {others}") };
    fault_at_name(statement, &format!("is defined in terms of itself{way}"))
}

fn overuse_fault(statement: &Statement) -> Fault {
    let complaint =
        format!("adds more than {MAX_TOTAL_EXPANSION} terms over all its uses. Conclude it with a rule instead");
    fault_at_name(statement, &complaint)
}

/// In `let late = stage = late`, the second `late` is a value.
fn used_lets(statement: &Statement, base: &RuleBase, names: &Names) -> impl Iterator<Item = NameId> {
    let word = |node: Ref| (statement[node].shape == Shape::Word).then(|| base.lookup(&statement.spelling(node)))?;
    let lists = move |subject: Ref, value: Ref| {
        let value = Value::Text(base.text(word(value)?).clone());
        names.profile(word(subject)?)?.place_of(&value)
    };
    let mut is_use = vec![!statement.is_broken(); statement.nodes.len()];
    statement.targets().for_each(|name| is_use[name as usize] = false);
    for node in &statement.nodes {
        if let Shape::Infix(operator, left, right) = node.shape
            && (COMPARISONS.has(operator) || operator == Kind::In)
        {
            for (subject, value) in statement.compared_pairs(left, right) {
                is_use[value as usize] &= lists(subject, value).is_none();
            }
        }
    }
    let words = statement.words().filter(move |&node| is_use[node as usize]).filter_map(word);
    words.filter(|&name| *names.meaning(name) == Meaning::Let)
}

impl Statement {
    /// Each operand of a comparison, `in` or assignment, after the one whose type it may be a value of.
    pub(crate) fn compared_pairs(&self, left: Ref, right: Ref) -> Vec<(Ref, Ref)> {
        let left = match self[left].shape {
            Shape::Infix(operator, _, middle) if COMPARISONS.has(operator) => self.bare(middle),
            _ => self.bare(left),
        };
        let ends = self.members(&right).iter().flat_map(|&member| match self[self.bare(member)].shape {
            Shape::Infix(Kind::Dots, low, high) => [low, high],
            _ => [member, member],
        });
        ends.dedup().map(|end| self.bare(end)).flat_map(|end| [(left, end), (end, left)]).collect()
    }
}
