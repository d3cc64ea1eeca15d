//! Whole statements, with places to fill in.

use rulelens_syntax::Expected;

use super::Completion;
use crate::navigation::Kind;

/// The keyword, the label and the text.
const SNIPPETS: [(&str, &str, &str); 8] = [
    ("if", "if … then …", "if ${1:condition} then ${0:conclusion}"),
    ("rule", "rule name: if … then …", "rule ${1:name}:\n\tif ${2:condition}\n\tthen ${0:conclusion}"),
    (
        "first",
        "first { … }",
        "first {\n\tif ${1:condition} then ${2:name} = ${3:value}\n\tif ${4:condition} then $2 = ${0:value}\n}",
    ),
    ("finding", "finding name: one | another", "finding ${1:name}: ${2:one} | ${0:another}"),
    ("constraint", "constraint name: …", "constraint ${1:name}: ${2:condition} implies ${0:condition}"),
    ("assert", "assert name: …", "assert ${1:name}: ${2:condition} implies ${0:conclusion}"),
    ("requirement", "requirement name: … | …", "requirement ${1:name}: ${2:condition} | ${0:condition}"),
    ("test", "test name: given … expect …", "test ${1:name}:\n\tgiven ${2:findings}\n\texpect ${0:conclusion}"),
];

pub(super) fn offer(expected: &Expected) -> impl Iterator<Item = Completion> {
    let allowed =
        SNIPPETS.into_iter().filter(|(keyword, ..)| expected.starts_statement && expected.keywords.contains(keyword));
    allowed.map(|(_, label, text)| Completion { text: text.into(), ..Completion::new(label, Kind::Snippet) })
}

/// Of a keyword or a snippet at the start of a statement: the commonest first, and each snippet beside its keyword.
pub(super) fn rank(label: &str) -> usize {
    const COMMONEST: [&str; 9] = ["rule", "if", "finding", "class", "test", "constraint", "assert", "default", "first"];
    COMMONEST.iter().position(|&keyword| label.split(' ').next() == Some(keyword)).unwrap_or(COMMONEST.len())
}
