//! Bytes as people save them, decoded to the one form that every reader sees.

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// How much of a file is looked at to tell text from binary data.
pub(crate) const SNIFFED_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// Any other 8-bit encoding. A byte is a character, so ASCII syntax reads right and no byte is lost.
    Latin1 {
        bom: bool,
    },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it holds binary data, not text")]
    Binary,
}

/// A file's text in UTF-8, with no byte-order mark, and with `\n` ending every line.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    encoding: Encoding,
}

impl Source {
    pub fn decode(bytes: Vec<u8>) -> Result<Self, DecodeError> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(DecodeError::TooLarge);
        }
        let (text, encoding) = decode_characters(bytes);
        if is_binary(&text.as_bytes()[..text.len().min(SNIFFED_BYTES)]) {
            return Err(DecodeError::Binary);
        }
        Ok(Self { text: with_line_feeds(text), encoding })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }
}

pub(crate) fn decode_characters(mut bytes: Vec<u8>) -> (String, Encoding) {
    if let Some((big_endian, bom)) = sniff_utf16(&bytes) {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let units = bytes.chunks_exact(2).skip(usize::from(bom)).map(|pair| unit([pair[0], pair[1]]));
        let text = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        return (text, Encoding::Utf16 { big_endian, bom });
    }
    let bom = bytes.starts_with(b"\xEF\xBB\xBF");
    if bom {
        bytes.drain(..3);
    }
    match String::from_utf8(bytes) {
        Ok(text) => (text, if bom { Encoding::Utf8WithBom } else { Encoding::Utf8 }),
        Err(error) => (error.as_bytes().iter().copied().map(char::from).collect(), Encoding::Latin1 { bom }),
    }
}

/// Whether the bytes are UTF-16, as (big endian, has a mark). With no mark, ASCII shows as every other byte being zero.
fn sniff_utf16(bytes: &[u8]) -> Option<(bool, bool)> {
    match bytes {
        [0xFF, 0xFE, ..] => return Some((false, true)),
        [0xFE, 0xFF, ..] => return Some((true, true)),
        _ => {}
    }
    let head = &bytes[..bytes.len().min(256)];
    let zeros = |parity: usize| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if odd * 4 > head.len() => Some((false, false)),
        (even, 0) if even * 4 > head.len() => Some((true, false)),
        _ => None,
    }
}

/// One stray NUL does not make source code binary; control characters throughout do.
fn is_binary(head: &[u8]) -> bool {
    memchr::memchr(0, head).is_some() && head.iter().filter(|&&byte| byte < b'\t').count() > 1 + head.len() / 100
}

/// A lone CR ends a line, as it does for compilers and for Python. A CR before CRLF is one line end converted twice,
/// and stays as a blank.
pub(crate) fn with_line_feeds(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text;
    }
    let mut converted = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = if line.ends_with('\n') { line.trim_end_matches(['\r', '\n']) } else { line };
        let end = &line[content.len()..];
        converted.extend(content.split_inclusive('\r').flat_map(|part| match part.strip_suffix('\r') {
            Some(text) => [text, "\n"],
            None => [part, ""],
        }));
        converted += end.strip_prefix('\r').unwrap_or(end);
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# température\nimport os\n";

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let saved = [
            TEXT.replace('\n', "\r\n").into_bytes(),
            TEXT.replace('\n', "\r").into_bytes(),
            TEXT.replacen('\n', "\r", 1).into_bytes(),
            marked.clone().into_bytes(),
            TEXT.chars().map(|c| c as u8).collect(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(TEXT, u16::to_le_bytes),
            utf16(&TEXT.replace('\n', "\r\n"), u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(Source::decode(bytes.clone()).unwrap().text(), TEXT, "{bytes:?}");
        }
    }

    #[test]
    fn binary_data_is_refused_and_a_stray_nul_is_not() {
        assert_eq!(Source::decode((0..=255).cycle().take(9000).collect()).unwrap_err(), DecodeError::Binary);
        assert!(Source::decode(b"import os\n\0".to_vec()).is_ok());
    }
}
