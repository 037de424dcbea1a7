//! Names the cause of a failed run, from its log or from a table of runs.
