//! From the tokens of one constraint to its tree.

use std::ops::Range;

use rulelens_model::{Comparison, Number};

use super::{Operator, Token};

/// How deeply a constraint may nest.
const MAX_DEPTH: usize = 100;
/// Each of these makes the tree one deeper too, but a long sum is nothing unusual.
const MAX_OPERATORS: usize = 500;

pub type Spanned = (Token, Range<usize>);
/// Where it is, and what is wrong there.
pub type Mistake = (Range<usize>, String);

pub struct Tree {
    pub form: Form,
    pub bytes: Range<usize>,
}

pub enum Form {
    /// A parameter, word, text or number.
    Atom(Token),
    Compare(Comparison, Box<[Tree; 2]>),
    Arithmetic(Operator, Box<[Tree; 2]>),
    In(Box<Tree>, Vec<Tree>),
    Like(Box<Tree>, String),
    /// Without a parameter: any is negative, or all are positive.
    IsNegative(bool, Option<Box<Tree>>),
    Not(Box<Tree>),
    And(Vec<Tree>),
    Or(Vec<Tree>),
    Implies(Box<[Tree; 2]>),
    /// The condition, what follows from it, and what follows otherwise.
    Either(Box<[Tree; 3]>),
}

/// There is at least one token.
pub fn parse(tokens: &[Spanned]) -> Result<Tree, Mistake> {
    let mut parser = Parser { tokens, next: 0, depth: 0, operators: 0 };
    let tree = parser.statement()?;
    if parser.next < tokens.len() {
        Err(parser.expected("an operator, or the end of the constraint"))
    } else {
        Ok(tree)
    }
}

struct Parser<'a> {
    tokens: &'a [Spanned],
    next: usize,
    depth: usize,
    operators: usize,
}

impl Parser<'_> {
    fn statement(&mut self) -> Result<Tree, Mistake> {
        if !self.eat(&Token::If) {
            return self.implication();
        }
        let condition = self.implication()?;
        self.demand(&Token::Then, "`THEN`")?;
        let then = self.implication()?;
        let form = match self.eat(&Token::Else) {
            true => Form::Either(Box::new([condition, then, self.implication()?])),
            false => Form::Implies(Box::new([condition, then])),
        };
        Ok(self.since(0, form))
    }

    fn implication(&mut self) -> Result<Tree, Mistake> {
        let first = self.next;
        let premise = self.list(&Token::Or, Form::Or, |parser| parser.list(&Token::And, Form::And, Self::negation))?;
        if !self.eat(&Token::Implies) {
            return Ok(premise);
        }
        let consequence = self.nested(Self::implication)?;
        Ok(self.since(first, Form::Implies(Box::new([premise, consequence]))))
    }

    fn list(
        &mut self,
        separator: &Token,
        form: fn(Vec<Tree>) -> Form,
        part: fn(&mut Self) -> Result<Tree, Mistake>,
    ) -> Result<Tree, Mistake> {
        let first = self.next;
        let mut parts = vec![part(self)?];
        while self.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.since(first, form(parts)) })
    }

    fn negation(&mut self) -> Result<Tree, Mistake> {
        let first = self.next;
        if !self.eat(&Token::Not) {
            return self.relation();
        }
        let operand = self.nested(Self::negation)?;
        Ok(self.since(first, Form::Not(Box::new(operand))))
    }

    fn relation(&mut self) -> Result<Tree, Mistake> {
        let first = self.next;
        let left = self.arithmetic(false)?;
        let is_negated = self.eat(&Token::Not);
        let form = if self.eat(&Token::In) {
            self.demand(&Token::OpenSet, "`{`")?;
            let mut members = vec![self.atom()?];
            while self.eat(&Token::Comma) {
                members.push(self.atom()?);
            }
            self.demand(&Token::CloseSet, "`,` or `}`")?;
            Form::In(Box::new(left), members)
        } else if self.eat(&Token::Like) {
            let Some(Token::Text(pattern)) = self.peek().cloned() else {
                return Err(self.expected("a pattern in quotes"));
            };
            self.next += 1;
            Form::Like(Box::new(left), pattern)
        } else if is_negated {
            return Err(self.expected("`IN` or `LIKE`"));
        } else if let Some(&Token::Compare(comparison)) = self.peek() {
            self.next += 1;
            Form::Compare(comparison, Box::new([left, self.arithmetic(false)?]))
        } else {
            return Ok(left);
        };
        let tree = self.since(first, form);
        Ok(if is_negated { self.since(first, Form::Not(Box::new(tree))) } else { tree })
    }

    /// A product, or a sum of products.
    fn arithmetic(&mut self, is_product: bool) -> Result<Tree, Mistake> {
        let first = self.next;
        let operand = |parser: &mut Self| if is_product { parser.atom() } else { parser.arithmetic(true) };
        let mut tree = operand(self)?;
        while let Some(&Token::Arithmetic(operator)) = self.peek()
            && is_product != matches!(operator, Operator::Add | Operator::Subtract)
        {
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                return Err((
                    self.place(),
                    format!("the constraint has more than {MAX_OPERATORS} arithmetic operators"),
                ));
            }
            self.next += 1;
            let right = operand(self)?;
            tree = self.since(first, Form::Arithmetic(operator, Box::new([tree, right])));
        }
        Ok(tree)
    }

    fn atom(&mut self) -> Result<Tree, Mistake> {
        let (first, token) = (self.next, self.peek().cloned());
        self.next += 1;
        let form = match token {
            Some(atom @ (Token::Parameter(_) | Token::Word(_) | Token::Text(_) | Token::Number(_))) => Form::Atom(atom),
            Some(Token::Arithmetic(Operator::Subtract)) => match self.nested(Self::atom)? {
                Tree { form: Form::Atom(Token::Number(number)), .. } => Form::Atom(Token::Number(-&number)),
                operand => {
                    let zero =
                        Tree { form: Form::Atom(Token::Number(Number::ZERO)), bytes: self.tokens[first].1.clone() };
                    Form::Arithmetic(Operator::Subtract, Box::new([zero, operand]))
                }
            },
            Some(Token::HugeNumber) => {
                return Err((self.tokens[first].1.clone(), "this number has too many digits".into()));
            }
            Some(Token::Open) => {
                let inner = self.nested(Self::implication)?;
                return self.demand(&Token::Close, "`)`").map(|()| inner);
            }
            Some(Token::IsNegative(is_negative)) => {
                let mut parameter = None;
                if self.eat(&Token::Open) && !self.eat(&Token::Close) {
                    parameter = Some(Box::new(self.nested(Self::atom)?));
                    self.demand(&Token::Close, "`)`")?;
                }
                Form::IsNegative(is_negative, parameter)
            }
            _ => {
                self.next = first;
                return Err(self.expected("a parameter or a value"));
            }
        };
        Ok(self.since(first, form))
    }

    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Result<Tree, Mistake>) -> Result<Tree, Mistake> {
        if self.depth >= MAX_DEPTH {
            return Err((self.place(), format!("the constraint nests more than {MAX_DEPTH} deep: split it")));
        }
        self.depth += 1;
        let tree = part(self);
        self.depth -= 1;
        tree
    }

    fn peek(&self) -> Option<&Token> {
        self.tokens.get(self.next).map(|(token, _)| token)
    }

    fn eat(&mut self, token: &Token) -> bool {
        let is_there = self.peek() == Some(token);
        self.next += usize::from(is_there);
        is_there
    }

    fn demand(&mut self, token: &Token, words: &str) -> Result<(), Mistake> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(words)) }
    }

    fn expected(&self, words: &str) -> Mistake {
        (self.place(), format!("expected {words} {}", if self.peek().is_some() { "here" } else { "after this" }))
    }

    fn place(&self) -> Range<usize> {
        self.tokens[self.next.min(self.tokens.len() - 1)].1.clone()
    }

    fn since(&self, first: usize, form: Form) -> Tree {
        Tree { form, bytes: self.tokens[first].1.start..self.tokens[self.next - 1].1.end }
    }
}
