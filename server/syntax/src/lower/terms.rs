//! What a piece of an expression stands for, and how it is read as a condition or a value.

use itertools::Itertools;
use rulelens_model::{Expr, NameId, Type, Value, ValueSet, nearest};

use super::drafts::{Body, Draft, DraftId};
use super::{Lowerer, Outcome, Stop};
use crate::fault::{Fault, excerpt};
use crate::names::{Meaning, Profile, Sort};
use crate::print;
use crate::token::Kind;
use crate::tree::{Ref, Shape};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    /// A name, a `let` or a value, depending on what it stands beside.
    Word(NameId),
    Name(NameId),
    Constant(Value),
    Computed(DraftId, Option<Sort>),
    Condition(DraftId),
    Certainty(NameId),
    /// A list, a range or no expression at all. What holds it reads its parts.
    Structure,
}

impl Term {
    pub fn draft(&self) -> Option<DraftId> {
        match self {
            Self::Computed(draft, _) | Self::Condition(draft) => Some(*draft),
            _ => None,
        }
    }
}

/// A term that is neither a word nor a structure.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub term: Term,
    pub node: Ref,
}

impl<'a> Lowerer<'a> {
    pub(super) fn show(&self, node: Ref) -> String {
        excerpt(self.statement.source(node))
    }

    pub(super) fn mistyped(&self, node: Ref, complaint: impl AsRef<str>) -> Fault {
        Fault::mistyped(self.statement[node].extent, format!("{} {}", self.show(node), complaint.as_ref()))
    }

    pub(super) fn word(&self, node: Ref) -> Option<NameId> {
        match self.terms[self.statement.bare(node) as usize] {
            Term::Word(word) => Some(word),
            _ => None,
        }
    }

    /// The word at a node, seen through any `let` that is just another word.
    pub(super) fn alias(&self, node: Ref) -> Option<NameId> {
        let (word, is_let) = (self.word(node)?, |word| *self.scope.names.meaning(word) == Meaning::Let);
        Some(if is_let(word) { self.scope.lets.original(word) } else { word }).filter(|&word| !is_let(word))
    }

    pub(super) fn profile(&self, name: NameId) -> Option<&'a Profile> {
        self.scope.names.profile(name)
    }

    /// The word as a value that the type of `name` lists.
    pub(super) fn listed_value(&self, name: Option<NameId>, word: Option<NameId>) -> Option<Value> {
        let profile = self.profile(name?).filter(|profile| profile.listed().is_some())?;
        Some(Value::Text(self.scope.base.text(word?).clone())).filter(|value| profile.admits(value))
    }

    /// Reads a node that is compared with, or given to, the name `beside`.
    pub(super) fn operand(&mut self, node: Ref, beside: Option<NameId>) -> Outcome<Operand> {
        let node = self.statement.bare(node);
        let term = match &self.terms[node as usize] {
            &Term::Word(word) => self.resolve(word, node, beside)?,
            Term::Structure => {
                let noun =
                    if matches!(self.statement[node].shape, Shape::Infix(Kind::Dots, ..)) { "range" } else { "list" };
                return Err(self.mistyped(node, format!("is a {noun}, which belongs after `in`")).into());
            }
            term => term.clone(),
        };
        Ok(Operand { term, node })
    }

    fn resolve(&mut self, word: NameId, node: Ref, beside: Option<NameId>) -> Outcome<Term> {
        if let Some(value) = self.listed_value(beside, Some(word)) {
            return Ok(Term::Constant(value));
        }
        match (self.scope.names.meaning(word), beside) {
            (Meaning::Let, _) => {
                let expansion = self.scope.lets.expansion(word)?;
                let mut refer = |root| {
                    let size = expansion.drafts.get(root).size;
                    self.drafts.push_draft(Draft { body: Body::Let(word), extent: self.statement[node].extent, size })
                };
                match expansion.term {
                    Term::Computed(root, sort) => Ok(Term::Computed(refer(root), sort)),
                    Term::Condition(root) => Ok(Term::Condition(refer(root))),
                    Term::Word(original) => self.resolve(original, node, beside),
                    ref other => Ok(other.clone()),
                }
            }
            (Meaning::Nothing, Some(name)) => {
                let text = self.scope.base.text(word);
                match self.profile(name).and_then(|profile| profile.ty.as_ref()) {
                    None | Some(Type::Any) => Ok(Term::Constant(Value::Text(text.clone()))),
                    Some(Type::Listed(_)) => Err(self.not_a_value(name, node, text).unless_imported(true).into()),
                    Some(Type::YesNo) if truth_meant(text).is_some() => Err(self.not_a_value(name, node, text).into()),
                    Some(_) => Ok(Term::Name(word)),
                }
            }
            _ => Ok(Term::Name(word)),
        }
    }

    pub(super) fn not_a_value(&self, name: NameId, node: Ref, written: &str) -> Fault {
        const SHOWN: usize = 8;
        let profile = self.profile(name);
        let (holds, meant) = match profile.and_then(|profile| profile.ty.as_ref()) {
            Some(Type::Listed(values)) => {
                let more = if values.len() > SHOWN { " | …" } else { "" };
                let words =
                    values.iter().filter_map(|value| if let Value::Text(word) = value { Some(&**word) } else { None });
                (format!("{}{more}", values.iter().take(SHOWN).join(" | ")), nearest(written, words))
            }
            Some(Type::YesNo) => ("yes/no".into(), truth_meant(written)),
            Some(Type::Any) | None => ("a word".into(), None),
            Some(Type::Number(None, None)) => ("a number".into(), None),
            Some(Type::Date(None, None)) => ("a date, such as 2024-02-29".into(), None),
            Some(ty) => (ty.to_string(), None),
        };
        let is_inferred = profile.is_some_and(|profile| !profile.is_declared);
        let verb = if is_inferred { "elsewhere is" } else { "is" };
        let complaint = format!("is not a value of {}, which {verb} {holds}", excerpt(self.scope.base.text(name)));
        let is_written_here = self.statement.spelling(node) == written;
        self.mistyped(node, complaint)
            .suggesting(written, meant.filter(|_| is_written_here))
            .unless_imported(is_inferred)
    }

    pub(super) fn sort(&self, operand: &Operand) -> Option<Sort> {
        match &operand.term {
            Term::Name(name) => self.profile(*name)?.sort,
            Term::Constant(value) => Some(Sort::of(value)),
            Term::Computed(_, sort) => *sort,
            Term::Condition(_) => Some(Sort::YesNo),
            Term::Certainty(_) => Some(Sort::Number),
            Term::Word(_) | Term::Structure => None,
        }
    }

    /// Whether its type was only inferred, so that a declaration might change it.
    pub(super) fn is_inferred(&self, operand: &Operand) -> bool {
        matches!(operand.term, Term::Name(name) if self.profile(name).is_some_and(|profile| !profile.is_declared))
    }

    pub(super) fn value(&mut self, operand: &Operand) -> Outcome<DraftId> {
        let expr = match &operand.term {
            Term::Name(name) => Expr::Name(*name),
            Term::Constant(value) => Expr::Constant(value.clone()),
            Term::Computed(draft, _) => return Ok(*draft),
            &Term::Condition(draft) => match self.drafts.expr(draft) {
                Some(&Expr::Bool(truth)) => Expr::Constant(Value::Bool(truth)),
                _ => Expr::Truth(draft),
            },
            _ => {
                return Err(self
                    .mistyped(operand.node, "can only be compared with a number, as in `cf(x) >= 0.6`")
                    .into());
            }
        };
        Ok(self.push(expr, operand.node))
    }

    pub(super) fn condition(&mut self, node: Ref) -> Outcome<DraftId> {
        let operand = self.operand(node, None)?;
        let expr = match (&operand.term, self.sort(&operand)) {
            (Term::Condition(draft), _) => return Ok(*draft),
            (Term::Constant(Value::Bool(truth)), _) => Expr::Bool(*truth),
            (Term::Name(name), None | Some(Sort::YesNo)) => Expr::Test(*name, ValueSet::TRUE),
            _ => return Err(self.not_a_condition(&operand)),
        };
        Ok(self.push(expr, operand.node))
    }

    fn not_a_condition(&self, operand: &Operand) -> Stop {
        let Term::Name(name) = operand.term else {
            return self.mistyped(operand.node, "is a value, not a condition. Compare it with something").into();
        };
        let written = print::name(self.scope.base.text(name));
        let example = match self.profile(name).and_then(|profile| profile.listed()) {
            Some(values) => format!("= {}", print::listed(&values[0])),
            None if self.sort(operand) == Some(Sort::Words) => "= …".into(),
            None => "> …".into(),
        };
        let complaint =
            format!("is not yes/no. Test its value, as in `{written} {example}`, or write `known {written}`");
        self.mistyped(operand.node, complaint).into()
    }

    pub(super) fn push(&mut self, expr: Expr, node: Ref) -> DraftId {
        self.drafts.push(expr, self.statement[node].extent)
    }
}

fn truth_meant(word: &str) -> Option<&'static str> {
    match word.to_ascii_lowercase().as_str() {
        "yes" | "true" | "1" => Some("true"),
        "no" | "false" | "0" => Some("false"),
        _ => None,
    }
}
