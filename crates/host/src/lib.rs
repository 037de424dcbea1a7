//! Takes a snapshot of a machine, and judges it.
