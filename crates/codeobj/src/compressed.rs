//! Bundles made with `--offload-compress`.

use std::io::{self, Read};

use crate::{Error, Fields, bundle};

pub const MAGIC: &[u8] = b"CCOB";

/// The largest size that one bundle may have once expanded.
pub const MAX_EXPANDED_BYTES: u64 = 8 << 30;
/// All the bundles of a file may expand to this much, and to [`MAX_RATIO`] times the file's size on top.
pub const FREE_BYTES: u64 = 256 << 20;
pub const MAX_RATIO: u64 = 500;

/// How many more bytes a file may expand to.
pub struct Allowance(u64);

impl Allowance {
    pub fn for_file_of(bytes: u64) -> Self {
        Self(bytes.saturating_mul(MAX_RATIO).saturating_add(FREE_BYTES))
    }
}

/// The bundle inside the compressed one at the front of `bytes`, and how many bytes the compressed one takes.
pub fn expand(bytes: &[u8], allowance: &mut Allowance) -> Result<(Vec<u8>, usize), Error> {
    let mut header = Fields(bytes);
    header.bytes(MAGIC.len() as u64)?;
    let (version, method) = (header.number(2)?, header.number(2)?);
    let (total_width, size_width) = match version {
        1 => (0, 4),
        2 => (4, 4),
        3 => (8, 8),
        _ => return Err(Error::Unsupported(format!("version {version} of compressed bundles"))),
    };
    let (total, size, _hash) = (header.number(total_width)?, header.number(size_width)?, header.number(8)?);
    if size > MAX_EXPANDED_BYTES.min(allowance.0) {
        return Err(Error::Bomb(size >> 20));
    }
    allowance.0 -= size;
    let (mut stream, mut bundle) = (header.0, Vec::new());
    // Reading past `size` makes the decoder take the stream's trailer too.
    let mut drain = |decoder: &mut dyn Read| {
        let mut decoder = decoder.take(size + 1);
        decoder.by_ref().take(bundle::MAGIC.len() as u64).read_to_end(&mut bundle)?;
        if bundle != bundle::MAGIC {
            return Err(io::Error::other("what it expands to is no bundle"));
        }
        decoder.read_to_end(&mut bundle).map(|_| bundle.len())
    };
    let read = match method {
        0 => drain(&mut flate2::bufread::ZlibDecoder::new(&mut stream)),
        1 => ruzstd::decoding::StreamingDecoder::new(&mut stream)
            .map_err(io::Error::other)
            .and_then(|mut decoder| drain(&mut decoder)),
        _ => return Err(Error::Unsupported(format!("compression method {method}"))),
    };
    let read = read.map_err(|error| Error::damaged("compressed bundle", error))?;
    if read as u64 != size || total > bytes.len() as u64 {
        return Err(Error::damaged("compressed bundle", "its size is not the one that its header gives"));
    }
    Ok((bundle, (total as usize).max(bytes.len() - stream.len())))
}
