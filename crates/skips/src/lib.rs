//! Finds the tests that ROCm does not run, and follows them through history.
