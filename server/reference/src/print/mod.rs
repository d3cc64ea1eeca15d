//! Writes a rule base as rule-language text, in as many layouts as there are seeds.

mod expressions;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;

use crate::{Claim, Conclusion, Cond, Declaration, Expr, Name, Role, RuleBase, Statement, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub text: String,
    /// The bytes of each statement. No two share a line.
    pub statements: BTreeMap<Statement, Range<usize>>,
    /// The bytes of each part of each rule's condition, without parentheses around it, by the rule and the indices
    /// into [`Cond::operands`] that lead to the part.
    pub parts: BTreeMap<(usize, Vec<usize>), Range<usize>>,
}

/// Layout 0 is plain. Others vary spacing, line ends, comments, letter case, quoting and the order of statements.
pub fn print(base: &RuleBase, layout: u64) -> Printed {
    let mut rng = Rng::with_seed(layout);
    let newline = if layout != 0 && rng.u8(..4) == 0 { "\r\n" } else { "\n" };
    let (out, lets) = Default::default();
    let mut printer = Printer { base, rng, plain: layout == 0, newline, out, lets, part: None };
    printer.statements();
    printer.out
}

impl Printed {
    /// The line, counted from 1, on which a statement starts.
    pub fn line(&self, statement: Statement) -> usize {
        self.text[..self.statements[&statement].start].matches('\n').count() + 1
    }

    pub fn statement_at(&self, byte: usize) -> Option<Statement> {
        self.statements.iter().find(|(_, range)| range.contains(&byte)).map(|(&statement, _)| statement)
    }
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    Condition(&'a Cond),
    Value(&'a Expr),
}

struct Printer<'a> {
    base: &'a RuleBase,
    rng: Rng,
    plain: bool,
    newline: &'static str,
    out: Printed,
    /// Each `let` used so far, with its definition while that is still to be written.
    lets: BTreeMap<Name, Option<Definition<'a>>>,
    /// The key in [`Printed::parts`] of the condition being written.
    part: Option<(usize, Vec<usize>)>,
}

impl<'a> Printer<'a> {
    fn statements(&mut self) {
        let base = self.base;
        let opens = |&rule: &usize| base.earlier_in_block(rule).next().is_none();
        let mut queues: Vec<VecDeque<Statement>> = vec![
            (0..base.declarations.len()).map(Statement::Declaration).collect(),
            (0..base.rules.len()).filter(opens).map(Statement::Rule).collect(),
            (0..base.defaults.len()).map(Statement::Default).collect(),
            (0..base.constraints.len()).map(Statement::Constraint).collect(),
            (0..base.assertions.len()).map(Statement::Assertion).collect(),
        ];
        let mixes = self.sometimes(3);
        while !queues.is_empty() {
            let index = if mixes { self.rng.usize(..queues.len()) } else { 0 };
            match queues[index].pop_front() {
                Some(Statement::Rule(first)) if base.rules[first].block.is_some() => self.block(first),
                Some(statement) => self.statement(statement),
                None => drop(queues.remove(index)),
            }
            if self.sometimes(2) {
                self.definitions();
            }
        }
        self.definitions();
    }

    fn block(&mut self, first: usize) {
        let rules = &self.base.rules;
        self.keyword("first");
        self.word("{");
        self.end_line();
        for rule in (first..rules.len()).take_while(|&rule| rules[rule].block == rules[first].block) {
            self.push("  ");
            self.statement(Statement::Rule(rule));
        }
        self.word("}");
        self.end_line();
    }

    fn statement(&mut self, statement: Statement) {
        let (base, start) = (self.base, self.out.text.len());
        match statement {
            Statement::Declaration(index) => self.declaration(&base.declarations[index]),
            Statement::Rule(index) => self.rule(index),
            Statement::Default(index) => {
                self.keyword("default");
                self.conclusion(&base.defaults[index]);
            }
            Statement::Constraint(index) => self.claim("constraint", &base.constraints[index]),
            Statement::Assertion(index) => self.claim("assert", &base.assertions[index]),
        }
        self.out.statements.insert(statement, start..self.out.text.len());
        self.end_line();
    }

    fn declaration(&mut self, declaration: &Declaration) {
        if declaration.optional {
            self.keyword("optional");
        }
        self.keyword(match declaration.role {
            Role::Finding => "finding",
            Role::Hypothesis => "hypothesis",
            Role::Class => "class",
        });
        self.name(declaration.name);
        if declaration.ty != Type::YesNo {
            self.push(":");
        }
        match &declaration.ty {
            Type::YesNo => {}
            Type::Listed(values) => self.alternatives(values),
            Type::Set(values) => {
                self.keyword("set of");
                self.alternatives(values);
            }
            Type::Int(low, high) => self.bounded("int", *low, *high),
            Type::Number(low, high) => self.bounded("number", *low, *high),
            Type::Date(low, high) => self.bounded("date", *low, *high),
            Type::Text => self.keyword("text"),
        }
        if let Some(default) = declaration.default {
            self.end_line();
            self.keyword("default");
            self.name(declaration.name);
            self.word("=");
            self.value(default);
        }
    }

    fn alternatives(&mut self, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                self.word("|");
            }
            self.value(value);
        }
    }

    fn bounded(&mut self, keyword: &str, low: Option<Value>, high: Option<Value>) {
        self.keyword(keyword);
        if low.or(high).is_some() {
            self.word(&format!("{}..{}", low.iter().format(""), high.iter().format("")));
        }
    }

    fn rule(&mut self, index: usize) {
        let rule = &self.base.rules[index];
        if let Some(label) = &rule.label {
            self.keyword("rule");
            self.name(label);
            self.push(":");
        }
        self.keyword("if");
        self.part = Some((index, Vec::new()));
        self.condition(&rule.condition, 0);
        self.part = None;
        self.keyword("then");
        self.separated(&rule.conclusions, Self::conclusion);
    }

    fn conclusion(&mut self, conclusion: &'a Conclusion) {
        match conclusion.value {
            Expr::Const(Value::Bool(truth)) if !self.sometimes(8) => {
                if !truth {
                    self.keyword("not");
                }
                self.name(conclusion.name);
            }
            _ => {
                self.name(conclusion.name);
                self.word("=");
                self.expression(&conclusion.value, 0);
            }
        }
        if let Some(cf) = conclusion.cf {
            self.keyword("cf");
            self.value(Value::Number(cf));
        }
    }

    fn claim(&mut self, keyword: &str, claim: &'a Claim) {
        self.keyword(keyword);
        if let Some(label) = &claim.label {
            self.name(label);
        }
        self.push(":");
        self.condition(&claim.condition, 0);
    }

    fn definitions(&mut self) {
        while let Some((name, definition)) = self.lets.iter_mut().find_map(|(&name, body)| Some((name, body.take()?))) {
            self.keyword("let");
            self.name(name);
            self.word("=");
            match definition {
                Definition::Condition(body) => self.condition(body, 0),
                Definition::Value(body) => self.expression(body, 0),
            }
            self.end_line();
        }
    }

    fn separated<T>(&mut self, items: &'a [T], mut write: impl FnMut(&mut Self, &'a T)) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.push(",");
            }
            write(self, item);
        }
    }

    fn name(&mut self, name: &str) {
        if is_word(name) && !self.sometimes(20) { self.word(name) } else { self.word(&format!("`{name}`")) }
    }

    /// Free text is told from a word by a capital or a space, and always quoted.
    fn value(&mut self, value: Value) {
        match value {
            Value::Bool(truth) => self.keyword(&truth.to_string()),
            Value::Text(text) if !is_word(text) || text.starts_with(char::is_uppercase) || self.sometimes(10) => {
                self.word(&format!("\"{text}\""));
            }
            _ => self.word(&value.to_string()),
        }
    }

    fn keyword(&mut self, keyword: &str) {
        if self.sometimes(12) {
            self.word(&keyword.to_uppercase());
        } else if self.sometimes(12) {
            self.word(&(keyword[..1].to_uppercase() + &keyword[1..]));
        } else {
            self.word(keyword);
        }
    }

    fn word(&mut self, word: &str) {
        self.space();
        self.push(word);
    }

    fn space(&mut self) {
        if self.out.text.is_empty() || self.out.text.ends_with([' ', '\t', '\n', '(']) {
            return;
        }
        if self.sometimes(25) {
            self.end_line();
            self.push("    ");
        } else if self.sometimes(40) {
            self.push(" \t");
        } else {
            self.push(" ");
        }
    }

    fn end_line(&mut self) {
        if self.sometimes(10) {
            self.push("  # if 𝒳 then \"why `not 🙂");
        }
        self.push(self.newline);
        if self.sometimes(10) {
            self.push(self.newline);
        }
    }

    fn push(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn sometimes(&mut self, one_in: u8) -> bool {
        !self.plain && self.rng.u8(..one_in) == 0
    }
}

fn is_word(text: &str) -> bool {
    text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
