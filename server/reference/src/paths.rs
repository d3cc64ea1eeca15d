//! Execution paths, counted straight from their definition. `None` stands for "on or after a cycle".

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Conclusion, Cond, Expr, Facts, Name, Quantifier, Role, RuleBase, Type, Value};

pub struct Paths<'a> {
    base: &'a RuleBase,
    cyclic: BTreeSet<Name>,
}

impl<'a> Paths<'a> {
    pub fn new(base: &'a RuleBase) -> Self {
        Self { base, cyclic: base.cycles().into_iter().flat_map(|cycle| cycle.names).collect() }
    }

    pub fn total(&self) -> Option<u128> {
        self.base.declared(Role::Class).map(|class| self.to_name(class.name)).sum()
    }

    /// To all values of a hypothesis or class.
    pub fn to_name(&self, name: Name) -> Option<u128> {
        self.nodes(name).into_iter().map(|node| self.to_node(name, node)).sum()
    }

    pub fn to_condition(&self, condition: &Cond) -> Option<u128> {
        let inputs = || condition.operands().iter().map(|operand| self.to_condition(operand));
        match condition {
            Cond::Let(_, body) => self.to_condition(body),
            Cond::Or(_) => inputs().sum(),
            Cond::And(_) => inputs().product(),
            Cond::Of(Quantifier::AtLeast, n, _) => {
                inputs().combinations(*n).map(|subset| subset.into_iter().product::<Option<u128>>()).sum()
            }
            Cond::Is(..) | Cond::Compare(..) | Cond::Chain(..) | Cond::In(..) | Cond::InRange(..) => {
                self.to_comparison(condition)
            }
            _ => Some(1),
        }
    }

    /// The values that a name is given or declared to have, or just `None` if one is computed.
    fn nodes(&self, name: Name) -> Vec<Option<Value>> {
        let conclusions = self.base.conclusions().filter(|conclusion| conclusion.name == name);
        let given = conclusions.map(|conclusion| constant(&conclusion.value)).collect_vec();
        let declared = match self.base.declaration(name).map(|declaration| &declaration.ty) {
            Some(Type::Listed(values) | Type::Set(values)) => values.clone(),
            Some(Type::YesNo) => vec![Value::TRUE],
            _ => Vec::from_iter(given.contains(&Some(Value::FALSE)).then_some(Value::TRUE)),
        };
        let nodes = given.into_iter().chain(declared.into_iter().map(Some)).sorted().dedup().collect_vec();
        if nodes.contains(&None) { vec![None] } else { nodes }
    }

    fn to_node(&self, name: Name, node: Option<Value>) -> Option<u128> {
        if self.cyclic.contains(name) {
            return None;
        }
        let leads_here = |c: &&Conclusion| c.name == name && (node.is_none() || node == constant(&c.value));
        let rules = self.base.rules.iter().filter(|rule| rule.conclusions.iter().any(|c| leads_here(&c)));
        let defaults = self.base.defaults.iter().filter(leads_here).map(|_| Some(1));
        rules.map(|rule| self.to_condition(&rule.condition)).chain(defaults).sum()
    }

    fn to_comparison(&self, comparison: &Cond) -> Option<u128> {
        if comparison.sides().iter().any(|side| !side.counted().is_empty()) {
            return Some(1);
        }
        let (findings, concluded): (Vec<Name>, Vec<Name>) =
            comparison.names().into_iter().unique().partition(|name| self.base.role(name) == Role::Finding);
        let combinations = concluded.iter().map(|name| self.nodes(name)).multi_cartesian_product();
        // Where a finding or a computed value has a say, any combination may satisfy it.
        let satisfies = |nodes: &Vec<Option<Value>>| {
            let values = concluded.iter().zip(nodes).map(|(&name, node)| (name, Vec::from_iter(*node))).collect();
            !findings.is_empty() || nodes.contains(&None) || Facts::given(self.base, &values).holds(comparison)
        };
        let product = |nodes: Vec<Option<Value>>| -> Option<u128> {
            concluded.iter().zip(nodes).map(|(name, node)| self.to_node(name, node)).product()
        };
        combinations.filter(satisfies).map(product).sum()
    }
}

fn constant(value: &Expr) -> Option<Value> {
    match value.expanded() {
        Expr::Const(value) => Some(*value),
        _ => None,
    }
}
