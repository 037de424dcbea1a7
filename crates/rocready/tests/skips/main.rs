//! `rocready skips` as a user runs it.

mod evidence;
mod over_time;
mod project;
mod reports;
