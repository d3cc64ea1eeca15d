//! From forms to rules, patterns and all that the actions can assert. Nothing is ever run.

pub mod effects;
pub mod form;
pub mod load;
pub mod pattern;
pub mod rule;
pub mod template;
mod values;

use std::ops::Range;

use itertools::Itertools;
use rulelens_model::Diagnostic;

use self::effects::{Actor, Effects, Origin};
use self::form::{Form, Parsed};
use self::pattern::{Condition, Pattern, Reader, has_slots};
use self::rule::{Definitions, MAIN, Rule, body_of, name_of};
use self::template::Templates;
use self::values::{Scope, Values};

#[derive(Default)]
pub struct Program<'a> {
    pub rules: Vec<Rule<'a>>,
    /// For each rule, its conditions and its stretch of the patterns.
    pub conditions: Vec<(Condition<'a>, Range<usize>)>,
    pub patterns: Vec<Pattern<'a>>,
    pub templates: Templates<'a>,
    pub effects: Effects<'a>,
    pub errors: Vec<Diagnostic>,
    /// Any fact at all may turn up.
    pub is_dynamic: bool,
    /// Asserting a fact twice may give two facts.
    pub keeps_duplicates: bool,
    /// The forms that are no standing rules, and how what they assert comes about.
    others: Vec<(&'a Form, Origin)>,
    values: Values<'a>,
}

impl<'a> Program<'a> {
    pub fn read(parsed: &'a Parsed) -> Self {
        Self::read_with(parsed, [])
    }

    /// `patterns` are from another file, and tell of templates that this one may use without defining them.
    pub fn read_with(parsed: &'a Parsed, patterns: impl IntoIterator<Item = &'a Form>) -> Self {
        let mut program = Self { errors: parsed.errors.clone(), ..Self::default() };
        program.sort_constructs(parsed);
        let mut own = Vec::new();
        for rule in &program.rules {
            Reader { patterns: &mut own, rule: 0, is_template: &|_| false }.conditions(rule.conditions, false);
        }
        for pattern in own.iter().map(|pattern| pattern.form).chain(patterns).filter(|pattern| has_slots(pattern)) {
            program.templates.infer(pattern);
        }
        program.read_rules();
        program.read_others();
        program.is_dynamic = parsed.is_cut_short || program.effects.dynamic.is_some();
        let mut calls = parsed.forms.iter().flat_map(|(form, _)| form.descendants());
        program.keeps_duplicates = calls.any(|call| call.head() == "set-fact-duplication");
        program
    }

    pub fn patterns_of(&self, rule: usize) -> impl Iterator<Item = (usize, &Pattern<'a>)> {
        self.conditions[rule].1.clone().map(|index| (index, &self.patterns[index]))
    }

    /// Whether facts of the relation can turn up that no `assert` shows.
    pub fn may_conjure(&self, relation: &str) -> bool {
        self.is_dynamic || self.effects.open.contains(relation)
    }

    fn sort_constructs(&mut self, parsed: &'a Parsed) {
        let (mut definitions, mut module) = (Definitions::default(), MAIN);
        for (form, is_whole) in &parsed.forms {
            // Naming a module makes it the current one.
            let (named, name) = name_of(form);
            module = named.filter(|_| form.is_construct()).unwrap_or(module);
            match form.head() {
                _ if !is_whole => self.distrust(form),
                "defrule" => match Rule::read(form, module).map(|rule| definitions.define(rule)) {
                    Ok(None) => {}
                    Ok(Some((replaced, report))) => {
                        // Its author means it to fire, so nothing is blamed for the lack of what it asserts.
                        self.others.push((replaced.form, Origin::Elsewhere));
                        self.errors.push(report);
                    }
                    Err(error) => {
                        self.distrust(form);
                        self.errors.push(*error);
                    }
                },
                "defmodule" => module = name,
                "deftemplate" => self.templates.define(name, body_of(form)),
                "clear" | "undefrule" => definitions.forget_names(),
                "deffunction" => self.values.define(name, body_of(form)),
                _ => {}
            }
            if *is_whole && form.head() != "defrule" {
                let is_start = matches!(form.head(), "deffacts" | "assert" | "reset" | "clear");
                self.others.push((form, if is_start { Origin::Start } else { Origin::Elsewhere }));
            }
        }
        self.rules = definitions.finish();
    }

    /// A form with an error in it may assert any fact that it mentions.
    fn distrust(&mut self, form: &'a Form) {
        self.effects.open.extend(form.descendants().map(Form::head));
        self.others.push((form, Origin::Elsewhere));
    }

    fn read_rules(&mut self) {
        let Self { rules, conditions, patterns, templates, effects, values, .. } = self;
        for (index, rule) in rules.iter().enumerate() {
            let first = patterns.len();
            let mut reader = Reader { patterns, rule: index, is_template: &|name| templates.get(name).is_some() };
            let all = Condition::All(reader.conditions(rule.conditions, false), rule.form.items[1].span);
            conditions.push((all, first..patterns.len()));
            let addresses = patterns[first..].iter().filter_map(|pattern| Some((pattern.address?, pattern.relation())));
            let addresses = addresses.into_group_map().into_iter().collect();
            let scope = Scope::new(rule.conditions, rule.actions, true);
            Actor { origin: Origin::Rule(index), scope, addresses, templates, values }.act(rule.actions, effects);
        }
    }

    fn read_others(&mut self) {
        let Self { others, templates, effects, values, .. } = self;
        for &(form, origin) in others.iter() {
            let scope = match (form.head(), body_of(form).split_at_checked(1)) {
                ("deffunction", Some((parameters, body))) => Scope::new(parameters, body, false),
                _ => Scope::default(),
            };
            let actor = Actor { origin, scope, addresses: Default::default(), templates, values };
            match form.head() {
                "deffacts" => body_of(form).iter().for_each(|fact| actor.assert(fact, true, effects)),
                _ => actor.act(std::slice::from_ref(form), effects),
            }
        }
    }
}
