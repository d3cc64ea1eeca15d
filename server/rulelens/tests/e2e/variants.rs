//! Files as people save them give what the clean file does, or a message that names the cause.

use crate::support::Sandbox;

const RULES: &str = "\
finding rash, `toux sèche`
finding income: number
finding stage: early | `l'aîné`
optional finding seen: date
optional finding town: text
class febrile, local, recent, rich
if (rash or `toux sèche`) and stage != early then febrile
if town in (\"São Paulo\", \"St. John's\") then local
if seen >= 2024-04-01 then recent
if income > -0.5 then rich
";
const TABLE: &str = "\
rash,toux sèche,income,stage,seen,town
yes,no,1234.5,l'aîné,2024-03-25,São Paulo
no,yes,-12.5,early,2024-04-03,St. John's
";
const MODEL: &str = "\
features
\tCafé
\t\toptional
\t\t\t\"Crème brûlée\" {price -2, note 'très bon'}
\t\t\tThé
constraints
\t\"Crème brûlée\" => Thé
\tThé => !\"Crème brûlée\"
";

fn decomposed(text: &str) -> String {
    let accents = [("é", "e\u{301}"), ("è", "e\u{300}"), ("î", "i\u{302}"), ("û", "u\u{302}"), ("ã", "a\u{303}")];
    accents.iter().fold(text.into(), |text, (one, two)| text.replace(one, two))
}

/// As a word processor sets quotes and apostrophes.
fn curled(text: &str) -> String {
    let before = " ".chars().chain(text.chars());
    let curl = |(letter, before): (char, char)| match (letter, " \t(!".contains(before)) {
        ('"', true) => '“',
        ('"', false) => '”',
        ('\'', true) => '‘',
        ('\'', false) => '’',
        _ => letter,
    };
    text.chars().zip(before).map(curl).collect()
}

/// What editors, Windows and web pages do to any text, to all of it or only to its last line.
fn saved_forms(clean: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(bytes).collect();
    let (start, last_line) = clean.trim_end().rsplit_once('\n').unwrap();
    let texts = [
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \n\n"),
        clean.replace(' ', "\u{A0}"),
        decomposed(clean),
        curled(clean),
        format!("{start}\n{}", decomposed(last_line).replace(' ', "\u{A0}")),
    ];
    texts.into_iter().map(String::into_bytes).chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

/// What is concluded in each row, and the errors.
fn run(rules: impl AsRef<[u8]>, table: impl AsRef<[u8]>) -> (Vec<String>, String) {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("main.rulebase", rules);
    sandbox.write("cases.csv", table);
    let ran = sandbox.run(&["run", "main.rulebase", "cases.csv"]);
    (ran.stdout.lines().map(|line| line.split_once(": ").unwrap().1.into()).collect(), ran.stderr)
}

fn clean() -> (Vec<String>, String) {
    (vec!["ok: febrile, local, rich".into(), "ok: local, recent".into()], String::new())
}

#[test]
fn rule_files() {
    for rules in saved_forms(RULES).into_iter().chain([RULES.replace(">=", "≥").replace("-0.5", "−0.5").into()]) {
        assert_eq!(run(&rules, TABLE), clean(), "{}", String::from_utf8_lossy(&rules));
    }
    assert!(run(windows_1252(RULES), TABLE).1.contains("line 1 is not valid UTF-8; save the file as UTF-8"));
    assert!(run(RULES.replace("0.5", "0,5"), TABLE).1.contains("write a number with a decimal point"));
}

#[test]
fn case_tables() {
    let continental = TABLE.replace(',', ";").replace("1234.5", "1.234,5").replace("-12.5", "–12,5");
    let dated = |first, second| TABLE.replace("2024-03-25", first).replace("2024-04-03", second);
    let tables = [
        continental.replace("yes", "WAHR").replace("no;", "FALSCH;"),
        format!("sep=;\nPatients;März\n;;;\n{continental};;;;;\n"),
        TABLE.replace(',', "\t").replace("rash", "Rash").replace("toux sèche", "TOUX SÈCHE").replace("early", "Early"),
        TABLE.replace("-12.5", "－１２．５"),
        dated("25.03.2024", "03.04.2024"),
        dated("3/25/2024", "4/3/2024"),
        dated("25-Mar-2024", "3 April 2024"),
    ];
    for table in saved_forms(TABLE).into_iter().chain(tables.map(String::into_bytes)) {
        assert_eq!(run(RULES, &table), clean(), "{}", String::from_utf8_lossy(&table));
    }
    for (table, cause) in [
        (windows_1252(TABLE), "it is not UTF-8 text"),
        (dated("3/2/2024", "4/3/2024").into(), "`3/2/2024` may mean 2024-02-03 or 2024-03-02"),
        (dated("3/25/24", "4/3/24").into(), "`3/25/24` is not a date with a four-digit year"),
        (dated("45376", "45385").into(), "`45376` looks like a spreadsheet's day number"),
        (
            TABLE.replace("-12.5", "(12.5)").into(),
            "row 3: column `income`: `(12.5)` is not a plain number: write a minus",
        ),
        (TABLE.replace("1234.5", "#N/A").into(), "`#N/A` is a spreadsheet's error"),
    ] {
        let errors = run(RULES, table).1;
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn free_text_keeps_its_letter_case_and_spellings_that_the_rules_tell_apart() {
    let rules = "finding town: text\nclass a, b\nif town = \"O'Neill\" then a\nif town = \"O’Neill\" then b";
    assert_eq!(run(rules, "town\nO'Neill\nO’Neill\no'neill").0, ["ok: a", "ok: b", "ok: nothing is concluded"]);
}

#[test]
fn feature_models() {
    let check = |model: &[u8]| {
        let sandbox = Sandbox::new(&[]);
        sandbox.write("main.uvl", model);
        sandbox.run(&["check", "--format", "json", "main.uvl"])
    };
    let others = [MODEL.replace('\t', "\u{A0}\u{A0}"), MODEL.replace("-2", "−2").replace("optional", "Optional")];
    for model in saved_forms(MODEL).into_iter().chain(others.map(String::into_bytes)) {
        let found = check(&model).json();
        let found: Vec<_> = found.as_array().unwrap().iter().map(|it| [&it["code"], &it["subject"]]).collect();
        assert_eq!(found, [["dead-value", "Crème brûlée"]], "{}", String::from_utf8_lossy(&model));
    }
    assert!(check(&windows_1252(MODEL)).stderr.contains("line 2 is not valid UTF-8"));
    assert!(check(MODEL.replace("-2", "–2").as_bytes()).stdout.contains("but found a dash"));
}
