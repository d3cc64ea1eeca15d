//! The number of execution paths to each name, and in all.

use rulelens_ide::Model;
use rulelens_ide::model::graph::{Count, PathCounts, Target};
use rulelens_reference::{Options, Paths};

use crate::seeds::{SEEDS, compare};

#[test]
fn path_counts_are_the_same() {
    compare(SEEDS, Options::EXACT, &["no count", "no path", "many paths"], |sample, notes| {
        let (model, paths) = (Model::from_text(&sample.printed.text), Paths::new(sample.base));
        let mut counts = PathCounts::default();
        let mut pairs = vec![("the rule base", paths.total(), counts.total(model.base()))];
        for name in sample.base.conclusions().map(|conclusion| conclusion.name) {
            let target = Target::Name(model.base().lookup(name).expect("the product knows every name"));
            pairs.push((name, paths.to_name(name), counts.to(model.base(), &target)));
        }
        for (name, expected, actual) in pairs {
            if actual != expected.map_or(Count::Cyclic, |count| Count::Exact(count.into())) {
                notes.mismatch("path count", format!("{name} has {expected:?}, not {actual:?}"));
            }
            notes.saw(match expected {
                None => "no count",
                Some(0) => "no path",
                Some(1..10) => "few paths",
                Some(_) => "many paths",
            });
        }
    });
}
