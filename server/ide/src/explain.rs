//! Why a case has the result that it has, located and spelled out.

use itertools::Itertools;
use rulelens_checks as checks;
use rulelens_logic::Limits;
use rulelens_model::{Expectation, Given, ItemId, ItemKind, NameId, RuleBase, ValueSet, suggestion};

use crate::coverage::obstacle;
use crate::{Case, Location, Model, given};

/// Stands for an empty list of explanations.
pub const NOTHING_TO_EXPLAIN: &str = "The case is valid, and nothing that the rules conclude bears on this test.";

pub struct Explanation {
    /// Whether what was asked about is so.
    pub holds: bool,
    pub headline: String,
    /// A tree, in reading order.
    pub steps: Vec<Step>,
    /// Where it is not so, the fewest findings to change to make it so.
    pub change: Option<Case>,
    /// That change in words, or why there is none.
    pub advice: Option<String>,
}

pub struct Step {
    pub depth: usize,
    pub message: String,
    pub at: Option<Location>,
}

/// `question` is a name, or `name = value`.
pub fn conclusion(model: &Model, question: &str, case: &[Given], limits: Limits) -> Result<Explanation, String> {
    obstacle(model).map_or(Ok(()), Err)?;
    let (name, set) = parse_question(model.base(), question)?;
    let explanation = checks::explain(model.base(), case, name, set, limits).map_err(|refusal| refusal.to_string())?;
    Ok(spell(model, explanation))
}

/// One explanation for each name that decides the test's outcome.
pub fn test(model: &Model, id: ItemId, limits: Limits) -> Result<Vec<Explanation>, String> {
    obstacle(model).map_or(Ok(()), Err)?;
    let item = model.base().item(id);
    let ItemKind::Test(test) = &item.kind else { return Err(format!("{} is no test", model.mention(id))) };
    let expected = match test.expectation {
        Expectation::Holds(condition) => Some((&item.nodes, condition)),
        Expectation::Unstated | Expectation::Invalid => None,
    };
    let explained = checks::explain_case(model.base(), &test.given, expected, limits).map_err(|it| it.to_string())?;
    Ok(explained.into_iter().map(|explanation| spell(model, explanation)).collect())
}

pub fn test_at(model: &Model, path: &std::path::Path, offset: usize) -> Option<ItemId> {
    model.items_in(path, offset..offset).into_iter().find(|&id| matches!(model.base().item(id).kind, ItemKind::Test(_)))
}

pub fn test_named(model: &Model, label: &str) -> Option<ItemId> {
    let mut tests = model.base().items().filter(|(_, item)| matches!(item.kind, ItemKind::Test(_)));
    tests.find(|(_, item)| item.label.as_deref() == Some(label)).map(|(id, _)| id)
}

pub(crate) fn spell(model: &Model, explanation: checks::Explanation) -> Explanation {
    let step =
        |it: &checks::Step| Step { depth: it.depth, message: model.render(&it.message), at: model.location(it.span) };
    Explanation {
        holds: explanation.holds,
        headline: model.render(&explanation.headline),
        steps: explanation.steps.iter().map(step).collect(),
        change: explanation.change.map(|change| Case::new(model.base(), &change)),
        advice: explanation.advice,
    }
}

fn parse_question(base: &RuleBase, question: &str) -> Result<(NameId, Option<ValueSet>), String> {
    let declared = |text: &str| base.lookup(text.trim().trim_matches('`')).filter(|&it| base.declaration(it).is_some());
    let split = question.split_once('=').filter(|_| declared(question).is_none());
    let (written, value) = split.map_or((question, None), |(name, value)| (name.trim(), Some(value.trim())));
    let Some(name) = declared(written) else {
        let names = base.names().map(|(name, _)| &**base.text(name));
        return Err(format!("the rule base has no name `{written}`{}", suggestion(written, names)));
    };
    if base.is_finding(name) {
        return Err(format!("`{written}` is a finding: cases give it, and no rule concludes it"));
    }
    let Some(value) = value.map(|value| value.trim_matches(['"', '`'])) else { return Ok((name, None)) };
    let values = given::known_values(base, name).map(|known| (known.to_string(), known)).collect_vec();
    let known = values.iter().find(|(text, _)| text == value).map(|(_, known)| (*known).clone());
    let value = known.or_else(|| given::value(base, name, value).ok()).ok_or_else(|| {
        format!("`{written}` has no value `{value}`{}", suggestion(value, values.iter().map(|(text, _)| text.as_str())))
    })?;
    Ok((name, Some(ValueSet::one(value))))
}

impl Explanation {
    /// A nested list, which reads as plain text and as Markdown. `text` prepares each piece, and `cite` each place.
    pub fn outline(&self, text: impl Fn(&str) -> String, cite: impl Fn(&Location) -> String) -> String {
        let step = |step: &Step| {
            let place = step.at.as_ref().map(|at| format!(" ({})", cite(at))).unwrap_or_default();
            format!("{}- {}{place}", "  ".repeat(step.depth), text(&step.message))
        };
        let parts = [text(&self.headline), self.steps.iter().map(step).join("\n")];
        parts.into_iter().chain(self.advice.as_deref().map(&text)).filter(|part| !part.is_empty()).join("\n\n")
    }
}
