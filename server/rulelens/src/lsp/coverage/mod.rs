//! Test runs and their coverage.

mod actions;
mod explorer;
mod running;
mod stored;

use super::Routes;

const STALE: &str = "the last run no longer describes this rule: run the tests again";

pub fn register(routes: &mut Routes) {
    actions::register(routes);
    explorer::register(routes);
    running::register(routes);
    stored::register(routes);
}
