//! The functions of the standard, and those of Camunda that real models use.

mod calendar;
mod lists;
mod numbers;
mod text;

pub(super) use lists::distinct;
pub(super) use numbers::{extreme, sum};

use super::machine::Machine;
use super::{Kind, Val};

type Body = fn(&mut Machine, &[Val]) -> Option<Val>;

pub struct Builtin {
    pub name: &'static str,
    /// The parameters with commas between them; other signatures follow a `|`. `..` takes any number, or one list.
    signatures: &'static str,
    pub result: Option<Kind>,
    body: Body,
}

const fn builtin(name: &'static str, signatures: &'static str, result: Option<Kind>, body: Body) -> Builtin {
    Builtin { name, signatures, result, body }
}

const ANY: Option<Kind> = None;
const BOOLEAN: Option<Kind> = Some(Kind::Boolean);
const NUMBER: Option<Kind> = Some(Kind::Number);
const TEXT: Option<Kind> = Some(Kind::Text);
const LIST: Option<Kind> = Some(Kind::List);
const CONTEXT: Option<Kind> = Some(Kind::Context);

impl Builtin {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [text::ALL, numbers::ALL, lists::ALL, calendar::ALL].into_iter().flatten()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|builtin| builtin.name == name)
    }

    /// The parameters of the first signature that has all these names.
    pub fn parameters(&self, names: &[&str]) -> Option<Vec<&'static str>> {
        let signatures = self.signatures.split('|').map(|it| it.trim_end_matches("..").split(',').collect::<Vec<_>>());
        signatures.into_iter().find(|parameters| names.iter().all(|name| parameters.contains(name)))
    }

    /// A body sees the members of the list for `..`, and otherwise null for each argument that is left out.
    pub(super) fn apply(&self, machine: &mut Machine, mut arguments: Vec<Val>) -> Option<Val> {
        const MOST_PARAMETERS: usize = 4;
        machine.spend(arguments.iter().filter_map(Val::list).map(<[Val]>::len).sum())?;
        if self.signatures.ends_with("..") {
            return (self.body)(machine, if let [only] = arguments.as_slice() { only.list()? } else { &arguments });
        }
        if self.signatures != "lists" {
            arguments.resize(arguments.len().max(MOST_PARAMETERS), Val::Null);
        }
        (self.body)(machine, &arguments)
    }
}

/// The stretch that starts at a position, which counts from 1 or back from the end, and has at most this length.
fn stretch(total: usize, start: &Val, length: &Val) -> Option<std::ops::Range<usize>> {
    let start = start.whole()?;
    let start =
        usize::try_from(if start > 0 { start - 1 } else { total as i64 + start }).ok().filter(|&it| it < total)?;
    let length = if length.is_null() { total } else { usize::try_from(length.whole()?).ok()? };
    Some(start..total.min(start.saturating_add(length)))
}
