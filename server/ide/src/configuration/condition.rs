//! Conditions that a user types, in the rule language whatever the format of the rule base.

use itertools::Itertools;
use rulelens_model::{Declaration, Expr, NameId, NodeId, Nodes, RuleBase, Type, Value, nearest};
use rulelens_syntax::{Program, print};

use crate::Model;
use crate::given::known_values;

pub fn parse_condition(model: &Model, text: &str) -> Result<(Nodes, NodeId), String> {
    if let Some(program) = model.program() {
        return program.parse_condition(text);
    }
    // The parser learns the names that may be meant from declarations of them.
    let base = model.base();
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect_vec();
    let is_meant = |name: &str| text.contains(name) || words.iter().any(|word| nearest(word, [name]).is_some());
    let meant = base.names().filter(|&(name, _)| is_meant(base.text(name)));
    let program = Program::from_text(&meant.map(|(name, declaration)| declare(base, name, declaration)).join("\n"));
    let (parsed, root) = program.parse_condition(text)?;
    let mut nodes = Nodes::default();
    for (_, node) in parsed.iter() {
        let mut node = node.clone();
        if let Expr::Test(name, _) | Expr::Known(name) | Expr::Certainty(name, ..) | Expr::Name(name) = &mut node.expr {
            let written = rulelens_model::Source::base(&program).text(*name);
            *name = base.lookup(written).ok_or_else(|| format!("`{written}` is no name of this rule base"))?;
        }
        nodes.push_node(node);
    }
    Ok((nodes, root))
}

fn declare(base: &RuleBase, name: NameId, declaration: &Declaration) -> String {
    let ty = match (&declaration.ty, known_values(base, name).next()) {
        (_, Some(Value::Bool(_))) => String::new(),
        (Type::Listed(values), Some(Value::Text(_))) => {
            format!(": {}", values.iter().map(|value| print::value(base, name, value)).join(" | "))
        }
        (Type::Int(..) | Type::Number(..), _) | (_, Some(Value::Number(_))) => ": number".into(),
        (Type::Date(..), _) | (_, Some(Value::Date(_))) => ": date".into(),
        _ => ": text".into(),
    };
    format!("optional finding {}{ty}", print::name(base.text(name)))
}
