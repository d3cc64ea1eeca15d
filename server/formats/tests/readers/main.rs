//! UVL and CLIPS, from their text to what is reported.

mod support;
mod uvl;
