//! Gives every run the same standard input, without waiting for its end: it may never come.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ChildStdin;
use std::sync::{Arc, Mutex};

const CHUNK: usize = 1 << 16;
pub const MAX_INPUT_BYTES: usize = 256 << 20;

/// What has been read so far. A terminal is not read, since the program's prompts are not shown.
pub struct Input(Option<Arc<Mutex<Vec<u8>>>>);

impl Input {
    pub fn new() -> Self {
        Self((!io::stdin().is_terminal()).then(Arc::default))
    }

    /// Whether a program asked for more than can be kept, and so met an early end.
    pub fn is_cut(&self) -> bool {
        self.0.as_ref().is_some_and(|recorded| recorded.lock().is_ok_and(|bytes| bytes.len() > MAX_INPUT_BYTES))
    }

    pub fn feed(&self, mut pipe: ChildStdin) {
        let Some(recorded) = self.0.clone() else { return };
        std::thread::spawn(move || {
            let mut sent = 0;
            while let Some(chunk) = recorded_from(&recorded, sent).or_else(|| read_more(&recorded, sent)) {
                if pipe.write_all(&chunk).is_err() {
                    break;
                }
                sent += chunk.len();
            }
        });
    }
}

fn recorded_from(recorded: &Mutex<Vec<u8>>, start: usize) -> Option<Vec<u8>> {
    let recorded = recorded.lock().ok()?;
    (start < recorded.len()).then(|| recorded[start..recorded.len().min(start + CHUNK)].to_vec())
}

fn read_more(recorded: &Mutex<Vec<u8>>, start: usize) -> Option<Vec<u8>> {
    // An earlier run's thread may hold this lock, and add to the record before it lets go.
    let mut source = io::stdin().lock();
    recorded_from(recorded, start).or_else(|| {
        if start > MAX_INPUT_BYTES {
            return None;
        }
        let mut chunk = vec![0; CHUNK];
        let size = source.read(&mut chunk).ok()?;
        recorded.lock().ok()?.extend(&chunk[..size]);
        recorded_from(recorded, start)
    })
}
