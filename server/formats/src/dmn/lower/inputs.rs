//! The findings: one for each path into the case's data that the model uses.

use std::sync::Arc;

use itertools::Itertools;
use jiff::SignedDuration;
use rulelens_model::calendar::Moment;
use rulelens_model::{Cut, Declaration, Item, ItemKind, NameId, Nodes, Rich, Role, Span, Text, Type, Value, ValueSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::survey::Usage;
use super::term::Term;
use crate::dmn::feel::{Expr, Kind};
use crate::dmn::shape::{Allowed, Shape};

/// A structure with more simple values than this is one finding where it is used as a whole.
const MOST_LEAVES: usize = 256;

#[derive(Default)]
pub struct Inputs {
    pub findings: FxHashSet<NameId>,
    /// Names that nothing defines.
    pub typos: FxHashSet<NameId>,
    declared: FxHashMap<Text, Declared>,
    /// The first column that each path heads.
    pub homes: FxHashMap<Text, Span>,
    /// Paths that are findings even if nothing tests them.
    pub offered: Vec<(Text, Span)>,
}

#[derive(Clone)]
pub struct Declared {
    pub shape: Shape,
    /// The engine holds cases to it.
    pub is_enforced: bool,
    pub span: Span,
    pub doc: Option<Text>,
}

pub fn truths() -> Type {
    Type::Listed([Value::FALSE, Value::TRUE].into())
}

pub fn type_of(kind: Option<Kind>) -> Type {
    Type::Like(Arc::new(match kind {
        Some(Kind::Boolean) => return Type::YesNo,
        Some(Kind::Number) => return Type::Number(None, None),
        Some(Kind::Text) => return Type::Text,
        Some(Kind::Date) => return Type::Date(None, None),
        None | Some(Kind::Range | Kind::Function) => return Type::Any,
        Some(Kind::Time) => Rich::Time(Moment::EPOCH),
        Some(Kind::DateTime) => Rich::DateTime(Moment::EPOCH),
        Some(Kind::Months) => Rich::Months(0),
        Some(Kind::Duration) => Rich::Duration(SignedDuration::ZERO),
        Some(Kind::List) => Rich::List(Vec::new()),
        Some(Kind::Context) => Rich::Record(Vec::new()),
    }))
}

impl Lowering<'_> {
    pub(super) fn input(&mut self, path: Text, declared: Declared) -> Expr {
        self.inputs.declared.entry(path.clone()).or_insert(declared);
        Expr::Input(path)
    }

    /// The path one member further, unless the input is a value in its own right.
    pub(super) fn input_member(&mut self, path: &Text, member: &str) -> Option<Expr> {
        let longer = Text::from(format!("{path}.{member}"));
        let declared = self.inputs.declared.get(path).filter(|it| it.is_enforced && it.shape.kind.is_some());
        match declared {
            _ if self.survey.is_some_and(|survey| survey.is_used_whole(path)) => None,
            Some(declared) if declared.shape.kind == Some(Kind::Context) => {
                let shape = declared.shape.component(member).cloned().unwrap_or_default();
                Some(self.input(longer, Declared { shape, doc: None, ..declared.clone() }))
            }
            Some(_) => None,
            None => Some(Expr::Input(longer)),
        }
    }

    /// An input's whole value.
    pub(super) fn whole(&mut self, path: &Text) -> Expr {
        let declared = self.inputs.declared.get(path).filter(|it| it.is_enforced);
        let Some(shape) = declared.map(|it| it.shape.clone()).filter(|it| (1..=MOST_LEAVES).contains(&it.leaves))
        else {
            let name = self.finding(path, true, None);
            return self.operand(name);
        };
        let members = shape.components.iter().filter_map(|(name, _)| {
            let member = self.input_member(path, name)?;
            Some((name.clone(), self.settled(member)))
        });
        Expr::Record(members.collect(), true)
    }

    /// What is null exactly when the input is. A structure is there when a member is, or the case gives it as `{}`.
    pub(super) fn presence(&mut self, path: &Text) -> Expr {
        let Some(survey) = self.survey else {
            self.evidence.probed.insert(path.clone());
            let name = self.lowered.base.intern(&format!("\0\0{path}"));
            return self.operand(name);
        };
        let under = survey.under(path);
        if survey.is_used_whole(path) || under.is_empty() {
            let name = self.finding(path, true, None);
            return self.operand(name);
        }
        let is_reached = |part: &Text| part.match_indices('.').all(|(end, _)| !survey.is_used_whole(&part[..end]));
        let parts = under.into_iter().filter(is_reached).chain([path.clone()]).map(|part| {
            let is_structure = !survey.is_used_whole(&part) && !survey.under(&part).is_empty();
            let name = self.finding(&part, true, is_structure.then(|| Type::Listed([Rich::record([]).into()].into())));
            (part, self.operand(name))
        });
        Expr::Record(parts.collect(), true)
    }

    /// A finding in place of an expression that cannot be evaluated. Every case has to give it.
    pub(super) fn stand_in(&mut self, spelling: &str) -> NameId {
        // The first pass marks the names that are no inputs.
        let name = self.finding(&spelling.replace('\0', "").into(), false, None);
        self.lowered.doubtful.insert(name);
        name
    }

    /// `today()` and `now()` are findings too, so that no result depends on when it is asked for.
    pub(super) fn clock(&mut self, function: &str, kind: Kind) -> Expr {
        let path = Text::from(format!("{function}()"));
        let (shape, doc) = (Shape { kind: Some(kind), ..Shape::default() }, None);
        self.input(path.clone(), Declared { shape, is_enforced: true, span: self.scope.span, doc });
        let name = self.finding(&path, false, None);
        self.operand(name)
    }

    pub(super) fn is_untyped(&self, name: NameId) -> bool {
        self.inputs.findings.contains(&name) && !self.kinds.contains_key(&name)
    }

    /// Makes findings of the inputs that nothing tests, so that a case may still give them.
    pub(super) fn offer_inputs(&mut self) {
        let Some(survey) = self.survey else { return };
        for (path, span) in std::mem::take(&mut self.inputs.offered) {
            let declared = self.inputs.declared.get(&path).filter(|it| it.is_enforced);
            if declared.is_some_and(|it| (1..=MOST_LEAVES).contains(&it.shape.leaves)) || survey.under(&path).is_empty()
            {
                self.scope.span = span;
                self.whole(&path);
            }
        }
    }

    fn finding(&mut self, path: &Text, optional: bool, fixed: Option<Type>) -> NameId {
        let name = self.lowered.base.intern(path);
        if !self.inputs.findings.insert(name) {
            return name;
        }
        let declared = self.declared_at(path);
        let usage = self.survey.map(|survey| survey.usage(path)).unwrap_or_default();
        declared.iter().for_each(|declared| self.evidence.declared(name, &declared.shape));
        let enforced = declared.as_ref().filter(|it| it.is_enforced).map(|it| it.shape.clone()).unwrap_or_default();
        let kind = enforced.kind.or(usage.kind()).filter(|_| fixed.is_none());
        let ty = match fixed.unwrap_or_else(|| self.limited(name, kind, &enforced, &usage)) {
            // A yes/no finding that is left out would count as false.
            Type::YesNo if !optional => truths(),
            ty => ty,
        };
        let (span, doc) = declared
            .map_or((self.inputs.homes.get(path).copied().unwrap_or(self.scope.span), None), |declared| {
                (declared.span, declared.doc)
            });
        let declaration = Declaration { optional, doc, ..Declaration::new(Role::Finding, ty, Some(span)) };
        self.kinds.extend(kind.map(|kind| (name, kind)));
        self.lowered.base.dialect.presumed_known.extend((optional && !usage.is_tested_for_null).then_some(name));
        self.lowered.base.declare(name, Some(declaration), span.anchor.into());
        name
    }

    fn declared_at(&self, path: &str) -> Option<Declared> {
        let mut heads = [path.len()].into_iter().chain(path.rmatch_indices('.').map(|(end, _)| end));
        heads.find_map(|end| {
            let head = self.inputs.declared.get(&path[..end])?;
            let shape = path[end..].split('.').skip(1).try_fold(&head.shape, |shape, member| shape.component(member));
            Some(Declared { shape: shape.cloned().unwrap_or_default(), ..head.clone() })
        })
    }

    /// The type for the allowed values. What no type can say becomes a constraint.
    fn limited(&mut self, name: NameId, kind: Option<Kind>, declared: &Shape, usage: &Usage) -> Type {
        let allowed = declared.allowed.iter().cloned().chain(usage.allowed()).reduce(|first, second| Allowed {
            set: first.set.intersection(&second.set),
            listed: [first.listed, second.listed].concat(),
            span: first.span,
        });
        let is_whole = declared.is_whole || usage.is_whole_number;
        let ty = if kind == Some(Kind::Number) && is_whole { Type::Int(None, None) } else { type_of(kind) };
        let Some(Allowed { set, listed, span }) = allowed.filter(|it| !it.set.intervals().is_empty()) else {
            return ty;
        };
        let intervals = set.intervals();
        let mut ends = intervals.iter().flat_map(|(low, high)| [low, high]).flatten();
        if !ends.all(|end| type_of(kind).admits(&end.value)) || matches!(kind, Some(Kind::Time | Kind::DateTime)) {
            return ty;
        }
        self.lowered.domains.insert(name, set.clone());
        let listed = listed.into_iter().filter(|value| set.contains(value)).unique().collect_vec();
        if ValueSet::of(listed.iter().cloned()) == set {
            return Type::Listed(listed.into());
        }
        let [min, max] = [&intervals[0].0, &intervals[intervals.len() - 1].1].map(|end| Some(end.clone()?.value));
        let ty = match ty {
            Type::Int(..) if min.iter().chain(&max).all(|bound| ty.admits(bound)) => Type::Int(min, max),
            Type::Number(..) => Type::Number(min, max),
            Type::Date(..) => Type::Date(min, max),
            unbounded => unbounded,
        };
        let (min, max) = ty.bounds();
        if ValueSet::between(min.cloned().map(Cut::below), max.cloned().map(Cut::above)) != set {
            let mut nodes = Nodes::default();
            let condition = Term::Test(name, set.complement()).negated().push(&mut nodes, span);
            let label = Some(format!("allowed values of {}", self.lowered.base.text(name)).into());
            self.insert(Item { label, ..Item::new(ItemKind::Constraint(condition), nodes, span) }, true);
        }
        ty
    }
}
