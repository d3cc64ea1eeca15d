//! Navigation in the formats that are seen only through the model.

use super::*;

fn outline(editor: &mut Editor, name: &str) -> Vec<String> {
    fields(&editor.request("textDocument/documentSymbol", editor.document(name)), "name")
}

#[test]
fn clips() {
    const FILE: &str = "printer.clp";
    let rules = "(defrule cold\n  (light-on no)\n  =>\n  (assert (unplugged)))\n\
                 (defrule advise\n  (unplugged)\n  (paper ?any)\n  =>\n  (assert (advice plug-in)))\n";
    let sandbox = Sandbox::new(&[(FILE, rules)]);
    let mut editor = opened(&sandbox, FILE);
    assert_eq!(places(&sandbox, &ask(&mut editor, "definition", FILE, "  (unpl^ugged)\n")), ["printer:4 unplugged"]);
    let found = ask(&mut editor, "references", FILE, "(^unplugged");
    assert_eq!(places(&sandbox, &found), ["printer:4 unplugged", "printer:6 unplugged"]);
    assert_eq!(outline(&mut editor, FILE), ["cold", "advise"]);
    assert_eq!(calls(&mut editor, FILE, "(^unplugged", "incoming"), ["light-on no"]);
    assert_eq!(calls(&mut editor, FILE, "(^unplugged", "outgoing"), ["advice plug-in"]);
    assert_eq!(tokens(&mut editor, FILE, None)[..2], ["light-on no variable", "unplugged function.modification"]);
    assert_eq!(fields(&ask(&mut editor, "completion", FILE, "(light-^on")["items"], "label"), ["light-on no"]);
    let refusal = editor.refusal("textDocument/prepareRename", at(&editor, FILE, "(^unplugged"));
    assert!(refusal["message"].as_str().unwrap().contains("only in .rulebase files"));
}

#[test]
fn uvl() {
    const FILE: &str = "car.uvl";
    let car = "imports\n\tmotor as m\nfeatures\n\tCar\n\t\toptional\n\t\t\t\"Tow bar\"\n\t\t\tInteger Seats\n\t\t\tm.Motor\n\
               constraints\n\t\"Tow bar\" => m.Diesel\n\tSeats > 2\n";
    let motor = "features\n\tMotor\n\t\talternative\n\t\t\tDiesel\n\t\t\tElectric\n";
    let sandbox = Sandbox::new(&[(FILE, car), ("motor.uvl", motor)]);
    let mut editor = opened(&sandbox, FILE);
    assert_eq!(places(&sandbox, &ask(&mut editor, "definition", FILE, "m.Die^sel")), ["motor:4 Diesel"]);
    assert_eq!(places(&sandbox, &ask(&mut editor, "references", FILE, "\"^Tow")), ["car:6 Tow bar", "car:10 Tow bar"]);
    assert_eq!(places(&sandbox, &ask(&mut editor, "references", FILE, "^Seats >")), ["car:7 Seats", "car:11 Seats"]);
    assert_eq!(
        outline(&mut editor, FILE),
        ["Car", "Tow bar", "Seats", "m.Motor", "\"Tow bar\" => m.Diesel", "Seats > 2"]
    );
    assert_eq!(fields(&ask(&mut editor, "completion", FILE, "m.Die^sel")["items"], "label"), ["m.Diesel"]);
    let folds = editor.request("textDocument/foldingRange", editor.document(FILE));
    assert_eq!(folds[1], json!({"startLine": 2, "endLine": 7}));
}

#[test]
fn dmn() {
    const FILE: &str = "act.dmn";
    let sandbox = Sandbox::new(&[(FILE, include_str!("../../../../../examples/dmn/dead-across-tables.dmn"))]);
    let mut editor = opened(&sandbox, FILE);
    for (cursor, expected) in [("<text>ba^nd", "act:6 band"), ("href=\"#i^x", "act:3 x"), ("&lt;^50", "act:3 x")] {
        assert_eq!(places(&sandbox, &ask(&mut editor, "definition", FILE, cursor)), [expected], "{cursor}");
    }
    assert_eq!(calls(&mut editor, FILE, "name=\"^act", "incoming"), ["band", "x"]);
    assert_eq!(calls(&mut editor, FILE, "name=\"^x", "outgoing"), ["band", "act"]);
    assert_eq!(outline(&mut editor, FILE), ["x", "band", "band#1", "band#2", "act", "act#1", "act#2", "act#3"]);
    assert_eq!(fields(&ask(&mut editor, "completion", FILE, "<text>ba^nd")["items"], "label"), ["band"]);
    assert_eq!(ask(&mut editor, "completion", FILE, "<inputDa^ta")["items"], json!([]));
}
