//! The cells of input columns, turned into ordinary conditions on `?`.

use rulelens_model::Comparison;

use super::parser::{Parsed, Parser, joined};
use super::{Expr, INPUT, Names};

/// `None` for a cell that matches everything. In a yes/no column, a condition is a value to compare with.
pub fn parse_tests(text: &str, names: &Names, is_yes_no: bool) -> Parsed<Option<Expr>> {
    if matches!(Parser::new(text, names).words.rest.trim_end(), "" | "-" | "–" | "—") {
        return Ok(None);
    }
    let read = |is_negated: bool| {
        let mut parser = Parser::new(text, names);
        if is_negated {
            parser.words.expect("not").and_then(|()| parser.words.expect("("))?;
        }
        let test = |written: Expr| match written.mentions(INPUT) && !matches!(written, Expr::Range(_)) {
            true => written,
            false if written.is_condition() && !is_yes_no => written,
            false => test(&Expr::Name(INPUT.into()), written),
        };
        let tests = joined(parser.separated(",", Parser::expression)?.into_iter().map(test).collect(), Expr::Or);
        if is_negated {
            parser.words.expect(")")?;
        }
        parser.finish(Some(if is_negated { Expr::Not(Box::new(tests)) } else { tests }))
    };
    read(text.trim_start().starts_with("not")).or_else(|_| read(false))
}

/// `subject in tests`.
pub(super) fn membership(subject: Expr, tests: Expr) -> Expr {
    const SUBJECT: &str = "?value";
    if subject.parts().all(|part| matches!(part, Expr::Name(_) | Expr::Path(..) | Expr::Literal(_))) {
        return test(&subject, tests);
    }
    Expr::with(SUBJECT.into(), subject, test(&Expr::Name(SUBJECT.into()), tests))
}

fn test(subject: &Expr, written: Expr) -> Expr {
    match written {
        Expr::Literal(_) => Expr::compare(Comparison::Equal, subject.clone(), written),
        Expr::Range(ends) => {
            joined(ends.into_iter().map(|(how, end)| Expr::compare(how, subject.clone(), end)).collect(), Expr::And)
        }
        Expr::List(members) if !members.is_empty() => {
            joined(members.into_iter().map(|member| test(subject, member)).collect(), Expr::Or)
        }
        _ => Expr::Matches(Box::new([subject.clone(), written])),
    }
}
