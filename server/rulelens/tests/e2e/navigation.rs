//! Navigation and renaming.

mod completion;
mod finding;
mod formats;
mod renaming;
mod structure;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const MAIN: &str = "main.rulebase";
const LABS: &str = "lib/labs.rulebase";
const OTHER: &str = "other.rulebase";

const CLINIC: [(&str, &str); 4] = [
    (
        MAIN,
        "import \"lib/labs.rulebase\"
finding rash, `joint pain 😀`, cough
finding age: int 0..120
class measles
class risk: low | medium | high
let adult = 18

# The usual picture.
# It takes a fever.
rule classic:
  if febrile and rash
  then measles

if cough and `joint pain 😀` then febrile, stage = early
first {
  if measles and age < adult and stage = early then risk = high
  if febrile then risk = medium
}
default risk = low
test child: given temp = 40, age = 4, rash expect measles
cases \"cases.csv\"
",
    ),
    (LABS, "# In Celsius.\nfinding temp: number 30..45\nif temp >= 38.5 then febrile\n"),
    (OTHER, "import \"lib/labs.rulebase\"\nclass flu\nif febrile and temp < 42 then flu\n"),
    (
        "cases.csv",
        "Ward 3, temp\r\n\r\nnote;\"Temp\";age;rash;risk\r\n\"a;temp\";40;4;yes;Medium\r\nmedium;37;30;no;low\r\n",
    ),
];

fn opened<'a>(sandbox: &'a Sandbox, name: &str) -> Editor<'a> {
    let mut editor = Editor::start_with(sandbox, |params| {
        params["capabilities"]["workspace"]["semanticTokens"] = json!({"refreshSupport": true});
        params["capabilities"]["textDocument"] = json!({
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "completion": {"completionItem": {"snippetSupport": true}},
        });
    });
    editor.open(name);
    editor
}

/// At the `^` in some text of the file.
fn at(editor: &Editor, name: &str, marked: &str) -> Value {
    let text = editor.text(name);
    let start = text.find(&marked.replace('^', "")).unwrap_or_else(|| panic!("no `{marked}`"));
    let before = &text[..start + marked.find('^').unwrap()];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    with(editor.document(name), "position", json!({"line": before.matches('\n').count(), "character": column}))
}

fn with(mut params: Value, field: &str, value: Value) -> Value {
    params[field] = value;
    params
}

fn ask(editor: &mut Editor, method: &str, name: &str, marked: &str) -> Value {
    let params = with(at(editor, name, marked), "context", json!({"includeDeclaration": true, "triggerKind": 1}));
    editor.request(&format!("textDocument/{method}"), params)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn fields(items: &Value, field: &str) -> Vec<String> {
    list(items).iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

fn excerpt(text: &str, range: &Value) -> String {
    let units = text.encode_utf16().collect_vec();
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n').take(number(&at["line"]));
        lines.map(|line| line.encode_utf16().count()).sum::<usize>() + number(&at["character"])
    };
    String::from_utf16(&units[offset(&range["start"])..offset(&range["end"])]).unwrap()
}

fn name_of(sandbox: &Sandbox, uri: &str) -> String {
    uri.strip_prefix(&sandbox.uri("")).unwrap().into()
}

/// Each as "FILE:LINE TEXT".
fn places(sandbox: &Sandbox, locations: &Value) -> Vec<String> {
    let place = |location: &Value| {
        let (name, range) = (name_of(sandbox, location["uri"].as_str().unwrap()), &location["range"]);
        let file = name.rsplit('/').next().unwrap().split('.').next().unwrap();
        format!("{file}:{} {}", number(&range["start"]["line"]) + 1, excerpt(&sandbox.read(&name), range))
    };
    list(locations).iter().map(place).collect()
}

/// The names that the call hierarchy has one step from the cursor.
fn calls(editor: &mut Editor, name: &str, marked: &str, direction: &str) -> Vec<String> {
    let item = ask(editor, "prepareCallHierarchy", name, marked)[0].take();
    let calls = editor.request(&format!("callHierarchy/{direction}Calls"), json!({"item": item}));
    let side = if direction == "incoming" { "from" } else { "to" };
    list(&calls).iter().map(|call| call[side]["name"].as_str().unwrap().into()).collect()
}

/// Each as "TEXT TYPE.MODIFIER…".
fn tokens(editor: &mut Editor, name: &str, range: Option<Value>) -> Vec<String> {
    let answer = match range {
        Some(range) => editor.request("textDocument/semanticTokens/range", with(editor.document(name), "range", range)),
        None => editor.request("textDocument/semanticTokens/full", editor.document(name)),
    };
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"];
    let (lines, mut line, mut column) = (editor.text(name).lines().collect_vec(), 0, 0);
    let token = |(down, right, length, kind, flags): (usize, usize, usize, usize, usize)| {
        (line, column) = (line + down, right + if down == 0 { column } else { 0 });
        let text = String::from_utf16(&lines[line].encode_utf16().collect_vec()[column..column + length]).unwrap();
        let modifiers = list(&legend["tokenModifiers"]).iter().enumerate().filter(|(bit, _)| (flags >> bit) & 1 == 1);
        let words = std::iter::once(&legend["tokenTypes"][kind]).chain(modifiers.map(|(_, word)| word));
        format!("{text} {}", words.map(|word| word.as_str().unwrap()).join("."))
    };
    list(&answer["data"]).iter().map(number).tuples().map(token).collect()
}
