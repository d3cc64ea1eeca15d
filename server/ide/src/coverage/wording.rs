//! Phrases that the editor and the command line share.

use rulelens_model::{Code, Vertex};
use rulelens_syntax::print;
use rulelens_testing::difference::{Difference, Distinction};

use crate::Model;

/// The body of a test that passes on the original and fails on the variant.
pub fn as_test(model: &Model, difference: &Difference) -> String {
    let base = model.base();
    let expected = match &difference.original {
        Distinction::Ok => "true".into(),
        Distinction::Invalid => "invalid".into(),
        Distinction::Value(literal) => print::literal(base, literal),
        Distinction::Certainty(name, certainty) => format!("cf({}) = {certainty}", print::name(base.text(*name))),
    };
    match difference.given.as_slice() {
        [] => format!("expect {expected}"),
        given => format!("given {} expect {expected}", print::given(base, given)),
    }
}

/// Why the rules cannot be run, if they cannot.
pub fn obstacle(model: &Model) -> Option<String> {
    if let Some(error) = model.reading_errors().first() {
        return Some(format!("line {} has an error: {}", error.at.start().line, error.message));
    }
    if let Some(cause) = model.source().inexact() {
        return Some(model.render(&cause.message));
    }
    let meaningless = model.base().cycles().filter(|cycle| cycle.negation.is_some()).flat_map(|cycle| &cycle.members);
    let first = meaningless.copied().min_by_key(|&member| model.base().vertex_position(member))?;
    let member = match first {
        Vertex::Item(id) => model.mention(id),
        Vertex::Name(name) => format!("`{}`", model.base().text(name)),
    };
    Some(format!("{member} is in a {} that has no meaning, which `rulelens check` spells out", Code::Cycle))
}
