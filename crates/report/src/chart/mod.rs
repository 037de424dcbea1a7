//! Curves over time, for pages and terminals.
