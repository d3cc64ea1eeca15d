//! Semantic tokens. They use LSP's own types, which every theme has colours for.

use std::ops::Range;

use anyhow::Result;
use rulelens_ide::model::Role;
use rulelens_ide::navigation::{self, Token};
use rulelens_ide::syntax::{TokenClass, Usage};
use serde::Serialize;
use serde_json::json;

use super::{InFile, Within, window};
use crate::lsp::positions::Encoding;
use crate::lsp::types::Position;
use crate::lsp::{Routes, View};

const TYPES: [&str; 9] =
    ["variable", "function", "class", "enumMember", "keyword", "operator", "number", "string", "comment"];
const MODIFIERS: [&str; 4] = ["declaration", "modification", "readonly", "dead"];

#[derive(Serialize)]
struct Tokens {
    data: Vec<u32>,
}

pub fn register(routes: &mut Routes) {
    let legend = json!({"tokenTypes": TYPES, "tokenModifiers": MODIFIERS});
    routes.capability("semanticTokensProvider", json!({"legend": legend, "range": true, "full": true}));
    routes.request("textDocument/semanticTokens/full", |session, params: InFile| -> Result<Tokens> {
        session.view(&params.text_document.uri, |view| encode(view, window(view)))
    });
    routes.request("textDocument/semanticTokens/range", |session, params: InFile<Within>| -> Result<Tokens> {
        session.view(&params.text_document.uri, |view| encode(view, params.more.bytes(view)))
    });
}

fn encode(view: &View, bytes: Range<usize>) -> Tokens {
    let (mut data, mut previous) = (Vec::new(), Position::new(0, 0));
    let tokens = navigation::tokens(view.workspace, view.model(), &view.path, bytes);
    let mut position = positions_from(view, tokens.first().map_or(0, |first| first.bytes.start));
    for token in tokens {
        let (start, end) = (position(token.bytes.start), position(token.bytes.end));
        let lines = start.line - previous.line;
        let columns = start.character - if lines == 0 { previous.character } else { 0 };
        data.extend([lines, columns, end.character - start.character, kind(token.class), modifiers(&token)]);
        previous = start;
    }
    Tokens { data }
}

/// For offsets that ascend. One walk through the text is much quicker than looking each of them up.
fn positions_from(view: &View, mut offset: usize) -> impl FnMut(usize) -> Position {
    let (text, is_utf8) = (view.text(), view.session.editor.encoding() == Encoding::Utf8);
    let (mut letters, mut at, mut last) = (text.chars_at(text.byte_to_char(offset)), view.position(offset), ' ');
    move |wanted| {
        while offset < wanted
            && let Some(letter) = letters.next()
        {
            match (std::mem::replace(&mut last, letter), letter) {
                ('\r', '\n') => {}
                (_, '\r' | '\n') => at = Position::new(at.line + 1, 0),
                _ => at.character += if is_utf8 { letter.len_utf8() } else { letter.len_utf16() } as u32,
            }
            offset += letter.len_utf8();
        }
        at
    }
}

fn kind(class: TokenClass) -> u32 {
    let name = match class {
        TokenClass::Name(Role::Finding, _) | TokenClass::Let(_) | TokenClass::Label | TokenClass::Unknown => "variable",
        TokenClass::Name(Role::Hypothesis, _) => "function",
        TokenClass::Name(Role::Class, _) => "class",
        TokenClass::Value => "enumMember",
        TokenClass::Keyword | TokenClass::Type | TokenClass::Function => "keyword",
        TokenClass::Operator | TokenClass::Punctuation => "operator",
        TokenClass::Number | TokenClass::Date => "number",
        TokenClass::Text => "string",
        TokenClass::Comment => "comment",
    };
    TYPES.iter().position(|&listed| listed == name).expect("the legend has every type") as u32
}

/// One bit for each of [`MODIFIERS`].
fn modifiers(token: &Token) -> u32 {
    let usage = match token.class {
        TokenClass::Name(_, usage) | TokenClass::Let(usage) => Some(usage),
        _ => None,
    };
    let is_let = matches!(token.class, TokenClass::Let(_));
    let flags = [usage == Some(Usage::Declares), usage == Some(Usage::Concludes), is_let, token.is_dead];
    flags.into_iter().enumerate().map(|(bit, is_set)| u32::from(is_set) << bit).sum()
}
