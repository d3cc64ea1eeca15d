//! Barr's AND/OR graph.
