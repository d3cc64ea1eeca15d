//! What each kind of statement becomes.

use std::cell::LazyCell;

use itertools::Itertools;
use rulelens_model::{Block, Broken, Expectation, Item, ItemKind, NameId, Role, Rule, Span, Test, Text, Value};
use rustc_hash::FxHashSet;

use super::{Lowerer, Outcome, Scope, Stop, declared_type};
use crate::document::Anchor;
use crate::fault::{Fault, excerpt};
use crate::names::{Claim, Meaning, defined_meaning};
use crate::token;
use crate::tree::{Assignment, Form, Head, Ref, Shape, Statement};

#[derive(Default)]
pub(crate) struct Lowered {
    /// A rule is not yet linked into its block.
    pub item: Option<Item>,
    pub faults: Vec<Fault>,
    /// The default that it gives a finding.
    pub default: Option<Value>,
}

/// Finds any statement of the program.
pub(crate) trait Statements<'a>: Fn(Anchor) -> &'a Statement {}
impl<'a, F: Fn(Anchor) -> &'a Statement> Statements<'a> for F {}

impl<'a> Scope<'a> {
    pub fn lower(self, anchor: Anchor, statements: impl Statements<'a>) -> Lowered {
        let statement = statements(anchor);
        let mut lowered = Lowered::default();
        let mut lowerer = Lowerer::new(self, statement, anchor);
        let outcome = lowerer.check_duplicates(&statements, &mut lowered.faults);
        let kind = outcome.and_then(|()| lowerer.statement(&mut lowered.default)).unwrap_or_else(|stop| {
            if let Stop::Fault(fault) = stop {
                lowered.faults.push(*fault);
            }
            lowerer.nodes = Default::default();
            Some(ItemKind::Broken(self.broken(statement)))
        });
        lowered.item = kind.map(|kind| Item {
            kind,
            span: lowerer.span(statement.extent()),
            nodes: lowerer.nodes,
            label: statement.label.map(|label| statement.spelling(label).into()),
            doc: statement.doc(),
        });
        lowered
    }

    /// The names to which a statement might give any value, if it has an error.
    pub fn doubted(self, statement: &'a Statement) -> impl Iterator<Item = NameId> {
        let targets = statement.targets().filter_map(move |node| self.lookup(statement, node));
        targets.filter(move |&name| {
            self.names.profile(name).is_some_and(|profile| match statement.head() {
                Head::Rule => profile.role != Role::Finding,
                Head::Unknown => profile.ty.is_none(),
                _ => true,
            })
        })
    }

    fn broken(self, statement: &'a Statement) -> Broken {
        let constrains = statement.head() == Head::Constraint;
        let mut reads = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = if matches!(statement.head(), Head::Declaration(_)) { vec![] } else { vec![statement] };
        while let Some(statement) = pending.pop() {
            let targets: FxHashSet<Ref> = statement.targets().collect();
            let words =
                statement.words().filter(|node| statement[*node].shape == Shape::Word && !targets.contains(node));
            for word in words.filter_map(|node| self.lookup(statement, node)).filter(|&word| seen.insert(word)) {
                match self.names.meaning(word) {
                    Meaning::Name(_) => reads.push(word),
                    // A broken `let` is an item that reads its own names, though it constrains nothing.
                    Meaning::Let if constrains || self.lets.expansion(word).is_ok() => {
                        pending.extend(self.lets.statement(word))
                    }
                    Meaning::Let | Meaning::Nothing => {}
                }
            }
        }
        let concludes = self.doubted(statement).unique().collect();
        Broken { concludes, reads, constrains }
    }
}

impl<'a> Lowerer<'a> {
    fn statement(&mut self, default: &mut Option<Value>) -> Outcome<Option<ItemKind>> {
        let statement = self.statement;
        match &statement.form {
            Form::Broken { fault, .. } => return Err(Stop::Fault(fault.clone())),
            Form::Declaration { ty, .. } => return Ok(declared_type(statement, *ty).map(|_| None)?),
            Form::Let { name, .. } => {
                let stop = self.scope.lookup(statement, *name).and_then(|name| self.scope.lets.stop(name));
                return stop.map_or(Ok(None), Err);
            }
            _ => self.read_terms()?,
        }
        Ok(Some(match statement.form {
            Form::Rule { condition, .. } => {
                let condition = self.emit_condition(condition)?;
                let conclusions =
                    statement.conclusions().map(|conclusion| self.conclusion(conclusion)).try_collect()?;
                ItemKind::Rule(Rule { condition, conclusions, block: Block::Outside })
            }
            Form::Default(_) => return self.default(statement.conclusions().next().ok_or(Stop::Silent)?, default),
            Form::Constraint(condition) => ItemKind::Constraint(self.emit_condition(condition)?),
            Form::Assertion(condition) => ItemKind::Assertion(self.emit_condition(condition)?),
            Form::Requirement(list) => {
                let alternative = |&node: &Ref| Ok::<_, Stop>((title(statement, node), self.emit_condition(node)?));
                ItemKind::Requirement(statement.list(list).iter().map(alternative).try_collect()?)
            }
            Form::Test { given, expect } => {
                let given = self.given(given)?;
                let expectation = match expect {
                    None => Expectation::Unstated,
                    Some(node) if statement.is_verdict(node) => Expectation::Invalid,
                    Some(node) => Expectation::Holds(self.emit_condition(node)?),
                };
                ItemKind::Test(Test { given, expectation })
            }
            Form::Suitability { require, suits } => {
                let require = self.emit_condition(require)?;
                let suits = (!statement.is_verdict(suits)).then(|| self.emit_condition(suits));
                ItemKind::Suitability { require, suits: suits.transpose()? }
            }
            Form::Cases(path) => ItemKind::Cases(statement.path(path).into()),
            _ => return Ok(None),
        }))
    }

    fn default(&mut self, assignment: Assignment, default: &mut Option<Value>) -> Outcome<Option<ItemKind>> {
        let name = self.target(assignment)?;
        if self.profile(name).is_none_or(|profile| profile.role != Role::Finding) {
            return Ok(Some(ItemKind::Default(self.conclusion(assignment)?)));
        }
        if let Some(certainty) = assignment.certainty {
            return Err(self.mistyped(certainty, "is a certainty, which a finding does not have").into());
        }
        *default = Some(self.assigned_constant(name, assignment, assignment.value)?);
        Ok(None)
    }

    /// A repeated label, or a declaration that agrees with the first, leaves the statement its meaning.
    fn check_duplicates(&self, statements: &impl Statements<'a>, faults: &mut Vec<Fault>) -> Outcome<()> {
        let (statement, names) = (self.statement, self.scope.names);
        let mut report = |node: Ref, complaint: &str, earlier: Span| {
            let name = statement.spelling(node);
            faults.push(Fault::duplicate(
                statement[node].extent,
                &name,
                format!("{} {complaint}", excerpt(&name)),
                earlier,
            ));
        };
        let own_name =
            |statement: &Statement| statement.label.or_else(|| statement.targets().next()).unwrap_or_default();
        if let Some(claim) = Claim::of(statement, self.scope.base)
            && let Some(&first) = names.claimants(&claim).first().filter(|&&first| first != self.anchor)
        {
            let earlier = statements(first)[own_name(statements(first))].extent.span(first);
            if let Claim::Label(head, _) = claim {
                report(own_name(statement), &format!("is already the name of another {}", head.noun()), earlier);
            } else {
                report(own_name(statement), "already has a default", earlier);
                return Err(Stop::Silent);
            }
        }
        let mut outcome = Ok(());
        let own = LazyCell::new(|| defined_meaning(statement));
        if matches!(statement.form, Form::Declaration { .. } | Form::Let { .. }) {
            for node in statement.targets() {
                let first = self.scope.lookup(statement, node).and_then(|name| names.definer(name));
                let Some(first) = first.filter(|it| (it.anchor, it.node) != (self.anchor, node)) else {
                    continue;
                };
                let complaint = match &first.meaning {
                    Meaning::Name(profile) => format!("is already declared as a {}", profile.role),
                    _ => "is already defined by `let`".into(),
                };
                report(node, &complaint, statements(first.anchor)[first.node].extent.span(first.anchor));
                if first.meaning == Meaning::Let || own.as_ref() != Some(&first.meaning) {
                    outcome = Err(Stop::Silent);
                }
            }
        }
        outcome
    }
}

/// What names an alternative of a requirement, whatever its layout.
fn title(statement: &Statement, node: Ref) -> Text {
    if statement[node].shape == Shape::Word {
        return statement.spelling(node).into();
    }
    let source = statement.source(node);
    crate::format::on_one_line(source, &token::code_tokens(source)).into()
}
