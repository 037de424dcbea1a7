//! Lets threads sleep until a signal or a queue may have changed.

use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::lock;

/// Clients and kernels may also write a signal's memory directly, which wakes no one.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

static COUNT: Mutex<u64> = Mutex::new(0);
static CHANGED: Condvar = Condvar::new();

pub fn announce() {
    *lock(&COUNT) += 1;
    CHANGED.notify_all();
}

/// Asks `look` after every change until it finds something, or the deadline has passed.
pub fn wait_until<T>(deadline: Option<Instant>, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    loop {
        let seen = *lock(&COUNT);
        if let Some(found) = look() {
            return Some(found);
        }
        let left = deadline.map_or(Some(POLL_INTERVAL), |deadline| deadline.checked_duration_since(Instant::now()))?;
        drop(CHANGED.wait_timeout_while(lock(&COUNT), left.min(POLL_INTERVAL), |count| *count == seen));
    }
}
