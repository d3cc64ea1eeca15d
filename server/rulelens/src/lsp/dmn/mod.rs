//! The table view of a DMN model.

use super::Routes;

pub fn register(_routes: &mut Routes) {}
