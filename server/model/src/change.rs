//! Changes to a rule base, said in terms of the model. Each format turns them into edits of its own text.

use crate::{Given, ItemId, Literal, NameId, NodeId, Span, Text, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub change: Change,
    /// It provably changes no case's result.
    pub safe: bool,
}

impl Fix {
    /// The fix for a "did you mean".
    pub fn respelling(within: Span, from: &str, to: &str) -> Self {
        let change = Change::Respell { within, from: from.into(), to: to.into() };
        Self { title: format!("Change to `{to}`"), change, safe: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    RemoveItem(ItemId),
    /// Drops operands of `and`, `or` or `N of` (whose N stays) from one item. Each keeps at least one operand.
    RemoveParts(ItemId, Vec<NodeId>),
    /// Drops findings from their lists, with their defaults, and each statement that this empties.
    RemoveDeclarations(Vec<NameId>),
    /// Respells the first mention of `from` within the span, be it a name or a value.
    Respell {
        within: Span,
        from: Text,
        to: Text,
    },
    /// Puts a test of a name in place of a condition.
    ReplacePart(ItemId, NodeId, Literal),
    /// Declares a finding in the file that holds the item.
    DeclareFinding {
        name: NameId,
        ty: Type,
        near: ItemId,
    },
    /// Adds a rule that gives the name this value in a region.
    AddRule {
        when: Vec<Literal>,
        name: NameId,
        value: Value,
    },
    /// Adds `and not (the other rule's condition)` to a rule.
    Exclude {
        rule: ItemId,
        other: ItemId,
    },
    AddTests(Vec<NewTest>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewTest {
    /// A number is appended if the name is taken.
    pub name: String,
    pub comment: Option<String>,
    /// A whole case. Findings that hold what they would hold if left out are not written.
    pub given: Vec<Given>,
    /// All of these are expected; `None` expects an invalid case.
    pub expect: Option<Vec<Literal>>,
    /// An assertion whose condition is expected too.
    pub asserts: Option<ItemId>,
}
