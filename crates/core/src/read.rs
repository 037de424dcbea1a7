//! Reading with a limit, since a device or a pipe may never end.

use std::io::{self, ErrorKind, Read};

use crate::Source;
use crate::source::{SNIFFED_BYTES, decode_characters, with_line_feeds};

/// All that `reader` has, or an error that names the limit.
pub fn read_bytes(reader: impl Read, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most_bytes {
        let message = format!("it is larger than the limit of {} MiB", most_bytes >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// As [`read_bytes`], decoded as a [`Source`] is. Binary data is refused before the rest of it is read.
pub fn read_text(mut reader: impl Read, most_bytes: u64) -> io::Result<String> {
    let mut head = Vec::new();
    reader.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut head)?;
    Source::decode(head.clone()).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    let bytes = read_bytes(head.as_slice().chain(reader), most_bytes)?;
    Ok(with_line_feeds(decode_characters(bytes).0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: u64 = 1 << 20;

    #[test]
    fn input_without_end_is_refused_with_its_cause() {
        let refusal = |byte| read_text(io::repeat(byte), LIMIT).unwrap_err().to_string();
        assert_eq!(refusal(b'x'), "it is larger than the limit of 1 MiB");
        assert_eq!(refusal(0), "it holds binary data, not text");
    }

    #[test]
    fn input_up_to_the_limit_is_read_whole() {
        assert_eq!(read_bytes(io::repeat(0).take(LIMIT), LIMIT).unwrap().len() as u64, LIMIT);
        let saved: Vec<u8> = "é line\r\n".repeat(1000).encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_text(saved.as_slice(), LIMIT).unwrap(), "é line\n".repeat(1000));
    }
}
