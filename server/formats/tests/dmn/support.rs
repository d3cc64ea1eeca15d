use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rulelens_checks::{Budget, Progress, Verifier};
use rulelens_engine::{Batch, Column, Facts, Lanes, Schedule, Store};
use rulelens_formats::cases::{Chunk, Table};
use rulelens_formats::dmn::Dmn;
use rulelens_model::{Diagnostic, Source, Subject};

pub const STANDARD: &str = "https://example.org/model";
pub const CAMUNDA: &str = "http://camunda.org/schema/1.0/dmn";

pub fn definitions(namespace: &str, elements: &[String]) -> String {
    let elements = elements.join("\n");
    format!(
        "<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/' namespace='{namespace}'>\n{elements}\n</definitions>"
    )
}

pub fn input(name: &str, ty: &str) -> String {
    format!("<inputData id='{name}' name='{name}'><variable name='{name}' typeRef='{ty}'/></inputData>")
}

pub fn decision(name: &str, requires: &[&str], logic: &str) -> String {
    let requires = requires
        .iter()
        .map(|id| format!("<informationRequirement><requiredDecision href='#{id}'/></informationRequirement>"));
    format!("<decision id='{name}' name='{name}'>{}{logic}</decision>", requires.format(""))
}

pub fn function(name: &str, parameters: &[&str], logic: &str) -> String {
    let parameters = parameters.iter().map(|name| format!("<formalParameter name='{name}'/>")).join("");
    format!(
        "<businessKnowledgeModel id='{name}' name='{name}'><encapsulatedLogic>{parameters}{logic}</encapsulatedLogic></businessKnowledgeModel>"
    )
}

pub fn text(tag: &str, text: &str) -> String {
    format!("<{tag}><text>{}</text></{tag}>", text.trim().replace('&', "&amp;").replace('<', "&lt;"))
}

pub fn literal(expression: &str) -> String {
    text("literalExpression", expression)
}

/// Lines such as `a | b => x | y`, of which the first is the heading. A heading may add `; allowed values`.
pub fn table(policy: &str, lines: &str) -> String {
    let mut lines = lines.trim().lines().map(|line| line.split_once("=>").unwrap());
    let (inputs, outputs) = lines.next().unwrap();
    let limited = |heading: &str, tag| match heading.split_once(';') {
        Some((name, values)) => (name.trim().to_string(), text(tag, values)),
        None => (heading.trim().to_string(), String::new()),
    };
    let inputs = inputs.split('|').map(|it| limited(it, "inputValues"));
    let inputs =
        inputs.map(|(name, values)| format!("<input>{}{values}</input>", text("inputExpression", &name))).join("");
    let outputs = outputs.split('|').map(|it| limited(it, "outputValues"));
    let outputs = outputs.map(|(name, values)| match name.split_once(" else ") {
        Some((name, default)) => {
            format!("<output name='{name}'>{values}{}</output>", text("defaultOutputEntry", default))
        }
        None => format!("<output name='{name}'>{values}</output>"),
    });
    let cells = |tag, cells: &str| cells.split('|').map(|cell| text(tag, cell)).join("");
    let rows = lines.map(|(tests, results)| {
        format!("\n<rule>{}{}</rule>", cells("inputEntry", tests), cells("outputEntry", results))
    });
    let policy = policy.replace('+', "' aggregation='");
    format!("<decisionTable hitPolicy='{policy}'>{inputs}{}{}\n</decisionTable>", outputs.format(""), rows.format(""))
}

pub struct Model {
    pub text: String,
    pub dmn: Dmn,
}

impl Model {
    pub fn new(namespace: &str, elements: &[String]) -> Self {
        Self::beside(&definitions(namespace, elements), &[])
    }

    pub fn beside(text: &str, files: &[(&str, &str)]) -> Self {
        let mut read = |path: &Path| {
            files.iter().find(|it| path == Path::new(it.0)).map(|it| it.1.into()).ok_or("no such file".into())
        };
        let list = |_: &Path| files.iter().map(|it| PathBuf::from(it.0)).collect();
        Self { text: text.into(), dmn: Dmn::open(Path::new("/m/main.dmn"), text, &mut read, &list) }
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let (base, mut verifier) = (self.dmn.base(), Verifier::new(Budget::default()));
        verifier.absorb_all(base);
        while verifier.advance(base, &AtomicBool::new(false)) != Progress::Finished {}
        let proved = verifier.diagnostics(base).into_iter().filter_map(|found| self.dmn.refine(found));
        self.dmn.diagnostics().into_iter().chain(proved).sorted_by_key(|found| (found.span.start, found.code)).collect()
    }

    /// `code subject`, for each diagnostic.
    pub fn faults(&self) -> Vec<String> {
        let subject = |found: &Diagnostic| match &found.subject {
            Subject::Text(text) => text.clone(),
            Subject::Item(item) => self.dmn.base().item(*item).label.clone().unwrap(),
            Subject::None => "".into(),
        };
        self.diagnostics().iter().map(|found| format!("{} {}", found.code, subject(found))).collect()
    }

    /// `[text]: message`, for each diagnostic.
    pub fn messages(&self) -> Vec<String> {
        let mention = |item| format!("`{}`", self.dmn.base().item(item).label.as_ref().unwrap());
        let line = |it: &Diagnostic| {
            format!("[{}]: {}", &self.text[it.span.start as usize..it.span.end as usize], it.message.render(mention))
        };
        self.diagnostics().iter().map(line).collect()
    }

    /// The text after the first fix of the first diagnostic, and whether that is safe.
    pub fn fixed(&self) -> (String, bool) {
        let fix = self.diagnostics().remove(0).fixes.remove(0);
        let (edit, mut text) = (self.dmn.rewrite(&fix.change).unwrap().remove(0), self.text.clone());
        text.replace_range(edit.place.bytes, &edit.text);
        (text, fix.safe)
    }

    /// The name's values in each case, as `null`, `a` or `a & b`, or why the case is refused. Cases are JSON Lines.
    pub fn run(&self, cases: &str, name: &str) -> Vec<String> {
        let base = self.dmn.base();
        let (mut table, decoder) = Table::open(base, Path::new("cases.jsonl"), Cursor::new(cases.to_string())).unwrap();
        let (mut chunk, mut batch) = (Chunk::default(), Batch::default());
        assert!(table.read(&mut chunk).unwrap());
        let rows = decoder.decode(&chunk);
        for (finding, values) in rows.findings {
            batch.set_column(finding, Column::from_masks(values.into_iter().map(|(value, mask)| (value, Lanes(mask)))));
        }
        let statuses = batch.run(base, &Schedule::new(base));
        let result = |lane| match (rows.faults.iter().find(|fault| fault.0 == lane), statuses.of(lane)) {
            (Some((_, fault)), _) => fault.to_string(),
            (_, Err(refusal)) => refusal.to_string(),
            _ => {
                let values =
                    batch.column(base.lookup(name).unwrap()).in_lane(lane).map(|(value, _)| value).collect_vec();
                if values.is_empty() { "null".into() } else { values.iter().join(" & ") }
            }
        };
        (0..rows.numbers.len()).map(result).collect()
    }
}
