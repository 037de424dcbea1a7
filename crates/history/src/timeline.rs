//! The commits that stand for each period of a history.

mod date;

use anyhow::{Context, Result};

pub use date::Date;

use crate::{Commit, Repository, git};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Period {
    #[default]
    Month,
    Quarter,
    Commit,
}

/// The state of a branch at the end of one period.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point {
    /// `2026-05`, `2026-Q2` or a short commit id.
    pub label: String,
    /// The period's last day, or that of the newest commit where the period is still open.
    pub date: Date,
    /// A period with no commit of its own has the one before it.
    pub commit: Commit,
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// Oldest first. The last one is the tip.
    pub points: Vec<Point>,
    /// The branch as it was before the first period, where that is not the start of the history.
    pub before: Option<Commit>,
    /// Whether a shallow clone or a missing commit hides periods that were asked for.
    pub is_cut_short: bool,
}

impl Repository {
    /// The first-parent history of `tip` by commit dates in UTC, from the period that holds `from`.
    pub fn timeline(&self, tip: &Commit, period: Period, from: Option<Date>) -> Result<Timeline> {
        let mut command = self.git();
        command.args(["rev-list", "--first-parent", "--timestamp", tip.as_str(), "--"]);
        // A missing commit ends the listing with an error, and what came before it still counts.
        let listing = command.output().map_err(git::cannot_start)?;
        let entry = |line: &str| {
            let (seconds, id) = line.split_once(' ')?;
            Some((Date::from_timestamp(seconds.parse().ok()?), Commit::parse(id.to_owned())?))
        };
        let newest_first: Vec<_> = String::from_utf8_lossy(&listing.stdout).lines().filter_map(entry).collect();
        newest_first
            .first()
            .with_context(|| format!("cannot list the history: {}", git::complaint(&listing.stderr)))?;
        let mut timeline = divide(in_order(newest_first), period, from);
        let is_shallow = git::line(self.git().args(["rev-parse", "--is-shallow-repository"]))? == "true";
        timeline.is_cut_short = timeline.before.is_none() && (is_shallow || !listing.status.success());
        Ok(timeline)
    }
}

/// Oldest first, with dates that never go back. One commit with a wrong clock moves no other.
fn in_order(mut commits: Vec<(Date, Commit)>) -> Vec<(Date, Commit)> {
    const MAX_YEARS_BEFORE_CHILD: i64 = 30;
    for index in 0..commits.len() {
        let parent = commits.get(index + 1).map(|parent| parent.0);
        let date = commits[index].0.max(parent.unwrap_or(commits[index].0));
        commits[index].0 = match index.checked_sub(1).map(|child| commits[child].0) {
            Some(child) if date > child && commits[index].0 <= child => commits[index].0,
            Some(child) if date > child || child.days_since(date) > MAX_YEARS_BEFORE_CHILD * 365 => child,
            Some(_) => date,
            None => commits[index].0,
        };
    }
    commits.reverse();
    commits
}

fn divide(commits: Vec<(Date, Commit)>, period: Period, from: Option<Date>) -> Timeline {
    let Some((today, tip)) = commits.last() else { return Timeline::default() };
    let from = from.unwrap_or(commits[0].0).clamp(commits[0].0, *today);
    let last_until = |date: Date| commits[..commits.partition_point(|commit| commit.0 <= date)].last();
    let months = if period == Period::Quarter { 3 } else { 1 };
    let start = if period == Period::Commit { from } else { Date::first_of_month(from.month() / months * months) };
    let points = if period == Period::Commit {
        let point = |(date, commit): &(Date, Commit)| Point {
            label: format!("{commit:.10}"),
            date: *date,
            commit: commit.clone(),
        };
        commits.iter().filter(|commit| commit.0 >= from).map(point).collect()
    } else {
        let point = |month: i64| {
            let date = Date::first_of_month(month + months).day_before().min(*today);
            let (year, within) = (month / 12, month % 12 / months + 1);
            let label = if months == 1 { format!("{year}-{within:02}") } else { format!("{year}-Q{within}") };
            Point { label, date, commit: last_until(date).map_or(tip, |found| &found.1).clone() }
        };
        (start.month()..=today.month()).step_by(months as usize).map(point).collect()
    };
    Timeline { points, before: last_until(start.day_before()).map(|found| found.1.clone()), is_cut_short: false }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each point's label, date and commit, where the commits are numbered from the oldest.
    fn points(dates: &[&str], period: Period, from: Option<&str>) -> Vec<String> {
        let commit = |(index, date): (usize, &&str)| {
            (date.parse().unwrap(), Commit::parse(index.to_string().repeat(40)).unwrap())
        };
        let commits = in_order(dates.iter().enumerate().map(commit).rev().collect());
        let timeline = divide(commits, period, from.map(|from| from.parse().unwrap()));
        let before = timeline.before.map(|commit| format!("after {commit:.1}"));
        before
            .into_iter()
            .chain(timeline.points.iter().map(|p| format!("{} {} {:.1}", p.label, p.date, p.commit)))
            .collect()
    }

    const DATES: [&str; 4] = ["2023-12-02", "2023-12-31", "2024-02-01", "2024-04-09"];

    #[test]
    fn each_period_has_its_last_commit() {
        assert_eq!(
            points(&DATES, Period::Month, Some("2024-01-15")),
            ["after 1", "2024-01 2024-01-31 1", "2024-02 2024-02-29 2", "2024-03 2024-03-31 2", "2024-04 2024-04-09 3"]
        );
        assert_eq!(
            points(&DATES, Period::Quarter, None),
            ["2023-Q4 2023-12-31 1", "2024-Q1 2024-03-31 2", "2024-Q2 2024-04-09 3"]
        );
        assert_eq!(points(&DATES, Period::Commit, Some("2030-01")), ["after 2", "3333333333 2024-04-09 3"]);
    }

    #[test]
    fn a_wrong_clock_moves_no_other_commit() {
        for wrong in ["1970-01-01", "2099-01-01"] {
            let found = points(&["2024-01-05", wrong, "2024-02-05", "2024-03-05"], Period::Month, None);
            assert_eq!(found[1..], ["2024-02 2024-02-29 2", "2024-03 2024-03-05 3"], "{wrong}");
        }
    }
}
