//! The words of PICT's constraints.

use std::ops::Range;

use logos::Logos;
use rulelens_model::{Comparison, Number};

use crate::parameters::{Piece, Token};

#[derive(Logos)]
#[logos(skip r"\s+")]
enum Lexeme {
    #[regex(r"\[([^\]\\]|\\.)*\]")]
    Parameter,
    #[regex(r#""([^"\\]|\\.)*""#)]
    Text,
    #[regex(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")]
    Number,
    #[regex(r"[\p{L}_][\p{L}0-9_]*")]
    Word,
    #[regex(r"<>|<=|>=|[=<>(){},;]")]
    Symbol,
}

/// `None` stands for the `;` that ends a constraint.
pub fn tokens(line: Piece<'_>) -> impl Iterator<Item = (Option<Token>, Range<usize>)> {
    Lexeme::lexer(line.text).spanned().map(move |(lexeme, bytes)| {
        let text = &line.text[bytes.clone()];
        let token = match lexeme {
            Ok(Lexeme::Parameter) => Some(Token::Parameter(unescape(text).trim().into())),
            Ok(Lexeme::Text) => Some(Token::Text(unescape(text))),
            Ok(Lexeme::Number) => Some(Number::parse(text).map_or(Token::HugeNumber, Token::Number)),
            Ok(Lexeme::Word | Lexeme::Symbol) => (text != ";").then(|| fixed(text)),
            Err(()) => Some(Token::Unknown),
        };
        (token, line.start + bytes.start..line.start + bytes.end)
    })
}

fn fixed(text: &str) -> Token {
    match text.to_ascii_lowercase().as_str() {
        "if" => Token::If,
        "then" => Token::Then,
        "else" => Token::Else,
        "and" => Token::And,
        "or" => Token::Or,
        "not" => Token::Not,
        "in" => Token::In,
        "like" => Token::Like,
        "isnegative" => Token::IsNegative(true),
        "ispositive" => Token::IsNegative(false),
        "=" => Token::Compare(Comparison::Equal),
        "<>" => Token::Compare(Comparison::NotEqual),
        "<" => Token::Compare(Comparison::Less),
        "<=" => Token::Compare(Comparison::LessOrEqual),
        ">" => Token::Compare(Comparison::Greater),
        ">=" => Token::Compare(Comparison::GreaterOrEqual),
        "(" => Token::Open,
        ")" => Token::Close,
        "{" => Token::OpenSet,
        "}" => Token::CloseSet,
        "," => Token::Comma,
        _ => Token::Word(text.into()),
    }
}

/// What stands between the delimiters. A backslash escapes a delimiter or another backslash.
fn unescape(text: &str) -> String {
    let mut letters = text[1..text.len() - 1].chars().peekable();
    std::iter::from_fn(|| match letters.next()? {
        '\\' => letters.next_if(|next| matches!(next, '\\' | '"' | ']')).or(Some('\\')),
        letter => Some(letter),
    })
    .collect()
}
