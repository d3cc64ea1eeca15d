//! A case typed on one line, for the formats that have no syntax of their own for one.

use rulelens_formats::dmn::from_json;
use rulelens_model::{Given, NameId, Number, RuleBase, Type, Value, calendar, suggestion};

/// Reads `a, not b, Applicant Age = 30, city = "Paris, Texas"`. A set is given once for each of its values.
pub(crate) fn parse(base: &RuleBase, text: &str) -> Result<Vec<Given>, String> {
    let mut case: Vec<Given> = Vec::new();
    for entry in split_unquoted(text, ',').into_iter().filter(|entry| !entry.is_empty()) {
        let (written, written_value) = match split_unquoted(entry, '=').as_slice() {
            [name, value] => (*name, *value),
            [name] if base.lookup(name).is_none() && name.starts_with("not ") => (name["not ".len()..].trim(), "false"),
            [name] => (*name, "true"),
            _ => {
                return Err(format!(
                    "`{entry}` has more than one `=`; put its name in backticks or its value in quotes"
                ));
            }
        };
        let name = finding(base, unquoted(written))?;
        let value = value(base, name, written_value)?;
        match case.iter_mut().find(|given| given.name == name) {
            Some(given) => given.values.push(value),
            None => case.push(Given::one(name, value)),
        }
    }
    Ok(case)
}

fn finding(base: &RuleBase, written: &str) -> Result<NameId, String> {
    base.lookup(written).filter(|&name| base.is_finding(name)).ok_or_else(|| {
        let findings = base.names().filter(|&(name, _)| base.is_finding(name)).map(|(name, _)| &**base.text(name));
        format!("`{written}` is no finding of this rule base{}", suggestion(written, findings))
    })
}

pub(crate) fn value(base: &RuleBase, name: NameId, written: &str) -> Result<Value, String> {
    let (text, ty) = (unquoted(written), base.declaration(name).map_or(&Type::Any, |declared| &declared.ty));
    let listed = ty.listed().into_iter().flatten().find(|value| value.to_string() == text).cloned();
    let as_text = Some(Value::from(text));
    let if_quoted = as_text.clone().filter(|_| text != written);
    let (truth, number) = (text.parse().ok().map(Value::Bool), Number::parse(text).map(Value::Number));
    let (date, structure) = (calendar::parse(text), from_json(text).ok().flatten().filter(|it| it.as_rich().is_some()));
    let mut readings = [listed, if_quoted, truth, number, date, structure, as_text].into_iter().flatten();
    readings.find(|value| ty.admits(value)).ok_or_else(|| format!("`{}` takes {ty}, not `{text}`", base.text(name)))
}

/// Those that its type lists, and then the constants that rules conclude. A value may come more than once.
pub(crate) fn known_values(base: &RuleBase, name: NameId) -> impl Iterator<Item = &Value> {
    let listed = base.declaration(name).and_then(|declared| declared.ty.listed()).into_iter().flatten();
    listed.chain(base.concluders(name).iter().map(|&id| base.item(id)).flat_map(move |item| {
        item.conclusions().iter().filter(move |it| it.name == name).filter_map(|it| item.constant(it))
    }))
}

fn unquoted(text: &str) -> &str {
    ['"', '`'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

fn split_unquoted(text: &str, separator: char) -> Vec<&str> {
    let mut open = None;
    let is_separator = |character| {
        match open {
            Some(quote) if quote == character => open = None,
            None if matches!(character, '"' | '`') => open = Some(character),
            _ => {}
        }
        open.is_none() && character == separator
    };
    text.split(is_separator).map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::Model;

    fn read(text: &str) -> String {
        let model = Model::from_text("finding a, b\nfinding `Applicant Age`: int 0..99\nfinding city: text");
        let case = super::parse(model.base(), text);
        case.map_or_else(|error| error, |case| case.iter().map(|given| given.describe(model.base())).join("; "))
    }

    #[test]
    fn names_may_hold_spaces_and_quoted_values_anything() {
        assert_eq!(
            read("a, not b, Applicant Age=30, `city` = \"x, y = 1\","),
            "a; not b; Applicant Age = 30; city = \"x, y = 1\""
        );
        assert_eq!(read("city = 12"), "city = \"12\"");
        assert_eq!(read("Applicant Age = 100"), "`Applicant Age` takes int 0..99, not `100`");
        assert_eq!(read("City = x"), "`City` is no finding of this rule base; did you mean `city`?");
    }
}
