//! The `--trace` file: an event a line, each written at once so that a crash loses none.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};

use serde_json::Value;

use crate::{launcher, lock};

struct Trace {
    file: File,
    process: u32,
    events: u64,
}

static TRACE: LazyLock<Option<Mutex<Trace>>> = LazyLock::new(|| {
    let file = File::options().append(true).open(launcher::orders().trace.as_ref()?);
    let file = file.unwrap_or_else(|error| cannot_write(&error));
    Some(Mutex::new(Trace { file, process: launcher::take_process_number(), events: 0 }))
});

static THREADS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed) + 1;
    static LAST_EVENT: Cell<u64> = const { Cell::new(0) };
}

/// The fields of one line, in the order in which they were added.
pub struct Event(String);

impl Event {
    pub fn new(kind: &str, name: impl Into<Value>) -> Self {
        Self(String::new()).with(kind, name)
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0 += &format!("\"{key}\":{},", value.into());
        self
    }

    /// For a call: which of the program's threads made it.
    pub fn with_thread(self) -> Self {
        self.with("thread", THREAD.with(|number| *number))
    }
}

/// Addresses and handles are strings, since JSON readers round large numbers.
pub fn hex(number: u64) -> Value {
    format!("{number:#x}").into()
}

/// Writes an event, if there is a trace, and returns its `seq`.
pub fn emit(event: impl FnOnce() -> Event) -> u64 {
    let Some(trace) = &*TRACE else { return 0 };
    let Event(fields) = event();
    let mut trace = lock(trace);
    trace.events += 1;
    let line = format!("{{{fields}\"seq\":{},\"process\":{}}}\n", trace.events, trace.process);
    trace.file.write_all(line.as_bytes()).unwrap_or_else(|error| cannot_write(&error));
    LAST_EVENT.set(trace.events);
    trace.events
}

/// The `seq` of this thread's latest event.
pub fn last_event() -> u64 {
    LAST_EVENT.get()
}

fn cannot_write(error: &std::io::Error) -> ! {
    let path = launcher::orders().trace.clone().unwrap_or_default();
    launcher::give_up(format_args!("cannot write {}: {error}", path.display()))
}
