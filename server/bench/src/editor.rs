//! An editor's end of the language server protocol, which notes when each message arrives.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

pub struct Editor {
    server: Child,
    outgoing: Sender<String>,
    incoming: Receiver<(Instant, Vec<u8>)>,
    timeout: Duration,
    /// Of each open file.
    versions: HashMap<PathBuf, u64>,
    /// The last version of each file, by its URI, for which every proof is published.
    analyzed: HashMap<String, u64>,
    requests: u64,
}

impl Editor {
    pub fn start(binary: &Path, folder: &Path, timeout: Duration) -> Result<Self> {
        let mut command = Command::new(binary);
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut input = server.stdin.take().context("no input")?;
        let mut output = BufReader::new(server.stdout.take().context("no output")?);
        // Threads at both pipes keep a stuck server from blocking us, and parsing from delaying the time stamps.
        let (outgoing, to_write) = mpsc::channel::<String>();
        std::thread::spawn(move || to_write.iter().try_for_each(|frame| input.write_all(frame.as_bytes())));
        let (arrived, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_frame(&mut output)).try_for_each(|body| arrived.send((Instant::now(), body)))
        });
        let (versions, analyzed) = Default::default();
        let mut editor = Self { server, outgoing, incoming, timeout, versions, analyzed, requests: 0 };
        let capabilities = json!({
            "textDocument": {
                "publishDiagnostics": {"relatedInformation": true, "versionSupport": true},
                "hover": {"contentFormat": ["markdown"]},
            },
            "workspace": {"codeLens": {"refreshSupport": true}},
        });
        let params = json!({"processId": std::process::id(), "rootUri": uri(folder), "capabilities": capabilities});
        editor.request("initialize", params)?;
        editor.notify("initialized", json!({}));
        Ok(editor)
    }

    pub fn peak_memory(&self) -> Option<u64> {
        crate::process::peak_memory(self.process())
    }

    pub fn process(&self) -> u32 {
        self.server.id()
    }

    /// Opens a file unless it is open. Returns when it was sent.
    pub fn open(&mut self, path: &Path) -> Result<Instant> {
        if self.versions.contains_key(path) {
            return Ok(Instant::now());
        }
        self.versions.insert(path.into(), 1);
        let text = std::fs::read_to_string(path)?;
        let document = json!({"uri": uri(path), "languageId": "rulebase", "version": 1, "text": text});
        Ok(self.notify("textDocument/didOpen", json!({"textDocument": document})))
    }

    /// Replaces whole lines. Returns when the edit was sent.
    pub fn edit(&mut self, path: &Path, lines: std::ops::Range<usize>, text: &str) -> Instant {
        let version = self.versions.entry(path.into()).or_default();
        *version += 1;
        let range = json!({"start": {"line": lines.start, "character": 0}, "end": {"line": lines.end, "character": 0}});
        let params = json!({
            "textDocument": {"uri": uri(path), "version": version},
            "contentChanges": [{"range": range, "text": text}],
        });
        self.notify("textDocument/didChange", params)
    }

    /// Waits until every proof for the file is published, and returns when that was. Shows `published` each list of
    /// diagnostics on the way, with its time of arrival and its URI.
    pub fn settle(&mut self, path: &Path, mut published: impl FnMut(Instant, &str, &[Value])) -> Result<Instant> {
        let mut last = Instant::now();
        let deadline = last + self.timeout;
        while self.analyzed.get(&uri(path)) != self.versions.get(path) {
            let message;
            (last, message) = self.receive(deadline)?;
            let params = &message["params"];
            if let (Some(uri), Some(diagnostics)) = (params["uri"].as_str(), params["diagnostics"].as_array()) {
                published(last, uri, diagnostics);
            }
        }
        Ok(last)
    }

    /// Returns how long the answer took, and its result: `None` for an error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<(Duration, Option<Value>)> {
        self.requests += 1;
        let sent = self.send(json!({"id": self.requests, "method": method, "params": params}));
        loop {
            let (arrived, mut message) = self.receive(sent + self.timeout)?;
            if message["id"] == self.requests && message.get("method").is_none() {
                return Ok((arrived - sent, message.get_mut("result").map(Value::take)));
            }
        }
    }

    pub fn notify(&self, method: &str, params: Value) -> Instant {
        self.send(json!({"method": method, "params": params}))
    }

    fn send(&self, mut message: Value) -> Instant {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let now = Instant::now();
        // A server that has gone shows at the next `receive`.
        self.outgoing.send(frame).ok();
        now
    }

    fn receive(&mut self, deadline: Instant) -> Result<(Instant, Value)> {
        let (arrived, body) = match self.incoming.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(frame) if frame.0 <= deadline => frame,
            Ok(_) | Err(RecvTimeoutError::Timeout) => bail!("over {} s", self.timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => bail!("the server ended"),
        };
        let message: Value = serde_json::from_slice(&body)?;
        if let (Some(id), Some(_)) = (message.get("id"), message.get("method")) {
            self.send(json!({"id": id, "result": null}));
        }
        if message["method"] == "rulelens/analyzed" {
            let params = &message["params"];
            self.analyzed.extend(params["uri"].as_str().map(String::from).zip(params["version"].as_u64()));
        }
        Ok((arrived, message))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

pub fn uri(path: &Path) -> String {
    format!("file://{}", path.display()).replace(' ', "%20")
}

fn read_frame(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let headers = output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some(body)
}
