//! The graph, case and table views.
