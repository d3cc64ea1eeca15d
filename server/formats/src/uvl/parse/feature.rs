//! The two kinds of line in the tree: a feature, and the heading of a group.

use rulelens_model::{Type, Value};

use super::cursor::{Cursor, Parsed};
use super::formula;
use super::token::Token;
use crate::uvl::document::{Attribute, Constraint, Feature, GroupKind};

const BRACE: (Token, char) = (Token::CloseBrace, '}');
const BRACKET: (Token, char) = (Token::CloseBracket, ']');

pub fn group_keyword(word: &str) -> Option<GroupKind> {
    match word {
        "mandatory" => Some(GroupKind::Mandatory),
        "optional" => Some(GroupKind::Optional),
        "or" => Some(GroupKind::Or),
        "alternative" => Some(GroupKind::Alternative),
        _ => None,
    }
}

pub fn group(cursor: &mut Cursor) -> Parsed<GroupKind> {
    let kind = match group_keyword(&cursor.word().to_lowercase()) {
        Some(kind) => {
            cursor.take();
            kind
        }
        None if cursor.peek() == Some(Token::OpenBracket) => GroupKind::Cardinality(cursor.bounds()?),
        None => {
            let expected = "a group (`mandatory`, `optional`, `or`, `alternative` or `[1..3]`) under a feature";
            return Err(cursor.unexpected(expected));
        }
    };
    cursor.expect_end("the features of this group on the lines below")?;
    Ok(kind)
}

/// The type and the name.
pub fn head(cursor: &mut Cursor, group: Option<usize>) -> Parsed<Feature> {
    let is_name_next = matches!(cursor.ahead(1), Some(Token::Word | Token::Quoted));
    let types = [
        ("Boolean", None),
        ("Integer", Some(Type::Int(None, None))),
        ("Real", Some(Type::Number(None, None))),
        ("String", Some(Type::Text)),
    ];
    let ty = types.into_iter().find(|(keyword, _)| is_name_next && cursor.eat_keyword(keyword)).and_then(|(_, ty)| ty);
    Ok(Feature { name: cursor.reference("the name of a feature")?, ty, copies: None, attributes: Vec::new(), group })
}

/// The cardinality and the attributes, some of which may be constraints.
pub fn tail(cursor: &mut Cursor, feature: &mut Feature, constraints: &mut Vec<Constraint>) -> Parsed<()> {
    if cursor.eat_keyword("cardinality") {
        feature.copies = Some(cursor.bounds()?);
    }
    if cursor.eat(Token::OpenBrace) {
        feature.attributes = attributes(cursor, constraints)?;
        return cursor.expect_end("the end of the line");
    }
    cursor.expect_end("`{` or the end of the line (a name with spaces or punctuation needs double quotes)")
}

fn attributes(cursor: &mut Cursor, constraints: &mut Vec<Constraint>) -> Parsed<Vec<Attribute>> {
    let mut attributes = Vec::new();
    cursor.list(BRACE, |cursor| {
        if !(cursor.eat_keyword("constraint") || cursor.eat_keyword("constraints")) {
            let key = cursor.name("the name of an attribute")?.to_string();
            let is_bare = matches!(cursor.peek(), Some(Token::Comma | Token::CloseBrace) | None);
            let value = if is_bare { Some(Value::TRUE) } else { value(cursor, constraints)? };
            attributes.push(Attribute { key, value });
            return Ok(());
        }
        let mut constraint = |cursor: &mut Cursor| {
            let start = cursor.here();
            let terms = formula::constraint(cursor)?;
            constraints.push(Constraint { terms, span: cursor.since(start), is_attribute: true });
            Ok(())
        };
        if cursor.eat(Token::OpenBracket) { cursor.list(BRACKET, constraint) } else { constraint(cursor) }
    })?;
    Ok(attributes)
}

fn value(cursor: &mut Cursor, constraints: &mut Vec<Constraint>) -> Parsed<Option<Value>> {
    match cursor.peek() {
        Some(Token::Number | Token::Minus) => Ok(Some(Value::Number(cursor.number()?))),
        Some(Token::String | Token::Quoted) => Ok(Some(Value::from(&*cursor.take_unquoted()))),
        _ if cursor.eat_keyword("true") => Ok(Some(Value::TRUE)),
        _ if cursor.eat_keyword("false") => Ok(Some(Value::FALSE)),
        _ if cursor.eat(Token::OpenBrace) => attributes(cursor, constraints).map(|_| None),
        _ if cursor.eat(Token::OpenBracket) => {
            cursor.list(BRACKET, |cursor| value(cursor, constraints).map(drop)).map(|()| None)
        }
        _ => Err(cursor.unexpected("a number, a quoted string, `true`, `false`, `{` or `[`")),
    }
}
