//! The start and the end of a session.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::json;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::Result;

use super::editor::Introduction;
use super::positions::Encoding;
use super::types::{InitializeParams, InitializeResult, InitializedParams, WorkspaceFolders};
use super::{Session, watching};
use crate::uri;

pub struct Backend(pub Arc<Session>);

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let session = &self.0;
        let capabilities = json!(params.capabilities);
        let offered = capabilities.pointer("/general/positionEncodings").and_then(|encodings| encodings.as_array());
        let encoding =
            if offered.is_some_and(|all| all.contains(&json!("utf-8"))) { Encoding::Utf8 } else { Encoding::Utf16 };
        let options = params.initialization_options.and_then(|options| serde_json::from_value(options).ok());
        let introduction = Introduction { capabilities, options: options.unwrap_or_default(), encoding };
        session.editor.introduction.get_or_init(|| introduction);

        #[expect(deprecated, reason = "editors without workspace folders still send it")]
        let folders = match params.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(list)) => list.into_iter().map(|folder| folder.uri).collect(),
            _ => Vec::from_iter(params.root_uri),
        };
        *session.folders.lock() = folders.iter().filter_map(|folder| uri::to_path(&folder.0)).collect();
        #[cfg(unix)]
        if let Some(process) = params.process_id {
            tokio::spawn(outlive(process, session.clone()));
        }

        let mut capabilities = session.hooks().capabilities.clone();
        capabilities.insert("positionEncoding".into(), json!(encoding.name()));
        let server = json!({"name": "rulelens", "version": env!("CARGO_PKG_VERSION")});
        let result = json!({"capabilities": capabilities, "serverInfo": server});
        serde_json::from_value(result).map_err(|error| super::routes::failure(&error.into()))
    }

    async fn initialized(&self, _: InitializedParams) {
        watching::start(&self.0);
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.is_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }
}

/// An editor that dies usually closes our input too, but not if another process has inherited the pipe.
#[cfg(unix)]
async fn outlive(process: i32, session: Arc<Session>) {
    use rustix::process::{Pid, test_kill_process};

    let Some(process) = Pid::from_raw(process.max(0)) else { return };
    let is_alive = || test_kill_process(process) != Err(rustix::io::Errno::SRCH);
    // From inside a container the editor's process was never visible.
    if is_alive() {
        while is_alive() {
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        }
        session.editor.has_died.notify_one();
    }
}
