//! `drift` as a user runs it, on made-up histories.

mod advice;
mod coincidences;
mod evidence;
mod formats;
mod gaps;
mod history;
mod lines;
mod options;
mod sides;
mod verdicts;
