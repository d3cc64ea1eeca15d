//! Phrases and locations that several diagnostics share.

use itertools::Itertools;
use rulelens_model::{
    Change, Code, Diagnostic, Fix, Item, ItemId, Message, NameId, Related, RuleBase, Span, Subject, Witness, message,
};

use crate::context::Context;

/// More related places than this stop being a reason and become a listing.
const MOST_RELATED: usize = 100;

pub(crate) fn on_item(base: &RuleBase, code: Code, item: ItemId, message: Message) -> Diagnostic {
    Diagnostic::new(code, Subject::Item(item), base.item(item).span, message)
}

/// At the name's declaration, or where it is first concluded.
pub(crate) fn on_name(base: &RuleBase, code: Code, name: NameId, message: impl Into<Message>) -> Diagnostic {
    Diagnostic::new(code, Subject::Text(base.text(name).clone()), home(base, name), message)
}

pub(crate) fn home(base: &RuleBase, name: NameId) -> Span {
    let concluded = || {
        let conclusions = base.item(*base.concluders(name).first()?).conclusions();
        conclusions.iter().find(|conclusion| conclusion.name == name).map(|conclusion| conclusion.span)
    };
    base.declaration(name).and_then(|declaration| declaration.span).or_else(concluded).unwrap_or_default()
}

pub(crate) fn related(base: &RuleBase, item: ItemId, message: Message) -> Related {
    Related { subject: Subject::Item(item), span: base.item(item).span, message }
}

pub(crate) fn fix(title: impl Into<String>, change: Change, safe: bool) -> Fix {
    Fix { title: title.into(), change, safe }
}

/// What a rule gives one name: `approved`, `not approved`, `risk = high`.
pub(crate) fn conclusion_of(base: &RuleBase, item: &Item, name: NameId) -> String {
    let conclusions = item.conclusions().iter().filter(|conclusion| conclusion.name == name);
    let mut phrases = conclusions.map(|conclusion| match item.constant(conclusion) {
        Some(rulelens_model::Value::Bool(false)) => format!("`not {}`", base.text(name)),
        Some(value) => format!("`{}`", base.describe_value(name, value)),
        None => format!("`{} = {}`", base.text(name), base.describe(&item.nodes, conclusion.value)),
    });
    phrases.join(" and ")
}

/// `when age = 17 and income = 90000`.
pub(crate) fn when(base: &RuleBase, witness: &Witness) -> String {
    const MOST_NAMED: usize = 10;
    let decisive = witness.decisive.iter().map(|given| given.describe(base));
    let mut phrases = decisive.chain(witness.provided.iter().map(|literal| literal.describe(base))).collect_vec();
    if phrases.len() > MOST_NAMED {
        let hidden = phrases.split_off(MOST_NAMED - 1).len();
        phrases.push(format!("{hidden} more findings are set just so"));
    }
    match phrases.split_last() {
        None => "in every case".into(),
        Some((only, [])) => format!("when {only}"),
        Some((last, others)) => format!("when {} and {last}", others.join(", ")),
    }
}

/// `a rules it out`, `a and b rule it out`.
pub(crate) fn agreeing(items: &[ItemId], one: &str, several: &str) -> Message {
    message![Message::list(items.iter().copied()), " ", if items.len() == 1 { one } else { several }]
}

impl Context<'_> {
    /// The items that a proof rests on, led by the root causes of those that are themselves dead.
    pub(crate) fn reasons(&self, blamed: &[ItemId]) -> Vec<Related> {
        let roots = blamed.iter().filter_map(|item| self.dead.get(item).copied());
        let explain = |item: ItemId| match self.dead.get(&item) {
            Some(&root) if root == item => message!["root cause: ", item, " never fires"],
            Some(_) => message![item, " never fires"],
            None if self.base.item(item).constrains() => message![item, " limits which cases are valid"],
            None => {
                let rule = self.base.item(item);
                let names = rule.conclusions().iter().map(|conclusion| conclusion.name).unique();
                message![item, " concludes ", Message::list(names.map(|name| conclusion_of(self.base, rule, name)))]
            }
        };
        let items = roots.chain(blamed.iter().copied()).unique().filter(|&item| self.base.get(item).is_some());
        items.take(MOST_RELATED).map(|item| related(self.base, item, explain(item))).collect()
    }
}
