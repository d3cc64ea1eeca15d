//! Constraints, with the precedence of the official grammar. Every binary operator groups to the left.

use rulelens_model::{Comparison, Function, Span, Value};

use super::cursor::{Cursor, Parsed, syntax_error};
use super::token::Token;
use crate::uvl::document::{Aggregate, Builtin, Term};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

fn operator(token: Token) -> Option<(Level, Term)> {
    let compare = |comparison| (Level::Comparison, Term::Apply(Function::Compare(comparison)));
    Some(match token {
        Token::Iff => (Level::Iff, Term::Iff),
        Token::Implies => (Level::Implies, Term::Implies),
        Token::Or => (Level::Or, Term::Or(2)),
        Token::And => (Level::And, Term::And(2)),
        Token::Equal => compare(Comparison::Equal),
        Token::NotEqual => compare(Comparison::NotEqual),
        Token::Less => compare(Comparison::Less),
        Token::LessOrEqual => compare(Comparison::LessOrEqual),
        Token::Greater => compare(Comparison::Greater),
        Token::GreaterOrEqual => compare(Comparison::GreaterOrEqual),
        Token::Plus => (Level::Sum, Term::Apply(Function::Add)),
        Token::Minus => (Level::Sum, Term::Apply(Function::Subtract)),
        Token::Star => (Level::Product, Term::Apply(Function::Multiply)),
        Token::Slash => (Level::Product, Term::Apply(Function::Divide)),
        _ => return None,
    })
}

pub fn constraint(cursor: &mut Cursor) -> Parsed<Vec<(Term, Span)>> {
    let mut formula = Formula::default();
    formula.tighter_than(Level::Any, cursor)?;
    formula.use_last_as_condition()?;
    Ok(formula.0)
}

#[derive(Default)]
struct Formula(Vec<(Term, Span)>);

impl Formula {
    fn tighter_than(&mut self, floor: Level, cursor: &mut Cursor) -> Parsed<()> {
        let start = cursor.here();
        self.operand(cursor)?;
        while let Some(token) = cursor.peek()
            && let Some((level, mut term)) = operator(token).filter(|(level, _)| *level > floor)
        {
            let use_last =
                if level < Level::Comparison { Self::use_last_as_condition } else { Self::use_last_as_value };
            use_last(self)?;
            cursor.take();
            loop {
                self.tighter_than(level, cursor)?;
                use_last(self)?;
                match &mut term {
                    Term::And(operands) | Term::Or(operands) if cursor.eat(token) => *operands += 1,
                    _ => break,
                }
            }
            self.0.push((term, cursor.since(start)));
        }
        Ok(())
    }

    fn operand(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let start = cursor.here();
        let term = match cursor.peek() {
            Some(Token::Not) => {
                cursor.take();
                cursor.nested(|cursor| self.tighter_than(Level::And, cursor))?;
                self.use_last_as_condition()?;
                Term::Not
            }
            Some(Token::OpenParen) => return self.parenthesised(cursor),
            Some(Token::Number | Token::Minus) => Term::Constant(Value::Number(cursor.number()?)),
            Some(Token::String) => Term::Constant(Value::from(&*cursor.take_unquoted())),
            Some(Token::Word) if cursor.ahead(1) == Some(Token::OpenParen) => self.call(cursor)?,
            Some(Token::And | Token::Or) => return Err(cursor.unexpected("a feature (UVL writes `&` and `|` singly)")),
            _ => Term::Selected(cursor.reference("a feature")?),
        };
        self.0.push((term, cursor.since(start)));
        Ok(())
    }

    fn parenthesised(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        cursor.take();
        cursor.nested(|cursor| self.tighter_than(Level::Any, cursor))?;
        cursor.expect(Token::CloseParen, "an operator or `)`")
    }

    fn call(&mut self, cursor: &mut Cursor) -> Parsed<Term> {
        let name = cursor.here();
        let builtin = match cursor.take().to_lowercase().as_str() {
            "sum" => return aggregate(Aggregate::Sum, cursor),
            "avg" => return aggregate(Aggregate::Average, cursor),
            "len" => Builtin::Length,
            "floor" => Builtin::Floor,
            "ceil" => Builtin::Ceiling,
            _ => return Err(syntax_error(name, "the functions of UVL are `sum`, `avg`, `len`, `floor` and `ceil`")),
        };
        self.parenthesised(cursor)?;
        self.use_last_as_value()?;
        Ok(Term::Call(builtin))
    }

    fn use_last_as_condition(&mut self) -> Parsed<()> {
        match self.0.last() {
            Some((term, span)) if !is_condition(term) => {
                Err(syntax_error(*span, "this is a value, where a condition is needed; compare it with something"))
            }
            _ => Ok(()),
        }
    }

    fn use_last_as_value(&mut self) -> Parsed<()> {
        match self.0.pop() {
            Some((Term::Selected(reference), span)) => self.0.push((Term::ValueOf(reference), span)),
            Some((term, span)) if is_condition(&term) => {
                let message = "this is a condition, where a value is needed; join conditions with `&`, `|` or `<=>`";
                return Err(syntax_error(span, message));
            }
            value => self.0.extend(value),
        }
        Ok(())
    }
}

fn aggregate(kind: Aggregate, cursor: &mut Cursor) -> Parsed<Term> {
    cursor.take();
    let mut arguments = vec![cursor.reference("an attribute")?];
    if cursor.eat(Token::Comma) {
        arguments.push(cursor.reference("a feature")?);
    }
    cursor.expect(Token::CloseParen, "`)`")?;
    Ok(Term::Aggregate(kind, arguments))
}

fn is_condition(term: &Term) -> bool {
    match term {
        Term::Selected(_) | Term::Not | Term::And(_) | Term::Or(_) | Term::Implies | Term::Iff => true,
        Term::Apply(function) => matches!(function, Function::Compare(_)),
        Term::ValueOf(_) | Term::Constant(_) | Term::Aggregate(..) | Term::Call(_) => false,
    }
}
