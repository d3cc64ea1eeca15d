//! Test runs and their coverage.

use super::Routes;

pub fn register(_routes: &mut Routes) {}
