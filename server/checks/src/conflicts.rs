//! Which names can have two values in a valid case.

use itertools::Itertools;
use rayon::prelude::*;
use rulelens_engine::View;
use rulelens_logic::{And, ConflictFree, Holds, Inquiry, Limits, Not, Prover, Verdict};
use rulelens_model::{ItemId, NameId, RuleBase, Value, Vertex};

use crate::crowd::{Crowds, is_large};

/// The names that are not proved free of conflicts, as they stand in the source. A valid case is ok when none of these
/// has two values.
pub fn conflictable(base: &RuleBase, prover: &Prover, limits: Limits) -> Vec<NameId> {
    let names = base.names().map(|(name, _)| name).filter(|&name| base.may_conflict(name)).collect_vec();
    let crowded = names.iter().filter(|&&name| is_large(base, name)).flat_map(|&name| base.concluders(name));
    let crowds = Crowds::around(base, crowded.copied());
    let may_conflict = |&name: &NameId| {
        let (names, root) = ([name], Vertex::Name(name));
        let conflicts = Not(ConflictFree(&names));
        // The rows of a table are compared only with those that they overlap.
        let is_harmless = |&rule: &ItemId| {
            crowds.focus(base, rule, |_| false).is_some_and(|focus| {
                let view = View::from(base).focused(Some(&focus));
                let rivals = view.concluders(name).iter().filter(|&&id| base.item(id).as_rule().is_some());
                rivals.map(|&id| only_value(base, id, name)).all_equal()
                    || Inquiry::new(prover, view, vec![root], limits).possible(&And(Holds(rule), &conflicts))
                        == Verdict::Impossible
            })
        };
        let rules = || base.concluders(name).iter().filter(|&&id| base.item(id).as_rule().is_some());
        let is_plain = base.broken_concluders(name).is_empty()
            && base.cycle(root).is_none()
            && base.concluders(name).iter().all(|&id| only_value(base, id, name).is_some());
        let is_one_block = || rules().tuple_windows().all(|(&earlier, &later)| base.follower(earlier) == Some(later));
        let is_cleared = is_plain && (is_one_block() || is_large(base, name) && rules().all(is_harmless));
        !is_cleared && Inquiry::new(prover, base.into(), vec![root], limits).possible(&conflicts) != Verdict::Impossible
    };
    let mut names: Vec<NameId> = names.into_par_iter().filter(may_conflict).collect();
    names.sort_by_key(|&name| base.name_position(name));
    names
}

/// The constant that an item gives a name, if it gives nothing else.
fn only_value(base: &RuleBase, id: ItemId, name: NameId) -> Option<&Value> {
    let item = base.item(id);
    item.constant(item.conclusions().iter().filter(|given| given.name == name).exactly_one().ok()?)
}
