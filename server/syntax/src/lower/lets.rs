//! Each `let`, lowered once. Its users refer to the result.

use std::cmp::Reverse;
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
use crate::token::sets::RELATIONS;
use crate::tree::{Form, Ref, Shape, Statement};

#[derive(Clone, Default)]
pub(crate) struct Lets {
    definitions: FxHashMap<NameId, Definition>,
    /// The one that adds most, while all together add too much. None that has nodes can be used then.
    overused: Option<NameId>,
}

#[derive(Clone)]
struct Definition {
    statement: Arc<Statement>,
    expansion: Outcome<Expansion>,
    /// The nodes that each use adds.
    size: usize,
}

#[derive(Clone)]
pub(super) struct Expansion {
    pub term: Term,
    pub drafts: Drafts,
}

impl Lets {
    pub(super) fn expansion(&self, name: NameId) -> Outcome<&Expansion> {
        let usable = self.definitions.get(&name).filter(|definition| self.overused.is_none() || definition.size == 0);
        usable.and_then(|definition| definition.expansion.as_ref().ok()).ok_or(Stop::Silent)
    }

    pub(super) fn root(&self, name: NameId) -> (&Drafts, DraftId) {
        let expansion = self.expansion(name).ok().and_then(|it| Some((&it.drafts, it.term.draft()?)));
        expansion.expect("a draft refers only to a `let` that has nodes")
    }

    pub(super) fn stop(&self, name: NameId) -> Option<Stop> {
        match self.definitions.get(&name)? {
            Definition { expansion: Err(stop), .. } => Some(stop.clone()),
            Definition { statement, .. } if self.overused == Some(name) => Some(overuse_fault(statement).into()),
            _ => self.expansion(name).err(),
        }
    }

    /// The word that a `let` is just another name for; otherwise the word itself.
    pub fn original(&self, word: NameId) -> NameId {
        match self.expansion(word) {
            Ok(&Expansion { term: Term::Word(original), .. }) => original,
            _ => word,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = NameId> {
        self.definitions.keys().copied()
    }

    pub fn statement(&self, name: NameId) -> Option<&Statement> {
        self.definitions.get(&name).map(|definition| &*definition.statement)
    }

    pub fn remove(&mut self, name: NameId) {
        self.definitions.remove(&name);
    }

    /// Lowers these again, each after those that it uses. Every `let` that uses one of them must be among them.
    /// True if that bears on the users of all the others too.
    pub fn define(&mut self, definitions: Vec<(NameId, Arc<Statement>)>, base: &RuleBase, names: &Names) -> bool {
        let was_overused = self.overused.take();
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
                self.definitions.insert(*name, Definition { statement: statement.clone(), expansion: lowered, size });
            }
        }
        let added = self.definitions.iter().map(|(&name, it)| (it.size * names.mentions_outside_lets(name), name));
        if added.clone().map(|(nodes, _)| nodes).sum::<usize>() > MAX_TOTAL_EXPANSION {
            self.overused = added.max_by_key(|&(nodes, name)| (nodes, Reverse(base.text(name)))).map(|(_, name)| name);
        }
        self.overused != was_overused
    }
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
    let others = Message::list_text(members.skip(1).map(excerpt));
    let way = if others.is_empty() { others } else { format!(", through {others}") };
    fault_at_name(statement, &format!("is defined in terms of itself{way}"))
}

fn overuse_fault(statement: &Statement) -> Fault {
    let complaint = format!(
        "is used so often that `let` adds more than {MAX_TOTAL_EXPANSION} terms in all. Conclude it with a rule instead"
    );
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
            && RELATIONS.has(operator)
        {
            for (subject, value) in statement.compared_pairs(left, right) {
                is_use[value as usize] &= lists(subject, value).is_none();
            }
        }
    }
    let words = statement.words().filter(move |&node| is_use[node as usize]).filter_map(word);
    words.filter(|&name| *names.meaning(name) == Meaning::Let)
}
