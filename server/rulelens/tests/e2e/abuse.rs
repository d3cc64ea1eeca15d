//! Every request, at the wrong place or the wrong time.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const LIB: &str = "lib.rulebase";
const FILES: [(&str, &str); 8] = [
    (
        MAIN,
        "import \"lib.rulebase\"\nclass c\nrule r: if h and `é😀` > 3 then c\nif a and not a then c\n\
         test t: given a, `é😀` = 5 expect c\ncases \"cases.csv\"\n",
    ),
    (LIB, "finding a\r\nfinding `é😀`: int 0..9\r\nif a then h"),
    ("cases.csv", "a,é😀,c\nyes,4,yes\n"),
    ("empty.rulebase", ""),
    ("m.dmn", include_str!("../../../../examples/dmn/dead-across-tables.dmn")),
    ("m.clp", "(defrule é (a b) => (assert (c)))\n(defrule s (c) (not (d ?x)) => (assert (e)))"),
    ("m.uvl", "features\n\tA\n\t\toptional\n\t\t\t\"é\"\nconstraints\n\t!\"é\""),
    ("m.pict", "É: 1, 2\nB: x, y\nIF [É] = 1 THEN [B] = \"x\";"),
];
const METHODS: &str = "textDocument/codeAction textDocument/codeLens textDocument/completion textDocument/declaration \
    textDocument/definition textDocument/documentHighlight textDocument/documentSymbol textDocument/foldingRange \
    textDocument/formatting textDocument/hover textDocument/implementation textDocument/inlayHint \
    textDocument/prepareCallHierarchy textDocument/prepareRename textDocument/references textDocument/rename \
    textDocument/selectionRange textDocument/semanticTokens/full textDocument/semanticTokens/range workspace/symbol \
    callHierarchy/incomingCalls callHierarchy/outgoingCalls rulelens/cases rulelens/coverage rulelens/dmnTables \
    rulelens/graph rulelens/review rulelens/runTests rulelens/saveCase rulelens/tests rulelens/tryCase";
const REQUEST_FAILED: i64 = -32803;
const CANCELLED: i64 = -32800;

fn position(line: u32, character: u32) -> Value {
    json!({"line": line, "character": character})
}

/// The methods and the commands, each with parameters that suit them all.
fn requests(editor: &Editor, uri: &str, start: &Value, end: &Value) -> Vec<(&'static str, Value)> {
    let params = json!({
        "textDocument": {"uri": uri}, "uri": uri, "item": {"name": "c", "uri": uri},
        "position": start, "positions": [start, end], "range": {"start": start, "end": end},
        "context": {"diagnostics": [], "includeDeclaration": true}, "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "z", "query": "c", "name": "saved", "entries": {}, "depth": 2, "strength": 2, "rows": 10,
    });
    let commands = editor.capabilities["executeCommandProvider"]["commands"].as_array().unwrap().iter();
    let commands = commands.map(|name| ("workspace/executeCommand", json!({"command": name, "arguments": [params]})));
    METHODS.split(' ').map(|method| (method, params.clone())).chain(commands).collect()
}

/// A refusal is an answer. A panic, or parameters that never reach the feature, is none.
fn expect_answers(editor: &mut Editor, asked: Vec<(i64, String)>) {
    for (id, request) in asked {
        let response = editor.response(id);
        let code = response["error"]["code"].as_i64();
        assert!(matches!(code, None | Some(REQUEST_FAILED | CANCELLED)), "{request}: {response}");
    }
}

fn ask(editor: &mut Editor, (method, params): (&str, Value)) -> (i64, String) {
    (editor.ask(method, params.clone()), format!("{method} {params}"))
}

#[test]
fn every_request_is_answered_for_closed_and_missing_files_and_impossible_positions() {
    let sandbox = Sandbox::new(&FILES);
    let mut editor = Editor::start(&sandbox);
    let rule_files = FILES.map(|(name, _)| name).into_iter().filter(|name| !name.ends_with(".csv")).collect_vec();
    let far = position(u32::MAX, u32::MAX);
    // Inside a character, past the end of a line and of the file, and backwards.
    let ranges = [(position(2, 20), position(1, 11)), (position(0, u32::MAX), far.clone()), (far, position(0, 0))];
    for is_open in [false, true] {
        rule_files.iter().filter(|_| is_open).for_each(|name| editor.open(name));
        let strays = ["gone.rulebase", "gone.dmn", "", "untitled:never-opened"].into_iter().filter(|_| !is_open);
        for (name, (start, end)) in rule_files.iter().copied().chain(strays).cartesian_product(&ranges) {
            let requests = requests(&editor, &sandbox.uri(name), start, end);
            let asked = requests.into_iter().map(|request| ask(&mut editor, request)).collect();
            expect_answers(&mut editor, asked);
        }
    }
    assert!(editor.codes(MAIN).contains(&"dead-rule".into()));
    assert_eq!(editor.complaints_of_panics(), 0);
}

#[test]
fn requests_amid_edits_cancellations_and_vanishing_files_leave_the_server_right() {
    let sandbox = Sandbox::new(&FILES);
    let mut editor = Editor::start(&sandbox);
    let (mut random, mut asked) = (fastrand::Rng::with_seed(11), Vec::new());
    editor.open(MAIN);
    for _ in 0..600 {
        let mut anywhere = || position(random.u32(0..8), random.u32(0..30));
        let (start, end) = (anywhere(), anywhere());
        match random.u8(..12) {
            0 => {
                editor.edit(MAIN, &json!({"start": start, "end": start}), ["\nif a then c\n", "\n"][random.usize(..2)])
            }
            1 => editor.close([MAIN, LIB][random.usize(..2)]),
            2 => editor.open(MAIN),
            3 => editor.open_text(LIB, "finding a"),
            4 => {
                let (name, text) = FILES[random.usize(1..3)];
                if fs::remove_file(sandbox.path(name)).is_err() {
                    sandbox.write(name, text);
                }
                editor.touched(name);
            }
            // Of a request that is under way, answered, or not made yet.
            5 | 6 => editor.notify("$/cancelRequest", json!({"id": asked.len() + random.usize(..3)})),
            _ => {
                let requests = requests(&editor, &sandbox.uri([MAIN, LIB][random.usize(..2)]), &start, &end);
                asked.push(ask(&mut editor, random.choice(requests).unwrap()));
            }
        }
    }
    expect_answers(&mut editor, asked);
    editor.close(LIB);
    sandbox.write(LIB, FILES[1].1);
    editor.touched(LIB);
    editor.open(MAIN);
    editor.edit(MAIN, &json!({"start": position(4, 0), "end": position(9, 0)}), "if b then c");
    editor.wait(|message| {
        let found = message["params"]["diagnostics"].as_array().into_iter().flatten();
        let faults = found.filter(|it| it["severity"] != 4).map(|it| json!([it["code"], it["range"]["start"]["line"]]));
        faults.eq([json!(["dead-rule", 3]), json!(["dangling-condition", 4])])
    });
    assert_eq!(editor.complaints_of_panics(), 0);
}
