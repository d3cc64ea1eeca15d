//! How tokens are spelt and spaced within a line.

use std::borrow::Cow;

use crate::token::sets::{FUNCTIONS, OPERAND_ENDS};
use crate::token::{Kind, Kinds, RESERVED, Token};

pub(super) fn spell(text: &str, token: Token) -> Cow<'_, str> {
    let written = token.text(text);
    match token.kind {
        Kind::NotEqual => "!=".into(),
        Kind::LessOrEqual => "<=".into(),
        Kind::GreaterOrEqual => ">=".into(),
        Kind::Minus => "-".into(),
        Kind::Times => "*".into(),
        Kind::Slash => "/".into(),
        Kind::Comment => written.trim_end().into(),
        Kind::Text if !written.starts_with('"') && !written.contains('\\') => {
            format!("\"{}\"", crate::token::unquote(written)).into()
        }
        kind if RESERVED.has(kind) => written.to_ascii_lowercase().into(),
        _ => written.into(),
    }
}

/// Whether a space goes before the token at this index. There are no comments among the tokens.
pub(super) fn is_spaced(text: &str, tokens: &[Token], at: usize) -> bool {
    const TIGHT_BEFORE: Kinds = Kinds::of(&[Kind::Comma, Kind::Colon, Kind::Close]);
    let kind = |back: usize| at.checked_sub(back).map(|index| tokens[index].kind);
    let ends_operand = |kind: Option<Kind>| kind.is_some_and(|kind| OPERAND_ENDS.has(kind));
    // In `int -5..5` and `cf -1`, the word before the sign is no operand.
    let is_type = |back| {
        kind(back).is_some_and(|it| matches!(it, Kind::IntType | Kind::NumberType | Kind::DateType))
            && matches!(kind(back + 1), Some(Kind::Colon | Kind::Of))
            && matches!(tokens[0].kind, Kind::Finding | Kind::Class | Kind::Hypothesis | Kind::Optional)
    };
    match (kind(1), tokens[at].kind) {
        (None | Some(Kind::Open), _) => false,
        (_, current) if TIGHT_BEFORE.has(current) => false,
        (Some(Kind::Minus), _) => ends_operand(kind(2)) && !is_type(2),
        (Some(Kind::Dots), current) => {
            let starts_bound =
                crate::token::sets::OPERAND_STARTS.has(current) && !matches!(current, Kind::Not | Kind::Known);
            !starts_bound || tokens[at].text(text).starts_with('.')
        }
        (previous, Kind::Dots) => !ends_operand(previous) || is_type(1),
        (Some(previous), Kind::Open) => !FUNCTIONS.has(previous),
        _ => true,
    }
}

pub(crate) fn on_one_line(text: &str, tokens: &[Token]) -> String {
    let mut line = String::with_capacity(text.len());
    for (at, &token) in tokens.iter().enumerate() {
        line.extend(is_spaced(text, tokens, at).then_some(' '));
        line += &spell(text, token);
    }
    line
}
