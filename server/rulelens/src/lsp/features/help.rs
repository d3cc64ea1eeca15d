//! The page of each diagnostic.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::Error;
use rulelens_ide::checks::page;
use rulelens_ide::model::Code;
use rulelens_ide::parse_code;
use serde::Deserialize;

use crate::lsp::types::Uri;
use crate::lsp::{Routes, Session};
use crate::{files, uri};

#[derive(Deserialize)]
struct Topic {
    code: String,
}

pub fn register(routes: &mut Routes) {
    routes.request("rulelens/help", |_, Topic { code }| parse_code(&code).map(page).map_err(Error::msg));
}

/// Where the editor says that the page is, or else a copy in the user's cache.
pub fn link(session: &Session, code: Code) -> Option<Uri> {
    static CACHED: [OnceLock<Option<String>>; Code::ALL.len()] = [const { OnceLock::new() }; Code::ALL.len()];
    let own = session.editor.options().help_uri.as_ref().map(|template| template.replace("{code}", code.as_str()));
    own.or_else(|| CACHED[code as usize].get_or_init(|| cache(code)).clone()).map(Uri)
}

fn cache(code: Code) -> Option<String> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let caches = named.chain(env::home_dir().map(|home| home.join(".cache"))).find(|folder| folder.is_absolute())?;
    let (file, text) = (caches.join("rulelens").join(format!("{code}.md")), page(code));
    if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
        fs::create_dir_all(file.parent()?).ok()?;
        files::write_bytes(&file, text.as_bytes()).ok()?;
    }
    Some(uri::from_path(&file))
}
