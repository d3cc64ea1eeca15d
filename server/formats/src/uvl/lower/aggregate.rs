//! Numeric attributes, alone or under `sum` and `avg`. One counts only while its feature is selected.

use rulelens_model::{Expr, Function, NodeId, Nodes, Span, Type, Value};
use smallvec::smallvec;

use super::Lowering;
use super::resolve::{Referent, Unusable};
use crate::uvl::document::{Aggregate, Reference};

pub(super) const MAX_SUMMANDS: usize = 500_000;

impl Lowering<'_> {
    pub(super) fn aggregate(
        &mut self,
        (kind, arguments, span): (Aggregate, &[Reference], Span),
        prefix: &str,
        nodes: &mut Nodes,
    ) -> Result<NodeId, Unusable> {
        if self.summands > MAX_SUMMANDS {
            return Err(Unusable);
        }
        let (attribute, holders) = self.aggregated(arguments, prefix)?;
        self.summands += holders.len();
        if self.summands > MAX_SUMMANDS {
            let message = format!("with this, `sum` and `avg` add up more than {MAX_SUMMANDS} attributes in all");
            return Err(self.type_error(span, message));
        }
        let mut amounts = Vec::new();
        for holder in holders {
            let amount = self.attribute(holder, &attribute.text, attribute.span)?;
            if amount.as_number().is_none() {
                let owner = &self.whole.features[holder].name.text;
                return Err(self.type_error(attribute.span, format!("`{owner}.{}` is no number", attribute.text)));
            }
            amounts.push((holder, amount.clone()));
        }
        let total = self.total(&amounts, span, nodes);
        if kind == Aggregate::Sum {
            return Ok(total);
        }
        // The average of nothing is 0.
        amounts.iter_mut().for_each(|(_, amount)| *amount = 1.into());
        let count = self.total(&amounts, span, nodes);
        let divisor = combine(nodes, Function::Max, count, Expr::Constant(1.into()), span);
        Ok(nodes.push_inlined(Expr::Apply(Function::Divide, smallvec![total, divisor]), span))
    }

    /// The attribute among the arguments, which may come in either order, and the features that contribute.
    fn aggregated<'r>(
        &mut self,
        arguments: &'r [Reference],
        prefix: &str,
    ) -> Result<(&'r Reference, Vec<usize>), Unusable> {
        let (attribute, top) = match arguments {
            [top, attribute] if !self.holders.contains_key(top.text.as_str()) => (attribute, Some(top)),
            _ => (&arguments[0], arguments.get(1)),
        };
        let Some(mut holders) = self.holders.get(attribute.text.as_str()).cloned() else {
            let keys: Vec<&str> = self.holders.keys().copied().collect();
            let message = format!("no feature has an attribute `{}`", attribute.text);
            return Err(self.unknown(attribute.span, &attribute.text, message, keys));
        };
        holders.retain(|&holder| self.whole.features[holder].name.text.starts_with(prefix));
        if let Some(top) = top {
            let Referent::Feature(top) = self.resolve(top, prefix)? else {
                return Err(self.type_error(top.span, "this is an attribute, where a feature is needed"));
            };
            holders.retain(|&holder| self.whole.lineage(holder).any(|ancestor| ancestor == top));
        }
        Ok((attribute, holders))
    }

    fn total(&mut self, amounts: &[(usize, Value)], span: Span, nodes: &mut Nodes) -> NodeId {
        let mut total = nodes.push_inlined(Expr::Constant(0.into()), span);
        for (holder, amount) in amounts {
            let mut share = self.while_selected(*holder, amount, span, nodes);
            if let Some(copies) = self.copies(*holder) {
                share = combine(nodes, Function::Multiply, share, copies, span);
            }
            total = nodes.push_inlined(Expr::Apply(Function::Add, smallvec![total, share]), span);
        }
        total
    }

    pub(super) fn while_selected(&self, feature: usize, amount: &Value, span: Span, nodes: &mut Nodes) -> NodeId {
        let selected = nodes.push_inlined(self.selected(feature), span);
        let one_or_none = nodes.push_inlined(Expr::Count(smallvec![selected]), span);
        combine(nodes, Function::Multiply, one_or_none, Expr::Constant(amount.clone()), span)
    }

    /// How many times a selected feature occurs, where a cardinality on it or above it allows more than once.
    fn copies(&mut self, feature: usize) -> Option<Expr> {
        let whole = self.whole;
        let mut cardinalities = whole.lineage(feature).filter_map(|ancestor| whole.features[ancestor].copies);
        let most = cardinalities.try_fold(1, |most: i64, bounds| most.checked_mul(bounds.max?.max(1).into()));
        let least = Value::from(whole.features[feature].copies.map_or(1, |bounds| i64::from(bounds.min.max(1))));
        let ty = Type::Int(Some(least.clone()), most.map(Value::from));
        (most != Some(1)).then(|| self.companion(feature, "count", ty, least))
    }
}

fn combine(nodes: &mut Nodes, function: Function, left: NodeId, right: Expr, span: Span) -> NodeId {
    let right = nodes.push_inlined(right, span);
    nodes.push_inlined(Expr::Apply(function, smallvec![left, right]), span)
}
