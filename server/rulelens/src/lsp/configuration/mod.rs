//! Configuration knowledge bases.

use super::Routes;

pub fn register(_routes: &mut Routes) {}
