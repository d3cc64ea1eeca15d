//! What each word of a statement refers to.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use rulelens_model::{NameId, Span, Text, Type, Value};

use crate::Program;
use crate::document::Slot;
use crate::lower::Scope;
use crate::names::{Claim, Meaning};
use crate::token::sets::RELATIONS;
use crate::tree::{Form, Head, Ref, Shape, Statement, TypeForm};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A finding, hypothesis or class, or a word that should be one.
    Name(NameId),
    Let(NameId),
    /// Each kind of statement has labels of its own.
    Label(Head, Text),
    /// A word that a name can hold. Names that are declared together share theirs, under the first of them.
    Value(NameId, Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Declares,
    Concludes,
    Tests,
    /// In the `given` of a test.
    Gives,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub usage: Usage,
    /// With any backticks or quotes.
    pub span: Span,
}

impl Program {
    /// The word that holds the offset, or ends there.
    pub fn symbol_at(&self, path: &Path, offset: usize) -> Option<Occurrence> {
        let slot = self.document(path)?.slot_at(offset)?;
        let offset = (offset - slot.origin()) as u32;
        self.occurrences_in(slot).into_iter().rfind(|it| (it.span.start..=it.span.end).contains(&offset))
    }

    /// In every file, in source order.
    pub fn occurrences(&self, symbol: &Symbol) -> Vec<Occurrence> {
        let Scope { base, names, .. } = self.scope();
        let (anchors, symbol) = match symbol {
            Symbol::Name(word) | Symbol::Let(word) => (names.mentions(*word), symbol.clone()),
            Symbol::Label(head, label) => (names.claimants(&Claim::Label(*head, label.clone())), symbol.clone()),
            Symbol::Value(name, word) => {
                let anchors = base.lookup(word).map_or(&[][..], |word| names.mentions(word));
                (anchors, Symbol::Value(self.first_declared_with(*name), word.clone()))
            }
        };
        let slots = anchors
            .iter()
            .sorted_by_cached_key(|&&anchor| self.position(anchor))
            .filter_map(|&anchor| self.slot(anchor));
        slots.flat_map(|(_, slot)| self.occurrences_in(slot)).filter(|occurrence| occurrence.symbol == symbol).collect()
    }

    /// Every word of the statements that overlap some bytes, in order.
    pub fn occurrences_near(&self, path: &Path, bytes: Range<usize>) -> impl Iterator<Item = Occurrence> {
        let slots = self.document(path).map_or(&[][..], |document| document.slots_in(bytes));
        slots.iter().flat_map(|slot| self.occurrences_in(slot))
    }

    fn first_declared_with(&self, name: NameId) -> NameId {
        let scope = self.scope();
        let declaration = scope.names.definer(name).and_then(|definer| self.slot(definer.anchor));
        declaration
            .and_then(|(_, slot)| scope.lookup(&slot.statement, slot.statement.targets().next()?))
            .unwrap_or(name)
    }

    /// In the order of the text.
    pub(super) fn occurrences_in(&self, slot: &Slot) -> Vec<Occurrence> {
        let (scope, statement) = (self.scope(), &*slot.statement);
        let pairs = pairs(statement);
        let (mut usages, owners) = (usages(statement), owners(scope, statement, &pairs));
        for (name, value) in pairs.into_iter().filter(|&(_, value)| owners[value as usize].is_some()) {
            usages[value as usize] = usages[name as usize];
        }
        let occurrence = |node: Ref| {
            let symbol = match (statement[node].shape, owners[node as usize]) {
                (Shape::Label, _) => Symbol::Label(slot.head, statement.spelling(node).into()),
                (_, Some(owner)) => Symbol::Value(self.first_declared_with(owner), statement.spelling(node).into()),
                (Shape::Word, _) if !statement.is_verdict(node) => {
                    let word = scope.lookup(statement, node)?;
                    match scope.names.meaning(word) {
                        Meaning::Let => Symbol::Let(word),
                        Meaning::Nothing if statement.is_broken() => return None,
                        _ => Symbol::Name(word),
                    }
                }
                _ => return None,
            };
            Some(Occurrence { symbol, usage: usages[node as usize], span: statement[node].extent.span(slot.anchor) })
        };
        (0..statement.nodes.len() as Ref).filter_map(occurrence).collect()
    }
}

fn usages(statement: &Statement) -> Vec<Usage> {
    let declares = matches!(statement.head(), Head::Declaration(_));
    let mut usages = vec![if declares { Usage::Declares } else { Usage::Tests }; statement.nodes.len()];
    let mut mark = |node: Ref, usage| usages[node as usize] = usage;
    let target_usage = match statement.head() {
        Head::Rule | Head::Default => Usage::Concludes,
        _ => Usage::Declares,
    };
    statement.targets().for_each(|target| mark(target, target_usage));
    statement.label.into_iter().for_each(|label| mark(label, Usage::Declares));
    if let Form::Test { given, .. } = statement.form {
        statement.assignments(given).for_each(|given| mark(given.name, Usage::Gives));
    }
    usages
}

/// For each node that is a value, the name that it is a value of.
fn owners(scope: Scope<'_>, statement: &Statement, pairs: &[(Ref, Ref)]) -> Vec<Option<NameId>> {
    let mut owners = vec![None; statement.nodes.len()];
    let owner = |subject: Ref, value: Ref| {
        let is_word = |node: Ref| statement[node].shape == Shape::Word;
        (is_word(subject) && (is_word(value) || statement[value].shape == Shape::Text)).then_some(())?;
        let (name, word) = (scope.lets.original(scope.lookup(statement, subject)?), scope.lookup(statement, value)?);
        let profile = scope.names.profile(name)?;
        let is_free = !is_word(value) || *scope.names.meaning(word) == Meaning::Nothing;
        let takes_any = matches!(profile.ty, None | Some(Type::Any | Type::Listed(_)));
        (profile.place_of(&Value::Text(scope.base.text(word).clone())).is_some() || (is_free && takes_any))
            .then_some(name)
    };
    for &(subject, value) in pairs {
        if owners[subject as usize].is_none() {
            owners[value as usize] = owners[value as usize].or_else(|| owner(subject, value));
        }
    }
    owners
}

/// Each node that may be a value, after the one whose value it would be.
fn pairs(statement: &Statement) -> Vec<(Ref, Ref)> {
    match statement.form {
        Form::Declaration { names, ty: TypeForm::Listed(values), .. } => {
            statement.list(values).iter().map(|&value| (statement.list(names)[0], value)).collect()
        }
        Form::Broken { .. } => {
            let between = |&(left, right): &(Ref, Ref)| {
                let text =
                    &statement.code()[statement[left].extent.end as usize..statement[right].extent.start as usize];
                crate::token::lex(text).next().is_some_and(|sign| RELATIONS.has(sign.kind))
            };
            statement.words().tuple_windows().filter(between).collect()
        }
        _ => {
            let of_node = |node: &crate::tree::Node| match node.shape {
                Shape::Infix(sign, left, right) if RELATIONS.has(sign) => statement.compared_pairs(left, right),
                Shape::Assign(name, value) => {
                    statement.members(&value).iter().map(|&it| (name, statement.bare(it))).collect()
                }
                _ => Vec::new(),
            };
            statement.nodes.iter().flat_map(of_node).collect()
        }
    }
}
