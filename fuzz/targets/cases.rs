//! Case tables. An input that starts with `<row` is put into a workbook, as the rows of its sheet.
#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::LazyLock;

use rulelens_formats::cases::copy_rows;
use rulelens_fuzz::run_table;
use rulelens_model::Source;
use rulelens_syntax::Program;
use zip::write::{SimpleFileOptions, ZipWriter};

const RULES: &str = "
    finding rash
    optional finding temp: number
    optional finding age: int 0..120
    optional finding stage: early | late
    optional finding seen: date
    optional finding town: text
    finding signs: set of cough | `sore throat`
    finding doses: set of number
    class measles
    class risk: low | high
    if rash and temp * age > 38 then measles, risk = high
    if years(seen, 2030-01-01) > 5 then risk = low";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::from_text(RULES));
    let (name, bytes) = match input {
        [b'<', b'r', b'o', b'w', ..] => ("cases.xlsx", workbook(input).expect("writing to memory cannot fail")),
        [b'P', b'K', ..] => ("cases.xlsx", input.to_vec()),
        _ => ("cases.csv", input.to_vec()),
    };
    let mut rows = run_table(PROGRAM.base(), name, &bytes);
    rows.sort_unstable();
    if let Ok(copy) = copy_rows(PROGRAM.base(), Path::new(name), Cursor::new(&bytes), &rows) {
        run_table(PROGRAM.base(), "copy.csv", &copy);
    }
});

fn workbook(rows: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let sheet = [b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"].concat();
    let [package, workbook] =
        [("officeDocument", "xl/workbook.xml"), ("worksheet", "worksheets/1.xml")].map(|(ty, to)| {
            let ty = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{ty}");
            format!("<Relationships><Relationship Id='1' Type='{ty}' Target='{to}'/></Relationships>")
        });
    let parts: [(&str, &[u8]); 6] = [
        ("_rels/.rels", package.as_bytes()),
        ("xl/workbook.xml", b"<workbook><sheets><sheet name='cases' r:id='1'/></sheets></workbook>"),
        ("xl/_rels/workbook.xml.rels", workbook.as_bytes()),
        ("xl/styles.xml", b"<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>"),
        ("xl/sharedStrings.xml", b"<sst><si><t>rash</t></si><si><t>temp</t></si><si><t>seen</t></si></sst>"),
        ("xl/worksheets/1.xml", &sheet),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}
