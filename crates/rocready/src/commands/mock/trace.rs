//! Where `--trace` goes. The library appends to a file itself. Events for a pipe pass through rocready, so that a
//! reader that leaves does not end the program.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

/// More than any event takes.
const TAIL_BYTES: u64 = 1 << 20;

pub struct Trace {
    /// What the library opens.
    pub path: PathBuf,
    relay: Option<(PipeWriter, JoinHandle<io::Result<()>>)>,
}

impl Trace {
    pub fn create(given: &Path) -> io::Result<Self> {
        if given == Path::new("-") {
            return Self::relayed(io::stdout());
        }
        let file = File::create(given)?;
        if file.metadata()?.file_type().is_fifo() {
            return Self::relayed(file);
        }
        Ok(Self { path: std::path::absolute(given)?, relay: None })
    }

    fn relayed(destination: impl Write + Send + 'static) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let path = fs::canonicalize("/proc/self")?.join(format!("fd/{}", writer.as_raw_fd()));
        Ok(Self { path, relay: Some((writer, thread::Builder::new().spawn(|| relay(reader, destination))?)) })
    }

    /// `gave_up` says that the library may have met a full disk in the middle of a line.
    pub fn finish(self, gave_up: bool) -> io::Result<()> {
        match self.relay {
            Some((mut writer, thread)) => {
                writer.write_all(b"\n\n")?;
                thread.join().unwrap_or(Ok(()))
            }
            None if gave_up && self.path.is_file() => cut_half_line(&self.path),
            None => Ok(()),
        }
    }
}

/// Copies up to an empty line, since a process that outlives the program may hold the pipe open.
fn relay(events: PipeReader, mut destination: impl Write) -> io::Result<()> {
    let mut written = Ok(());
    for event in BufReader::new(events).split(b'\n') {
        let mut line = event?;
        if line.is_empty() {
            break;
        }
        line.push(b'\n');
        written = written.and_then(|()| destination.write_all(&line));
    }
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn cut_half_line(path: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    file.set_len(start + tail.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at as u64 + 1))
}
