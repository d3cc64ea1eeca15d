use std::cell::LazyCell;

use itertools::Itertools;
use rulelens_engine::{Column, Evaluator, Facts, Logic, View};
use rulelens_logic::{And, Holds, Not, Question, Verdict};
use rulelens_model::{Change, Code, Diagnostic, ItemId, Message, NameId, RuleBase, Vertex, Witness, message};

use super::undecided;
use crate::context::{Context, is_impossible, witness_of};
use crate::crowd::{are_apart, bounds, is_large};
use crate::verdicts::{Filing, Topic};
use crate::wording::{conclusion_of, fix, on_item, related, when};

crate::page::define! {
    /// In some valid case, two rules give one name different values. Neither wins: the case ends as a `conflict`, and its
    /// tests fail. The message gives a case that shows it, which was run through the rules before it was reported.
    ///
    /// Exclude the overlap from one of the rules, put both in a `first` block, or add a constraint if the case cannot occur.
    ///
    /// ## Bad
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding income: number
    /// class approved
    /// rule accept_rich: if income >= 90000 then approved
    /// rule reject_young: if age < 18 then not approved
    /// ```
    ///
    /// ## Good
    ///
    /// ```rulebase
    /// finding age: int 0..120
    /// finding income: number
    /// class approved
    /// rule accept_rich: if income >= 90000 and age >= 18 then approved
    /// rule reject_young: if age < 18 then not approved
    /// ```
    PAGE
}

crate::page::define! {
    /// Two rows of a DMN table with the hit policy UNIQUE match the same input. Their outputs agree, but an engine refuses
    /// the input all the same. Narrow one row, or change the hit policy to ANY.
    ///
    /// ## Bad
    ///
    /// ```dmn
    /// <definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="fares" namespace="fares">
    ///   <decision id="fare" name="fare">
    ///     <decisionTable hitPolicy="UNIQUE">
    ///       <input><inputExpression typeRef="number"><text>age</text></inputExpression></input>
    ///       <output name="fare" typeRef="number"/>
    ///       <rule><inputEntry><text>&lt; 18</text></inputEntry><outputEntry><text>5</text></outputEntry></rule>
    ///       <rule><inputEntry><text>[18..65]</text></inputEntry><outputEntry><text>10</text></outputEntry></rule>
    ///       <rule><inputEntry><text>&gt;= 65</text></inputEntry><outputEntry><text>10</text></outputEntry></rule>
    ///     </decisionTable>
    ///   </decision>
    /// </definitions>
    /// ```
    ///
    /// ## Good
    ///
    /// ```dmn
    /// <definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="fares" namespace="fares">
    ///   <decision id="fare" name="fare">
    ///     <decisionTable hitPolicy="UNIQUE">
    ///       <input><inputExpression typeRef="number"><text>age</text></inputExpression></input>
    ///       <output name="fare" typeRef="number"/>
    ///       <rule><inputEntry><text>&lt; 18</text></inputEntry><outputEntry><text>5</text></outputEntry></rule>
    ///       <rule><inputEntry><text>[18..65)</text></inputEntry><outputEntry><text>10</text></outputEntry></rule>
    ///       <rule><inputEntry><text>&gt;= 65</text></inputEntry><outputEntry><text>10</text></outputEntry></rule>
    ///     </decisionTable>
    ///   </decision>
    /// </definitions>
    /// ```
    OVERLAP
}

/// How many earlier rules are named.
const MOST_RIVALS: usize = 4;
/// How many are ruled out by one question. A rule that clashes with thousands need not look at them all.
const RIVALS_AT_ONCE: usize = 512;

/// The rule gives the name a value that differs from one that a rival gives it.
struct Disagrees<'a> {
    rule: ItemId,
    rivals: &'a [ItemId],
    name: NameId,
}

impl Question for Disagrees<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let own = evaluator.given_by(view.base, facts, self.rule, self.name);
        let theirs = self
            .rivals
            .iter()
            .flat_map(|&rival| evaluator.given_by(view.base, facts, rival, self.name).entries().to_vec());
        let theirs = theirs.collect();
        Column::new(&mut evaluator.logic, theirs).disagrees_with(&mut evaluator.logic, &own)
    }
}

struct DisagreesOnAny<'a> {
    rule: ItemId,
    rivals: &'a [ItemId],
    names: &'a [NameId],
}

impl Question for DisagreesOnAny<'_> {
    fn ask<L: Logic>(&self, evaluator: &mut Evaluator<L>, view: View, facts: &dyn Facts<L>) -> L::Bit {
        let on = |&name| Disagrees { rule: self.rule, rivals: self.rivals, name }.ask(evaluator, view, facts);
        let disagreements = self.names.iter().map(on).collect_vec();
        evaluator.logic.any(disagreements)
    }
}

pub(crate) fn check(context: Context, rule: ItemId) -> Filing {
    let Context { base, .. } = context;
    let mut found = Vec::new();
    if context.wants(Code::Contradiction) && context.judges(rule) && !context.dead.contains_key(&rule) {
        let names = base.item(rule).conclusions().iter().map(|conclusion| conclusion.name).unique();
        let names = names.filter(|&name| !base.is_set(name) && context.is_tractable(Vertex::Name(name))).collect_vec();
        let focus = context.crowds.focus(base, rule, |_| false);
        let view = View::from(base).focused(focus.as_ref());
        for &name in &names {
            if found.is_empty() || !base.dialect.rules_clash_whole {
                disagreement(context, view, rule, name, &mut found);
            }
        }
        if let Some(&name) = names.iter().find(|name| base.dialect.unique.contains(name)) {
            overlap(context, view, rule, name, &names, &mut found);
        }
    }
    (Topic::Clashes(rule), found)
}

fn disagreement(context: Context, view: View, rule: ItemId, name: NameId, found: &mut Vec<Diagnostic>) {
    let base = context.base;
    let constants = |id: ItemId| {
        let item = base.item(id);
        item.conclusions().iter().filter(move |given| given.name == name).map(|given| item.constant(given))
    };
    let may_disagree =
        |&rival: &ItemId| constants(rule).any(|own| own.is_none() || constants(rival).any(|other| other != own));
    let others = match context.crowds.dissenters(base, rule, name) {
        _ if is_large(base, name) && context.crowds.fires_alone(rule) => &[],
        Some(dissenters) if dissenters.len() < view.concluders(name).len() => dissenters,
        _ => view.concluders(name),
    };
    let others = overlapping(base, rule, earlier(context, others, rule).filter(may_disagree));
    let mut clashes = Vec::new();
    for rivals in &others.chain([rule].into_iter().filter(may_disagree)).chunks(RIVALS_AT_ONCE) {
        let rivals = rivals.collect_vec();
        let question = |rivals| Disagrees { rule, rivals, name };
        let verdict = context.inquire(view, roots(base, rule, &rivals, name)).possible(&question(&rivals));
        if !is_impossible(verdict, found, || undecided::item(base, rule, "contradicts another"))
            && verdict != Verdict::Undecided
        {
            clashes.extend(shown(context, view, rule, &[name], &rivals, found, question));
        }
        if clashes.len() >= MOST_RIVALS || context.limits.is_cancelled() {
            break;
        }
    }
    clashes.truncate(MOST_RIVALS);
    let Some((rival, witness)) = clashes.first().cloned() else { return };
    let (text, case) = (base.text(name), when(base, &witness));
    let message = match rival == rule {
        true => message![rule, format!(" gives `{text}` two values {case}")],
        false => message![rule, " and ", rival, format!(" disagree on `{text}` {case}")],
    };
    let mut diagnostic = report(base, Code::Contradiction, rule, name, message, clashes);
    if rival != rule {
        let (own, theirs) = (Change::Exclude { rule, other: rival }, Change::Exclude { rule: rival, other: rule });
        let wins = |winner| format!("Let {} win where both apply", conclusion_of(base, base.item(winner), name));
        diagnostic.fixes = vec![fix(wins(rival), own, false), fix(wins(rule), theirs, false)];
    }
    found.push(diagnostic);
}

fn overlap(context: Context, view: View, rule: ItemId, name: NameId, all: &[NameId], found: &mut Vec<Diagnostic>) {
    let base = context.base;
    let rivals = overlapping(base, rule, earlier(context, view.concluders(name), rule)).collect_vec();
    let agree = |rival| {
        And(
            And(Holds(rule), Holds(<[ItemId]>::first(rival).copied().unwrap_or(rule))),
            Not(DisagreesOnAny { rule, rivals: rival, names: all }),
        )
    };
    let overlaps = shown(context, view, rule, all, &rivals, found, agree);
    if let Some((rival, witness)) = overlaps.first() {
        let message = message![rule, " and ", *rival, format!(" both match {}, but only one may", when(base, witness))];
        found.push(report(base, Code::Overlap, rule, name, message, overlaps));
    }
}

fn earlier<'a>(context: Context<'a>, rules: &'a [ItemId], rule: ItemId) -> impl Iterator<Item = ItemId> {
    let earlier =
        rules.iter().copied().take_while(move |&other| context.base.position(other) < context.base.position(rule));
    earlier.filter(move |other| context.base.item(*other).as_rule().is_some() && !context.dead.contains_key(other))
}

/// Without the rules whose plain tests exclude those of this one.
fn overlapping(base: &RuleBase, rule: ItemId, others: impl Iterator<Item = ItemId>) -> impl Iterator<Item = ItemId> {
    let bounds_of = |id| bounds(base, base.item(id), |_| false);
    let own = LazyCell::new(move || bounds_of(rule));
    others.filter(move |&other| !are_apart(&own, &bounds_of(other)))
}

fn roots(base: &RuleBase, rule: ItemId, rivals: &[ItemId], name: NameId) -> Vec<Vertex> {
    let rules = [rule].into_iter().chain(rivals.iter().copied());
    rules
        .flat_map(|id| [Vertex::Item(id)].into_iter().chain(base.item(id).operands_of(name).map(Vertex::Name)))
        .collect()
}

/// The first few rivals for which the question has a witness.
fn shown<'r, Q: Question>(
    context: Context,
    view: View,
    rule: ItemId,
    names: &[NameId],
    rivals: &'r [ItemId],
    found: &mut Vec<Diagnostic>,
    question: impl Fn(&'r [ItemId]) -> Q,
) -> Vec<(ItemId, Witness)> {
    let witnessed = rivals.chunks(1).take_while(|_| !context.limits.is_cancelled()).filter_map(|rival| {
        let roots = names.iter().flat_map(|&name| roots(context.base, rule, rival, name)).unique().collect();
        let search = context.inquire(view, roots).witness(&question(rival));
        Some((rival[0], witness_of(search, found, || undecided::item(context.base, rule, "clashes with another"))?))
    });
    witnessed.take(MOST_RIVALS).collect()
}

fn report(
    base: &RuleBase,
    code: Code,
    rule: ItemId,
    name: NameId,
    message: Message,
    rivals: Vec<(ItemId, Witness)>,
) -> Diagnostic {
    let concludes = |rival: ItemId| {
        related(base, rival, message![rival, " concludes ", conclusion_of(base, base.item(rival), name)])
    };
    let related = rivals.iter().map(|(rival, _)| *rival).filter(|&rival| rival != rule).map(concludes).collect();
    Diagnostic {
        related,
        witness: rivals.into_iter().next().map(|(_, witness)| witness),
        ..on_item(base, code, rule, message)
    }
}
