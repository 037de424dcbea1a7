//! The reports of `triage`.
