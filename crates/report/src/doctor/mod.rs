//! The reports of `doctor`.
