//! One spelling for each expression, so that those which differ only in spacing are the same input.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Expr, Loop, Operator, Val};

/// In parentheses, unless it binds tightly.
struct Tight<'a>(&'a Expr);

impl Display for Tight<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Expr::*;
        match self.0 {
            Negate(_) | Arithmetic(..) | Compare(..) | Matches(_) | And(_) | Or(_) | InstanceOf(..) | If(..)
            | Loop(..) | Function(_) => write!(f, "({})", self.0),
            other => other.fmt(f),
        }
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "**",
        })
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let joined = |f: &mut Formatter<'_>, parts: &[Self], word| {
            let parts = parts.iter().format_with(word, |part, write| match part {
                Self::Compare(..) => write(part),
                _ => write(&Tight(part)),
            });
            parts.fmt(f)
        };
        match self {
            Self::Literal(value) => value.fmt(f),
            Self::Name(text) | Self::Operand(_, text) | Self::Input(text) | Self::Unknown(text) => f.write_str(text),
            Self::MemberOr(name, otherwise) => write!(f, "(item.{name} else {otherwise})"),
            Self::Path(whole, member) => write!(f, "{}.{member}", Tight(whole)),
            Self::Filter(pair) => write!(f, "{}[{}]", Tight(&pair[0]), pair[1]),
            Self::Call(callee, arguments) => {
                let arguments = arguments.iter().format_with(", ", |(name, argument), write| match name {
                    Some(name) => write(&format_args!("{name}: {argument}")),
                    None => write(argument),
                });
                write!(f, "{}({arguments})", Tight(callee))
            }
            Self::Builtin(builtin, arguments) => write!(f, "{}({})", builtin.name, arguments.iter().format(", ")),
            Self::Negate(operand) => write!(f, "-{}", Tight(operand)),
            Self::Arithmetic(operator, pair) => write!(f, "{} {operator} {}", Tight(&pair[0]), Tight(&pair[1])),
            Self::Compare(how, pair) => write!(f, "{} {} {}", Tight(&pair[0]), how.symbol(), Tight(&pair[1])),
            Self::Matches(pair) => write!(f, "{} in {}", Tight(&pair[0]), Tight(&pair[1])),
            Self::And(parts) => joined(f, parts, " and "),
            Self::Or(parts) => joined(f, parts, " or "),
            Self::Not(operand) => write!(f, "not({operand})"),
            Self::InstanceOf(operand, ty) => write!(f, "{} instance of {ty}", Tight(operand)),
            Self::If(arms, last) => {
                arms.iter().try_for_each(|[condition, result]| write!(f, "if {condition} then {result} else "))?;
                last.fmt(f)
            }
            Self::Loop(kind, variables, body) => {
                let variables = variables.iter().map(|(name, source)| format!("{name} in {source}")).format(", ");
                match kind {
                    Loop::For => write!(f, "for {variables} return {body}"),
                    Loop::Some => write!(f, "some {variables} satisfies {body}"),
                    Loop::Every => write!(f, "every {variables} satisfies {body}"),
                }
            }
            Self::Steps(pair) => write!(f, "{}..{}", Tight(&pair[0]), Tight(&pair[1])),
            Self::List(members) => write!(f, "[{}]", members.iter().format(", ")),
            Self::Range(ends) => {
                write!(f, "({})", ends.iter().map(|(how, end)| format!("{} {end}", how.symbol())).format(" and "))
            }
            Self::Context(entries, result) => {
                let entries = entries.iter().map(|entry| format!("{}: {}", entry.name, entry.value));
                write!(f, "{{{}}}", entries.chain(result.iter().map(ToString::to_string)).format(", "))
            }
            Self::Record(members, vanishes) => {
                let members = members.iter().map(|(name, member)| format!("{name}: {member}"));
                write!(f, "{{{}}}{}", members.format(", "), if *vanishes { "?" } else { "" })
            }
            Self::Function(lambda) => match &lambda.name {
                Some(name) => f.write_str(name),
                None => write!(f, "function({}) {}", lambda.parameters.iter().format(", "), lambda.body),
            },
            Self::Table(table) => f.write_str(&table.label),
            Self::Hits(policy, _) => write!(f, "{} of {}", policy.hit, policy.table),
        }
    }
}

/// As it is written in FEEL.
impl Display for Val {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let from_text =
            |f: &mut Formatter<'_>, function| write!(f, "{function}(\"{}\")", self.to_model().iter().format(""));
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(truth) => truth.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => serde_json::Value::from(&**text).fmt(f),
            Self::List(members) => write!(f, "[{}]", members.iter().format(", ")),
            Self::Context(members) => {
                write!(f, "{{{}}}", members.iter().map(|(name, member)| format!("{name}: {member}")).format(", "))
            }
            Self::Range(ends) => {
                Expr::Range(ends.iter().map(|(how, end)| (*how, Expr::Literal(end.clone()))).collect()).fmt(f)
            }
            Self::Function(closure) if closure.lambda.name.is_some() => Expr::Function(closure.lambda.clone()).fmt(f),
            Self::Function(closure) => {
                let captured = Self::Context(closure.captured.as_slice().into());
                write!(f, "({} with {captured})", Expr::Function(closure.lambda.clone()))
            }
            Self::Date(_) => from_text(f, "date"),
            Self::Time(_) => from_text(f, "time"),
            Self::DateTime(_) => from_text(f, "date and time"),
            Self::Months(_) | Self::Duration(_) => from_text(f, "duration"),
        }
    }
}
