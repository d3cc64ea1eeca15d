//! From text to a [`Document`], line by line, so that an error spoils one line only.

mod cursor;
mod feature;
mod formula;
mod token;

use rulelens_model::{Diagnostic, Span};

use self::cursor::{Cursor, Parsed, syntax_error};
use self::token::Token;
use super::document::{Constraint, Document, Group, Import};

const LEVELS: [&str; 3] = ["Boolean", "Arithmetic", "Type"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Include,
    Imports,
    Features,
    Constraints,
    /// Under a line that could not be read.
    Unknown,
}

/// A line of the tree that later lines may be indented under.
#[derive(Clone, Copy)]
enum Branch {
    Feature(usize),
    Group(usize),
    Unreadable,
}

#[derive(Default)]
struct Parser {
    document: Document,
    /// With the indentation of its heading.
    section: Option<(usize, Section)>,
    branches: Vec<(usize, Branch)>,
}

pub fn parse(text: &str, anchor: u32) -> Document {
    let mut parser = Parser::default();
    let tokens = token::tokens(text);
    for line in tokens.split(|(token, _)| *token == Token::LineBreak).filter(|line| !line.is_empty()) {
        let indentation = token::indentation(text, line[0].1.start);
        if let Err(error) = parser.line(indentation, &mut Cursor::new(text, anchor, line)) {
            let is_constraint = matches!(parser.section, Some((_, Section::Constraints)));
            parser.document.is_tree_broken |= !is_constraint;
            parser.document.errors.push(*error);
        }
    }
    parser.finish()
}

/// Whether a name can be written without quotes.
pub fn is_plain_name(name: &str) -> bool {
    token::tokens(name) == [(Token::Word, 0..name.len())] && feature::group_keyword(name).is_none()
}

impl Parser {
    fn line(&mut self, indentation: usize, cursor: &mut Cursor) -> Parsed<()> {
        match self.section.filter(|(heading, _)| indentation > *heading) {
            None => self.heading(indentation, cursor),
            Some((_, Section::Include)) => language_level(cursor),
            Some((_, Section::Imports)) => self.import(cursor),
            Some((_, Section::Features)) => self.tree_line(indentation, cursor),
            Some((_, Section::Constraints)) => self.constraint(cursor),
            Some((_, Section::Unknown)) => Ok(()),
        }
    }

    fn heading(&mut self, indentation: usize, cursor: &mut Cursor) -> Parsed<()> {
        if cursor.eat_keyword("namespace") {
            self.section = None;
            cursor.reference("the name of the namespace")?;
            return cursor.expect_end("the end of the line");
        }
        let section = match cursor.word().to_lowercase().as_str() {
            "include" => Section::Include,
            "imports" => Section::Imports,
            "features" => Section::Features,
            "constraints" => Section::Constraints,
            _ if matches!(self.section, Some((_, Section::Constraints))) => {
                return Err(syntax_error(cursor.line(), "indent this line: it stands under `constraints`"));
            }
            _ => {
                self.section = Some((indentation, Section::Unknown));
                return Err(cursor.unexpected("`features`, `constraints`, `imports`, `include` or an indented line"));
            }
        };
        self.section = Some((indentation, section));
        if section == Section::Constraints {
            self.document.constraints_heading = Some(cursor.line());
        }
        cursor.take();
        cursor.expect_end("the end of the line")
    }

    fn import(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let (start, mut path) = (cursor.here(), Vec::new());
        while path.is_empty() || cursor.eat(Token::Dot) {
            path.push(cursor.name("the name of a file or folder")?.to_string());
        }
        let span = cursor.since(start);
        if path.iter().any(|part| part.contains(['/', '\\', ':']) || part.starts_with('.')) {
            return Err(syntax_error(span, "an import names a file in this folder or below it, as in `folder.File`"));
        }
        let alias = if cursor.eat_keyword("as") { cursor.reference("an alias")?.text } else { path.join(".") };
        self.document.imports.push(Import { path, alias, span });
        cursor.expect_end("`as` or the end of the line")
    }

    fn constraint(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut constraint = Constraint { terms: Vec::new(), span: cursor.line(), is_attribute: false };
        let outcome = formula::constraint(cursor).and_then(|terms| {
            cursor.expect_end("an operator (`&`, `|`, `=>` or `<=>`) or the end of the line")?;
            constraint.terms = terms;
            Ok(())
        });
        self.document.constraints.push(constraint);
        outcome
    }

    fn tree_line(&mut self, indentation: usize, cursor: &mut Cursor) -> Parsed<()> {
        let mut sibling = None;
        while let Some((closed, _)) = self.branches.pop_if(|(open, _)| *open >= indentation) {
            sibling = Some(closed);
        }
        let (parent, mut branch) = (self.branches.last().map(|(_, parent)| *parent), Branch::Unreadable);
        let outcome = match parent {
            Some(Branch::Unreadable) => Ok(()),
            Some(Branch::Feature(parent)) => feature::group(cursor).map(|kind| {
                branch = Branch::Group(self.document.groups.len());
                self.document.groups.push(Group { kind, parent, span: cursor.line() });
            }),
            Some(Branch::Group(group)) => self.feature(cursor, Some(group), &mut branch),
            None => self.feature(cursor, None, &mut branch),
        };
        self.branches.push((indentation, branch));
        if sibling.is_some_and(|sibling| sibling != indentation) {
            let message = "this line is indented like none of the levels above it (a tab counts as eight spaces)";
            return Err(syntax_error(cursor.line(), message));
        }
        outcome
    }

    fn feature(&mut self, cursor: &mut Cursor, group: Option<usize>, branch: &mut Branch) -> Parsed<()> {
        if feature::group_keyword(cursor.word()).is_some() || cursor.peek() == Some(Token::OpenBracket) {
            return Err(syntax_error(cursor.line(), "a group must be indented under the feature that it belongs to"));
        }
        if group.is_none() && !self.document.features.is_empty() {
            let message = "a model has one root feature; indent this one under a group such as `optional`";
            return Err(syntax_error(cursor.line(), message));
        }
        let mut feature = feature::head(cursor, group)?;
        let outcome = feature::tail(cursor, &mut feature, &mut self.document.constraints);
        *branch = Branch::Feature(self.document.features.len());
        self.document.features.push(feature);
        outcome
    }

    fn finish(mut self) -> Document {
        let document = &mut self.document;
        // An unreadable line may be the member that a group lacks.
        if !document.is_tree_broken {
            let mut is_empty = vec![true; document.groups.len()];
            document.features.iter().filter_map(|feature| feature.group).for_each(|group| is_empty[group] = false);
            for (group, _) in document.groups.iter().zip(is_empty).filter(|(_, is_empty)| *is_empty) {
                document.errors.push(empty_group(group.span));
                document.is_tree_broken = true;
            }
        }
        self.document
    }
}

fn empty_group(span: Span) -> Diagnostic {
    *syntax_error(span, "this group has no features; indent them on the lines below it")
}

fn language_level(cursor: &mut Cursor) -> Parsed<()> {
    match LEVELS.iter().any(|level| cursor.eat_keyword(level)) {
        true if cursor.eat(Token::Dot) => Ok(()),
        true => cursor.expect_end("`.` or the end of the line"),
        false => Err(cursor.unexpected("a language level (`Boolean`, `Arithmetic` or `Type`)")),
    }
}
