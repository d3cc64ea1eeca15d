//! The XML test files of the DMN Technology Compatibility Kit, as case tables.

use std::collections::BTreeMap;

use itertools::Itertools;
use roxmltree::Node;
use rulelens_model::{Number, Rich, Role, RuleBase, Text, Value, calendar};

use super::feel::{MAX_DEPTH, normalize};
use super::xml;

/// A line, and the cells of what starts there.
type Row = (u64, Vec<String>);

/// The header and then each test case. Fails with a line and a cause.
pub fn rows(base: &RuleBase, text: &str) -> Result<Vec<Row>, (u64, String)> {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).collect_vec();
    let line = |offset: usize| breaks.partition_point(|&end| end < offset) as u64 + 1;
    let document = xml::parse(text).map_err(|(bytes, cause)| (line(bytes.start), cause))?;
    let root = document.root_element();
    if xml::tag(root) != "testCases" {
        return Err((
            line(root.range().start),
            format!("a test file starts with `testCases`, not `{}`", xml::tag(root)),
        ));
    }
    let label = ["name", "id", "note"].into_iter().find(|heading| base.lookup(heading).is_none());
    let names: Vec<&Text> = base.names().map(|(name, _)| base.text(name)).sorted().collect();
    let cases = xml::children(root, "testCase").map(|case| {
        let mut cells = Case { base, names: &names, cells: BTreeMap::new() }
            .read(case)
            .map_err(|(node, cause)| (line(node), cause))?;
        cells.extend(
            label.map(String::from).zip(xml::attribute(case, "name").or(xml::attribute(case, "id")).map(String::from)),
        );
        Ok((line(case.range().start), cells))
    });
    let cases: Vec<(u64, BTreeMap<String, String>)> = cases.try_collect()?;
    // Naming every finding keeps the name of one from being taken for a slip for another.
    let findings = base.names().filter(|(name, _)| base.is_finding(*name)).map(|(name, _)| base.text(name).to_string());
    let headings =
        cases.iter().flat_map(|(_, cells)| cells.keys().cloned()).chain(findings).sorted().dedup().collect_vec();
    let row = |(line, mut cells): (u64, BTreeMap<_, _>)| {
        (line, headings.iter().map(|it| cells.remove(it).unwrap_or_default()).collect())
    };
    let rows = cases.into_iter().map(row).collect_vec();
    Ok([(line(root.range().start), headings)].into_iter().chain(rows).collect())
}

/// An offset and a cause.
type Fault = (usize, String);

struct Case<'a> {
    base: &'a RuleBase,
    /// Ascending.
    names: &'a [&'a Text],
    cells: BTreeMap<String, String>,
}

impl<'a> Case<'a> {
    fn read(mut self, case: Node) -> Result<BTreeMap<String, String>, Fault> {
        if xml::attribute(case, "type") == Some("bkm") {
            return Err((case.range().start, "a test case that calls a business knowledge model cannot be run".into()));
        }
        for node in case.children().filter(|node| matches!(xml::tag(*node), "inputNode" | "resultNode")) {
            let (path, is_input) =
                (normalize(xml::attribute(node, "name").unwrap_or_default()), xml::tag(node) == "inputNode");
            let value = value(xml::child(node, "expected").unwrap_or(node), 0)?;
            let own = self.base.lookup(&path).filter(|&name| self.base.declaration(name).is_some());
            let fault = |cause: &str| Err((node.range().start, format!("`{path}` {cause}")));
            match (own, is_input) {
                (Some(name), true) if !self.base.is_finding(name) => {
                    return fault("is a decision, so a case cannot give it");
                }
                (None, false) if self.under(&path).next().is_none() => return fault("is no decision of the model"),
                (_, true) => self.give(&path, value.as_ref()),
                (_, false) => self
                    .expect(&path, value.as_ref())
                    .map_err(|cause| (node.range().start, format!("`{path}` {cause}")))?,
            }
        }
        Ok(self.cells)
    }

    fn under(&self, path: &str) -> impl Iterator<Item = &'a Text> + use<'a> {
        let start = format!("{path}.");
        let first = self.names.partition_point(|name| ***name < *start);
        self.names[first..].iter().copied().take_while(move |name| name.starts_with(&start))
    }

    /// A structure is spread over the findings that are its members. What the model never reads is left out.
    fn give(&mut self, path: &str, value: Option<&Value>) {
        let Some(value) = value else { return };
        let members = members(value).filter(|_| self.under(path).next().is_some());
        members.into_iter().flatten().for_each(|(key, member)| self.give(&format!("{path}.{key}"), member.as_ref()));
        if self.base.lookup(path).is_some_and(|name| self.base.is_finding(name)) {
            self.cells.insert(path.into(), if members.is_some() { "{}".into() } else { cell(value) });
        }
    }

    fn expect(&mut self, path: &str, value: Option<&Value>) -> Result<(), String> {
        if self.base.lookup(path).is_some() {
            self.cells.insert(path.into(), value.map_or("-".into(), |value| format!("~{}", cell(value))));
            return Ok(());
        }
        let Some(members) = value.map_or(Some(&[][..]), members).filter(|_| self.under(path).next().is_some()) else {
            return Err(format!("has no result `{path}` of this form"));
        };
        let is_result = |name: &&Text| self.base.lookup(name).is_some_and(|it| self.base.role(it) == Some(Role::Class));
        self.cells.extend(self.under(path).filter(is_result).map(|name| (name.to_string(), "-".into())));
        members.iter().try_for_each(|(key, member)| self.expect(&format!("{path}.{key}"), member.as_ref()))
    }
}

fn members(value: &Value) -> Option<&[(Text, Option<Value>)]> {
    if let Some(Rich::Record(members)) = value.as_rich() { Some(members) } else { None }
}

fn cell(value: &Value) -> String {
    let listed = Rich::List(vec![Some(value.clone())]).to_string();
    listed[1..listed.len() - 1].into()
}

fn value(node: Node, depth: usize) -> Result<Option<Value>, Fault> {
    let is_nil = |node: Node| xml::attribute(node, "nil") == Some("true");
    if depth > MAX_DEPTH {
        return Err((node.range().start, format!("a value nests more than {MAX_DEPTH} levels deep")));
    }
    if let Some(list) = xml::child(node, "list").filter(|list| !is_nil(*list)) {
        return Ok(Some(
            Rich::List(xml::children(list, "item").map(|item| value(item, depth + 1)).try_collect()?).into(),
        ));
    }
    let Some(simple) = xml::child(node, "value").filter(|simple| !is_nil(*simple)) else {
        let member = |it| Ok((normalize(xml::attribute(it, "name").unwrap_or_default()), value(it, depth + 1)?));
        let members: Vec<_> = xml::children(node, "component").map(member).collect::<Result<_, Fault>>()?;
        return Ok((!members.is_empty()).then(|| Rich::record(members).into()));
    };
    let (text, ty) = (xml::text(simple), xml::attribute(simple, "type").and_then(|ty| ty.rsplit(':').next()));
    let value = match ty.unwrap_or("string") {
        "string" => Some(text.as_str().into()),
        "boolean" => {
            ["false", "true", "0", "1"].iter().position(|word| *word == text.trim()).map(|it| Value::Bool(it % 2 == 1))
        }
        "date" | "time" | "dateTime" | "duration" => calendar::parse(text.trim()),
        _ => Number::parse(text.trim()).map(Value::Number),
    };
    value.map(Some).ok_or_else(|| (simple.range().start, format!("`{}` is no {}", text.trim(), ty.unwrap_or_default())))
}
