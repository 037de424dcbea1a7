//! The commits that stand for each period of a history.
