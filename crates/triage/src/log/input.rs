//! A log's bytes as a stream of text, however it was saved.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use rocready_core::{Encoding, Source};

/// How much is looked at to tell the format.
const HEAD_BYTES: u64 = 4096;

/// gzip data is taken for a bomb once it has grown past both of these. One line repeated grows about 300 times, and
/// deflate cannot pass 1,032.
const BOMB_BYTES: u64 = 256 << 20;
const BOMB_RATIO: u64 = 500;

const OTHER_ARCHIVES: [(&[u8], &str, &str); 4] = [
    (b"PK\x03\x04", "zip", "unzip -p"),
    (b"\xFD7zXZ\0", "xz", "xzcat"),
    (b"\x28\xB5\x2F\xFD", "zstd", "zstdcat"),
    (b"BZh91AY", "bzip2", "bzcat"),
];

/// Each message continues "cannot read FILE: ".
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error(transparent)]
    Io(io::Error),
    #[error("it is a folder; name the logs in it")]
    Folder,
    #[error("it holds binary data, not text")]
    Binary,
    #[error("it is a {format} archive; pipe it in with `{tool} FILE | rocready triage`")]
    Archive { format: &'static str, tool: &'static str },
    #[error("its gzip data is cut short or damaged; to read what is left, run `zcat FILE | rocready triage`")]
    DamagedGzip,
    #[error(
        "it grows more than {BOMB_RATIO} times as it is unpacked, like a decompression bomb; if it is a real log, run \
         `zcat FILE | rocready triage`"
    )]
    Bomb,
}

impl From<io::Error> for LogError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::IsADirectory {
            Self::Folder
        } else {
            error.downcast().unwrap_or_else(Self::Io)
        }
    }
}

type Stream<'a> = Box<dyn Read + 'a>;

/// What comes out is UTF-8 or an 8-bit encoding; the signatures are ASCII, which reads the same in all of them.
pub fn text<'a>(reader: impl Read + 'a) -> Result<Stream<'a>, LogError> {
    let (mut head, mut stream) = peek(reader)?;
    if head.starts_with(b"\x1f\x8b") {
        (head, stream) = peek(Gzip::new(stream, BOMB_BYTES))?;
    }
    if let Some(&(_, format, tool)) = OTHER_ARCHIVES.iter().find(|(magic, ..)| head.starts_with(magic)) {
        return Err(LogError::Archive { format, tool });
    }
    if starts_in_8_bits(&head) {
        return Ok(stream);
    }
    Ok(match Source::decode(head).map_err(|_| LogError::Binary)?.encoding() {
        Encoding::Utf16 { big_endian, .. } => {
            let encoding = if big_endian { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(stream))
        }
        _ => stream,
    })
}

/// PowerShell's `>>` appends UTF-16 to a log in any encoding. Its NULs do not make that log binary.
fn starts_in_8_bits(head: &[u8]) -> bool {
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_plain = matches!(first_line, [..0xFE, _, ..]) && !first_line.contains(&0);
    is_plain && !head.iter().any(|byte| (1..b'\t').contains(byte))
}

/// The first bytes, and a stream that still starts with them.
pub fn peek<'a>(mut reader: impl Read + 'a) -> io::Result<(Vec<u8>, Stream<'a>)> {
    let mut head = Vec::new();
    reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(reader))))
}

struct Counted<'a> {
    inner: Stream<'a>,
    bytes: u64,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&length| self.bytes += length as u64)
    }
}

struct Gzip<'a> {
    decoder: MultiGzDecoder<io::BufReader<Counted<'a>>>,
    bytes: u64,
    /// Up to here it may grow at any rate.
    free_bytes: u64,
}

impl<'a> Gzip<'a> {
    fn new(packed: Stream<'a>, free_bytes: u64) -> Self {
        let decoder = MultiGzDecoder::new(io::BufReader::new(Counted { inner: packed, bytes: 0 }));
        Self { decoder, bytes: 0, free_bytes }
    }
}

impl Read for Gzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(LogError::DamagedGzip),
        })?;
        self.bytes += length as u64;
        if self.bytes > self.free_bytes.max(self.decoder.get_ref().get_ref().bytes * BOMB_RATIO) {
            return Err(io::Error::other(LogError::Bomb));
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    #[test]
    fn a_bomb_is_stopped_and_a_log_that_repeats_itself_is_not() {
        let unpack = |line: &str| {
            let text = line.repeat((4 << 20) / line.len());
            let packed = GzEncoder::new(text.as_bytes(), Compression::default());
            io::copy(&mut Gzip::new(Box::new(packed), 1 << 20), &mut io::sink()).map_err(LogError::from)
        };
        assert!(matches!(unpack("\n"), Err(LogError::Bomb)));
        assert!(unpack("RuntimeError: HIP error: invalid device function\n").is_ok());
    }
}
