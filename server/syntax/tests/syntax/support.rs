//! Views of a program that do not depend on ids.

use itertools::Itertools;
use rulelens_model::{Block, Expectation, Item, ItemKind, NameId, RuleBase, Source, Span};
use rulelens_syntax::{Program, print};

pub fn text_of(program: &Program, span: Span) -> String {
    let place = program.locate(span).expect("the span has a place");
    program.document(&place.file).expect("the file is open").rope().byte_slice(place.bytes).to_string()
}

/// `code «source» message` for each error.
pub fn errors(program: &Program) -> Vec<String> {
    let describe = |error: rulelens_model::Diagnostic| {
        format!("{} «{}» {}", error.code, text_of(program, error.span), error.message.render(|_| String::new()))
    };
    program.diagnostics().into_iter().map(describe).collect()
}

/// Each item, printed from the model.
pub fn items(program: &Program) -> Vec<String> {
    let base = program.base();
    let ids = base.items_in_order(|_| true);
    let describe = |&id: &rulelens_model::ItemId| {
        let item = base.item(id);
        let place = match item.as_rule().map(|rule| rule.block) {
            Some(Block::Opens) => "[first] ".into(),
            Some(Block::Follows(previous)) => {
                format!("[after {}] ", ids.iter().take_while(|&&id| id != previous).count())
            }
            _ => String::new(),
        };
        format!("{place}{}{}", item.label.iter().map(|label| format!("{label}: ")).join(""), describe(base, item))
    };
    ids.iter().map(describe).collect()
}

fn describe(base: &RuleBase, item: &Item) -> String {
    let show = |node| print::condition(base, &item.nodes, node);
    let names = |names: &[NameId]| names.iter().map(|&name| base.text(name)).sorted().join(" ");
    let conclusions = item.conclusions().iter().map(|conclusion| {
        let certainty =
            Some(format!(" cf {}", conclusion.certainty)).filter(|text| text != " cf 1").unwrap_or_default();
        format!("{} = {}{certainty}", print::name(base.text(conclusion.name)), show(conclusion.value))
    });
    let conclusions = conclusions.format(", ");
    match &item.kind {
        ItemKind::Rule(rule) => format!("if {} then {conclusions}", show(rule.condition)),
        ItemKind::Default(_) => format!("default {conclusions}"),
        ItemKind::Constraint(condition) => format!("constraint {}", show(*condition)),
        ItemKind::Assertion(condition) => format!("assert {}", show(*condition)),
        ItemKind::Requirement(choices) => {
            choices.iter().map(|(title, node)| format!("{title} ({})", show(*node))).join(" | ")
        }
        ItemKind::Test(test) => {
            let expected = match test.expectation {
                Expectation::Unstated => "anything".into(),
                Expectation::Invalid => "invalid".into(),
                Expectation::Holds(condition) => show(condition),
            };
            format!("given {} expect {expected}", print::given(base, &test.given))
        }
        ItemKind::Suitability { require, suits } => {
            format!("require {} suits {}", show(*require), suits.map_or("nothing".into(), show))
        }
        ItemKind::Cases(path) => format!("cases {path}"),
        ItemKind::Broken(broken) => {
            let noun = if broken.constrains { "broken constraint" } else { "broken" };
            format!("{noun} reads [{}] concludes [{}]", names(&broken.reads), names(&broken.concludes))
        }
    }
}

/// Each declaration, in source order.
pub fn declarations(program: &Program) -> Vec<String> {
    let base = program.base();
    let names = base.names().sorted_by_key(|&(name, _)| base.name_position(name));
    let described = names.map(|(name, declared)| {
        let optional = if declared.optional { "optional " } else { "" };
        let set = if declared.is_set { "set of " } else { "" };
        let default = declared.default.iter().map(|value| format!(" = {value}")).join("");
        format!("{optional}{} {}: {set}{}{default}", declared.role, base.text(name), declared.ty)
    });
    described.collect()
}
