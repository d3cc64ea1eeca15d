//! The names of the model. A fact of constants is a yes/no name, spelt as the fact without its parentheses.

use itertools::Itertools;
use rulelens_model::{Declaration, NameId, Role, RuleBase, Span, Text, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exactness::is_ground;
use crate::clips::faults::Analysis;
use crate::clips::faults::standing::{INITIAL_FACT, Standing};
use crate::clips::read::effects::{Origin, Supply};
use crate::clips::read::form::Form;

const OPPOSITES: [[&str; 2]; 6] =
    [["yes", "no"], ["Yes", "No"], ["YES", "NO"], ["true", "false"], ["True", "False"], ["TRUE", "FALSE"]];

/// How many of the assertions that can match a pattern its documentation names.
const MOST_NAMED: usize = 5;

/// All that the program says of one fact of constants.
#[derive(Default)]
struct Usage {
    /// Where it is first asserted, else first tested.
    span: Span,
    is_concluded: bool,
    is_tested: bool,
    is_initial: bool,
    /// It may also come about in a way that the model does not follow.
    is_unforeseen: bool,
    is_dangling: bool,
    /// Where it comes from, for when no rule is sure to assert it.
    doc: Option<Text>,
}

pub struct Facts {
    /// The name and value that stand for each fact of constants.
    by_text: FxHashMap<String, (NameId, Value)>,
    /// The findings through which a concluded fact may come about without a rule.
    pub back_doors: Vec<(NameId, (NameId, Value), Span)>,
    /// The findings that stand for facts that the host can simply give or leave out.
    pub inputs: FxHashSet<NameId>,
}

pub fn ground_text(fact: &Form) -> String {
    fact.items.iter().map(|atom| atom.text.as_str()).join(" ")
}

pub fn is_conclusion(supply: &Supply) -> bool {
    supply.is_plain && matches!(supply.origin, Origin::Rule(_))
}

pub fn declare(base: &mut RuleBase, text: &str, declaration: Declaration) -> NameId {
    let name = base.intern(text);
    if base.declaration(name).is_none() {
        let position = declaration.span.map_or(0, |span| span.anchor.into());
        base.declare(name, Some(declaration), position);
    }
    name
}

pub fn finding(span: Span) -> Declaration {
    Declaration::new(Role::Finding, Type::YesNo, Some(span))
}

impl Facts {
    pub fn declare(analysis: &Analysis, base: &mut RuleBase) -> Self {
        let usages = usages(analysis);
        let mut facts = Self { by_text: FxHashMap::default(), back_doors: Vec::new(), inputs: FxHashSet::default() };
        for (text, usage) in usages.iter().sorted_by_key(|(_, usage)| (usage.span.anchor, usage.span.start)) {
            let given = Declaration { default: usage.is_initial.then_some(Value::TRUE), ..finding(usage.span) };
            let role = |is_tested| if is_tested { Role::Hypothesis } else { Role::Class };
            let meaning = match opposites(analysis, text, &usages) {
                _ if usage.is_dangling => (base.intern(text), Value::TRUE),
                _ if !usage.is_concluded => {
                    (declare(base, text, Declaration { doc: usage.doc.clone(), ..given.clone() }), Value::TRUE)
                }
                Some((subject, value, pair)) => {
                    let is_tested = pair.iter().any(|value| usages[&format!("{subject} {value}")].is_tested);
                    let declaration =
                        Declaration::new(role(is_tested), Type::Listed(pair.map(Value::from).into()), given.span);
                    (declare(base, subject, Declaration { optional: true, ..declaration }), value.into())
                }
                None => {
                    (declare(base, text, Declaration::new(role(usage.is_tested), Type::YesNo, given.span)), Value::TRUE)
                }
            };
            if usage.is_concluded && (usage.is_initial || usage.is_unforeseen) {
                facts.back_doors.push((declare(base, &format!("{text} (given)"), given), meaning.clone(), usage.span));
            } else if !usage.is_concluded && !usage.is_unforeseen {
                facts.inputs.insert(meaning.0);
            }
            facts.by_text.insert(text.clone(), meaning);
        }
        facts
    }

    pub fn of(&self, fact: &Form) -> (NameId, Value) {
        self.by_text[&ground_text(fact)].clone()
    }
}

/// `(ok yes)` and `(ok no)` are two values of one name when rules assert both for good, so that they can contradict.
fn opposites<'t>(
    analysis: &Analysis,
    text: &'t str,
    usages: &FxHashMap<String, Usage>,
) -> Option<(&'t str, &'t str, [&'static str; 2])> {
    let (subject, value) = text.rsplit_once(' ')?;
    let pair = OPPOSITES.into_iter().find(|pair| pair.contains(&value))?;
    let is_concluded = |value: &&str| usages.get(&format!("{subject} {value}")).is_some_and(|usage| usage.is_concluded);
    let is_only_pair = OPPOSITES.iter().filter(|pair| pair.iter().all(is_concluded)).eq([&pair]);
    let is_lasting = text.split(' ').next().is_some_and(|relation| analysis.is_lasting(relation));
    (is_only_pair && is_lasting && !usages.contains_key(subject)).then_some((subject, value, pair))
}

fn usages(analysis: &Analysis) -> FxHashMap<String, Usage> {
    let (program, matching) = (analysis.program, &analysis.matching);
    let mut usages: FxHashMap<String, Usage> = FxHashMap::default();
    for supply in program.effects.supplies.iter().filter(|supply| is_conclusion(supply)) {
        usages
            .entry(ground_text(supply.form))
            .or_insert(Usage { span: supply.form.span, ..Usage::default() })
            .is_concluded = true;
    }
    for supply in program.effects.supplies.iter().filter(|supply| supply.is_plain && supply.origin == Origin::Start) {
        usages
            .entry(ground_text(supply.form))
            .or_insert(Usage { span: supply.form.span, ..Usage::default() })
            .is_initial = true;
    }
    let patterns = program.patterns.iter().zip(&matching.needs_of).filter(|(pattern, _)| is_ground(pattern));
    for (pattern, need) in patterns.map(|(pattern, needs)| (pattern, needs[0])).unique_by(|(_, need)| *need) {
        let span = matching.supplies(need).next().map_or(pattern.form.span, |supply| supply.form.span);
        let usage = usages.entry(ground_text(pattern.form)).or_insert(Usage { span, ..Usage::default() });
        let is_followed = |supply: &Supply| supply.is_plain && supply.origin != Origin::Elsewhere;
        let standing = analysis.standings[need];
        usage.is_tested = true;
        usage.doc = Some(provenance(analysis, need));
        usage.is_initial |= pattern.relation() == INITIAL_FACT && !usage.is_concluded;
        usage.is_dangling = matches!(standing, Standing::Unmet(..));
        usage.is_unforeseen =
            !matching.supplies(need).all(is_followed) || standing == Standing::Input && usage.is_concluded;
    }
    usages
}

/// A finding that stands for there being a match of a pattern, declared where the first such fact is asserted.
pub fn approximate(analysis: &Analysis, index: usize) -> Declaration {
    let needs = analysis.matching.needs_of[index].iter().copied();
    let narrowest = needs.min_by_key(|&need| analysis.matching.supplies(need).take(MOST_NAMED + 1).count());
    let first = narrowest.and_then(|need| analysis.matching.supplies(need).next());
    let span = first.map_or(analysis.program.patterns[index].form.span, |supply| supply.form.span);
    Declaration { doc: narrowest.map(|need| provenance(analysis, need)), ..finding(span) }
}

fn provenance(analysis: &Analysis, need: usize) -> Text {
    let source = |supply: &Supply| match supply.origin {
        Origin::Rule(rule) => analysis.program.rules[rule].label.as_str(),
        Origin::Start => "the initial facts",
        Origin::Elsewhere => "a function",
    };
    let mut supplies = analysis.matching.supplies(need);
    match supplies.by_ref().take(MOST_NAMED).map(source).unique().join(", ") {
        none if none.is_empty() => "Nothing here asserts it, so it is taken to come from outside.".into(),
        sources => format!("It can come from {sources}{}.", supplies.next().map_or("", |_| " and more")).into(),
    }
}
