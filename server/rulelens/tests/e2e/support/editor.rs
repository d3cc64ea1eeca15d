//! A small LSP client. Files are named by their paths in the sandbox, and places by the text that stands there.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::Sandbox;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor<'a> {
    sandbox: &'a Sandbox,
    pub server: Child,
    /// The server's.
    pub capabilities: Value,
    incoming: Receiver<Value>,
    /// What has come and was not yet waited for.
    unread: VecDeque<Value>,
    documents: HashMap<String, (i32, String)>,
    published: HashMap<String, Value>,
    analyzed: HashMap<String, Value>,
    last_id: i64,
}

/// Starting, and messages.
impl<'a> Editor<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::start_with(sandbox, |_| ())
    }

    /// `adjust` may change the parameters of `initialize`.
    pub fn start_with(sandbox: &'a Sandbox, adjust: impl FnOnce(&mut Value)) -> Self {
        let workspace = json!({
            "applyEdit": true,
            "codeLens": {"refreshSupport": true},
            "didChangeWatchedFiles": {"dynamicRegistration": true},
        });
        let mut params = json!({
            "processId": null,
            "rootUri": sandbox.uri(""),
            "capabilities": {"workspace": workspace, "window": {"workDoneProgress": true}},
        });
        adjust(&mut params);
        let mut editor = Self::launch(sandbox);
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Without initializing.
    pub fn launch(sandbox: &'a Sandbox) -> Self {
        let mut command = sandbox.command(&["lsp", "--stdio"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, incoming)) = (server.stdout.take().unwrap(), channel());
        std::thread::spawn(move || read_messages(BufReader::new(output), &sender));
        let (unread, documents, published, analyzed) = Default::default();
        Self {
            sandbox,
            server,
            capabilities: Value::Null,
            incoming,
            unread,
            documents,
            published,
            analyzed,
            last_id: 0,
        }
    }

    pub fn send_raw(&mut self, body: &str) {
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the id to wait for.
    pub fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send_raw(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    /// The whole response, with its `result` or `error`.
    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message["method"].is_null())
    }

    /// The result; an error fails the test.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The error of a request that is to fail.
    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(id)["error"].take()
    }

    /// Runs the command of a lens or an action.
    pub fn execute(&mut self, command: &Value) -> Value {
        self.request(
            "workspace/executeCommand",
            json!({"command": command["command"], "arguments": command["arguments"]}),
        )
    }

    /// The parameters of the earliest such notification or request from the server that was not yet waited for.
    pub fn wait_for(&mut self, method: &str) -> Value {
        self.wait(|message| message["method"] == method)["params"].take()
    }

    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index).unwrap();
            }
            self.receive();
        }
    }

    /// Those outside requests are shown or logged.
    pub fn complaints_of_panics(&self) -> usize {
        self.unread.iter().filter(|message| message.to_string().contains("a fault of its own")).count()
    }

    fn receive(&mut self) {
        let message = self.incoming.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error}: {:?}", self.unread));
        let (params, uri) = (&message["params"], message["params"]["uri"].as_str().unwrap_or_default().to_string());
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => _ = self.published.insert(uri, params["diagnostics"].clone()),
            Some("rulelens/analyzed") => _ = self.analyzed.insert(uri, params["version"].clone()),
            Some(method) if !message["id"].is_null() => {
                let result = if method == "workspace/applyEdit" { json!({"applied": true}) } else { Value::Null };
                self.send_raw(&json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string());
            }
            _ => {}
        }
        self.unread.push_back(message);
    }
}

/// Documents.
impl Editor<'_> {
    /// With the text that is on disk.
    pub fn open(&mut self, name: &str) {
        self.open_text(name, &self.sandbox.read(name));
    }

    pub fn open_text(&mut self, name: &str, text: &str) {
        let uri = self.sandbox.uri(name);
        self.analyzed.remove(&uri);
        self.documents.insert(uri.clone(), (1, text.into()));
        let document = json!({"uri": uri, "languageId": "rulebase", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", self.document(name));
    }

    /// Types over the first occurrence of `old`.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        self.edit(name, &self.range_of(name, old), new);
    }

    pub fn edit(&mut self, name: &str, range: &Value, new: &str) {
        let uri = self.sandbox.uri(name);
        let (version, text) = self.documents.get_mut(&uri).unwrap();
        text.replace_range(offset(text, &range["start"])..offset(text, &range["end"]), new);
        *version += 1;
        let change = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"range": range, "text": new}]});
        self.notify("textDocument/didChange", change);
    }

    /// Makes a list of text edits, or those of a workspace edit that are for this file.
    pub fn apply(&mut self, name: &str, edit: &Value) {
        let mut edits = edit.as_array().or(edit["changes"][self.sandbox.uri(name)].as_array()).unwrap().clone();
        edits.sort_by_key(|edit| offset(self.text(name), &edit["range"]["start"]));
        edits.iter().rev().for_each(|edit| self.edit(name, &edit["range"], edit["newText"].as_str().unwrap()));
    }

    /// Reports that a file on disk was created, changed or deleted.
    pub fn touched(&mut self, name: &str) {
        let kind = if self.sandbox.path(name).exists() { 2 } else { 3 };
        self.notify(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [{"uri": self.sandbox.uri(name), "type": kind}]}),
        );
    }

    pub fn text(&self, name: &str) -> &str {
        &self.documents[&self.sandbox.uri(name)].1
    }

    pub fn range_of(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let start = text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in {text}"));
        json!({"start": position(text, start), "end": position(text, start + needle.len())})
    }

    /// `{textDocument}`.
    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.sandbox.uri(name)}})
    }

    /// `{textDocument, position}` at the start of the first occurrence of `needle`.
    pub fn at(&self, name: &str, needle: &str) -> Value {
        json!({"textDocument": {"uri": self.sandbox.uri(name)}, "position": self.range_of(name, needle)["start"]})
    }

    /// Those of the current version, once all its proofs are done.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.sandbox.uri(name);
        while self.analyzed.get(&uri) != Some(&json!(self.documents[&uri].0)) {
            self.receive();
        }
        self.published[&uri].as_array().unwrap().clone()
    }

    pub fn codes(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|found| found["code"].as_str().unwrap_or_default().into()).collect()
    }

    /// Waits until the file has just these codes, as after a change to some other file.
    pub fn await_codes(&mut self, name: &str, codes: &[&str]) {
        let (uri, codes) = (self.sandbox.uri(name), Vec::from_iter(codes.iter().map(|code| json!(code))));
        let shown = |list: &Value| list.as_array().unwrap().iter().map(|found| found["code"].clone()).collect();
        while self.published.get(&uri).map(shown).as_ref() != Some(&codes) {
            self.receive();
        }
    }

    pub fn hover(&mut self, name: &str, needle: &str) -> String {
        let hover = self.request("textDocument/hover", self.at(name, needle));
        hover["contents"]["value"].as_str().unwrap_or_default().into()
    }

    pub fn actions(&mut self, name: &str, needle: &str) -> Vec<Value> {
        self.diagnostics(name);
        let mut params = self.document(name);
        (params["range"], params["context"]) = (self.range_of(name, needle), json!({"diagnostics": []}));
        self.request("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    /// The first action there whose title starts so.
    pub fn action(&mut self, name: &str, needle: &str, title: &str) -> Value {
        let actions = self.actions(name, needle);
        let found = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
        found.unwrap_or_else(|| panic!("no `{title}` among {actions:#?}")).clone()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read_messages(mut output: BufReader<ChildStdout>, messages: &Sender<Value>) -> Option<()> {
    loop {
        let headers: Vec<String> =
            (&mut output).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: "))?;
        let mut body = vec![0; length.parse().unwrap()];
        output.read_exact(&mut body).ok()?;
        messages.send(serde_json::from_slice(&body).unwrap()).ok()?;
    }
}

fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, mut units] = ["line", "character"].map(|field| position[field].as_u64().unwrap() as usize);
    let mut offset: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    for character in text[offset..].chars().take_while(|character| !matches!(character, '\r' | '\n')) {
        let Some(left) = units.checked_sub(character.len_utf16()) else { break };
        (units, offset) = (left, offset + character.len_utf8());
    }
    offset
}
