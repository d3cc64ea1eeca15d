use itertools::Itertools;
use rulelens_engine::View;
use rulelens_logic::{Inquiry, Within};
use rulelens_model::{
    Code, Diagnostic, ItemId, Literal, Message, NameId, Subject, Type, Value, ValueSet, Vertex, message,
};

use super::undecided;
use crate::context::{Context, is_impossible};
use crate::wording::{agreeing, on_name};

crate::page::define! {
    /// No valid case concludes this class, or this value of it. Either a rule is missing, or the rules for it are dead, and
    /// then those are named as the root cause.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding score: int 0..100
    /// class risk: low | medium | high
    /// if score < 50 then risk = low
    /// if score >= 50 then risk = high
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding score: int 0..100
    /// class risk: low | medium | high
    /// if score < 30 then risk = low
    /// if score in 30..69 then risk = medium
    /// if score >= 70 then risk = high
    /// ```
    PAGE
}

pub(crate) fn check(context: Context, class: NameId) -> Vec<Diagnostic> {
    let Context { base, .. } = context;
    let mut found = Vec::new();
    let Some(declared) = base.declaration(class).filter(|_| context.wants(Code::UnreachableClass)) else {
        return found;
    };
    let dead = context.dead_concluders([class]);
    let mut inquiry = context.inquire(View::from(base).omitting(&dead), vec![Vertex::Name(class)]);
    let any_value = if declared.ty == Type::YesNo { ValueSet::TRUE } else { ValueSet::all() };
    if !judge(context, &mut inquiry, class, any_value, None, &mut found)
        && let Type::Listed(values) = &declared.ty
    {
        for value in values.iter() {
            judge(context, &mut inquiry, class, ValueSet::one(value.clone()), Some(value), &mut found);
        }
    }
    found
}

/// Says whether it is unreachable.
fn judge(
    context: Context,
    inquiry: &mut Inquiry,
    class: NameId,
    set: ValueSet,
    value: Option<&Value>,
    found: &mut Vec<Diagnostic>,
) -> bool {
    let Context { base, .. } = context;
    let surely_gives = |&rule: &ItemId| {
        let item = base.item(rule);
        let mut given =
            item.conclusions().iter().filter(|given| given.name == class).filter_map(|it| item.constant(it));
        context.is_live(rule) && !base.is_guarded(Vertex::Item(rule)) && given.any(|value| set.contains(value))
    };
    if base.concluders(class).iter().any(surely_gives) {
        return false;
    }
    let literals = [Literal { name: class, set, holds: true }];
    if !is_impossible(inquiry.possible(&Within(&literals)), found, || undecided::name(base, class, "can be concluded"))
    {
        return false;
    }
    let blamed = inquiry.blame(&Within(&literals));
    let subject = value.map_or_else(|| base.text(class).to_string(), |value| base.describe_value(class, value));
    let dead = blamed.iter().copied().filter(|rule| context.dead.contains_key(rule)).collect_vec();
    let message = match (blamed.is_empty(), dead.len() == blamed.len()) {
        (true, _) => format!("no rule concludes `{subject}`").into(),
        (_, true) => {
            message![format!("`{subject}` is never concluded, because "), agreeing(&dead, "never fires", "never fire")]
        }
        _ => {
            message![format!("no valid case concludes `{subject}`, because of "), Message::list(blamed.iter().copied())]
        }
    };
    let diagnostic = on_name(base, Code::UnreachableClass, class, message);
    found.push(Diagnostic { subject: Subject::Text(subject.into()), related: context.reasons(&blamed), ..diagnostic });
    true
}
