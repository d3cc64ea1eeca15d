//! Conditions and values of the model as trees, which can be simplified, compared and used twice.

use rulelens_model::{Expr, Function, NameId, Node, NodeId, Nodes, Span, Value, ValueSet};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Bool(bool),
    Test(NameId, ValueSet),
    Known(NameId),
    Not(Box<Term>),
    /// All of them if the flag is set, and otherwise any.
    Join(bool, Vec<Term>),
    Holds(Function, Vec<Term>),
    Constant(Value),
    Name(NameId),
    Apply(Function, Vec<Term>),
    Truth(Box<Term>),
}

impl Term {
    pub fn negated(self) -> Self {
        match self {
            Self::Bool(truth) => Self::Bool(!truth),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Tests of one name are merged, since only plain tests are indexed and described as regions.
    pub fn join(all: bool, parts: Vec<Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        let mut tests: Vec<(NameId, bool, Vec<ValueSet>)> = Vec::new();
        for part in parts {
            let (name, holds, set) = match &part {
                Self::Bool(truth) if *truth == all => continue,
                Self::Bool(_) => return part,
                Self::Test(name, set) => (*name, true, set.clone()),
                Self::Not(inner) if let Self::Test(name, set) = &**inner => (*name, false, set.clone()),
                _ => {
                    joined.push(part);
                    continue;
                }
            };
            match tests.iter_mut().find(|test| (test.0, test.1) == (name, holds)) {
                Some((_, _, sets)) => sets.push(set),
                None => tests.push((name, holds, vec![set])),
            }
        }
        let merged = tests.into_iter().map(|(name, holds, sets)| {
            let set = match all == holds {
                true => ValueSet::union(sets.iter().map(ValueSet::complement)).complement(),
                false => ValueSet::union(sets),
            };
            if holds { Self::Test(name, set) } else { Self::Test(name, set).negated() }
        });
        let mut joined: Vec<Self> = merged.chain(joined).collect();
        if joined.len() > 1 { Self::Join(all, joined) } else { joined.pop().unwrap_or(Self::Bool(all)) }
    }

    pub fn collect_names(&self, names: &mut Vec<NameId>) {
        match self {
            Self::Bool(_) | Self::Constant(_) => {}
            Self::Test(name, _) | Self::Known(name) | Self::Name(name) => names.push(*name),
            Self::Not(inner) | Self::Truth(inner) => inner.collect_names(names),
            Self::Join(_, parts) | Self::Holds(_, parts) | Self::Apply(_, parts) => {
                parts.iter().for_each(|part| part.collect_names(names));
            }
        }
    }

    /// All its nodes stand at one place, and count as one leaf.
    pub fn push(&self, nodes: &mut Nodes, span: Span) -> NodeId {
        self.push_part(nodes, span, false)
    }

    fn push_part(&self, nodes: &mut Nodes, span: Span, inlined: bool) -> NodeId {
        let mut push = |part: &Self| part.push_part(nodes, span, true);
        let expr = match self {
            Self::Bool(truth) => Expr::Bool(*truth),
            Self::Test(name, set) => Expr::Test(*name, set.clone()),
            Self::Known(name) => Expr::Known(*name),
            Self::Not(inner) => Expr::Not(push(inner)),
            Self::Join(all, parts) => Expr::Compound { all: *all, parts: parts.iter().map(push).collect() },
            Self::Holds(function, parts) => Expr::Holds(function.clone(), parts.iter().map(push).collect()),
            Self::Constant(value) => Expr::Constant(value.clone()),
            Self::Name(name) => Expr::Name(*name),
            Self::Apply(function, parts) => Expr::Apply(function.clone(), parts.iter().map(push).collect()),
            Self::Truth(inner) => Expr::Truth(push(inner)),
        };
        nodes.push_node(Node { expr, span, inlined })
    }
}
