//! The editor at the other end: what it can do, and how to speak to it.

use std::sync::{OnceLock, mpsc};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::jsonrpc;

use super::positions::Encoding;

pub struct Editor {
    outgoing: UnboundedSender<Outgoing>,
    pub(super) introduction: OnceLock<Introduction>,
    pub(super) has_died: Notify,
}

pub(super) struct Outgoing {
    pub method: &'static str,
    pub params: Value,
    /// `None` for a notification.
    pub answer: Option<mpsc::Sender<jsonrpc::Result<Value>>>,
}

#[derive(Default)]
pub(super) struct Introduction {
    pub capabilities: Value,
    pub options: Options,
    pub encoding: Encoding,
}

/// `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Where the page of a diagnostic is, with `{code}` for its code.
    pub help_uri: Option<String>,
    /// The editor handles `rulelens/showMarkdown`.
    pub shows_markdown: bool,
}

impl Editor {
    pub(super) fn new(outgoing: UnboundedSender<Outgoing>) -> Self {
        Self { outgoing, introduction: OnceLock::new(), has_died: Notify::new() }
    }

    /// Whether the client capability at a JSON pointer, such as `/workspace/applyEdit`, is true.
    pub fn can(&self, capability: &str) -> bool {
        self.introduction().capabilities.pointer(capability) == Some(&Value::Bool(true))
    }

    pub fn options(&self) -> &Options {
        &self.introduction().options
    }

    pub fn encoding(&self) -> Encoding {
        self.introduction().encoding
    }

    pub fn notify(&self, method: &'static str, params: impl Serialize) {
        self.send(method, params, None);
    }

    /// Returns at once. Only a job may wait for the answer, which the message thread has to deliver.
    pub fn request(&self, method: &'static str, params: impl Serialize) -> mpsc::Receiver<jsonrpc::Result<Value>> {
        let (answer, receiver) = mpsc::channel();
        self.send(method, params, Some(answer));
        receiver
    }

    fn send(&self, method: &'static str, params: impl Serialize, answer: Option<mpsc::Sender<jsonrpc::Result<Value>>>) {
        let params = serde_json::to_value(params).expect("the parameters of a message are JSON");
        // It fails only when the server is ending.
        let _ = self.outgoing.send(Outgoing { method, params, answer });
    }

    fn introduction(&self) -> &Introduction {
        self.introduction.get_or_init(Introduction::default)
    }
}

/// Messages quote users' text, and in a notification VS Code makes a link of `[text](command:…)`.
pub(super) fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}
