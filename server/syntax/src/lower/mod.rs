//! One statement into the model, given what each name means.

mod assignments;
mod comparisons;
mod constants;
mod drafts;
mod expressions;
mod lets;
mod statements;
mod terms;

use rulelens_model::{Given, NameId, NodeId, Nodes, RuleBase, Span};

pub(crate) use self::constants::declared_type;
use self::drafts::{DraftId, Drafts};
pub(crate) use self::lets::Lets;
pub(crate) use self::statements::Lowered;
use self::terms::Term;
use crate::document::Anchor;
use crate::fault::Fault;
use crate::limits::MAX_EXPANSION;
use crate::names::Names;
use crate::token::Extent;
use crate::tree::{List, Ref, Statement};

/// All that lowering knows beyond the statement itself.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub base: &'a RuleBase,
    pub names: &'a Names,
    pub lets: &'a Lets,
}

/// Why a statement has no meaning.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Fault(Box<Fault>),
    /// It depends on another statement, which has the error.
    Silent,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

pub(crate) type Outcome<T> = Result<T, Stop>;

impl Scope<'_> {
    pub fn lookup(&self, statement: &Statement, node: Ref) -> Option<NameId> {
        self.base.lookup(&statement.spelling(node))
    }

    pub fn given(self, statement: &Statement, list: List) -> Outcome<Vec<Given>> {
        let mut lowerer = Lowerer::new(self, statement, 0);
        lowerer.read_terms()?;
        lowerer.given(list)
    }

    pub fn condition(self, statement: &Statement, node: Ref) -> Outcome<(Nodes, NodeId)> {
        let mut lowerer = Lowerer::new(self, statement, 0);
        lowerer.read_terms()?;
        let root = lowerer.emit_condition(node)?;
        Ok((lowerer.nodes, root))
    }
}

struct Lowerer<'a> {
    scope: Scope<'a>,
    statement: &'a Statement,
    anchor: Anchor,
    /// One for each node of the statement that has been read.
    terms: Vec<Term>,
    drafts: Drafts,
    nodes: Nodes,
}

impl<'a> Lowerer<'a> {
    fn new(scope: Scope<'a>, statement: &'a Statement, anchor: Anchor) -> Self {
        let terms = Vec::with_capacity(statement.nodes.len());
        Self { scope, statement, anchor, terms, drafts: Drafts::default(), nodes: Nodes::default() }
    }

    fn span(&self, extent: Extent) -> Span {
        extent.span(self.anchor)
    }

    fn check_size(&self, root: DraftId) -> Outcome<()> {
        // Without `let`, a node of the text becomes a few of the model's at most.
        let limit = MAX_EXPANSION + 4 * self.statement.nodes.len();
        let draft = self.drafts.get(root);
        if draft.size.saturating_add(self.nodes.len()) > limit {
            let message =
                format!("this expands to more than {MAX_EXPANSION} terms. Conclude some parts with rules instead");
            return Err(Fault::mistyped(draft.extent, message).into());
        }
        Ok(())
    }

    fn emit(&mut self, root: DraftId) -> Outcome<NodeId> {
        self.check_size(root)?;
        Ok(self.drafts.emit(root, self.scope.lets, self.anchor, &mut self.nodes))
    }

    fn emit_condition(&mut self, node: Ref) -> Outcome<NodeId> {
        let root = self.condition(node)?;
        self.emit(root)
    }
}
