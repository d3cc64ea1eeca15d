//! LCOV: each rule is a line, and each of its conditions a branch.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rulelens_ide::coverage::{RuleCoverage, rule_coverage};

use super::Tested;

pub fn lcov(out: &mut dyn Write, tested: &[Tested]) -> io::Result<()> {
    for Tested { model, measured, .. } in tested {
        let mut files = BTreeMap::<Arc<Path>, BTreeMap<usize, Vec<RuleCoverage>>>::new();
        for coverage in rule_coverage(model.base(), &measured.run) {
            if let Some(at) = model.location(model.base().item(coverage.rule).span) {
                files.entry(at.place.file.clone()).or_default().entry(at.start().line).or_default().push(coverage);
            }
        }
        files.iter().try_for_each(|(file, lines)| record(out, file, lines))?;
    }
    Ok(())
}

fn record(out: &mut dyn Write, file: &Path, lines: &BTreeMap<usize, Vec<RuleCoverage>>) -> io::Result<()> {
    let fired = |rules: &[RuleCoverage]| rules.iter().map(|rule| rule.fired).sum::<u64>();
    writeln!(out, "TN:\nSF:{}", file.display())?;
    let (mut branches, mut taken) = (0, 0);
    for (line, rules) in lines {
        for (block, rule) in rules.iter().enumerate() {
            for (branch, (_, count)) in rule.conditions.iter().enumerate() {
                // LCOV allows no taken branch on a line that never ran.
                let count = Some(*count).filter(|_| fired(rules) > 0);
                writeln!(out, "BRDA:{line},{block},{branch},{}", count.map_or("-".into(), |count| count.to_string()))?;
                (branches, taken) = (branches + 1, taken + usize::from(count > Some(0)));
            }
        }
    }
    writeln!(out, "BRF:{branches}\nBRH:{taken}")?;
    lines.iter().try_for_each(|(line, rules)| writeln!(out, "DA:{line},{}", fired(rules)))?;
    let hit = lines.values().filter(|rules| fired(rules) > 0).count();
    writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", lines.len())
}
