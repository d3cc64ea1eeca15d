//! Replaces each name in an expression by what it stands for, and works out what is constant.

use std::sync::Arc;

use itertools::Itertools;
use rulelens_model::{Code, Comparison, Fix, Text, nearest};

use super::Lowering;
use super::foreign::is_within_bounds;
use crate::dmn::feel::{self, Builtin, Entry, Expr, Kind, Lambda, Val};

/// Whether it can be copied to each place that names it at little cost.
pub fn is_atom(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(_) | Expr::Operand(..) | Expr::Input(_) | Expr::Name(_) | Expr::Function(_))
        || matches!(expr, Expr::Record(members, _) if members.iter().all(|(_, member)| is_atom(member)))
}

impl Lowering<'_> {
    /// The result may still be a path into the case's data that can be made longer.
    pub(super) fn resolve(&mut self, expr: &Expr) -> Expr {
        let (locals, binders, in_filter) = (self.scope.locals.len(), self.scope.binders, self.scope.in_filter);
        let resolved = self.substitute(expr);
        self.scope.locals.truncate(locals);
        (self.scope.binders, self.scope.in_filter) = (binders, in_filter);
        self.observe(&resolved);
        self.note_spelling(expr, &resolved);
        let is_variable = |part: &Expr| matches!(part, Expr::Operand(..) | Expr::Input(_) | Expr::Unknown(_));
        let is_constant = match &resolved {
            Expr::Literal(_) => return resolved,
            _ if binders == 0 => !resolved.parts().any(is_variable),
            Expr::Builtin(_, all) | Expr::List(all) => all.iter().all(|it| it.as_literal().is_some()),
            _ => false,
        };
        let constant = is_constant.then(|| feel::evaluate(&resolved, &|_| Val::Null).ok()).flatten();
        constant.filter(is_within_bounds).map_or(resolved, Expr::Literal)
    }

    pub(super) fn resolve_whole(&mut self, expr: &Expr) -> Expr {
        let resolved = self.resolve(expr);
        self.settled(resolved)
    }

    pub(super) fn settled(&mut self, resolved: Expr) -> Expr {
        if let Expr::Input(path) = &resolved { self.whole(path) } else { resolved }
    }

    /// A resolved expression, or else the name that holds its value.
    pub(super) fn atom(&mut self, resolved: Expr) -> Expr {
        if is_atom(&resolved) {
            return resolved;
        }
        let name = self.name(&resolved);
        self.operand(name)
    }

    fn substitute(&mut self, expr: &Expr) -> Expr {
        match expr {
            Expr::Name(name) => self.lookup(name),
            Expr::Path(whole, member) => {
                let whole = self.resolve(whole);
                self.member(whole, member)
            }
            Expr::Compare(how @ (Comparison::Equal | Comparison::NotEqual), pair) if pair.iter().any(Expr::is_null) => {
                self.null_test(*how, &pair[usize::from(pair[0].is_null())])
            }
            Expr::Matches(pair) => {
                let [subject, candidates] = [&pair[0], &pair[1]].map(|side| self.resolve_whole(side));
                self.matches(subject, candidates)
            }
            Expr::Call(callee, arguments) => self.call(callee, arguments),
            Expr::Filter(pair) => {
                let list = self.resolve_whole(&pair[0]);
                self.bind(&"item".into());
                self.scope.in_filter |= !pair[1].mentions("item") || !self.document().is_open;
                Expr::Filter(Box::new([list, self.resolve_whole(&pair[1])]))
            }
            Expr::Loop(kind, variables, body) => {
                let variables = variables.iter().map(|(name, source)| {
                    let source = self.resolve_whole(source);
                    self.bind(name);
                    (name.clone(), source)
                });
                let variables = variables.collect();
                self.bind(&"partial".into());
                Expr::Loop(*kind, variables, Box::new(self.resolve_whole(body)))
            }
            Expr::Function(lambda) => {
                self.scope.binders += 1;
                lambda.name.iter().chain(&lambda.parameters).for_each(|name| self.bind(name));
                let (name, parameters) = (lambda.name.clone(), lambda.parameters.clone());
                Expr::Function(Arc::new(Lambda { name, parameters, body: self.resolve_whole(&lambda.body) }))
            }
            Expr::Context(entries, result) => self.context(entries, result.as_deref()),
            Expr::Table(table) => {
                self.scope.binders += 1;
                self.resolve_whole(&table.as_expression())
            }
            _ => {
                let mut resolved = expr.clone();
                resolved.operands_mut().into_iter().for_each(|operand| *operand = self.resolve_whole(operand));
                resolved
            }
        }
    }

    fn bind(&mut self, name: &Text) {
        self.scope.binders += 1;
        self.scope.locals.push((name.clone(), None));
    }

    pub(super) fn member(&mut self, whole: Expr, member: &Text) -> Expr {
        let found = match &whole {
            Expr::Input(path) => self.input_member(path, member),
            Expr::Record(members, _) => members.iter().rfind(|(name, _)| name == member).map(|it| it.1.clone()),
            Expr::Unknown(text) => Some(Expr::Unknown(format!("{text}.{member}").into())),
            _ => None,
        };
        found.unwrap_or_else(|| Expr::Path(Box::new(self.settled(whole)), member.clone()))
    }

    fn null_test(&mut self, comparison: Comparison, tested: &Expr) -> Expr {
        let resolved = self.resolve(tested);
        let Expr::Input(path) = resolved else { return Expr::compare(comparison, resolved, Expr::NULL) };
        let presence = self.presence(&path);
        let is_structure = matches!(presence, Expr::Record(..));
        let test = Expr::compare(comparison, presence, Expr::NULL);
        if !is_structure {
            return test;
        }
        // Under a name of its own, it is one operand rather than as many as the structure has members.
        let name = self.name_as(&test, format!("{path} {} null", comparison.symbol()));
        self.operand(name)
    }

    /// Plain comparisons, where it is known what the candidates are.
    fn matches(&mut self, subject: Expr, candidates: Expr) -> Expr {
        let compare = |how, value: &Val| Expr::compare(how, subject.clone(), Expr::Literal(value.clone()));
        let one = |value: &Val| match value {
            Val::Range(ends) => Expr::And(ends.iter().map(|(how, end)| compare(*how, end)).collect()),
            _ => compare(Comparison::Equal, value),
        };
        if let Some(Val::List(members)) = candidates.as_literal() {
            members.iter().for_each(|member| self.observe(&one(member)));
        }
        match (candidates.as_literal(), self.kind_of(&subject), self.kind_of(&candidates)) {
            (Some(Val::List(members)), own @ Some(_), _) if members.iter().all(|it| it.kind() == own) => {
                Expr::Or(members.iter().map(one).collect())
            }
            (Some(range @ Val::Range(_)), ..) => one(range),
            (_, Some(own), Some(Kind::Boolean)) if own != Kind::Boolean => candidates,
            (_, None, Some(Kind::Boolean)) | (_, _, None | Some(Kind::List | Kind::Range)) => {
                Expr::Matches(Box::new([subject, candidates]))
            }
            _ => Expr::compare(Comparison::Equal, subject, candidates),
        }
    }

    fn call(&mut self, callee: &Expr, arguments: &[(Option<Text>, Expr)]) -> Expr {
        let is_function = |defined: Expr| match defined {
            Expr::Literal(value) => value.kind() == Some(Kind::Function),
            other => matches!(other, Expr::Name(_) | Expr::Function(_) | Expr::Unknown(_)),
        };
        let name = match callee {
            Expr::Name(name) if !self.defined(name).is_some_and(is_function) => Some(name),
            _ => None,
        };
        match (name.map(|name| &**name), arguments) {
            (Some("today"), []) => return self.clock("today", Kind::Date),
            (Some("now"), []) => return self.clock("now", Kind::DateTime),
            (Some("is defined"), [(_, tested)]) => return self.null_test(Comparison::NotEqual, tested),
            _ => {}
        }
        let arguments = arguments.iter().map(|(name, value)| (name.clone(), self.resolve_whole(value))).collect_vec();
        let callee = match (name, name.and_then(|name| Builtin::named(name))) {
            (_, Some(builtin)) => return builtin_call(builtin, arguments),
            (Some(name), None) => self.unknown_function(name),
            (None, None) => match self.resolve(callee) {
                // A method of some object of the host's.
                Expr::Input(path) => Expr::Unknown(path),
                function => function,
            },
        };
        Expr::Call(Box::new(callee), arguments)
    }

    /// Engines add functions of their own, so only a near miss of a known one is a typo.
    fn unknown_function(&mut self, name: &Text) -> Expr {
        let known =
            Builtin::all().map(|builtin| builtin.name).chain(self.document().visible.keys().map(|name| &**name));
        if let Some(meant) = nearest(name, known) {
            let message = format!("`{name}` in {} is no function; did you mean `{meant}`?", self.place());
            let span = self.span_of(name);
            if let Some(diagnostic) = self.report_at(span, Code::DanglingCondition, message) {
                diagnostic.fixes.push(Fix::respelling(span, name, meant));
            }
        }
        Expr::Unknown(name.clone())
    }

    fn context(&mut self, entries: &[Entry], result: Option<&Expr>) -> Expr {
        let mut kept = Vec::new();
        for entry in entries {
            let value = self.resolve(&entry.value);
            if result.is_some() && (self.scope.binders == 0 || matches!(value, Expr::Literal(_) | Expr::Operand(..))) {
                let atom = self.atom(value);
                self.scope.locals.push((entry.name.clone(), Some(atom)));
            } else {
                kept.push(Entry { name: entry.name.clone(), span: None, value: self.settled(value) });
                self.bind(&entry.name);
            }
        }
        match result {
            Some(result) if kept.is_empty() => self.resolve(result),
            _ => Expr::Context(kept, result.map(|result| Box::new(self.resolve_whole(result)))),
        }
    }
}

fn builtin_call(builtin: &'static Builtin, arguments: Vec<(Option<Text>, Expr)>) -> Expr {
    let names = arguments.iter().filter_map(|(name, _)| name.as_deref()).collect_vec();
    if names.is_empty() {
        return Expr::Builtin(builtin, arguments.into_iter().map(|(_, value)| value).collect());
    }
    let given = |parameter| arguments.iter().find(|(name, _)| name.as_deref() == Some(parameter));
    let values =
        |parameters: Vec<_>| parameters.into_iter().map(|it| given(it).map_or(Expr::NULL, |it| it.1.clone())).collect();
    builtin.parameters(&names).map_or(Expr::NULL, |parameters| Expr::Builtin(builtin, values(parameters)))
}
