//! When a resolved expression is true, and when it is false. FEEL has a third truth value, so the two differ.

use rulelens_model::calendar::Moment;
use rulelens_model::{Comparison, Function, NameId, Value, ValueSet};

use super::Lowering;
use super::term::Term;
use crate::dmn::feel::{Expr, Kind, Val};

impl Lowering<'_> {
    pub(super) fn condition(&mut self, expr: &Expr, wanted: bool) -> Term {
        self.exact(expr, wanted).unwrap_or_else(|| {
            // A typo counts as one only where it is tested directly.
            let typo = expr.parts().find_map(|part| match part {
                Expr::Operand(name, _) if self.inputs.typos.contains(name) => Some(Term::Known(*name)),
                _ => None,
            });
            typo.unwrap_or_else(|| {
                let name = self.name(expr);
                self.evidence.note(name, Some(Kind::Boolean));
                Term::Test(name, ValueSet::one(Value::Bool(wanted)))
            })
        })
    }

    /// `None` where the expression itself has to be evaluated.
    pub(super) fn exact(&mut self, expr: &Expr, wanted: bool) -> Option<Term> {
        match expr {
            Expr::Literal(value) => Some(Term::Bool(value.truth() == Some(wanted))),
            Expr::Not(inner) => Some(self.condition(inner, !wanted)),
            Expr::And(parts) | Expr::Or(parts) => {
                let all = matches!(expr, Expr::And(_)) == wanted;
                Some(Term::join(all, parts.iter().map(|part| self.condition(part, wanted)).collect()))
            }
            Expr::Compare(comparison, pair) => {
                let comparison = if wanted { *comparison } else { opposite(*comparison) };
                match &**pair {
                    [other, Expr::Literal(value)] => self.against_constant(other, comparison, value),
                    [Expr::Literal(value), other] => self.against_constant(other, comparison.mirrored(), value),
                    [left, right] => self.against_another(left, comparison, right),
                }
            }
            _ => None,
        }
    }

    fn against_constant(&mut self, expr: &Expr, comparison: Comparison, constant: &Val) -> Option<Term> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let kind = match constant.kind() {
            None | Some(Kind::Boolean) if !is_equality => return Some(Term::Bool(false)),
            None if comparison == Comparison::Equal => return Some(self.known(expr).negated()),
            None => return Some(self.known(expr)),
            Some(Kind::List | Kind::Context | Kind::Range | Kind::Function) => return None,
            Some(kind) => kind,
        };
        let (name, value) = (self.name(expr), in_utc(constant).to_model()?);
        self.evidence.note(name, Some(kind));
        let is_word = comparison == Comparison::Equal && matches!(kind, Kind::Text | Kind::Boolean);
        if is_word && !self.kinds.contains_key(&name) {
            return Some(Term::Test(name, ValueSet::one(value)));
        }
        Some(match (self.narrowed(name, kind), comparison) {
            (Some(same), Comparison::NotEqual) if same == name => Term::Test(name, ValueSet::one(value)).negated(),
            (narrowed, _) => {
                let test = narrowed.map(|narrowed| Term::Test(narrowed, ValueSet::comparing(comparison, value)));
                let is_null = (comparison == Comparison::NotEqual).then(|| Term::Known(name).negated());
                Term::join(false, test.into_iter().chain(is_null).collect())
            }
        })
    }

    fn against_another(&mut self, left: &Expr, comparison: Comparison, right: &Expr) -> Option<Term> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let kind = self.kind_of(left).filter(|&kind| self.kind_of(right) == Some(kind))?;
        if !(matches!(kind, Kind::Number | Kind::Text | Kind::Date) || kind == Kind::Boolean && is_equality) {
            return None;
        }
        let names = [self.name(left), self.name(right)];
        let holds = |comparison| Term::Holds(Function::Compare(comparison), names.map(Term::Name).into());
        let both_null = Term::join(true, names.map(|name| Term::Known(name).negated()).into());
        let equal = || Term::join(false, vec![holds(Comparison::Equal), both_null]);
        Some(match comparison {
            Comparison::Equal => equal(),
            Comparison::NotEqual => equal().negated(),
            _ => holds(comparison),
        })
    }

    fn known(&mut self, expr: &Expr) -> Term {
        match expr {
            Expr::Literal(value) => Term::Bool(!value.is_null()),
            Expr::Record(_, false) => Term::Bool(true),
            Expr::Record(members, true) => Term::join(false, members.iter().map(|(_, it)| self.known(it)).collect()),
            _ => Term::Known(self.name(expr)),
        }
    }

    /// A name that holds this one's value if it is of the kind; `None` if it never is. The model orders values of
    /// different kinds, and equal moments with different offsets, which FEEL does not.
    fn narrowed(&mut self, name: NameId, kind: Kind) -> Option<NameId> {
        match self.kinds.get(&name) {
            Some(&own) if own != kind => None,
            Some(_) if !matches!(kind, Kind::Time | Kind::DateTime) => Some(name),
            _ => Some(self.derived(name, kind)),
        }
    }
}

pub fn in_utc(value: &Val) -> Val {
    let shifted = |moment: &Moment| Moment::after_epoch(moment.since_epoch()).unwrap_or(*moment);
    match value {
        Val::Time(moment) => Val::Time(shifted(moment)),
        Val::DateTime(moment) => Val::DateTime(shifted(moment)),
        other => other.clone(),
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessOrEqual,
        Comparison::GreaterOrEqual => Comparison::Less,
    }
}
