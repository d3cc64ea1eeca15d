//! Which function answers which message. A panic in any of them is caught.

use std::collections::BTreeMap;
use std::future::ready;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use globset::{Glob, GlobMatcher};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tower_lsp_server::jsonrpc::{self, ErrorCode};
use tower_lsp_server::{ClientSocket, LspService, LspServiceBuilder};

use super::editor::without_links;
use super::lifecycle::Backend;
use super::types::{ExecuteCommandParams, MessageType};
use super::{Job, Session, job};
use crate::panics::{Panic, guarded};

pub struct Routes {
    /// Absent only while a method is being added.
    service: Option<LspServiceBuilder<Backend>>,
    hooks: Hooks,
}

type PathHook = fn(&Session, &Path) -> Result<()>;
type CommandHandler = Box<dyn Fn(&Job, Value) -> Result<Value> + Send + Sync>;

#[derive(Default)]
pub(super) struct Hooks {
    pub capabilities: Map<String, Value>,
    pub watchers: Vec<(GlobMatcher, PathHook)>,
    pub on_project: Vec<PathHook>,
    commands: BTreeMap<&'static str, CommandHandler>,
}

pub trait Params: DeserializeOwned + Send + 'static {}
impl<T: DeserializeOwned + Send + 'static> Params for T {}

pub trait Answer: Serialize + Send + 'static {}
impl<T: Serialize + Send + 'static> Answer for T {}

impl Routes {
    pub(super) fn new(service: LspServiceBuilder<Backend>) -> Self {
        Self { service: Some(service), hooks: Hooks::default() }
    }

    /// A quick request. It is answered before the next message is read.
    pub fn request<P: Params, R: Answer>(&mut self, method: &'static str, handle: fn(&Session, P) -> Result<R>) {
        let respond = move |backend: &Backend, params: P| {
            ready(guarded(|| handle(&backend.0, params)).map_err(|error| failure(&error)))
        };
        self.service = self.service.take().map(|service| service.custom_method(method, respond));
    }

    pub fn notification<P: Params>(&mut self, method: &'static str, handle: fn(&Arc<Session>, P) -> Result<()>) {
        let receive = move |backend: &Backend, params: P| {
            if let Err(error) = guarded(|| handle(&backend.0, params)) {
                backend.0.log(MessageType::Error, format!("{method}: {error:#}"));
            }
            ready(())
        };
        self.service = self.service.take().map(|service| service.custom_method(method, receive));
    }

    /// A request that may take long. It has a thread of its own, and can be cancelled.
    pub fn job<P: Params, R: Answer>(&mut self, method: &'static str, handle: fn(&Job, P) -> Result<R>) {
        let respond = move |backend: &Backend, params: Value| {
            let (session, token) = (backend.0.clone(), params.get("workDoneToken").cloned());
            async move {
                let params =
                    P::deserialize(params).map_err(|error| jsonrpc::Error::invalid_params(error.to_string()))?;
                job::run(session, token, move |job| handle(job, params)).await
            }
        };
        self.service = self.service.take().map(|service| service.custom_method(method, respond));
    }

    /// A job that `workspace/executeCommand` starts, with one argument.
    pub fn command<P: Params, R: Answer>(&mut self, name: &'static str, handle: fn(&Job, P) -> Result<R>) {
        let run = move |job: &Job, argument| {
            let argument = P::deserialize(argument).with_context(|| format!("{name} was given a wrong argument"))?;
            Ok(serde_json::to_value(handle(job, argument)?)?)
        };
        self.hooks.commands.insert(name, Box::new(run));
    }

    /// A field of `ServerCapabilities`.
    pub fn capability(&mut self, name: &str, value: Value) {
        self.hooks.capabilities.insert(name.into(), value);
    }

    /// Calls back when a file that matches is created, changed or deleted.
    pub fn watch(&mut self, glob: &str, handle: PathHook) {
        self.hooks.watchers.push((Glob::new(glob).expect("the pattern is a glob").compile_matcher(), handle));
    }

    /// Calls back with the root of each project that has just been loaded, before its diagnostics are published.
    pub fn on_project(&mut self, handle: PathHook) {
        self.hooks.on_project.push(handle);
    }

    pub(super) fn finish(mut self, session: &Session) -> (LspService<Backend>, ClientSocket) {
        self.job("workspace/executeCommand", execute_command);
        self.capability("executeCommandProvider", json!({"commands": Vec::from_iter(self.hooks.commands.keys())}));
        session.hooks.get_or_init(|| self.hooks);
        self.service.expect("no method is being added").finish()
    }
}

fn execute_command(job: &Job, params: ExecuteCommandParams) -> Result<Value> {
    let run = job.session.hooks().commands.get(params.command.as_str());
    let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
    run.with_context(|| format!("there is no command `{}`", params.command))?(job, argument)
}

pub(super) fn failure(error: &anyhow::Error) -> jsonrpc::Error {
    const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
    let code = if error.is::<Panic>() { ErrorCode::InternalError } else { REQUEST_FAILED };
    jsonrpc::Error { code, message: without_links(&format!("{error:#}")).into(), data: None }
}
