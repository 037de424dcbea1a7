//! Measures how far a fork has moved from its upstream.
