//! Evaluates resolved expressions. What FEEL calls an error is null.

use std::sync::Arc;

use rulelens_model::{Excess, NameId, Text};

use super::value::{Closure, all, any};
use super::{Entry, Expr, Kind, Loop, Val, arithmetic};

/// A step is one operation, or one value that is built.
const MAX_STEPS: usize = 2_000_000;
/// How deep evaluation may nest, through calls too.
const MAX_NESTING: usize = 600;

pub(super) struct Machine<'a> {
    operand: &'a dyn Fn(NameId) -> Val,
    locals: Vec<(Text, Val)>,
    steps_left: usize,
    nesting: usize,
    /// What to blame once no steps are left.
    excess: Excess,
}

/// Fails when the work or the result outgrows a limit.
pub fn evaluate(expr: &Expr, operand: &dyn Fn(NameId) -> Val) -> Result<Val, Excess> {
    let mut machine = Machine { operand, locals: Vec::new(), steps_left: MAX_STEPS, nesting: 0, excess: Excess::Steps };
    let value = machine.value(expr);
    machine.spend_on(&value).map(|()| value).ok_or(machine.excess)
}

impl Machine<'_> {
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        (self.steps_left > 0).then_some(())
    }

    fn spend_on(&mut self, value: &Val) -> Option<()> {
        self.spend(value.size(self.steps_left).unwrap_or(usize::MAX))
    }

    pub fn call(&mut self, function: &Val, arguments: Vec<Val>) -> Option<Val> {
        let Val::Function(closure) = function else { return None };
        let lambda = &closure.lambda;
        self.spend(closure.captured.len()).filter(|()| arguments.len() == lambda.parameters.len())?;
        let itself = lambda.name.clone().map(|name| (name, function.clone()));
        let given = lambda.parameters.iter().cloned().zip(arguments);
        let locals = closure.captured.iter().cloned().chain(itself).chain(given).collect();
        let outer = std::mem::replace(&mut self.locals, locals);
        let result = self.value(&lambda.body);
        self.locals = outer;
        Some(result)
    }

    fn value(&mut self, expr: &Expr) -> Val {
        if self.nesting == MAX_NESTING {
            (self.steps_left, self.excess) = (0, Excess::Nesting);
        }
        if self.spend(1).is_none() {
            return Val::Null;
        }
        let known = self.locals.len();
        self.nesting += 1;
        let value = self.work_out(expr);
        self.nesting -= 1;
        self.locals.truncate(known);
        value.into()
    }

    fn truth(&mut self, expr: &Expr) -> Option<bool> {
        self.value(expr).truth()
    }

    fn pair(&mut self, pair: &[Expr; 2]) -> [Val; 2] {
        [self.value(&pair[0]), self.value(&pair[1])]
    }

    fn local(&self, name: &str) -> Option<Val> {
        self.locals.iter().rfind(|(own, _)| **own == *name).map(|(_, value)| value.clone())
    }

    fn work_out(&mut self, expr: &Expr) -> Option<Val> {
        match expr {
            Expr::Literal(value) => Some(value.clone()),
            Expr::Name(name) => self.local(name),
            Expr::MemberOr(name, otherwise) => self.local(name).or_else(|| Some(self.value(otherwise))),
            Expr::Operand(name, _) => Some((self.operand)(*name)),
            Expr::Path(whole, name) => Some(member(&self.value(whole), name)),
            Expr::Filter(pair) => self.filter(&pair[0], &pair[1]),
            Expr::Call(callee, arguments) => self.invoke(callee, arguments),
            Expr::Negate(operand) => arithmetic::negate(&self.value(operand)),
            Expr::And(parts) => all(parts.iter().map(|part| self.truth(part))).map(Val::from),
            Expr::Or(parts) => any(parts.iter().map(|part| self.truth(part))).map(Val::from),
            Expr::Not(operand) => self.truth(operand).map(|truth| Val::from(!truth)),
            Expr::If(arms, last) => {
                let chosen = arms.iter().find(|[condition, _]| self.truth(condition) == Some(true));
                Some(self.value(chosen.map_or(last, |[_, result]| result)))
            }
            Expr::Loop(kind, variables, body) => self.run_loop(*kind, variables, body),
            Expr::Context(entries, result) => self.context(entries, result.as_deref()),
            Expr::Compare(..) | Expr::Matches(_) | Expr::InstanceOf(..) => self.test(expr).map(Val::from),
            _ => {
                let built = self.build(expr)?;
                self.spend_on(&built).map(|()| built)
            }
        }
    }

    fn test(&mut self, expr: &Expr) -> Option<bool> {
        match expr {
            Expr::Compare(comparison, pair) => {
                let [left, right] = self.pair(pair);
                left.compare(*comparison, &right)
            }
            Expr::Matches(pair) => match self.pair(pair) {
                [value, Val::Boolean(answer)] if value.truth().is_none() && !value.is_null() => Some(answer),
                [value, candidates] => value.is_in(&candidates),
            },
            Expr::InstanceOf(operand, ty) => {
                Some(self.value(operand).kind().is_some_and(|kind| **ty == *"Any" || Kind::named(ty) == Some(kind)))
            }
            _ => None,
        }
    }

    /// The expressions whose values may be larger than their operands.
    fn build(&mut self, expr: &Expr) -> Option<Val> {
        match expr {
            Expr::Arithmetic(operator, pair) => {
                let [left, right] = self.pair(pair);
                arithmetic::apply(*operator, &left, &right)
            }
            Expr::Builtin(builtin, arguments) => {
                let arguments: Vec<Val> = arguments.iter().map(|argument| self.value(argument)).collect();
                builtin.apply(self, arguments)
            }
            Expr::Steps(pair) => {
                let [from, to] = self.pair(pair).map(|end| end.number()?.to_i64());
                let (from, to) = (from?, to?);
                self.spend(usize::try_from(from.abs_diff(to)).unwrap_or(usize::MAX))?;
                Some((0..=from.abs_diff(to) as i64).map(|step| (from + step * (to - from).signum()).into()).collect())
            }
            Expr::List(members) => Some(members.iter().map(|member| self.value(member)).collect()),
            Expr::Range(ends) => Some(Val::Range(ends.iter().map(|(how, end)| (*how, self.value(end))).collect())),
            Expr::Record(members, vanishes) => {
                let members: Arc<[_]> = members.iter().map(|(name, it)| (name.clone(), self.value(it))).collect();
                (!vanishes || members.iter().any(|(_, member)| !member.is_null())).then_some(Val::Context(members))
            }
            Expr::Function(lambda) => {
                self.spend(self.locals.len())?;
                Some(Val::Function(Arc::new(Closure { lambda: lambda.clone(), captured: self.locals.clone() })))
            }
            Expr::Hits(policy, pair) => {
                let [rows, default] = self.pair(pair);
                policy.result(rows.list()?, default)
            }
            _ => None,
        }
    }

    fn invoke(&mut self, callee: &Expr, arguments: &[(Option<Text>, Expr)]) -> Option<Val> {
        let function = self.value(callee);
        let Val::Function(closure) = &function else { return None };
        let values = if arguments.iter().all(|(name, _)| name.is_some()) {
            let given = |parameter| arguments.iter().find(|(name, _)| name.as_ref() == Some(parameter));
            closure.lambda.parameters.iter().map(|it| given(it).map(|(_, value)| self.value(value)).into()).collect()
        } else {
            arguments.iter().map(|(_, argument)| self.value(argument)).collect()
        };
        self.call(&function, values)
    }

    fn context(&mut self, entries: &[Entry], result: Option<&Expr>) -> Option<Val> {
        let first = self.locals.len();
        for entry in entries {
            let value = self.value(&entry.value);
            self.locals.push((entry.name.clone(), value));
        }
        let Some(result) = result else {
            let context = Val::Context(self.locals[first..].into());
            return self.spend_on(&context).map(|()| context);
        };
        Some(self.value(result))
    }

    fn filter(&mut self, list: &Expr, selector: &Expr) -> Option<Val> {
        let list = self.value(list);
        let (members, known) = (list.list()?, self.locals.len());
        let mut select = |member: &Val| {
            self.locals.push(("item".into(), member.clone()));
            self.locals.extend(member.entries().unwrap_or_default().iter().cloned());
            let answer = self.value(selector);
            self.locals.truncate(known);
            answer
        };
        match select(members.first().unwrap_or(&Val::Null)).whole() {
            Some(place @ 1..) => members.get(usize::try_from(place - 1).ok()?).cloned(),
            Some(place) => members.get(usize::try_from(members.len() as i64 + place).ok()?).cloned(),
            None => Some(members.iter().filter(|member| select(member).truth() == Some(true)).cloned().collect()),
        }
    }

    fn run_loop(&mut self, kind: Loop, variables: &[(Text, Expr)], body: &Expr) -> Option<Val> {
        let mut results = Vec::new();
        self.iterate(variables, body, kind == Loop::For && body.mentions("partial"), &mut results)?;
        match kind {
            Loop::For => Some(Val::List(results.into())),
            Loop::Some => any(results.iter().map(Val::truth)).map(Val::from),
            Loop::Every => all(results.iter().map(Val::truth)).map(Val::from),
        }
    }

    fn iterate(
        &mut self,
        variables: &[(Text, Expr)],
        body: &Expr,
        partial: bool,
        results: &mut Vec<Val>,
    ) -> Option<()> {
        let known = self.locals.len();
        let Some(((name, source), inner)) = variables.split_first() else {
            if partial {
                self.spend(results.len())?;
                self.locals.push(("partial".into(), Val::List(results.as_slice().into())));
            }
            results.push(self.value(body));
            return self.spend_on(results.last()?);
        };
        for member in self.value(source).list()? {
            self.locals.push((name.clone(), member.clone()));
            self.iterate(inner, body, partial, results)?;
            self.locals.truncate(known);
        }
        Some(())
    }
}

fn member(whole: &Val, name: &str) -> Val {
    match whole {
        Val::Context(_) => whole.get(name).cloned().into(),
        Val::List(members) => members.iter().map(|each| member(each, name)).collect(),
        _ => arithmetic::property(whole, name).into(),
    }
}
