//! Which values of concluded names satisfy a comparison.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Values;
use crate::{Expr, NameId, NodeId, Nodes, RuleBase, Value};

/// The combinations that satisfy a comparison. One that also rests on a finding or a computed value may, and is kept.
#[derive(Clone, Debug)]
pub struct Combinations {
    /// The concluded names that it reads.
    pub names: SmallVec<[NameId; 1]>,
    /// For each combination in turn, the place of each name's value among its [`Values`].
    places: SmallVec<[usize; 2]>,
}

/// More than [`Combinations::MAX`] would have to be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyCombinations;

impl Combinations {
    pub const MAX: usize = 100_000;

    pub fn of<'a>(
        base: &RuleBase,
        nodes: &Nodes,
        comparison: NodeId,
        values: impl Fn(NameId) -> &'a Values,
    ) -> Result<Self, TooManyCombinations> {
        if let Expr::Test(name, set) = &nodes[comparison].expr {
            return Ok(Self { names: SmallVec::from_buf([*name]), places: values(*name).within(set) });
        }
        let names: SmallVec<_> = nodes.names(comparison).filter(|&name| !base.is_finding(name)).unique().collect();
        if names.iter().fold(1_usize, |product, &name| product.saturating_mul(values(name).len())) > Self::MAX {
            return Err(TooManyCombinations);
        }
        let satisfies = |places: &Vec<usize>| {
            let value =
                |name| names.iter().position(|&own| own == name).and_then(|at| values(name)[places[at]].clone());
            evaluate(nodes, comparison, value).is_none_or(|result| result == Some(Value::TRUE))
        };
        let all = names.iter().map(|&name| 0..values(name).len()).multi_cartesian_product();
        let places = all.filter(satisfies).flatten().collect();
        Ok(Self { names, places })
    }

    pub fn iter(&self) -> std::slice::Chunks<'_, usize> {
        self.places.chunks(self.names.len())
    }
}

/// `None` when the result rests on a name that `value` does not settle; `Some(None)` when there is no result.
fn evaluate(nodes: &Nodes, root: NodeId, value: impl Fn(NameId) -> Option<Value>) -> Option<Option<Value>> {
    let mut stack: Vec<Option<Option<Value>>> = Vec::new();
    for (_, node) in nodes.subtree(root) {
        let operands = stack.split_off(stack.len() - node.expr.operands().len());
        stack.push(match &node.expr {
            Expr::Constant(constant) => Some(Some(constant.clone())),
            Expr::Name(name) => value(*name).map(Some),
            Expr::Test(name, set) => value(*name).map(|value| Some(Value::Bool(set.contains(&value)))),
            Expr::Holds(function, _) | Expr::Apply(function, _) => {
                let operands: Option<Vec<_>> =
                    operands.iter().map(|operand| Some(operand.as_ref()?.as_ref())).collect();
                operands.and_then(|operands| function.apply(&operands).ok())
            }
            Expr::Compound { all, .. } => {
                let decides = operands.iter().flatten().any(|part| (*part == Some(Value::TRUE)) != *all);
                (decides || !operands.contains(&None)).then_some(Some(Value::Bool(decides != *all)))
            }
            _ => None,
        });
    }
    stack.pop().flatten()
}
