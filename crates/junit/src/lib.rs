//! Reads the results of a test run.
