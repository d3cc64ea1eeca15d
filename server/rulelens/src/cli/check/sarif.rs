//! Diagnostics as SARIF 2.1.0.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rulelens_ide::checks::page;
use rulelens_ide::model::{Code, Severity};
use rulelens_ide::{Location, Report};
use serde_json::{Value, json};

use crate::cli::help::summary;
use crate::{files, uri};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const CURRENT_FOLDER: &str = "SRCROOT";

pub fn print(out: &mut dyn Write, reports: &[&Report]) -> io::Result<()> {
    let codes = reports.iter().map(|report| report.code).sorted().dedup().collect_vec();
    let folder = uri::from_path(&files::absolute(Path::new(".")));
    let run = json!({
        "tool": {"driver": {
            "name": "RuleLens",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": codes.iter().copied().map(rule).collect_vec(),
        }},
        "originalUriBaseIds": {CURRENT_FOLDER: {"uri": format!("{}/", folder.strip_suffix('/').unwrap_or(&folder))}},
        "columnKind": "unicodeCodePoints",
        "results": reports.iter().map(|report| result(report, &codes)).collect_vec(),
    });
    serde_json::to_writer_pretty(&mut *out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))?;
    writeln!(out)
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.as_str(),
        "shortDescription": {"text": summary(code)},
        "help": {"text": summary(code), "markdown": page(code)},
        "defaultConfiguration": {"level": level(code.default_severity())},
    })
}

fn result(report: &Report, codes: &[Code]) -> Value {
    let related = report.related.iter().enumerate().map(|(id, related)| {
        json!({"id": id, "physicalLocation": location(&related.at), "message": message(&related.message)})
    });
    json!({
        "ruleId": report.code.as_str(),
        "ruleIndex": codes.partition_point(|&code| code < report.code),
        "level": level(report.severity),
        "message": message(&report.message),
        "locations": [{"physicalLocation": location(&report.at)}],
        "relatedLocations": related.collect_vec(),
    })
}

/// In SARIF's plain text, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn location(at: &Location) -> Value {
    let artifact = match PathBuf::from(files::shown(&at.place.file)) {
        path if path.is_relative() => json!({"uri": uri::encode(&path), "uriBaseId": CURRENT_FOLDER}),
        path => json!({"uri": uri::from_path(&path)}),
    };
    let (start, end) = (at.start(), at.end());
    json!({
        "artifactLocation": artifact,
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}
