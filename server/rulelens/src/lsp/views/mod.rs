//! Requests behind the graph, case and table views.

use super::Routes;

pub fn register(_routes: &mut Routes) {}
