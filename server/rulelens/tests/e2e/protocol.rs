//! The server under an editor that misbehaves, or dies.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const CLEAN: &str = "finding fever\nclass ill\nif fever then ill\n";

fn exit_status(editor: &mut Editor) -> Option<i32> {
    // Waiting would close the server's input, which is a reason of its own to exit.
    let _input = editor.server.stdin.take();
    editor.server.wait().unwrap().code()
}

#[test]
fn requests_out_of_order_get_errors() {
    let sandbox = Sandbox::new(&[(MAIN, CLEAN)]);
    let hover = json!({"textDocument": {"uri": sandbox.uri(MAIN)}, "position": {"line": 0, "character": 9}});
    let initialize = json!({"processId": null, "rootUri": null, "capabilities": {}});
    let mut editor = Editor::launch(&sandbox);
    assert_eq!(editor.refusal("textDocument/hover", hover.clone())["code"], -32002);
    editor.request("initialize", initialize.clone());
    assert_eq!(editor.refusal("initialize", initialize)["code"], -32600);
    assert_eq!(editor.refusal("textDocument/nonsense", json!({}))["code"], -32601);
    assert_eq!(editor.refusal("textDocument/hover", json!({"position": 3}))["code"], -32602);
    assert_eq!(editor.refusal("textDocument/codeAction", json!({}))["code"], -32602);
    assert_eq!(
        editor.refusal("workspace/executeCommand", json!({"command": "no"}))["message"],
        "there is no command `no`"
    );
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.refusal("textDocument/hover", hover)["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(exit_status(&mut editor), Some(0));
}

#[test]
fn exit_without_shutdown_has_status_1() {
    let sandbox = Sandbox::new(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.notify("exit", Value::Null);
    assert_eq!(exit_status(&mut editor), Some(1));
}

#[test]
fn the_server_ends_when_its_input_closes() {
    let sandbox = Sandbox::new(&[(MAIN, CLEAN)]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[cfg(unix)]
#[test]
fn the_server_ends_when_the_editor_dies_and_leaves_the_pipe_open() {
    let mut process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let sandbox = Sandbox::new(&[(MAIN, CLEAN)]);
    let mut editor = Editor::start_with(&sandbox, |params| params["processId"] = process.id().into());
    editor.open(MAIN);
    editor.diagnostics(MAIN);
    process.wait().unwrap();
    assert_eq!(exit_status(&mut editor), Some(1));
}
