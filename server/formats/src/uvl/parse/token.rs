//! Tokens, gathered into indented lines.

use std::ops::Range;

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}\u{200b}\u{2060}&&[^\r\n]]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"\r\n?|\n")] LineBreak,
    /// Keywords are words too: published models have features named `Type` and `len`.
    #[regex(r"[\p{XID_Start}_][\p{XID_Continue}#§%?\\'’;]*")] Word,
    #[regex(r#""[^"\r\n]*""#)] #[regex(r#"[“”„][^“”„"\r\n]*[“”"]"#)] Quoted,
    #[regex(r"'[^'\r\n]*'")] #[regex(r"[‘’‚][^‘’‚'\r\n]*[‘’']")] String,
    #[regex(r"[0-9]+|[0-9]*\.[0-9]+")] Number,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("!")] Not,
    #[token("&")] And,
    #[token("|")] Or,
    #[token("=>")] Implies,
    #[token("<=>")] Iff,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("+")] Plus,
    #[regex("-|−")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    Unknown,
}

pub type Lexeme = (Token, Range<usize>);

/// The tokens of a text. A line break is kept only where it ends a line: not between a pair of brackets.
pub fn tokens(text: &str) -> Vec<Lexeme> {
    let mut tokens: Vec<Lexeme> = Vec::new();
    let (mut open, mut breaks, mut enclosed) = (Vec::new(), Vec::new(), Vec::new());
    for (token, bytes) in Token::lexer(text).spanned() {
        let token = token.unwrap_or(Token::Unknown);
        match token {
            Token::LineBreak => breaks.push(tokens.len()),
            Token::OpenParen => open.push((Token::CloseParen, breaks.len())),
            Token::OpenBracket => open.push((Token::CloseBracket, breaks.len())),
            Token::OpenBrace => open.push((Token::CloseBrace, breaks.len())),
            // Only a bracket that is closed joins lines, so one that is still being typed spoils its own line alone.
            _ => {
                if let Some((_, breaks_before)) = open.pop_if(|(closer, _)| *closer == token) {
                    enclosed.extend(breaks.drain(breaks_before..));
                }
            }
        }
        tokens.push((token, bytes));
    }
    enclosed.sort_unstable();
    let kept = tokens.into_iter().enumerate().filter(|(index, _)| enclosed.binary_search(index).is_err());
    kept.map(|(_, token)| token).collect()
}

/// The indentation of the line that holds an offset. As in the official lexer, tab stops are eight columns apart.
pub fn indentation(text: &str, offset: usize) -> usize {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |line_break| line_break + 1);
    let blanks = text[start..offset].chars().take_while(|letter| letter.is_whitespace());
    blanks.fold(0, |width, blank| if blank == '\t' { width + 8 - width % 8 } else { width + 1 })
}
