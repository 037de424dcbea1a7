//! Reads the files that a command is given, each within a limit.

use std::fs::File;
use std::io;
use std::path::Path;

use rocready_core::{MAX_FILE_BYTES, read_bytes, read_text};

/// Far more than a source may have, since a report that rocready wrote must open again.
const MAX_REPORT_BYTES: u64 = 2 << 30;

pub fn bytes(file: &Path) -> io::Result<Vec<u8>> {
    read_bytes(File::open(file)?, MAX_FILE_BYTES)
}

/// A file's text, however it was saved.
pub fn text(file: &Path) -> io::Result<String> {
    read_text(File::open(file)?, MAX_FILE_BYTES)
}

/// As [`text`], for a baseline or another saved report.
pub fn report_text(file: &Path) -> io::Result<String> {
    read_text(File::open(file)?, MAX_REPORT_BYTES)
}
