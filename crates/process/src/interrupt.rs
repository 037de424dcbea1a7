//! Clears up when a signal ends the program, and then lets the signal take its course.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError, RwLock, RwLockReadGuard};

/// Processes come first, because they may be writing to the folders.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(unix), expect(dead_code))]
pub(crate) enum Leftover {
    Group(u32),
    File(PathBuf),
    Folder(PathBuf),
}

static LEFTOVERS: Mutex<BTreeSet<Leftover>> = Mutex::new(BTreeSet::new());
/// The watcher takes this for good, so that no thread starts anything new or reports what was just removed.
static RUNNING: RwLock<()> = RwLock::new(());
static WATCHER: Once = Once::new();

fn leftovers() -> MutexGuard<'static, BTreeSet<Leftover>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal waits until the result is dropped. A thread must not hold two.
pub fn postpone() -> RwLockReadGuard<'static, ()> {
    #[cfg(unix)]
    WATCHER.call_once(unix::watch);
    RUNNING.read().unwrap_or_else(PoisonError::into_inner)
}

/// Leaves the signals to the caller, who must ask before anything else here is used. Returns those to listen for.
#[cfg(unix)]
pub fn take_over() -> Vec<i32> {
    WATCHER.call_once(|| {});
    unix::heeded()
}

/// Keeps something on the list of what a signal clears up.
pub(crate) struct Listed(Leftover);

impl Listed {
    pub fn new(leftover: Leftover) -> Self {
        leftovers().insert(leftover.clone());
        Self(leftover)
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        leftovers().remove(&self.0);
    }
}

#[cfg(unix)]
mod unix {
    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    use super::{Leftover, RUNNING, leftovers};

    pub fn watch() {
        let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded()) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let _stopped = RUNNING.write();
                leftovers().iter().for_each(clear);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }

    fn clear(leftover: &Leftover) {
        match leftover {
            Leftover::Group(id) => drop(Pid::from_raw(*id as i32).map(|id| kill_process_group(id, Signal::KILL))),
            Leftover::File(path) => drop(std::fs::remove_file(path)),
            Leftover::Folder(path) => crate::scratch::remove(path),
        }
    }

    /// All but the signals that the program was started to ignore, as by `nohup`, where the system tells.
    pub fn heeded() -> Vec<i32> {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored =
            status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        let is_heeded = |signal: &i32| ignored.unwrap_or(0) >> (signal - 1) & 1 == 0;
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_heeded).collect()
    }
}
