//! The server under an editor that misbehaves, or dies.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const CLEAN: &str = "finding fever\nclass ill\nif fever then ill\n";

fn exit_status(editor: &mut Editor) -> Option<i32> {
    // Waiting would close the server's input, which is a reason of its own to exit.
    let _input = editor.server.stdin.take();
    for _ in 0..6000 {
        if let Some(status) = editor.server.try_wait().unwrap() {
            return status.code();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the server is still running");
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

/// Thirteen pigeons in twelve holes, which no solver refutes quickly.
fn pigeonhole() -> String {
    let seat = |pigeon, hole| format!("p{pigeon}_{hole}");
    let mut text = String::from("class c\nif p0_0 then c\n");
    for pigeon in 0..13 {
        let seats = Vec::from_iter((0..12).map(|hole| seat(pigeon, hole)));
        text += &format!("finding {}\nconstraint: {}\n", seats.join(", "), seats.join(" or "));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..12).map(move |hole| (other, hole))) {
            text += &format!("constraint: not ({} and {})\n", seat(pigeon, hole), seat(other, hole));
        }
    }
    text
}

#[test]
fn a_proof_without_end_holds_up_nothing_and_an_edit_cancels_it() {
    let sandbox = Sandbox::new(&[(MAIN, &pigeonhole()), ("rulelens.toml", "[proof]\nbudget = 1000000000000")]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    assert!(editor.hover(MAIN, "p0_0").contains("p0_0"));

    let mut params = editor.document(MAIN);
    params["range"] = editor.range_of(MAIN, "class");
    params["context"] = json!({"diagnostics": [], "only": ["source.fixAll"]});
    let fix_all = editor.ask("textDocument/codeAction", params);
    let token = editor.wait(|message| message["params"]["value"]["cancellable"] == true)["params"]["token"].take();
    editor.notify("window/workDoneProgress/cancel", json!({"token": token}));
    assert_eq!(editor.response(fix_all)["error"]["code"], -32800);

    editor.wait(|message| message["params"]["value"]["title"] == "Proving rules");
    editor.replace(MAIN, "class c", "class c\nif if");
    editor.await_codes(MAIN, &["syntax-error"]);
    editor.open_text("other.rulebase", CLEAN);
    assert!(editor.diagnostics("other.rulebase").is_empty());
    editor.edit(MAIN, &json!({"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}), CLEAN);
    assert!(editor.diagnostics(MAIN).is_empty());
}

#[test]
fn an_editor_that_dies_during_endless_work_leaves_no_orphan() {
    let sandbox = Sandbox::new(&[(MAIN, &pigeonhole()), ("rulelens.toml", "[proof]\nbudget = 1000000000000")]);
    let mut editor = Editor::start(&sandbox);
    editor.open(MAIN);
    editor.ask(
        "workspace/executeCommand",
        json!({"command": "rulelens.fixAll", "arguments": [{"uri": sandbox.uri(MAIN)}]}),
    );
    editor.wait(|message| message["params"]["value"]["cancellable"] == true);
    // It dies in the middle of a message.
    editor.server.stdin.take().unwrap().write_all(b"Content-Length: 99\r\n\r\n{").unwrap();
    assert_eq!(exit_status(&mut editor), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_sleeps() {
    let sandbox =
        Sandbox::new(&[(MAIN, "import \"lib.rulebase\"\ntest t: given fever expect ill"), ("lib.rulebase", CLEAN)]);
    // Without capabilities, it also watches the disk itself.
    let mut editor = Editor::start_with(&sandbox, |params| params["capabilities"] = json!({}));
    editor.open(MAIN);
    editor.request("rulelens/runTests", json!({"uri": sandbox.uri(MAIN)}));
    editor.replace(MAIN, "given", "given ");
    editor.diagnostics(MAIN);
    // A thread that spins is never asleep, and one that polls is switched to again and again.
    let activity = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", editor.server.id())).unwrap().flatten();
        let statuses: String = threads.flat_map(|it| std::fs::read_to_string(it.path().join("status"))).collect();
        let lines = statuses.lines().filter(|line| line.starts_with("State") || line.contains("ctxt_switches"));
        lines.collect::<String>()
    };
    let sleeps_through_a_pause = || {
        let before = activity();
        std::thread::sleep(Duration::from_millis(1500));
        before.contains("sleeping") && !before.contains("running") && activity() == before
    };
    assert!((0..40).any(|_| sleeps_through_a_pause()));
}

#[test]
fn the_budget_comes_from_the_settings() {
    let sandbox = Sandbox::new(&[(MAIN, &pigeonhole()), ("rulelens.toml", "[proof]\nbudget = 10")]);
    let ran = sandbox.run(&["check", "--format", "json"]);
    assert_eq!((ran.status, &ran.json()[0]["code"]), (1, &json!("undecided")));
}

#[test]
fn a_message_that_is_not_json_is_answered_with_an_error() {
    let sandbox = Sandbox::new(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.send_raw("{\"jsonrpc\": ");
    editor.wait(|message| message["error"]["code"] == -32700);
    assert_eq!(exit_status(&mut editor), Some(1));
}

#[test]
fn no_message_makes_a_link_of_what_a_file_says() {
    let settings = "[levels]\n'[see](command:x)' = 'off'";
    let sandbox = Sandbox::new(&[("linked.rulebase", "finding a\n"), ("rulelens.toml", settings)]);
    let mut editor = Editor::start(&sandbox);
    editor.open("linked.rulebase");
    let shown = editor.wait_for("window/showMessage");
    let refused = editor.refusal("rulelens/help", json!({"code": "[see](command:x)"}));
    for said in [shown, refused] {
        assert!(said["message"].as_str().unwrap().contains("`[see] (command:x)`"), "{said}");
    }
}
