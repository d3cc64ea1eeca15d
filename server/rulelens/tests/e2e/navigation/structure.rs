//! Outlines, folds, selections, tokens and hints, and their bounds in a long file.

use super::*;

#[test]
fn the_outline_nests_blocks_and_names_unnamed_rules() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    let outline = editor.request("textDocument/documentSymbol", editor.document(MAIN));
    let expected = "import \"lib/labs.rulebase\"; rash; joint pain 😀; cough; age; measles; risk; adult; classic; \
                    febrile, stage = early; first; risk = low; child; cases \"cases.csv\"";
    assert_eq!(fields(&outline, "name").join("; "), expected);
    assert_eq!(fields(&outline[10]["children"], "name"), ["risk = high", "risk = medium"]);
    assert_eq!(outline[8]["selectionRange"], editor.range_of(MAIN, "classic"));

    let mut plain = Editor::start(&sandbox);
    let flat = plain.request("textDocument/documentSymbol", plain.document(MAIN));
    assert_eq!((list(&flat).len(), &flat[8]["location"]["range"]), (16, &outline[8]["range"]));
}

#[test]
fn folds_and_selections_follow_the_syntax() {
    let sandbox = Sandbox::new(&CLINIC);
    let mut editor = opened(&sandbox, MAIN);
    assert_eq!(
        editor.request("textDocument/foldingRange", editor.document(MAIN)),
        json!([
            {"startLine": 7, "endLine": 8, "kind": "comment"},
            {"startLine": 9, "endLine": 11},
            {"startLine": 14, "endLine": 16},
        ])
    );
    let positions = json!([at(&editor, MAIN, "and ^rash")["position"]]);
    let answer = editor.request("textDocument/selectionRange", with(editor.document(MAIN), "positions", positions));
    let pieces = std::iter::successors(Some(&answer[0]), |piece| piece.get("parent"));
    assert_eq!(
        pieces.map(|piece| excerpt(CLINIC[0].1, &piece["range"])).collect_vec(),
        ["rash", "febrile and rash", "rule classic:\n  if febrile and rash\n  then measles", CLINIC[0].1]
    );
}

#[test]
fn tokens_tell_roles_apart_and_follow_dead_rules() {
    let rules = "finding `é😀`: int\r\nclass c\r\nlet n = 5\nif `é😀` > n then h\nif h and `é😀` < 2 then c\n";
    let sandbox = Sandbox::new(&[(MAIN, rules)]);
    let mut editor = opened(&sandbox, MAIN);
    editor.wait_for("workspace/semanticTokens/refresh");
    let all = tokens(&mut editor, MAIN, None);
    let expected = "`é😀` variable.declaration, c class.declaration, n variable.declaration.readonly, `é😀` variable, \
                    n variable.readonly, h function.modification, if keyword.dead, h function.dead, and keyword.dead";
    assert_eq!(all[..9].join(", "), expected);
    let range = editor.range_of(MAIN, "then c");
    assert_eq!(tokens(&mut editor, MAIN, Some(range.clone())), ["then keyword.dead", "c class.modification.dead"]);
    editor.replace(MAIN, "< 2", "< 9");
    editor.diagnostics(MAIN);
    editor.wait_for("workspace/semanticTokens/refresh");
    assert_eq!(tokens(&mut editor, MAIN, Some(range)), ["c class.modification"]);
}

#[test]
fn hints_count_paths() {
    let rules = "finding a, b, c\nclass goal\nif a or b then h\nif h and (b or c) then goal\nif c then goal\n";
    let sandbox = Sandbox::new(&[(MAIN, rules)]);
    let mut editor = opened(&sandbox, MAIN);
    let params = with(editor.document(MAIN), "range", editor.range_of(MAIN, rules));
    let hints = editor.request("textDocument/inlayHint", params);
    assert_eq!(fields(&hints, "label"), ["5 paths", "2 paths", "4 paths", "1 path"]);
    assert_eq!(hints[0]["position"], at(&editor, MAIN, "class goal^")["position"]);

    editor.replace(MAIN, "class goal", "class size: s | m  # Why.\nclass goal");
    let params = with(editor.document(MAIN), "range", editor.range_of(MAIN, "size: s | m  # Why."));
    assert_eq!(
        editor.request("textDocument/inlayHint", params)[0]["position"],
        at(&editor, MAIN, "s | m^")["position"]
    );
}

#[test]
fn answers_are_bounded_in_a_long_file() {
    let rules: String = (0..6000).map(|index| format!("rule r{index}: if a then h{index}\n")).collect();
    let sandbox = Sandbox::new(&[(MAIN, &format!("finding a\n{rules}"))]);
    let mut editor = opened(&sandbox, MAIN);
    let range = editor.range_of(MAIN, "rule r4000:");
    editor.notify("rulelens/visibleRange", json!({"uri": sandbox.uri(MAIN), "range": range}));
    editor.wait_for("workspace/semanticTokens/refresh");
    let outline = fields(&editor.request("textDocument/documentSymbol", editor.document(MAIN)), "name");
    assert!(outline.len() < 1100 && outline.contains(&"r4000".into()));
    let all = tokens(&mut editor, MAIN, None);
    assert!(all.len() < 2200 && all.contains(&"h4000 function.modification".into()));
    assert_eq!(editor.request("textDocument/foldingRange", editor.document(MAIN)), Value::Null);

    let offered = ask(&mut editor, "completion", MAIN, "r4000: if ^a");
    assert!(offered["isIncomplete"] == true && list(&offered["items"]).len() < 250);
    assert!(fields(&offered["items"], "label").contains(&"h4001".into()));
    assert_eq!(list(&ask(&mut editor, "references", MAIN, "finding ^a")).len(), 6001);
}

#[test]
fn fixing_neighbouring_rules_leaves_one_blank_line() {
    let rules = "finding a, b, d\nclass c\nif a then c\n\nif a and b then c\nif a and d then c\n\nif b and d then c\n";
    let sandbox = Sandbox::new(&[(MAIN, rules)]);
    sandbox.run(&["check", "--fix", MAIN]);
    assert_eq!(sandbox.read(MAIN), "finding a, b, d\nclass c\nif a then c\n\nif b and d then c\n");
}
