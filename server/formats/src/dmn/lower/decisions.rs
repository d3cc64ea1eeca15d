//! Lowers each element after those that it requires.

use itertools::Itertools;
use rulelens_model::{Code, Message, Role, Severity, Span, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::inputs::Declared;
use super::resolve::is_atom;
use super::scope::Scope;
use crate::dmn::feel::{Entry, Expr, Kind, Lambda, MAX_DEPTH};
use crate::dmn::read::{Body, Graph, qualified, sorted_by_need};

/// What a value is known as.
#[derive(Clone)]
pub struct Title {
    pub text: Text,
    pub span: Span,
    /// A class for the result of a decision, and a hypothesis for a step towards it.
    pub role: Role,
}

impl Title {
    pub fn member(&self, name: &str, span: Option<Span>) -> Self {
        Self { text: format!("{}.{name}", self.text).into(), span: span.unwrap_or(self.span), role: self.role }
    }
}

/// The parts of an expression, and of the tables in it.
fn deep_parts(expr: &Expr) -> impl Iterator<Item = &Expr> {
    expr.parts().flat_map(|part| {
        let distinct = part
            .as_table()
            .into_iter()
            .flat_map(|table| table.expressions())
            .unique_by(|cell| std::ptr::from_ref(*cell));
        distinct.flat_map(Expr::parts).chain([part])
    })
}

/// How often each name is mentioned, other than as all that a test says.
pub fn count_mentions(graph: &Graph) -> FxHashMap<Text, usize> {
    let mut counts = FxHashMap::<Text, isize>::default();
    // A service only repeats its decisions.
    let logic = graph.elements.iter().filter_map(|element| match &element.body {
        Body::Decision(logic) | Body::Function(logic, _) if !element.is_service => Some(logic),
        _ => None,
    });
    for part in logic.flat_map(deep_parts) {
        match (part, part.lone_word()) {
            (Expr::Name(name), _) => *counts.entry(name.clone()).or_default() += 1,
            (_, Some(word)) => *counts.entry(word.clone()).or_default() -= 1,
            _ => {}
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| (name, count as usize)).collect()
}

impl<'a> Lowering<'a> {
    pub(super) fn run(mut self) -> Self {
        let elements = &self.graph.elements;
        let own = (0..elements.len()).filter(|&it| elements[it].document == 0 && !elements[it].is_service);
        let (mut wanted, mut pending) = (FxHashSet::default(), own.collect_vec());
        while let Some(next) = pending.pop() {
            pending.extend(wanted.insert(next).then_some(&elements[next].requires).into_iter().flatten());
        }
        // Models often use inputs without saying that they require them.
        let is_wanted = |it: &usize| wanted.contains(it) || matches!(elements[*it].body, Body::Given);
        let members = (0..elements.len()).filter(is_wanted).collect_vec();
        let groups = sorted_by_need(&members, |element| &elements[element].requires);
        let stage = |group: &Vec<usize>| match elements[group[0]].body {
            Body::Given => 0,
            Body::Function(..) => 1,
            Body::Decision(_) => 2,
        };
        for group in groups.into_iter().sorted_by_key(stage) {
            self.report_cycle(&group);
            group.into_iter().for_each(|element| self.element(element));
        }
        self.judge_apart();
        self.offer_inputs();
        self
    }

    fn enter(&mut self, index: usize) -> Title {
        let element = &self.graph.elements[index];
        let text = qualified(&self.graph.documents[element.document].prefix, &element.name);
        self.scope = Scope {
            element: index,
            subject: text.clone(),
            span: element.span,
            callers: vec![index],
            ..Scope::default()
        };
        Title { text, span: element.span, role: if element.document == 0 { Role::Class } else { Role::Hypothesis } }
    }

    fn report_cycle(&mut self, group: &[usize]) {
        let first = &self.graph.elements[group[0]];
        if matches!(first.body, Body::Decision(_)) && (group.len() > 1 || first.requires.contains(&group[0])) {
            self.enter(group[0]);
            let names = Message::list_text(group.iter().map(|&it| format!("`{}`", self.graph.elements[it].name)));
            let fault = if group.len() > 1 { "require each other" } else { "requires itself" };
            let message = format!("{names} {fault}, so nothing can be decided first");
            if let Some(diagnostic) = self.report(Code::Cycle, message) {
                diagnostic.severity = Severity::Error;
            }
        }
    }

    fn element(&mut self, index: usize) {
        let (title, element) = (self.enter(index), &self.graph.elements[index]);
        let bound = match &element.body {
            Body::Given => {
                let path = qualified(&self.document().prefix, &element.variable);
                let (shape, is_enforced) = (element.shape.clone(), !self.document().is_open);
                self.inputs
                    .offered
                    .extend((is_enforced && element.document == 0).then(|| (path.clone(), element.span)));
                self.input(path, Declared { shape, is_enforced, span: element.span, doc: element.doc.clone() })
            }
            Body::Function(function, _) => self.resolve(function),
            Body::Decision(logic) => {
                let value = self.define(logic, &title);
                self.export(index, logic, &value);
                value
            }
        };
        self.bound[index] = Some(bound);
    }

    /// Camunda 8 hands a result on under its decision's id, and Camunda 7 under the names of its outputs.
    fn export(&mut self, index: usize, logic: &Expr, value: &Expr) {
        let element = &self.graph.elements[index];
        let outputs = logic.as_table().map_or(&[][..], |table| &table.outputs);
        for name in outputs.iter().filter_map(|column| column.variable.as_ref()) {
            let output = if outputs.len() == 1 { value.clone() } else { self.member(value.clone(), name) };
            self.exports.entry(name.clone()).or_default().entry(index).or_insert(output);
        }
        for name in element.id.iter().chain([&element.variable]) {
            self.exports.entry(name.clone()).or_default().entry(index).or_insert_with(|| value.clone());
        }
    }

    /// Lowers the logic of a decision or a context entry, and returns what it stands for.
    fn define(&mut self, logic: &Expr, title: &Title) -> Expr {
        let (locals, element) = (self.scope.locals.len(), self.scope.element);
        (self.scope.subject, self.scope.column, self.scope.span) = (title.text.clone(), None, title.span);
        let value = match logic {
            Expr::Table(table) => self.table(table, title),
            Expr::Context(entries, result) if entries.first().is_some_and(|entry| entry.span.is_some()) => {
                self.define_entries(entries, result.as_deref(), title)
            }
            Expr::Context(entries, Some(result)) if entries.is_empty() => self.define(result, title),
            Expr::Call(callee, arguments) if let Some((function, lambda)) = self.only_call(callee, arguments) => {
                let argument = |(place, parameter): (usize, &Text)| {
                    let named = arguments.iter().find(|(name, _)| name.as_ref() == Some(parameter));
                    let argument = named.or(arguments.get(place).filter(|(name, _)| name.is_none()));
                    let title = Title { role: Role::Hypothesis, ..title.member(parameter, None) };
                    (parameter.clone(), Some(argument.map_or(Expr::NULL, |(_, value)| self.define(value, &title))))
                };
                let parameters = lambda.parameters.iter().enumerate().map(argument).collect();
                let outer = std::mem::replace(&mut self.scope.locals, parameters);
                self.scope.element = function;
                self.scope.callers.push(function);
                let value = self.define(&lambda.body, title);
                self.scope.callers.pop();
                (self.scope.locals, self.scope.element) = (outer, element);
                value
            }
            _ => {
                let value = self.resolve(logic);
                self.publish(value, title)
            }
        };
        self.scope.locals.truncate(locals);
        value
    }

    fn define_entries(&mut self, entries: &[Entry], result: Option<&Expr>, title: &Title) -> Expr {
        let role = if result.is_some() { Role::Hypothesis } else { title.role };
        let members = entries.iter().map(|entry| {
            let value = self.define(&entry.value, &Title { role, ..title.member(&entry.name, entry.span) });
            self.scope.locals.push((entry.name.clone(), Some(value.clone())));
            (entry.name.clone(), value)
        });
        let members = members.collect_vec();
        match result {
            Some(result) => self.define(result, title),
            None => Expr::Record(members.into_iter().map(|(name, it)| (name, self.settled(it))).collect(), false),
        }
    }

    /// A function with tables that is called here and nowhere else is part of its caller, and is judged with it.
    fn only_call(&self, callee: &Expr, arguments: &[(Option<Text>, Expr)]) -> Option<(usize, &'a Lambda)> {
        let Expr::Name(name) = callee else { return None };
        let &index = self.document().visible.get(name)?;
        let element = &self.graph.elements[index];
        let Body::Function(Expr::Function(lambda), _) = &element.body else { return None };
        let fits = arguments.len() == lambda.parameters.len() || arguments.iter().all(|(name, _)| name.is_some());
        let is_only = self.mentions.get(name) == Some(&1) && !element.is_service;
        let has_table = lambda.body.parts().any(|part| part.as_table().is_some());
        (fits && is_only && has_table && !self.scope.callers.contains(&index) && self.scope.callers.len() < MAX_DEPTH)
            .then_some((index, lambda))
    }

    /// Gives a resolved value its name.
    fn publish(&mut self, value: Expr, title: &Title) -> Expr {
        let is_function = matches!(value, Expr::Function(_)) || self.kind_of(&value) == Some(Kind::Function);
        if is_function || title.role != Role::Class && is_atom(&value) {
            return value;
        }
        match self.settled(value) {
            Expr::Record(members, vanishes) => {
                let members =
                    members.into_iter().map(|(name, it)| (name.clone(), self.publish(it, &title.member(&name, None))));
                Expr::Record(members.collect(), vanishes)
            }
            value => {
                let name = self.fresh(&title.text);
                self.declare(name, title.role, self.kind_of(&value), Some(title.span));
                self.conclude(name, &value);
                if value.as_literal().is_some() { value } else { self.operand(name) }
            }
        }
    }

    /// The tables in other functions are judged for all values of their parameters, which become findings.
    fn judge_apart(&mut self) {
        for (index, element) in
            self.graph.elements.iter().enumerate().filter(|(_, it)| it.document == 0 && !it.is_service)
        {
            let (Body::Decision(logic) | Body::Function(logic, _)) = &element.body else { continue };
            let tables = || logic.parts().filter_map(Expr::as_table);
            if let Body::Function(Expr::Function(lambda), shapes) = &element.body
                && tables().next().is_some()
                && tables().all(|table| !self.lowered_tables.contains(&table.span))
            {
                let title = self.enter(index);
                for (name, shape) in lambda.parameters.iter().zip(shapes) {
                    let declared = Declared { shape: shape.clone(), is_enforced: true, span: title.span, doc: None };
                    let parameter = self.input(title.member(name, None).text, declared);
                    self.scope.locals.push((name.clone(), Some(parameter)));
                }
                self.define(&lambda.body, &title);
            }
            for table in tables() {
                if !self.lowered_tables.contains(&table.span) {
                    let title = Title { text: table.label.clone(), span: table.span, ..self.enter(index) };
                    self.scope.apart = Some(table.label.clone());
                    self.table(table, &title);
                }
            }
        }
    }
}
