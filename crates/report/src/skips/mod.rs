//! The reports of `skips`.
