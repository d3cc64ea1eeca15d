//! Definitions, references, symbols, completion and the like.

use super::Routes;

pub fn register(_routes: &mut Routes) {}
