//! CLIPS files seldom say what is loaded with them, so the others in the folder may supply what this one lacks.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::clips::matching::{Key, Shapes};
use crate::clips::read::Program;
use crate::clips::read::form::parse;
use crate::files::ReadFile;

/// A folder with more files than this is an archive rather than one program.
const MOST_NEIGHBOURS: usize = 200;

pub struct Neighbours<'r> {
    pub paths: Vec<PathBuf>,
    pub read: ReadFile<'r>,
}

pub fn is_clips_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("clp"))
}

impl Neighbours<'_> {
    /// For each need, whether one of the files can meet it.
    pub fn meet(&mut self, program: &Program, needs: &[Key]) -> Vec<bool> {
        let mut is_met = vec![false; needs.len()];
        let relations: FxHashSet<&str> = needs.iter().map(|need| need.relation).collect();
        let own_rules: FxHashSet<&str> = program.rules.iter().map(|rule| rule.name).collect();
        let patterns =
            program.patterns.iter().map(|pattern| pattern.form).filter(|form| relations.contains(form.head()));
        let patterns = patterns.collect_vec();
        for path in self.paths.iter().take(MOST_NEIGHBOURS) {
            let Ok(text) = (self.read)(path) else { continue };
            if !text
                .split(|letter: char| letter.is_whitespace() || "()\"".contains(letter))
                .any(|word| relations.contains(word))
            {
                continue;
            }
            let parsed = parse(&text, 0);
            let neighbour = Program::read_with(&parsed, patterns.iter().copied());
            // Another version of this program is never loaded with it.
            let shared = neighbour.rules.iter().filter(|rule| own_rules.contains(rule.name)).count();
            if shared * 2 > neighbour.rules.len().min(own_rules.len()) {
                continue;
            }
            let shapes = Shapes::new(&neighbour.effects.supplies);
            for (&need, is_met) in needs.iter().zip(&mut is_met) {
                *is_met =
                    *is_met || neighbour.effects.open.contains(need.relation) || !shapes.matching(need).is_empty();
            }
        }
        is_met
    }
}
