//! Functions of text.

use itertools::Itertools;
use regex_lite::{Regex, RegexBuilder};
use rulelens_model::Number;

use super::{BOOLEAN, Builtin, LIST, Machine, NUMBER, TEXT, Val, builtin, stretch};

pub(super) const ALL: &[Builtin] = &[
    builtin("string", "from", TEXT, |_, a| match &a[0] {
        Val::List(_) | Val::Context(_) => owned(a[0].to_string()),
        other => owned(other.to_model()?.to_string()),
    }),
    builtin("number", "from,grouping separator,decimal separator", NUMBER, |_, a| {
        let Val::Text(text) = &a[0] else { return a[0].number().cloned().map(Val::Number) };
        let plain = text.replace(a[1].text().unwrap_or_default(), "").replace(a[2].text().unwrap_or("."), ".");
        Number::parse(&plain).map(Val::Number)
    }),
    builtin("string length", "string", NUMBER, |_, a| Some((a[0].text()?.chars().count() as i64).into())),
    builtin("upper case", "string", TEXT, |_, a| owned(a[0].text()?.to_uppercase())),
    builtin("lower case", "string", TEXT, |_, a| owned(a[0].text()?.to_lowercase())),
    builtin("trim", "string", TEXT, |_, a| Some(a[0].text()?.trim().into())),
    builtin("is blank", "string", BOOLEAN, |_, a| Some(a[0].text()?.trim().is_empty().into())),
    builtin("substring", "string,start position,length", TEXT, |_, a| {
        let letters = a[0].text()?.chars().collect_vec();
        let is_past_end = a[1].whole()? == letters.len() as i64 + 1;
        owned(letters[stretch(letters.len(), &a[1], &a[2]).or(is_past_end.then_some(0..0))?].iter().collect())
    }),
    builtin("substring before", "string,match", TEXT, |_, a| {
        Some(a[0].text()?.split_once(a[1].text()?).unwrap_or_default().0.into())
    }),
    builtin("substring after", "string,match", TEXT, |_, a| {
        Some(a[0].text()?.split_once(a[1].text()?).unwrap_or_default().1.into())
    }),
    builtin("contains", "string,match", BOOLEAN, |_, a| Some(a[0].text()?.contains(a[1].text()?).into())),
    builtin("starts with", "string,match", BOOLEAN, |_, a| Some(a[0].text()?.starts_with(a[1].text()?).into())),
    builtin("ends with", "string,match", BOOLEAN, |_, a| Some(a[0].text()?.ends_with(a[1].text()?).into())),
    builtin("matches", "input,pattern,flags", BOOLEAN, |machine, a| {
        Some(pattern(machine, &a[1], &a[2])?.is_match(a[0].text()?).into())
    }),
    builtin("replace", "input,pattern,replacement,flags", TEXT, |machine, a| {
        let (text, replacement) = (a[0].text()?, a[2].text()?);
        machine.spend(text.len() * replacement.len() / 64)?;
        // `$1st` is the first group and `st`, which the library would take for a group named `1st`.
        let braced = (0..10).fold(replacement.to_string(), |it, n| it.replace(&format!("${n}"), &format!("${{{n}}}")));
        Some((*pattern(machine, &a[1], &a[3])?.replace_all(text, braced)).into())
    }),
    builtin("split", "string,delimiter", LIST, |machine, a| {
        Some(pattern(machine, &a[1], &Val::Null)?.split(a[0].text()?).map(Val::from).collect())
    }),
    builtin("string join", "list,delimiter,prefix,suffix", TEXT, |machine, a| {
        let parts: Vec<&str> = a[0].list()?.iter().filter(|it| !it.is_null()).map(Val::text).collect::<Option<_>>()?;
        let [delimiter, prefix, suffix] = [1, 2, 3].map(|place| a[place].text().unwrap_or_default());
        machine.spend(parts.len() * delimiter.len() / 16)?;
        owned([prefix, &parts.join(delimiter), suffix].concat())
    }),
];

fn owned(text: String) -> Option<Val> {
    Some(Val::Text(text.into()))
}

fn pattern(machine: &mut Machine, pattern: &Val, flags: &Val) -> Option<Regex> {
    const STEPS_TO_COMPILE: usize = 50;
    machine.spend(STEPS_TO_COMPILE)?;
    let has = |flag| flags.text().is_some_and(|flags| flags.contains(flag));
    let mut builder = RegexBuilder::new(pattern.text()?);
    builder.case_insensitive(has('i')).dot_matches_new_line(has('s')).multi_line(has('m'));
    builder.ignore_whitespace(has('x')).build().ok()
}
