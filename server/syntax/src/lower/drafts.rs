//! Nodes in the order in which lowering finds them, before they are laid out as the model wants.

use rulelens_model::{Expr, Id, NameId, Node, NodeId, Nodes, Span};
use smallvec::SmallVec;

use super::Lets;
use crate::document::Anchor;
use crate::token::Extent;

/// An index into [`Drafts`]. It has the model's type so that a draft can be an [`Expr`].
pub(super) type DraftId = NodeId;

#[derive(Clone, Debug)]
pub(super) enum Body {
    Expr(Expr),
    /// Stands for the expansion of a `let`.
    Let(NameId),
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub body: Body,
    pub extent: Extent,
    /// How many nodes it becomes.
    pub size: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Drafts(Vec<Draft>);

struct Visit<'a> {
    drafts: &'a Drafts,
    id: DraftId,
    /// The use of the outermost `let` that it is in.
    site: Option<Extent>,
    inlined: bool,
    operands_are_done: bool,
}

impl Drafts {
    pub fn get(&self, id: DraftId) -> &Draft {
        &self.0[id.index()]
    }

    pub fn expr(&self, id: DraftId) -> Option<&Expr> {
        match &self.get(id).body {
            Body::Expr(expr) => Some(expr),
            Body::Let(_) => None,
        }
    }

    pub fn push(&mut self, expr: Expr, extent: Extent) -> DraftId {
        let size = expr.operands().iter().fold(1_usize, |size, &operand| size.saturating_add(self.get(operand).size));
        self.push_draft(Draft { body: Body::Expr(expr), extent, size })
    }

    pub fn push_draft(&mut self, draft: Draft) -> DraftId {
        self.0.push(draft);
        DraftId::from_index(self.0.len() - 1)
    }

    /// Gives an `and`, an `or` or a chain one more operand.
    pub fn append(&mut self, id: DraftId, operand: DraftId, extent: Extent) {
        let added = self.get(operand).size;
        let draft = &mut self.0[id.index()];
        if let Body::Expr(Expr::And(operands) | Expr::Or(operands) | Expr::Compound { parts: operands, .. }) =
            &mut draft.body
        {
            operands.push(operand);
            (draft.extent, draft.size) = (extent, draft.size.saturating_add(added));
        }
    }

    /// Appends a draft's tree to `nodes`, with every `let` expanded.
    pub fn emit(&self, root: DraftId, lets: &Lets, anchor: Anchor, nodes: &mut Nodes) -> NodeId {
        let mut visits = SmallVec::<[Visit; 8]>::new();
        visits.push(Visit { drafts: self, id: root, site: None, inlined: false, operands_are_done: false });
        let mut done = SmallVec::<[NodeId; 8]>::new();
        while let Some(visit) = visits.pop() {
            let Visit { drafts, site, inlined, .. } = visit;
            let draft = drafts.get(visit.id);
            let Extent { start, end } = site.unwrap_or(draft.extent);
            match &draft.body {
                Body::Let(name) => {
                    let (drafts, id) = lets.root(*name);
                    visits.push(Visit { drafts, id, site: Some(Extent { start, end }), ..visit });
                }
                Body::Expr(expr) if visit.operands_are_done || expr.operands().is_empty() => {
                    let mut expr = expr.clone();
                    let first = done.len() - expr.operands().len();
                    expr.operands_mut().copy_from_slice(&done[first..]);
                    done.truncate(first);
                    done.push(nodes.push_node(Node { expr, span: Span { anchor, start, end }, inlined }));
                }
                Body::Expr(expr) => {
                    visits.push(Visit { operands_are_done: true, ..visit });
                    let inlined = inlined || site.is_some() || matches!(expr, Expr::Compound { .. });
                    let operands = expr.operands().iter().rev();
                    visits.extend(operands.map(|&id| Visit { drafts, id, site, inlined, operands_are_done: false }));
                }
            }
        }
        done[0]
    }
}
