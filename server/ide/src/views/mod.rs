//! What the graph, case and table views show.
