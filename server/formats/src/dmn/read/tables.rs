//! Decision tables.

use std::sync::Arc;

use itertools::Itertools;
use roxmltree::Node;
use rulelens_model::{Code, Span, Text};
use rustc_hash::FxHashMap;

use super::boxed::Reader;
use super::elements::{description, is_for};
use super::types::allowed;
use crate::dmn::feel::{self, Aggregation, Expr, HitPolicy, Kind, Policy, Val, normalize};
use crate::dmn::shape::Shape;
use crate::dmn::table::{Cell, Column, Row, Table};
use crate::dmn::xml;

/// What a text reads as, and the mistake in it.
type Reading = (Option<Arc<Expr>>, Option<String>);

/// The subject, the place and the message of a syntax error.
type Mistake = (Text, Span, String);

impl Reader<'_, '_> {
    pub fn table(&mut self, node: Node, label: &Text) -> Arc<Table> {
        let mut mistakes = Vec::new();
        let inputs = xml::children(node, "input").enumerate();
        let inputs = inputs.map(|(place, input)| self.input(input, place, label, &mut mistakes)).collect_vec();
        let outputs = xml::children(node, "output").enumerate();
        let outputs = outputs.map(|(place, output)| self.output(output, place, label, &mut mistakes)).collect_vec();
        let ranked = |column: &Column| column.shape.allowed.iter().flat_map(|it| &it.listed).map(Val::from).collect();
        let policy = Policy {
            table: label.clone(),
            hit: self.hit_policy(node, label),
            outputs: outputs.iter().map(|column| (column.heading.clone(), ranked(column))).collect(),
        };
        let (span, policy) = (self.span(xml::opening_tag(node)), Arc::new(policy));
        let mut table = Table { label: label.clone(), span, inputs, outputs, rows: Vec::new(), policy };
        let mut readings = vec![FxHashMap::default(); table.inputs.len() + table.outputs.len()];
        for rule in xml::children(node, "rule") {
            let row = self.row(rule, &table, &mut readings, &mut mistakes);
            table.rows.push(row);
        }
        if is_prose(&table) {
            mistakes = vec![(label.clone(), span, format!("`{label}` is written in prose, which no engine runs"))];
            silence(&mut table);
        }
        for (subject, span, message) in mistakes {
            self.graph.report(Code::SyntaxError, Some(&subject), span, message);
        }
        let table = Arc::new(table);
        self.graph.tables.push(table.clone());
        table
    }

    fn hit_policy(&mut self, node: Node, label: &Text) -> HitPolicy {
        let word = |name| xml::attribute(node, name).map(|word| word.to_uppercase().replace('_', " "));
        let is_camunda = is_for(node.document().root_element(), "camunda");
        match (word("hitPolicy").as_deref().unwrap_or("UNIQUE"), word("aggregation").as_deref()) {
            ("UNIQUE", _) => HitPolicy::Unique,
            ("ANY", _) => HitPolicy::Any,
            ("FIRST", _) => HitPolicy::First,
            ("PRIORITY", _) => HitPolicy::Priority,
            ("RULE ORDER", _) => HitPolicy::RuleOrder,
            ("OUTPUT ORDER", _) => HitPolicy::OutputOrder,
            ("COLLECT", None) => HitPolicy::Collect(None),
            ("COLLECT", Some("SUM")) => HitPolicy::Collect(Some(Aggregation::Sum)),
            ("COLLECT", Some("MIN")) => HitPolicy::Collect(Some(Aggregation::Min)),
            ("COLLECT", Some("MAX")) => HitPolicy::Collect(Some(Aggregation::Max)),
            ("COLLECT", Some("COUNT")) if is_camunda => HitPolicy::Collect(Some(Aggregation::Count)),
            ("COLLECT", Some("COUNT")) => HitPolicy::Collect(Some(Aggregation::CountDistinct)),
            (hit, aggregation) => {
                let written = [hit].into_iter().chain(aggregation).join(" ");
                let message = format!("`{label}` has the hit policy `{written}`, which DMN does not define");
                self.graph.report(Code::SyntaxError, Some(label), self.span(xml::opening_tag(node)), message);
                HitPolicy::Collect(None)
            }
        }
    }

    fn input(&mut self, node: Node, place: usize, label: &Text, mistakes: &mut Vec<Mistake>) -> Column {
        let expression = xml::child(node, "inputExpression").unwrap_or(node);
        let variable = xml::attribute(node, "inputVariable").map(normalize);
        let mut formula = self.formula(expression, label, mistakes);
        let names =
            [xml::attribute(node, "label"), variable.as_deref(), Some(&*formula.text).filter(|it| !it.is_empty())];
        let heading =
            names.into_iter().flatten().next().map_or_else(|| format!("input {}", place + 1).into(), normalize);
        // Without an expression, Camunda tests the variable itself.
        let itself = || Arc::new(variable.clone().map_or_else(|| Expr::Unknown(heading.clone()), Expr::Name));
        formula.expr = formula.expr.or_else(|| Some(itself()));
        let shape = self.types.of(self.document, Some(expression));
        let shape = Shape { allowed: allowed(self.document, node, "inputValues").or(shape.allowed), ..shape };
        Column { heading, span: self.span(xml::opening_tag(node)), formula, variable, shape }
    }

    fn output(&mut self, node: Node, place: usize, label: &Text, mistakes: &mut Vec<Mistake>) -> Column {
        let variable = xml::attribute(node, "name").map(normalize);
        let heading = variable.clone().or_else(|| xml::attribute(node, "label").map(normalize));
        let is_only = node.parent().is_some_and(|table| xml::children(table, "output").count() == 1);
        let heading =
            heading.unwrap_or_else(|| if is_only { label.clone() } else { format!("output {}", place + 1).into() });
        // The output's type may be given on the table or on its decision instead.
        let holders = [node.parent(), node.parent().and_then(|table| xml::child(table.parent()?, "variable"))];
        let outer = holders.map(|holder| self.types.of(self.document, holder));
        let outer = outer.iter().filter_map(|shape| if is_only { Some(shape) } else { shape.component(&heading) });
        let shape = self.types.of(self.document, Some(node));
        let inherited = || [&shape].into_iter().chain(outer).find_map(|shape| shape.allowed.clone());
        let allowed = allowed(self.document, node, "outputValues").or_else(inherited);
        let formula = self.formula(xml::child(node, "defaultOutputEntry").unwrap_or(node), label, mistakes);
        Column { heading, span: self.span(xml::name_place(node)), formula, variable, shape: Shape { allowed, ..shape } }
    }

    fn formula(&mut self, node: Node, label: &Text, mistakes: &mut Vec<Mistake>) -> Cell {
        let (text, span) = self.written(node);
        let (expr, mistake) = self.reading(node, &text, None);
        mistakes
            .extend(mistake.map(|cause| (label.clone(), span, format!("a heading of `{label}` is not FEEL: {cause}"))));
        Cell { span, text: text.into(), expr }
    }

    /// `tested` is the column, for the cell of an input.
    fn reading(&self, node: Node, text: &str, tested: Option<&Column>) -> Reading {
        let parsed = match tested {
            Some(column) => feel::parse_tests(text, self.names, column.shape.kind == Some(Kind::Boolean)),
            None if matches!(text, "" | "-" | "–" | "—") => Ok(None),
            None => feel::parse(text, self.names).map(Some),
        };
        // Constants and names mean the same in every language.
        let is_plain = |expr: &Expr| {
            expr.parts()
                .all(|part| matches!(part, Expr::Literal(_) | Expr::Name(_) | Expr::Path(..) | Expr::Compare(..)))
        };
        match parsed {
            Ok(expr) if self.is_feel(node) || expr.as_ref().is_none_or(is_plain) => (expr.map(Arc::new), None),
            result => {
                let mistake = result.err().filter(|_| self.is_mistake(node, text));
                let text = tested.map_or_else(|| text.into(), |column| format!("{}: {text}", column.heading));
                (Some(Arc::new(Expr::Unknown(normalize(&text)))), mistake)
            }
        }
    }

    /// `readings` holds, for each column, those of the texts that it has had so far.
    fn row(
        &mut self,
        rule: Node,
        table: &Table,
        readings: &mut [FxHashMap<Text, Reading>],
        mistakes: &mut Vec<Mistake>,
    ) -> Row {
        let (label, head) = (|| table.row_label(table.rows.len()), self.span(xml::opening_tag(rule)));
        let mut readings = readings.iter_mut();
        let [tests, results] =
            [("inputEntry", &table.inputs), ("outputEntry", &table.outputs)].map(|(tag, columns)| {
                let (mut entries, count) = (xml::children(rule, tag), xml::children(rule, tag).count());
                if count != columns.len() {
                    let message =
                        format!("`{}` has {count} of `{tag}`, and its table {} such columns", label(), columns.len());
                    mistakes.push((label(), head, message));
                }
                let cells = columns.iter().zip(&mut readings).map(|(column, readings)| {
                    let Some(entry) = entries.next() else {
                        let unknown = Expr::Unknown(format!("{}: {}", column.heading, label()).into());
                        return Cell { span: head, text: "…".into(), expr: Some(Arc::new(unknown)) };
                    };
                    let (text, span) = self.written(entry);
                    let known = readings.entry(text.into());
                    let text = known.key().clone();
                    let (expr, mistake) =
                        known.or_insert_with(|| self.reading(entry, &text, (tag == "inputEntry").then_some(column)));
                    mistakes.extend(mistake.iter().map(|cause| {
                        (label(), span, format!("column `{}` of `{}` is not FEEL: {cause}", column.heading, label()))
                    }));
                    Cell { span, text, expr: expr.clone() }
                });
                cells.collect_vec()
            });
        let annotations = xml::children(rule, "annotationEntry").filter_map(|entry| xml::child(entry, "text"));
        let annotations = annotations.map(|text| xml::text(text).trim().into());
        let notes = description(rule).map(|it| it.to_string()).into_iter().chain(annotations);
        let note = Some(notes.filter(|note| !note.is_empty()).join("\n")).filter(|it| !it.is_empty()).map(Text::from);
        Row { span: self.span(rule.range()), head, note, tests, results }
    }
}

/// Whether most of its tests are sentences. Such a table is a document, and one error says so better than hundreds.
fn is_prose(table: &Table) -> bool {
    const FEWEST: usize = 8;
    let filled = table.rows.iter().flat_map(|row| &row.tests).filter(|cell| cell.expr.is_some());
    let is_sentence = |cell: &&Cell| {
        cell.text.split_whitespace().count() > 3 && !cell.text.contains(['"', '<', '>', '=', '.', '?', '+', '*'])
    };
    let sentences = filled.clone().filter(is_sentence).count();
    sentences >= FEWEST && 2 * sentences > filled.count()
}

/// Each distinct sentence becomes a condition or value of which nothing is known.
fn silence(table: &mut Table) {
    for row in &mut table.rows {
        let cells = table.inputs.iter().zip(&mut row.tests).chain(table.outputs.iter().zip(&mut row.results));
        for (column, cell) in cells.filter(|(_, cell)| cell.expr.is_some()) {
            cell.expr = Some(Arc::new(Expr::Unknown(normalize(&format!("{}: {}", column.heading, cell.text)))));
        }
    }
}
