//! New declarations, rules and tests.

use itertools::Itertools;
use rulelens_model::{Given, ItemId, Literal, NameId, NewTest, Role, Source, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewriter;
use super::conditions::{as_written, condition};
use crate::document::{Document, Seat};
use crate::format::INDENT;
use crate::print::{self, Printed};
use crate::token::Kind;
use crate::tree::Head;

const LINE_WIDTH: usize = 110;

impl<'a> Rewriter<'a> {
    pub(super) fn declare_finding(&mut self, name: NameId, ty: &Type, near: ItemId) -> Option<()> {
        let (document, index) = self.program.find(self.anchor(near)?)?;
        let ty = match ty {
            Type::YesNo => String::new(),
            Type::Listed(values) if values.len() == 1 => format!(": {}", print::constant(&values[0]).text),
            Type::Listed(values) => format!(": {}", values.iter().map(print::listed).join(" | ")),
            Type::Any => ": text".into(),
            Type::Like(_) => return None,
            _ => format!(": {ty}"),
        };
        let last = |head, end: usize| {
            document.slots[..end].iter().rposition(|slot| slot.head == head && slot.seat == Seat::Outside)
        };
        let findings = Head::Declaration(Role::Finding);
        let after = last(findings, index)
            .or_else(|| last(findings, document.slots.len()))
            .or_else(|| last(Head::Import, index));
        self.edits.add_lines(
            document,
            after,
            &format!("finding {}{ty}\n", print::name(self.program.base().text(name))),
        );
        Some(())
    }

    /// After the last rule of the root file that concludes the name, and outside its block.
    pub(super) fn add_rule(&mut self, when: &[Literal], name: NameId, value: &Value) -> Option<()> {
        let (base, root) = (self.program.base(), self.root()?);
        let condition =
            Printed::join(Kind::And, "and", when.iter().map(|literal| print::printed_literal(base, literal)));
        let rule =
            format!("if {} then {}\n", condition.text, print::assignment(base, name, std::slice::from_ref(value)));
        let last = base.concluders(name).iter().rev().find(|&&id| base.item(id).as_rule().is_some());
        match last.and_then(|&id| root.index_of(base.item(id).span.anchor)) {
            Some(index) if root.slots[index].seat == Seat::Inside => {
                let end = index + root.slots[index..].iter().take_while(|slot| slot.seat == Seat::Inside).count();
                let is_closed = root.slots.get(end).is_some_and(|slot| slot.head == Head::CloseBlock);
                self.edits.add_lines(root, Some(end - usize::from(!is_closed)), &rule);
            }
            Some(index) => self.edits.add_lines(root, Some(index), &rule),
            None => self.append(root, &rule),
        }
        Some(())
    }

    pub(super) fn add_tests(&mut self, tests: &[NewTest]) -> Option<()> {
        let mut taken = FxHashSet::default();
        let mut numbers = FxHashMap::<&str, usize>::default();
        let written = tests.iter().map(|test| {
            let stem = if test.name.trim().is_empty() { "case" } else { &test.name };
            let number = numbers.entry(stem).or_insert(1);
            let mut name = stem.replace('`', "'");
            while self.has_test(&name) || !taken.insert(name.clone()) {
                *number += 1;
                name = format!("{}_{number}", stem.replace('`', "'"));
            }
            self.written_test(test, &name)
        });
        let text = written.collect::<Option<Vec<String>>>()?.join("\n");
        if !text.is_empty() {
            self.append(self.root()?, &text);
        }
        Some(())
    }

    fn written_test(&self, test: &NewTest, name: &str) -> Option<String> {
        let base = self.program.base();
        let comment =
            test.comment.iter().flat_map(|comment| comment.split(['\r', '\n'])).filter(|line| !line.is_empty());
        let mut text: String = comment.flat_map(|line| ["# ", line, "\n"]).collect();
        text += &format!("test {}:\n", print::name(name));
        let is_implied = |given: &Given| {
            base.declaration(given.name).and_then(|it| it.values_when_left_out()) == Some(&given.values)
        };
        let given = test.given.iter().filter(|given| !is_implied(given));
        text += &clause("given", given.map(|given| print::assignment(base, given.name, &given.values)), [",", ""]);
        let Some(literals) = &test.expect else { return Some(format!("{text}{INDENT}expect invalid\n")) };
        let mut expected = literals.iter().map(|literal| print::printed_literal(base, literal)).collect_vec();
        if let Some(assertion) = test.asserts {
            let (_, slot) = self.program.slot(self.anchor(assertion)?)?;
            expected.push(as_written(&slot.statement, condition(&slot.statement)?));
        }
        let needed = if expected.len() > 1 { print::power(Kind::And) } else { 0 };
        Some(text + &clause("expect", expected.into_iter().map(|part| part.at(needed)), ["", "and "]))
    }

    fn root(&self) -> Option<&'a Document> {
        self.program.document(self.program.root())
    }

    /// Adds a paragraph at the end of a file.
    fn append(&mut self, document: &'a Document, lines: &str) {
        let ends_blank = |text: &str| {
            text.trim().is_empty() || text[text.trim_end().len()..].matches(document.line_break()).count() > 1
        };
        let gap = if document.slots.last().is_none_or(|last| ends_blank(&last.statement.text)) { "" } else { "\n" };
        self.edits.add_lines(document, document.slots.len().checked_sub(1), &format!("{gap}{lines}"));
    }
}

/// Wrapped as the formatter would indent it. A line may break between the two halves of the separator.
fn clause(keyword: &str, parts: impl Iterator<Item = String>, [after, before]: [&str; 2]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            None => lines.push(format!("{INDENT}{keyword} {part}")),
            Some(line) if line.len() + part.len() < LINE_WIDTH => line.extend([after, " ", before, &part]),
            Some(line) => {
                *line += after;
                lines.push(format!("{INDENT}{INDENT}{before}{part}"));
            }
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
