//! UVL feature models.
