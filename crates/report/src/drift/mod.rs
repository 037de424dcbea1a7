//! The reports of `drift`.
