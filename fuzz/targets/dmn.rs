//! DMN with FEEL, and the test files of its compatibility kit. An input that is not XML is put into a model as FEEL.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use rulelens_formats::dmn::Dmn;
use rulelens_fuzz::{Folder, run_table};
use rulelens_model::Source;

const CASES: &str = r#"{}
{"n": 5, "s": "low", "d": "2024-02-29", "l": [3, 1, 2], "p.age": 40}
{"n": -0.5, "s": "", "d": "0001-01-01", "l": [{"a": 1}, null, ["b"]]}"#;
/// A literal expression, an input entry, an output entry, an input expression, and that input's allowed values.
const FEEL: [&str; 5] = ["if p.age > count(l) then s else string(d)", "< 10", "n + 1", "n", "-"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static TESTED: LazyLock<Dmn> = LazyLock::new(|| open(&Folder::new(&model(FEEL), "dmn")));
    let text = String::from_utf8_lossy(input);
    if text.contains("<testCase") {
        run_table(TESTED.base(), "main-test.xml", input);
    } else if text.contains("<definitions") || text.contains(":definitions") {
        examine(&text);
    } else {
        // One text is tried as a literal and as a cell. Several stand for the first few of FEEL.
        let mut feel = FEEL;
        feel[1] = &text;
        feel.iter_mut().zip(text.split('\0')).for_each(|(own, given)| *own = given);
        feel[1] = feel[1].split('\0').next().unwrap_or_default();
        examine(&model(feel));
    }
});

fn open(folder: &Folder) -> Dmn {
    let (path, text) = folder.root();
    Dmn::open(path, text, &mut |path: &Path| folder.read(path), &|_| folder.list())
}

fn examine(text: &str) {
    let folder = Folder::new(text, "dmn");
    let dmn = open(&folder);
    folder.examine(&dmn);
    run_table(dmn.base(), "cases.jsonl", CASES.as_bytes());
}

fn model(feel: [&str; 5]) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let [literal, test, result, input, allowed] = feel.map(|text| format!("<text>{}</text>", escape(text)));
    let (mut inputs, mut needs) = (String::new(), String::new());
    for (name, ty) in [("n", "number"), ("s", "string"), ("d", "date"), ("l", "Any"), ("p", "person")] {
        inputs += &format!("<inputData id='{name}' name='{name}'><variable name='{name}' typeRef='{ty}'/></inputData>");
        needs += &format!("<informationRequirement><requiredInput href='#{name}'/></informationRequirement>");
    }
    format!(
        "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' namespace='main'>{inputs}
        <itemDefinition name='person'><itemComponent name='age'><typeRef>number</typeRef></itemComponent></itemDefinition>
        <decision id='x' name='x'>{needs}<literalExpression>{literal}</literalExpression></decision>
        <decision id='t' name='t'>{needs}<decisionTable hitPolicy='FIRST'>
          <input><inputExpression>{input}</inputExpression><inputValues>{allowed}</inputValues></input>
          <input><inputExpression><text>s</text></inputExpression></input><output/>
          <rule><inputEntry>{test}</inputEntry><inputEntry/><outputEntry>{result}</outputEntry></rule>
          <rule><inputEntry/><inputEntry>{test}</inputEntry><outputEntry><text>0</text></outputEntry></rule>
        </decisionTable></decision></definitions>"
    )
}
