//! Case tables as people and programs save them.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod workbooks;

use std::io::Cursor;
use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;
use rulelens_formats::cases::{Chunk, Mask, Separator, Table, TableWriter, cell_text, copy_rows};
use rulelens_model::{Number, Role, Source, Value};
use rulelens_syntax::Program;

const RULES: &str = "finding rash\nfinding temp: number 30..45\nfinding stage: early | late\n\
    optional finding seen: date\nclass risk: low | high";
const CLEAN: &str = "rash,temp,stage,seen,risk\nyes,38.5,early,2024-03-25,high\nno,37,late,2024-04-03,\n";

/// Each row as its values in the order of the findings, or as its fault.
fn read_with(rules: &str, name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let program = Program::from_text(rules);
    let base = program.base();
    let (mut table, decoder) = match Table::open(base, Path::new(name), Cursor::new(bytes.as_ref().to_vec())) {
        Ok(opened) => opened,
        Err(fault) => return vec![format!("refused: {fault}")],
    };
    let (mut chunk, mut lines) = (Chunk::default(), Vec::new());
    while table.read(&mut chunk).unwrap_or_else(|fault| (lines.push(format!("ended: {fault}")), false).1) {
        let mut rows = decoder.decode(&chunk);
        rows.findings.sort_by_key(|(name, _)| base.name_position(*name));
        lines.extend((0..rows.numbers.len()).map(|lane| {
            let has = |mask: &Mask| mask[lane / 64] >> (lane % 64) & 1 == 1;
            let given = rows
                .findings
                .iter()
                .map(|(_, values)| values.iter().filter(|it| has(&it.1)).map(|it| &it.0).sorted().join("+"));
            let expected = rows.expectations.iter().filter(|it| has(&it.2)).map(|it| format!("{:?}", it.1));
            let fault = rows.faults.iter().find(|(own, _)| *own == lane);
            fault.map_or_else(|| given.chain(expected).join("|"), |(_, fault)| fault.to_string())
        }));
    }
    lines
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    read_with(RULES, "cases.csv", bytes)
}

#[test]
fn every_way_of_saving_reads_as_the_clean_table() {
    let clean = [r#"true|38.5|early|2024-03-25|Values([Text("high")])"#, "false|37|late|2024-04-03"];
    let variants = [
        CLEAN.to_string(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t").to_uppercase(),
        CLEAN.replace(',', " , "),
        format!("sep=;\nPatients; March\n\n{}\n;;;;\n", CLEAN.replace(',', ";").replace("38.5", "38,5")),
        CLEAN.replace("38.5", "\"38,5\"").replace("2024-03-25", "25/03/2024").replace("2024-04-03", "3/4/2024"),
        CLEAN.replace("2024-03-25", "3/25/2024 12:00:00 AM").replace("2024-04-03", "4/3/2024"),
        CLEAN.replace("2024-03-25", "\"March 25, 2024\"").replace("2024-04-03", "03.04.2024"),
        CLEAN.replace("yes", "X").replace("no,", ",").replace("03,\n", "03"),
        CLEAN.replace("risk", "risk,comment").replace("high", "high,\"two\nlines, \"\"quoted\"\"\""),
        r#"{"rash": true, "temp": 38.5, "stage": "early", "seen": "2024-03-25", "risk": "high"}
           {"Temp": "37", "stage": "late", "seen": "2024-04-03", "rash": null}"#
            .into(),
    ];
    variants.iter().for_each(|variant| assert_eq!(read(variant), clean, "{variant}"));
    assert_eq!(read(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec()), clean);
    assert_eq!(read_with(RULES, "patients.xlsx", include_bytes!("patients.xlsx")), clean);
}

#[test]
fn a_bad_row_names_its_place_and_cause_and_spoils_no_other() {
    let table = b"rash,temp,stage,seen\r\n\r\nmaybe,38,late,\r\nno,99,late,\r\nno,,late,\r\nno,38,lat,\r\n\
        no,38,late,3/4/2024\r\nno,38,5,late,x\r\nno,38\r\nno,38,l\xe4te,\r\nno,38,late,\r\nno,\"38,late,\r\nno,38,late,";
    let expected = [
        "row 3, column `rash`: `maybe` is neither yes (`yes`, `true`, `1`, `x`) nor no (`no`, `false`, `0`)",
        "row 4, column `temp`: `99` is outside number 30..45",
        "row 5, column `temp`: it needs a value, as the finding is not optional and has no default",
        "row 6, column `stage`: `lat` is not one of its values; did you mean `late`?",
        "row 7, column `seen`: `3/4/2024` may mean 2024-04-03 or 2024-03-04: write dates as YYYY-MM-DD",
        "row 8: the header has 4 cells, and this row 5: put quotes round a cell that holds the separator",
        "row 9: the header has 4 cells, and this row 2: add the empty ones",
        "row 10, column `stage`: it is not UTF-8 text: save the table as \"CSV UTF-8\" or .xlsx",
        "false|38|late|",
        "ended: row 12: a quote (\") opens here and is never closed",
    ];
    assert_eq!(read(table), expected);
}

#[test]
fn a_wrong_header_refuses_the_table() {
    let refusal = |table: &str| read(table).concat();
    assert_eq!(
        refusal("rash,stage\n"),
        "refused: row 1: there is no column for `temp`, which is not optional and has no default"
    );
    assert_eq!(
        refusal("temp,stage,rsik\n"),
        "refused: row 1, column `rsik`: the rule base has no such name; did you mean `risk`?"
    );
    assert_eq!(refusal("temp,stage,TEMP\n"), "refused: row 1, column `TEMP`: there are two such columns: remove one");
    assert_eq!(refusal("\n\n"), "refused: the table is empty: it needs a header row");
    assert!(refusal(r#"{"temp": 38, "stage": "late", "rahs": true}"#).ends_with("did you mean `rash`?"));
}

#[test]
fn thousands_are_told_from_fractions_or_the_row_is_refused() {
    let read = |table: &str| read_with("finding a, b: number", "cases.csv", table).join(" ");
    assert_eq!(read("a;b\n1.234;0,5"), "1234|0.5");
    assert_eq!(read("a,b\n\"1,234\",0.5\n1.234,1 234 567"), "1234|0.5 1.234|1234567");
    assert!(read("a;b\n1.234;1").contains("`1.234` may mean 1.234 or 1234"));
    assert!(read("a,b\n\"1,234\",1").contains("`1,234` may mean 1234 or 1.234"));
}

#[test]
fn cells_of_every_length_land_in_their_rows() {
    let (mut rng, cells) =
        (Rng::with_seed(1), ["0", "1", "0", "1", "0", "1", "0", "1", "", "10", "2", "1234567", "12345678"]);
    let names = (0..23).map(|column| format!("f{column}")).join(",");
    let row = |_| (0..23).map(|_| cells[rng.usize(..cells.len())]).collect_vec();
    let rows = (0..1300).map(row).collect_vec();
    let table = format!("{names}\n{}", rows.iter().map(|row| row.join(",")).join("\n"));
    let expected = rows.iter().map(|row| row.join("|")).collect_vec();
    assert_eq!(read_with(&format!("optional finding {names}: int"), "cases.csv", table), expected);
}

#[test]
fn what_is_written_is_no_formula_and_reads_back_unchanged() {
    let rules = "finding `=word`: text\nfinding amount: number\nfinding tags: set of \"a;b\" | \"-c\" | d";
    let program = Program::from_text(rules);
    let (base, findings) = (program.base(), program.base().names_with_role(Role::Finding));
    let words =
        ["=1+1", "+x", "-", "@a", "", " padded ", "\"quoted\"", "two\nlines", "a,b", "e\u{301}", "\tx", "plain"];
    let amounts = [Number::from(-5), Number::from(-1).checked_div(&3.into()).unwrap(), Number::parse("1.234").unwrap()];
    let tags: [&[&str]; 4] = [&[], &["a;b"], &["-c", "d"], &["a;b", "d"]];
    for separator in [Separator::Comma, Separator::Tab] {
        let (mut table, mut expected) = (Vec::new(), Vec::new());
        let mut writer =
            TableWriter::new(&mut table, separator, findings.iter().map(|&name| &**base.text(name))).unwrap();
        for (row, word) in words.into_iter().enumerate() {
            let tags = tags[row % 4].iter().map(|&tag| Value::from(tag)).collect();
            let values = [vec![Value::from(word)], vec![Value::Number(amounts[row % 3].clone())], tags];
            let cells = findings
                .iter()
                .zip(&values)
                .map(|(&name, own)| cell_text(base.declaration(name).unwrap(), own))
                .collect_vec();
            assert!(
                cells
                    .iter()
                    .all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t']) || ["-5", "-"].contains(&&**cell))
            );
            writer.row(cells).unwrap();
            expected.push(values.iter().map(|own| own.iter().join("+")).join("|"));
        }
        writer.finish().unwrap();
        assert!(table.starts_with(b"\""));
        assert_eq!(read_with(rules, "cases.csv", table), expected);
    }
}

#[test]
fn copied_rows_keep_their_columns_and_their_meaning() {
    let table = "id;temp;stage;seen;remark\n1;37;late;25/03/2024;\n2;38,5;Early;3/4/2024;=SUM(A1)\n";
    let copy = copy_rows(Program::from_text(RULES).base(), Path::new("pool.csv"), Cursor::new(table), &[3]).unwrap();
    assert_eq!(
        String::from_utf8(copy).unwrap(),
        "id,temp,stage,seen,remark\n2,38.5,Early,2024-04-03,\"\"\"=SUM(A1)\"\"\"\n"
    );
}

#[test]
fn a_near_miss_in_json_lines_refuses_only_the_rows_that_lack_the_name() {
    let lines = [
        r#"{"cash": 1, "rash": true, "wash": false}"#,
        r#"{"cash": 1, "wash": true}"#,
        r#"{"cash": 1, "rash": true}"#,
        r#"{"wash": true}"#,
    ];
    let refusal =
        |row, name| format!("row {row}, column `cash`: the rule base has no such name; did you mean `{name}`?");
    assert_eq!(
        read_with("finding rash, wash", "cases.jsonl", lines.join("\n")),
        ["true|false".into(), refusal(2, "rash"), refusal(3, "wash"), "false|true".into()]
    );
}

#[test]
fn a_refusal_names_the_first_few_missing_columns_and_counts_the_rest() {
    let rules = format!("finding rash\nfinding {}: int", (0..2000).map(|index| format!("n{index}")).join(", "));
    assert_eq!(
        read_with(&rules, "cases.csv", "rash\nyes\n"),
        [
            "refused: row 1: there is no column for `n0`, `n1`, `n2` and 1997 more, which are not optional and have no default"
        ]
    );
}
