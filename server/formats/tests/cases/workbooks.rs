//! Workbooks that are odd, damaged or far larger than they look.

use std::io::{Cursor, Write};

use itertools::Itertools;
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::read_with;

/// Cells of style 1 are dates.
fn workbook(shared: &str, rows: &[String]) -> Vec<u8> {
    let relation = |ty, target| {
        let ty = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{ty}");
        format!("<Relationships><Relationship Id='1' Type='{ty}' Target='{target}'/></Relationships>")
    };
    let rows = rows.iter().map(|cells| format!("<row>{cells}</row>")).join("");
    let parts = [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='cases' r:id='1'/></sheets></workbook>".into()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/1.xml")),
        ("xl/styles.xml", "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>".into()),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{shared}</t></si></sst>")),
        ("xl/worksheets/1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated)).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn text(text: &str) -> String {
    format!("<c t='inlineStr'><is><t>{text}</t></is></c>")
}

fn number(number: &str) -> String {
    format!("<c><v>{number}</v></c>")
}

/// The column `a`, of a type.
fn read(ty: &str, cells: &[String]) -> String {
    read_with(&format!("finding a: {ty}"), "cases.xlsx", workbook("", &[&[text("a")], cells].concat())).join(" ")
}

#[test]
fn numbers_that_were_typed_as_text_are_not_taken_for_real_ones() {
    assert_eq!(read("number", &[number("1.234"), text("38,5")]), "1.234 38.5");
    assert_eq!(read("number", &[text("25.000"), number("1.234")]), "25 1.234");
    let doubted = read("number", &[text("25.000"), text("38,5"), number("0.5")]);
    assert!(doubted.starts_with("row 2, column `a`: `25.000` may mean 25 or 25000") && doubted.ends_with("38.5 0.5"));
}

#[test]
fn what_a_spreadsheet_could_not_show_is_no_value() {
    let date = |day: &str| read("date", &[format!("<c s='1'><v>{day}</v></c>")]);
    assert_eq!(date("45376"), "2024-03-25");
    for cause in [date("-1"), date("1e300"), date("NaN"), read("number", &["<c t='e'><v>#DIV/0!</v></c>".into()])] {
        assert!(cause.contains("is a spreadsheet's error"), "{cause}");
    }
    assert!(read("date", &[number("45376")]).contains("format the column as dates"));
}

#[test]
fn a_damaged_sheet_is_refused() {
    for cell in
        ["<c t='s'><v>7</v></c>", "<c r='A99999999999'><v>1</v></c>", "<c r='ZZZZZZZZ2'><v>1</v></c>", "<c><v>1"]
    {
        assert!(read("number", &[cell.into()]).starts_with("refused: this is no readable .xlsx workbook"), "{cell}");
    }
}

#[test]
fn a_small_workbook_may_not_unpack_to_a_huge_one() {
    let refusal = |bytes| read_with("finding a: text", "cases.xlsx", bytes).concat();
    let (long, cell) = ("x".repeat(1 << 20), "<c t='s'><v>0</v></c>".to_string());
    assert!(refusal(workbook(&long, &vec![cell.clone(); 300])).contains("holds more than 256 MB of text"));

    // The size of a part stands in its own header and in the directory.
    let honest = workbook(&long, &[text("a"), cell]);
    let size = (long.len() + "<sst><si><t></t></si></sst>".len()) as u32;
    let declaring = |declared: u32| {
        let mut bytes = honest.clone();
        let places = honest.windows(4).positions(|window| window == size.to_le_bytes());
        places.for_each(|at| bytes[at..at + 4].copy_from_slice(&declared.to_le_bytes()));
        refusal(bytes)
    };
    assert!(declaring(size) == long);
    assert!(declaring(2 << 30).contains("unpacks to more than 1 GB"));
    assert!(declaring(900 << 20).contains("unpacks to more than 100 times its size"));
    assert!(declaring(100).contains("larger than its declared"), "{}", declaring(100));
}
