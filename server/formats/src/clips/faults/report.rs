//! The diagnostics of an analysis.

use itertools::Itertools;
use rulelens_model::{
    Change, Code, Diagnostic, Fix, ItemId, Message, Related, Severity, Subject, did_you_mean, message, nearest,
};

use super::near_miss::{Miss, changed_word};
use super::standing::{INITIAL_FACT, Standing};
use super::{Analysis, twins};
use crate::clips::fields::{Field, written};
use crate::clips::matching::Shape;
use crate::clips::read::effects::{EXISTENCE, Origin};
use crate::clips::read::form::Form;
use crate::clips::read::pattern::Pattern;

/// How many of the rules that could have started a dead one are named.
const MOST_SOURCES: usize = 12;

impl Analysis<'_> {
    /// `items` has the item of each rule.
    pub fn diagnostics(&self, items: &[ItemId]) -> Vec<Diagnostic> {
        let (program, mut found) = (self.program, Vec::new());
        for (index, pattern) in program.patterns.iter().enumerate() {
            let item = items[pattern.rule];
            found.extend(self.unknown_slots(pattern, item));
            found.extend(self.dangling(index, items).or_else(|| self.initial_fact(pattern, item)));
        }
        let roots = self.root_causes();
        found.extend((0..program.rules.len()).filter_map(|rule| self.dead_rule(rule, items, &roots)));
        let with_item = |rule: usize| (items[rule], &program.rules[rule]);
        found.extend(self.twins().into_iter().map(|(rule, first)| twins::report(with_item(rule), with_item(first))));
        found
    }

    fn unknown_slots(&self, pattern: &Pattern, item: ItemId) -> Vec<Diagnostic> {
        let Some(template) = self.program.templates.get(pattern.relation()) else { return Vec::new() };
        let unknown =
            pattern.slots.iter().filter(|slot| !slot.name.is_empty() && !template.slots.contains_key(slot.name));
        let report = |name: &Form| {
            let near = nearest(&name.text, template.slots.keys().copied());
            let suggestion = did_you_mean(near);
            let message = format!("the template `{}` has no slot `{}`{suggestion}", pattern.relation(), name.text);
            let fixes = near.map(|near| Fix::respelling(name.span, &name.text, near)).into_iter().collect();
            Diagnostic { fixes, ..Diagnostic::new(Code::TypeError, Subject::Item(item), name.span, message) }
        };
        unknown.map(|slot| report(&slot.form.items[0])).collect()
    }

    fn initial_fact(&self, pattern: &Pattern, item: ItemId) -> Option<Diagnostic> {
        if pattern.relation() != INITIAL_FACT || pattern.is_negated || self.matching.shapes.asserts(INITIAL_FACT) {
            return None;
        }
        let message = message![
            item,
            " waits for `(initial-fact)`, which CLIPS 6.4 never asserts; without that pattern it fires in every version"
        ];
        let (span, rule) = (pattern.form.span, &self.program.rules[pattern.rule]);
        let stands_alone = pattern.address.is_none() && rule.conditions.iter().any(|form| form.span == span);
        let change = Change::Respell { within: span, from: pattern.text().into(), to: "".into() };
        let fixes = stands_alone.then(|| Fix { title: "Remove `(initial-fact)`".into(), change, safe: false });
        let diagnostic = Diagnostic::new(Code::DanglingCondition, Subject::Item(item), span, message);
        Some(Diagnostic { severity: Severity::Warning, fixes: fixes.into_iter().collect(), ..diagnostic })
    }

    fn dangling(&self, index: usize, items: &[ItemId]) -> Option<Diagnostic> {
        let pattern = &self.program.patterns[index];
        let mut needs = self.matching.needs_of[index].iter().enumerate();
        let (place, key, near, miss) = needs.find_map(|(place, &need)| match self.standings[need] {
            Standing::Unmet(near, miss) => {
                Some((place, self.matching.needs[need].key, &self.matching.shapes.all[near], miss))
            }
            _ => None,
        })?;
        let form = pattern.slots.get(place).map_or(pattern.form, |slot| slot.form);
        let is_relation = key.relation != near.key.relation;
        let respelt = if is_relation {
            Some((key.relation, near.key.relation))
        } else {
            changed_word(key.fields, near.key.fields)
        };
        let wanted = if is_relation { pattern.text() } else { written(key.relation, key.slot, key.fields) };
        let hint = match respelt.filter(|_| miss == Miss::Slip) {
            Some((_, meant)) => format!("did you mean `{meant}`?"),
            None => format!("the nearest is `{}`", shown(near)),
        };
        let effect = if pattern.is_negated { ", so this guard stops nothing" } else { "" };
        let message = format!("nothing asserts a fact that matches `{wanted}`{effect}; {hint}");

        let atoms = if is_relation { &form.items[..1] } else { form.rest() };
        let word = respelt
            .and_then(|(from, to)| Some(Fix::respelling(atoms.iter().find(|it| it.text == from)?.span, from, to)));
        let is_constant = |fields: &[Field]| fields.iter().all(|field| field.constant().is_some());
        let whole = key.slot.is_empty() && !form.rest().iter().any(Form::is_variable) && is_constant(near.key.fields);
        let fix = word.or_else(|| whole.then(|| Fix::respelling(form.span, &wanted, &shown(near))));
        let supply = near.supplies[0];
        let (subject, source) = match supply.origin {
            Origin::Rule(rule) => (Subject::Item(items[rule]), message![items[rule], " asserts"]),
            Origin::Start | Origin::Elsewhere => (Subject::None, "this asserts".into()),
        };
        let related =
            Related { subject, span: supply.form.span, message: message![source, format!(" `{}`", shown(near))] };
        let diagnostic =
            Diagnostic::new(Code::DanglingCondition, Subject::Item(items[pattern.rule]), form.span, message);
        Some(Diagnostic { related: vec![related], fixes: fix.into_iter().collect(), ..diagnostic })
    }

    fn has_dangling_premise(&self, rule: usize) -> bool {
        self.program.patterns_of(rule).any(|(index, pattern)| !pattern.is_negated && self.is_dangling(index))
    }

    /// The first pattern of a dead rule that is never matched, and the need of it that is never met.
    fn lack(&self, rule: usize) -> Option<(usize, usize)> {
        let premises = self.program.patterns_of(rule).filter(|(_, pattern)| !pattern.is_negated);
        let mut needs =
            premises.flat_map(|(index, _)| self.matching.needs_of[index].iter().map(move |&need| (index, need)));
        needs.find(|&(_, need)| !self.live.needs[need]).filter(|_| !self.live.rules[rule])
    }

    fn sources(&self, need: usize) -> impl Iterator<Item = usize> {
        let rules = self.matching.supplies(need).filter_map(|supply| match supply.origin {
            Origin::Rule(rule) => Some(rule),
            Origin::Start | Origin::Elsewhere => None,
        });
        rules.unique().take(MOST_SOURCES)
    }

    /// For each dead rule, a rule with a dangling pattern that its death goes back to.
    fn root_causes(&self) -> Vec<Option<usize>> {
        let rules = 0..self.program.rules.len();
        let waits = rules.clone().filter_map(|rule| Some((rule, self.lack(rule)?.1)));
        let followers =
            waits.flat_map(|(rule, need)| self.sources(need).map(move |source| (source, rule))).into_group_map();
        let mut roots =
            rules.map(|rule| (!self.live.rules[rule] && self.has_dangling_premise(rule)).then_some(rule)).collect_vec();
        let mut reached = roots.iter().flatten().copied().collect_vec();
        while let Some(source) = reached.pop() {
            for &follower in followers.get(&source).into_iter().flatten() {
                if roots[follower].is_none() {
                    roots[follower] = roots[source];
                    reached.push(follower);
                }
            }
        }
        roots
    }

    fn dead_rule(&self, rule: usize, items: &[ItemId], roots: &[Option<usize>]) -> Option<Diagnostic> {
        let (pattern, need) = self.lack(rule).filter(|_| roots[rule] != Some(rule))?;
        let (sources, wanted) = (self.sources(need).collect_vec(), self.program.patterns[pattern].text());
        let names = Message::list(sources.iter().map(|&source| items[source]));
        let reason = match sources.as_slice() {
            [_] => message!["which only ", names, " asserts, and that never fires"],
            _ => message!["which only ", names, " assert, and they never fire"],
        };
        let related = |other: usize| Related {
            subject: Subject::Item(items[other]),
            span: self.program.rules[other].form.span,
            message: message![
                if roots[rule] == Some(other) { "root cause: " } else { "" },
                items[other],
                " never fires"
            ],
        };
        let related =
            roots[rule].into_iter().chain(sources).unique().filter(|&other| other != rule).map(related).collect();
        let (item, span) = (items[rule], self.program.rules[rule].form.span);
        let message = message![item, format!(" can never fire: it needs `{wanted}`, "), reason];
        let fixes = vec![Fix { title: "Remove the dead rule".into(), change: Change::RemoveItem(item), safe: false }];
        Some(Diagnostic { related, fixes, ..Diagnostic::new(Code::DeadRule, Subject::Item(item), span, message) })
    }
}

fn shown(shape: &Shape) -> String {
    let key = shape.key;
    written(key.relation, if key.slot == EXISTENCE { "" } else { key.slot }, key.fields)
}
