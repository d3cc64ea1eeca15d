//! The syntax of one statement. Nodes are stored flat, operands first, so that nothing recurses over them.

use std::borrow::Cow;
use std::ops::Index;

use itertools::Itertools;
use rulelens_model::{Quantifier, Role};

use crate::fault::Fault;
use crate::token::sets::COMPARISONS;
use crate::token::{self, Extent, Kind};

/// The index of a node.
pub(crate) type Ref = u32;

/// Some consecutive entries of [`Statement::lists`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A name, or a bare value.
    Word,
    Label,
    Path,
    Number,
    Date,
    Text,
    Bool(bool),
    /// The missing end of a range.
    Unbounded,
    Prefix(Kind, Ref),
    Infix(Kind, Ref, Ref),
    Parentheses(List),
    Call(Kind, List),
    /// The number, and the parentheses.
    Of(Quantifier, Ref, Ref),
    /// A name and its value.
    Assign(Ref, Ref),
    /// An assignment and its `cf`.
    Certain(Ref, Ref),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub shape: Shape,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeForm {
    YesNo,
    /// The keyword, and its range.
    Named(Kind, Option<Ref>),
    Listed(List),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// What follows the last statement of a file.
    Blank,
    OpenBlock,
    CloseBlock,
    Import(Ref),
    Cases(Ref),
    Declaration {
        role: Role,
        optional: bool,
        names: List,
        is_set: bool,
        ty: TypeForm,
    },
    Let {
        name: Ref,
        value: Ref,
    },
    Rule {
        condition: Ref,
        conclusions: List,
    },
    Default(List),
    Constraint(Ref),
    Assertion(Ref),
    Requirement(List),
    Test {
        given: List,
        expect: Option<Ref>,
    },
    Suitability {
        require: Ref,
        suits: Ref,
    },
    /// Its nodes are its words, and `targets` those that it seems to declare or conclude.
    Broken {
        fault: Box<Fault>,
        guess: Head,
        targets: List,
    },
}

/// What kind of statement it is, or seems meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Blank,
    OpenBlock,
    CloseBlock,
    Import,
    Cases,
    Declaration(Role),
    Let,
    Rule,
    Default,
    Constraint,
    Assertion,
    Requirement,
    Test,
    Unknown,
}

impl Head {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Constraint => "constraint",
            Self::Assertion => "assertion",
            Self::Requirement => "requirement",
            Self::Test => "test",
            _ => "statement",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Statement {
    /// With the comments and blank lines above it, and the rest of its last line. These texts tile the file.
    pub text: Box<str>,
    /// From its first token to its last. Every other extent counts from the start of this one.
    pub code: Extent,
    pub label: Option<Ref>,
    pub form: Form,
    pub nodes: Box<[Node]>,
    pub lists: Box<[Ref]>,
}

/// A conclusion, or what a test gives a finding.
#[derive(Clone, Copy)]
pub(crate) struct Assignment {
    pub name: Ref,
    pub value: Ref,
    pub certainty: Option<Ref>,
    pub extent: Extent,
}

impl Statement {
    pub fn code(&self) -> &str {
        &self.text[self.code.range()]
    }

    /// All of its code.
    pub fn extent(&self) -> Extent {
        self.code.relative_to(self.code.start)
    }

    pub fn source(&self, node: Ref) -> &str {
        &self.code()[self[node].extent.range()]
    }

    pub fn spelling(&self, node: Ref) -> Cow<'_, str> {
        token::spelling(self.source(node))
    }

    pub fn path(&self, node: Ref) -> String {
        token::path(self.source(node))
    }

    pub fn list(&self, list: List) -> &[Ref] {
        &self.lists[list.start as usize..list.end as usize]
    }

    /// The nodes that may be names or spell values.
    pub fn words(&self) -> impl Iterator<Item = Ref> {
        (0..self.nodes.len() as Ref).filter(|&node| matches!(self[node].shape, Shape::Word | Shape::Text))
    }

    /// The node inside any parentheses that only group it.
    pub fn bare(&self, mut node: Ref) -> Ref {
        while let Shape::Parentheses(list) = self[node].shape
            && let &[inner] = self.list(list)
        {
            node = inner;
        }
        node
    }

    /// What parentheses list, or else the node alone.
    pub fn members<'a>(&'a self, node: &'a Ref) -> &'a [Ref] {
        match self[*node].shape {
            Shape::Parentheses(list) => self.list(list),
            _ => std::slice::from_ref(node),
        }
    }

    /// Each operand of a comparison or `in`, after the one whose type it may be a value of.
    pub fn compared_pairs(&self, left: Ref, right: Ref) -> Vec<(Ref, Ref)> {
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

    /// Whether the node is the keyword of `expect invalid` or `suits nothing`.
    pub fn is_verdict(&self, node: Ref) -> bool {
        let keyword = match self.form {
            Form::Test { expect, .. } if expect == Some(node) => Kind::Invalid,
            Form::Suitability { suits, .. } if suits == node => Kind::Nothing,
            _ => return false,
        };
        Kind::of_word(self.source(node)) == keyword
    }

    pub fn assignments(&self, list: List) -> impl Iterator<Item = Assignment> {
        self.list(list).iter().filter_map(|&node| {
            let (assign, certainty) = match self[node].shape {
                Shape::Certain(assign, certainty) => (assign, Some(certainty)),
                _ => (node, None),
            };
            let Shape::Assign(name, value) = self[assign].shape else { return None };
            Some(Assignment { name, value, certainty, extent: self[node].extent })
        })
    }

    pub fn conclusions(&self) -> impl Iterator<Item = Assignment> {
        self.assignments(match self.form {
            Form::Rule { conclusions, .. } | Form::Default(conclusions) => conclusions,
            _ => List::default(),
        })
    }

    /// The names that it declares, defines or concludes, or seems to.
    pub fn targets(&self) -> impl Iterator<Item = Ref> {
        let listed = match &self.form {
            Form::Declaration { names, .. } | Form::Broken { targets: names, .. } => self.list(*names),
            Form::Let { name, .. } => std::slice::from_ref(name),
            _ => &[],
        };
        listed.iter().copied().chain(self.conclusions().map(|conclusion| conclusion.name))
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.form, Form::Broken { .. })
    }

    pub fn head(&self) -> Head {
        match self.form {
            Form::Blank => Head::Blank,
            Form::OpenBlock => Head::OpenBlock,
            Form::CloseBlock => Head::CloseBlock,
            Form::Import(_) => Head::Import,
            Form::Cases(_) => Head::Cases,
            Form::Declaration { role, .. } => Head::Declaration(role),
            Form::Let { .. } => Head::Let,
            Form::Rule { .. } => Head::Rule,
            Form::Default(_) => Head::Default,
            Form::Constraint(_) => Head::Constraint,
            Form::Assertion(_) => Head::Assertion,
            Form::Requirement(_) => Head::Requirement,
            Form::Test { .. } | Form::Suitability { .. } => Head::Test,
            Form::Broken { guess, .. } => guess,
        }
    }

    pub fn indent(&self) -> u16 {
        token::column(&self.text, self.code.start as usize)
    }
}

impl Index<Ref> for Statement {
    type Output = Node;

    fn index(&self, node: Ref) -> &Node {
        &self.nodes[node as usize]
    }
}
