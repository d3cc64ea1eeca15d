//! What comments say: documentation, and `rulelens: allow(…)`.

use itertools::Itertools;
use rulelens_model::Text;

use crate::token::{self, Extent, Kind};
use crate::tree::Statement;

const DIRECTIVE: &str = "rulelens:";

/// An `allow` comment and its codes, placed in [`Statement::text`].
pub(crate) struct Directive {
    pub extent: Extent,
    pub codes: Vec<Extent>,
}

pub(crate) fn is_directive(comment: &str) -> bool {
    comment.trim_start_matches('#').trim_start().starts_with(DIRECTIVE)
}

impl Statement {
    /// Where the comment lines directly above it start in its text; where its own line does, if it has none.
    pub fn comments_start(&self) -> usize {
        let mut start = token::line_start(&self.text, self.code.start as usize);
        while start > 0 {
            let line_break = if self.text[..start].ends_with("\r\n") { 2 } else { 1 };
            let above = token::line_start(&self.text, start - line_break);
            if !self.text[above..start].contains('#') {
                break;
            }
            start = above;
        }
        start
    }

    pub fn doc(&self) -> Option<Text> {
        let above = &self.text[self.comments_start()..self.code.start as usize];
        let comments = above.split(['\r', '\n']).filter_map(|line| Some(line.split_once('#')?.1));
        let mut lines = comments.map(|line| line.trim_start_matches('#').trim()).filter(|line| !is_directive(line));
        let doc = lines.join("\n");
        (!doc.trim().is_empty()).then(|| doc.trim().into())
    }

    pub fn may_have_directives(&self) -> bool {
        self.text.contains(DIRECTIVE)
    }

    pub fn directives(&self) -> impl Iterator<Item = Directive> {
        token::lex(&self.text).filter(|token| token.kind == Kind::Comment).filter_map(|comment| {
            let directive = comment.text(&self.text).trim_start_matches('#').trim_start().strip_prefix(DIRECTIVE)?;
            let rest = directive.trim_start().strip_prefix("allow")?.trim_start().strip_prefix('(')?;
            let mut start = comment.extent.end - rest.len() as u32;
            let codes = rest.split(')').next()?.split(',').filter_map(|padded| {
                let code_start = start + (padded.len() - padded.trim_start().len()) as u32;
                start += padded.len() as u32 + 1;
                let length = padded.trim().len() as u32;
                (length > 0).then_some(Extent { start: code_start, end: code_start + length })
            });
            Some(Directive { extent: comment.extent, codes: codes.collect() })
        })
    }
}
