//! UVL and CLIPS, from their text to what is reported.

mod clips;
mod support;
mod uvl;
