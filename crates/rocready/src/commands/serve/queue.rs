//! The scans that were asked for. One runs at a time, since a scan uses every core.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use rocready_report::html::serve::{Job, Stage, Status};

use crate::remote::Progress;

/// How many scans may wait or run, and how many are remembered with those that have ended.
pub const MOST_UNDER_WAY: usize = 16;
const MOST_REMEMBERED: usize = 256;
const SHOWN_FAILURES: usize = 5;

#[derive(Default)]
pub struct Queue {
    /// Oldest first.
    jobs: Mutex<VecDeque<Job>>,
    added: Condvar,
}

impl Queue {
    /// The number of the scan of `url`, which may be under way already; `None` where the queue is full.
    pub fn push(&self, url: String) -> Option<u64> {
        let mut jobs = self.jobs();
        if let Some(same) = unended(&jobs).find(|job| job.url == url) {
            return Some(same.number);
        }
        if unended(&jobs).count() >= MOST_UNDER_WAY {
            return None;
        }
        // Numbers start from the clock, so that a page left open over a restart follows no other scan.
        let first = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64);
        let number = jobs.back().map_or_else(first, |last| last.number + 1);
        if jobs.len() >= MOST_REMEMBERED {
            jobs.pop_front();
        }
        jobs.push_back(Job { number, url, status: status(Stage::Waiting, "Waiting to start.") });
        self.added.notify_one();
        Some(number)
    }

    pub fn job(&self, number: u64) -> Option<Job> {
        let jobs = self.jobs();
        let mut job = jobs.iter().find(|job| job.number == number)?.clone();
        let ahead = unended(&jobs).take_while(|other| other.number < number).count();
        if job.status.stage == Stage::Waiting && ahead > 0 {
            job.status.message = format!("Waiting, with {ahead} ahead in the queue.");
        }
        Some(job)
    }

    /// The scans that are under way, and the latest failures that no later scan of the same URL has replaced.
    pub fn listed(&self) -> Vec<Job> {
        let jobs = self.jobs();
        let is_latest = |job: &&Job| !jobs.iter().any(|other| other.number > job.number && other.url == job.url);
        let failed = jobs.iter().rev().filter(|job| job.status.stage == Stage::Failed).filter(is_latest);
        unended(&jobs).chain(failed.take(SHOWN_FAILURES)).cloned().collect()
    }

    /// Waits for the oldest scan that has not ended.
    pub fn next(&self) -> Job {
        let mut jobs = self.jobs();
        loop {
            if let Some(job) = unended(&jobs).next() {
                return job.clone();
            }
            jobs = self.added.wait(jobs).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn advance(&self, number: u64, progress: Progress) {
        let now = match progress {
            Progress::Cloning => status(Stage::Cloning, "Cloning the repository."),
            Progress::Scanning { done, total } => Status {
                percent: (100 * done).checked_div(total),
                ..status(Stage::Scanning, &format!("Scanning: {done} of {total} files."))
            },
        };
        self.set(number, now);
    }

    /// `page` is the report's path in the site.
    pub fn end(&self, number: u64, page: anyhow::Result<String>) {
        let last = match page {
            Ok(page) => Status { report: Some(format!("/{page}")), ..status(Stage::Done, "Done.") },
            Err(error) => status(Stage::Failed, &format!("Failed: {error:#}.")),
        };
        self.set(number, last);
    }

    fn set(&self, number: u64, status: Status) {
        if let Some(job) = self.jobs().iter_mut().rfind(|job| job.number == number) {
            job.status = status;
        }
    }

    fn jobs(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unended(jobs: &VecDeque<Job>) -> impl Iterator<Item = &Job> {
    jobs.iter().filter(|job| !job.status.has_ended())
}

fn status(stage: Stage, message: &str) -> Status {
    Status { stage, message: message.to_owned(), percent: None, report: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_takes_more_once_a_scan_ends() {
        let queue = Queue::default();
        let numbers: Vec<u64> = (0..MOST_UNDER_WAY).map(|n| queue.push(n.to_string()).unwrap()).collect();
        assert_eq!((queue.push("more".into()), queue.push("3".into())), (None, Some(numbers[3])));
        assert_eq!(queue.job(numbers[2]).unwrap().status.message, "Waiting, with 2 ahead in the queue.");
        queue.end(queue.next().number, Ok("page".into()));
        assert!(queue.push("more".into()).is_some());
        assert_eq!(queue.next().number, numbers[1]);
    }

    #[test]
    fn old_scans_are_forgotten() {
        let queue = Queue::default();
        for _ in 0..2 * MOST_REMEMBERED {
            queue.end(queue.push("again".into()).unwrap(), Ok("page".into()));
        }
        assert_eq!(queue.jobs().len(), MOST_REMEMBERED);
    }
}
