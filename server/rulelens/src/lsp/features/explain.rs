//! Explains a test.

use anyhow::{Context, Error, Result};
use itertools::Itertools;
use rulelens_ide::logic::Limits;
use rulelens_ide::{EXPLAIN, Location, explain, markdown};

use crate::lsp::params::Cursor;
use crate::lsp::types::Uri;
use crate::lsp::{Job, Routes};

pub fn register(routes: &mut Routes) {
    routes.command(EXPLAIN, explain_test);
}

fn explain_test(job: &Job, Cursor { uri, position }: Cursor) -> Result<String> {
    let session = job.session;
    let found = session.view(&uri, |view| {
        let test = explain::test_at(view.model(), &view.path, view.offset(position))?;
        Some((view.model().clone(), test, view.project.settings().budget))
    })?;
    let (model, test, budget) = found.context("there is no test at the cursor")?;
    let _progress = job.progress("Explaining the test");
    let explanations = explain::test(&model, test, Limits { budget, cancel: job.cancel }).map_err(Error::msg)?;
    job.stop_if_cancelled()?;

    let link =
        |at: &Location| format!("[line {0}](<{1}#L{0}>)", at.start().line, escaped(&session.uri(&at.place.file)));
    let outline = |explanation: &explain::Explanation| match session.editor.options().shows_markdown {
        true => explanation.outline(markdown::message, link),
        false => explanation.outline(str::to_string, |at| format!("line {}", at.start().line)),
    };
    let text = explanations.iter().map(outline).join("\n\n");
    let text = if text.is_empty() { explain::NOTHING_TO_EXPLAIN.into() } else { text };
    session.show_markdown(&format!("Explanation of {}", model.mention(test).replace('`', "")), &text);
    Ok(text)
}

fn escaped(uri: &Uri) -> String {
    uri.0.replace('<', "%3C").replace('>', "%3E")
}
