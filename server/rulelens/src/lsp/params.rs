//! The parameters that several of our own requests and commands take.

use serde::Deserialize;

use super::types::{Position, Uri};

#[derive(Deserialize)]
pub struct Document {
    pub uri: Uri,
}

#[derive(Deserialize)]
pub struct Cursor {
    pub uri: Uri,
    pub position: Position,
}
