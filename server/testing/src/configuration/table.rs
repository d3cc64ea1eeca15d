//! Tables of findings alone, written a row at a time.

use std::io::{self, Write};

use itertools::Itertools;
use rulelens_formats::cases::{Separator, TableWriter, cell_text, label_text};
use rulelens_model::{Given, NameId, Number, Role, RuleBase, Value};
use rustc_hash::FxHashMap;

pub struct CaseWriter<'a, Output: Write> {
    base: &'a RuleBase,
    findings: Vec<NameId>,
    separator: Separator,
    writer: TableWriter<Output>,
    /// How often each value of a parameter has been written, so that its aliases take turns.
    uses: FxHashMap<(NameId, usize), usize>,
}

impl<'a, Output: Write> CaseWriter<'a, Output> {
    /// `last` is the heading of one more column.
    pub fn new(base: &'a RuleBase, last: Option<&'a str>, separator: Separator, output: Output) -> io::Result<Self> {
        let findings = base.names_with_role(Role::Finding);
        let writer = TableWriter::new(output, separator, findings.iter().map(|&name| &**base.text(name)).chain(last))?;
        Ok(Self { base, findings, separator, writer, uses: FxHashMap::default() })
    }

    /// The case gives its findings as they stand in the source, and may leave some out.
    pub fn row(&mut self, case: &[Given], last: Option<String>) -> io::Result<()> {
        let (base, mut case) = (self.base, case.iter().peekable());
        let mut cells = Vec::with_capacity(self.findings.len() + 1);
        for index in 0..self.findings.len() {
            let name = self.findings[index];
            let Some(declaration) = base.declaration(name) else { continue };
            let given = case.next_if(|given| given.name == name).map(|given| given.values.as_slice());
            let values = given.or(declaration.values_when_left_out()).unwrap_or_default();
            cells.push(self.spelling(name, values).unwrap_or_else(|| cell_text(declaration, values)));
        }
        self.writer.row(cells.into_iter().chain(last))
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.finish()
    }

    /// A parameter's value as its model writes it.
    fn spelling(&mut self, name: NameId, values: &[Value]) -> Option<String> {
        let notes = self.base.dialect.combining.as_ref()?.values.get(&name)?;
        let (place, _) =
            self.base.declaration(name)?.ty.listed()?.iter().find_position(|value| values.contains(value))?;
        let uses = self.uses.entry((name, place)).or_default();
        let spellings = &notes[place].spellings;
        let spelling = &spellings[*uses % spellings.len()];
        *uses += 1;
        // Tab-separated output is for scripts, which expect `-O2` as PICT prints it. CSV is for spreadsheets.
        let is_formula = spelling.starts_with(['=', '+', '-', '@']) && Number::parse(spelling).is_none();
        Some(if is_formula && self.separator == Separator::Comma {
            label_text(spelling).into()
        } else {
            spelling.to_string()
        })
    }
}
