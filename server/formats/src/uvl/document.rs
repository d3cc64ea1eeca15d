//! One UVL file as it is written.

use rulelens_model::{Diagnostic, Function, Span, Type, Value};

#[derive(Default)]
pub struct Document {
    pub imports: Vec<Import>,
    /// In source order, so the root is first and a parent precedes its children.
    pub features: Vec<Feature>,
    pub groups: Vec<Group>,
    pub constraints: Vec<Constraint>,
    /// The word `constraints`.
    pub constraints_heading: Option<Span>,
    pub errors: Vec<Diagnostic>,
    /// An error leaves the shape of the tree in doubt.
    pub is_tree_broken: bool,
}

pub struct Import {
    /// Folders, then the file's name without its extension.
    pub path: Vec<String>,
    pub alias: String,
    pub span: Span,
}

/// Names joined by dots, without their quotes.
#[derive(Clone)]
pub struct Reference {
    pub text: String,
    /// Where the last joining dot stands. A quoted name may hold dots of its own.
    pub last_dot: Option<usize>,
    pub span: Span,
}

impl Reference {
    /// What stands before the last name, and that name.
    pub fn split(&self) -> Option<(&str, &str)> {
        self.last_dot.map(|dot| (&self.text[..dot], &self.text[dot + 1..]))
    }
}

#[derive(Clone)]
pub struct Feature {
    pub name: Reference,
    /// The type of its value, unless it is a plain Boolean feature.
    pub ty: Option<Type>,
    pub copies: Option<Bounds>,
    pub attributes: Vec<Attribute>,
    /// `None` for the root.
    pub group: Option<usize>,
}

#[derive(Clone)]
pub struct Attribute {
    pub key: String,
    /// `None` for a list or a nested set of attributes.
    pub value: Option<Value>,
}

#[derive(Clone, Copy)]
pub struct Group {
    pub kind: GroupKind,
    pub parent: usize,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupKind {
    Mandatory,
    Optional,
    Or,
    Alternative,
    Cardinality(Bounds),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub min: u32,
    /// `None` for `*`.
    pub max: Option<u32>,
}

pub struct Constraint {
    /// Operands before their operator; empty if it could not be read.
    pub terms: Vec<(Term, Span)>,
    pub span: Span,
    /// It stands among a feature's attributes, not on a line of its own.
    pub is_attribute: bool,
}

pub enum Term {
    /// A reference where a condition belongs.
    Selected(Reference),
    /// A reference where a value belongs.
    ValueOf(Reference),
    Constant(Value),
    /// `sum` or `avg` of an attribute, and the feature whose subtree it is taken over if one is given.
    Aggregate(Aggregate, Vec<Reference>),
    Call(Builtin),
    /// Arithmetic or a comparison, on two operands.
    Apply(Function),
    Not,
    And(usize),
    Or(usize),
    Implies,
    Iff,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Average,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Length,
    Floor,
    Ceiling,
}
