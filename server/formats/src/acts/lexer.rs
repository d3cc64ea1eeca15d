//! The words of ACTS's constraints.

use std::ops::Range;

use logos::Logos;
use rulelens_model::{Comparison, Number};

use crate::parameters::{Operator, Piece, Token};

#[derive(Logos)]
#[logos(skip r"\s+")]
enum Lexeme {
    #[regex(r#""[^"]*""#)]
    Text,
    #[regex(r"[\p{L}\p{M}0-9_.$]+")]
    Word,
    #[regex(r"&&|\|\||=>|==|!=|<=|>=|[-+*/%=<>!()]")]
    Symbol,
}

pub fn tokens(line: Piece) -> Vec<(Token, Range<usize>)> {
    let tokens = Lexeme::lexer(line.text).spanned().map(|(lexeme, bytes)| {
        let text = &line.text[bytes.clone()];
        let token = match lexeme {
            Ok(Lexeme::Text) => Token::Text(text.trim_matches('"').into()),
            Ok(Lexeme::Word) => Number::parse(text).map_or_else(|| Token::Word(text.into()), Token::Number),
            Ok(Lexeme::Symbol) | Err(()) => symbol(text),
        };
        (token, line.start + bytes.start..line.start + bytes.end)
    });
    tokens.collect()
}

fn symbol(text: &str) -> Token {
    match text {
        "&&" => Token::And,
        "||" => Token::Or,
        "!" => Token::Not,
        "=>" => Token::Implies,
        "=" | "==" => Token::Compare(Comparison::Equal),
        "!=" => Token::Compare(Comparison::NotEqual),
        "<" => Token::Compare(Comparison::Less),
        "<=" => Token::Compare(Comparison::LessOrEqual),
        ">" => Token::Compare(Comparison::Greater),
        ">=" => Token::Compare(Comparison::GreaterOrEqual),
        "+" => Token::Arithmetic(Operator::Add),
        "-" => Token::Arithmetic(Operator::Subtract),
        "*" => Token::Arithmetic(Operator::Multiply),
        "/" => Token::Arithmetic(Operator::Divide),
        "%" => Token::Arithmetic(Operator::Remainder),
        "(" => Token::Open,
        ")" => Token::Close,
        _ => Token::Unknown,
    }
}
