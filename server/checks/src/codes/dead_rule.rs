use itertools::Itertools;
use rulelens_engine::{Omission, View};
use rulelens_logic::Holds;
use rulelens_model::{
    Change, Code, Diagnostic, Expr, Fix, Item, ItemId, Message, RuleBase, Value, Vertex, did_you_mean, message, nearest,
};

use super::{dangling_condition, undecided};
use crate::context::{Context, is_impossible};
use crate::evident::is_free_choice;
use crate::verdicts::{Filing, Topic};
use crate::wording::{agreeing, fix, on_item};

crate::page::define! {
    /// No case fires this rule: its condition contradicts itself, the rules before it or the constraints, or an earlier rule
    /// of its `first` block always matches. The rules and constraints to blame are listed with it.
    ///
    /// Constraints that depend on the rule are left out of this, so a rule whose job is to make a case invalid is not dead.
    /// A dead rule is usually a typo, so `--fix` never removes one.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding retired
    /// class pension
    /// if age < 18 then minor
    /// if retired then pension
    /// if minor and age >= 65 then pension
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding retired
    /// class pension
    /// if retired then pension
    /// if age >= 65 then pension
    /// ```
    PAGE
}

/// If the rule is dead, also gives the dead rule that this goes back to.
pub(crate) fn check(context: Context, rule: ItemId) -> (Option<ItemId>, Filing) {
    let mut found = Vec::new();
    let root =
        (context.wants(Code::DeadRule) && context.judges(rule)).then(|| judge(context, rule, &mut found)).flatten();
    (root, (Topic::Liveness(rule), found))
}

fn judge(context: Context, rule: ItemId, found: &mut Vec<Diagnostic>) -> Option<ItemId> {
    let Context { base, .. } = context;
    let (item, vertex) = (base.item(rule), Vertex::Item(rule));
    let read = base.inputs(vertex).into_iter().filter(|&input| base.leader(input) != base.leader(vertex));
    let read =
        read.filter_map(Vertex::as_name).filter(|&name| !context.dead_concluders([name]).is_empty()).collect_vec();
    let dead = context.dead_concluders(read.iter().copied());
    let focus = item.follows().and_then(|_| context.crowds.focus(base, rule, |_| false));
    let view = View::from(base).omitting(&dead).focused(focus.as_ref());
    if view.follows(rule).is_none() && is_free_choice(base, item) {
        return None;
    }
    let mut inquiry =
        context.inquire(view, [vertex].into_iter().chain(read.into_iter().map(Vertex::Name)).collect()).judging(rule);
    if !is_impossible(inquiry.possible(&Holds(rule)), found, || undecided::item(base, rule, "can fire")) {
        return None;
    }
    if dangling_condition::is_in(base, item) {
        return Some(rule);
    }
    let blamed = inquiry.blame(&Holds(rule));
    let mut diagnostic = on_item(base, Code::DeadRule, rule, Message::default());
    let is_known_dead = |other: &ItemId| dead.contains(&Omission::Item(*other));
    let sources = blamed.iter().copied().filter(is_known_dead).collect_vec();
    let earlier = std::iter::successors(view.follows(rule), |&previous| view.follows(previous));
    let earlier =
        earlier.filter(|previous| blamed.contains(previous)).sorted_by_key(|&id| base.position(id)).collect_vec();
    let reason = if !sources.is_empty() {
        message!["it needs ", agreeing(&sources, "to fire, which never happens", "to fire, and they never do")]
    } else if !earlier.is_empty() {
        agreeing(&earlier, "always matches first", "between them always match first")
    } else if !blamed.is_empty() {
        agreeing(&blamed, "rules out its condition", "rule out its condition")
    } else {
        value_never_given(base, item, &mut diagnostic).unwrap_or("its condition is never true".into()).into()
    };
    diagnostic.message = message![rule, " can never fire: ", reason];
    diagnostic.related = Context { dead: &context.only_dead(&sources), ..context }.reasons(&blamed);
    diagnostic.fixes.push(fix("Remove the dead rule", Change::RemoveItem(rule), false));
    found.push(diagnostic);
    sources.first().and_then(|source| context.dead.get(source).copied()).or(Some(rule))
}

/// A misspelt word for an undeclared hypothesis is no type error, so it shows only here.
fn value_never_given(base: &RuleBase, item: &Item, diagnostic: &mut Diagnostic) -> Option<String> {
    item.nodes.iter().find_map(|(_, node)| {
        let Expr::Test(name, set) = &node.expr else { return None };
        let wanted = set.as_one().filter(|_| !base.is_finding(*name))?;
        let given = base.concluders(*name).iter().map(|&id| base.item(id)).flat_map(|rule| {
            rule.conclusions().iter().filter(|given| given.name == *name).map(|given| rule.constant(given))
        });
        let given: Vec<&Value> = given.collect::<Option<_>>().filter(|given: &Vec<_>| !given.contains(&wanted))?;
        let mut reason = format!("no rule concludes `{}`", base.describe_value(*name, wanted));
        let words = given.into_iter().filter_map(Value::as_text).map(|word| &**word);
        if let Some(word) = wanted.as_text()
            && let Some(meant) = nearest(word, words)
        {
            diagnostic.fixes.push(Fix::respelling(node.span, word, meant));
            reason += &did_you_mean(Some(meant));
        }
        Some(reason)
    })
}
