//! A snapshot as a file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use rocready_core::Source;
use serde::{Deserialize, Serialize};

use super::Snapshot;

pub const SCHEMA: &str = "rocready.snapshot/1";
/// Also the limit once it is decompressed.
pub const MAX_SNAPSHOT_BYTES: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB", MAX_SNAPSHOT_BYTES >> 20)]
    TooLarge,
    #[error("it is cut short; save it again with `rocready doctor --save FILE`")]
    CutShort,
    #[error("it is not a snapshot; `rocready doctor --save FILE` writes one")]
    NotASnapshot,
    #[error("it is a report, not a snapshot; `rocready doctor --save FILE` writes one")]
    Report,
    #[error("its format is {0:?}, and this rocready reads {SCHEMA}; upgrade rocready")]
    Newer(String),
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize)]
struct Saved<'a> {
    schema: &'a str,
    version: &'a str,
    #[serde(flatten)]
    snapshot: &'a Snapshot,
}

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    schema: String,
}

impl Snapshot {
    /// The error does not name the file.
    pub fn read(path: &Path) -> Result<Self, SnapshotError> {
        Self::read_from(File::open(path)?)
    }

    pub fn read_from(reader: impl Read) -> Result<Self, SnapshotError> {
        Self::parse(limited(reader)?)
    }

    /// Takes what [`Snapshot::write`] wrote, in any encoding, plain or gzipped.
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self, SnapshotError> {
        if bytes.starts_with(b"\x1f\x8b") {
            bytes = limited(MultiGzDecoder::new(bytes.as_slice())).map_err(|error| match error {
                SnapshotError::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => SnapshotError::CutShort,
                SnapshotError::Io(error) => SnapshotError::Damaged(error.to_string()),
                other => other,
            })?;
        }
        let source = Source::decode(bytes).map_err(|_| SnapshotError::NotASnapshot)?;
        if !source.text().trim_start().starts_with('{') {
            return Err(SnapshotError::NotASnapshot);
        }
        let header: Header = from_json(source.text())?;
        match header.schema.as_str() {
            SCHEMA => from_json(source.text()),
            other if other.starts_with("rocready.snapshot/") => Err(SnapshotError::Newer(header.schema)),
            other if other.starts_with("rocready.") => Err(SnapshotError::Report),
            _ => Err(SnapshotError::NotASnapshot),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let saved = Saved { schema: SCHEMA, version: env!("CARGO_PKG_VERSION"), snapshot: self };
        let mut text = serde_json::to_vec_pretty(&saved)?;
        text.push(b'\n');
        out.write_all(&text)
    }
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, SnapshotError> {
    serde_json::from_str(text).map_err(|error| {
        if error.is_eof() { SnapshotError::CutShort } else { SnapshotError::Damaged(error.to_string()) }
    })
}

fn limited(reader: impl Read) -> Result<Vec<u8>, SnapshotError> {
    let mut bytes = Vec::new();
    reader.take(MAX_SNAPSHOT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SNAPSHOT_BYTES { Err(SnapshotError::TooLarge) } else { Ok(bytes) }
}
