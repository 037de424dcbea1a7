//! LLVM's other container, which OpenMP programs and clang's new offload driver keep in `.llvm.offloading`.

use crate::{Error, Fields, Image};

const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";
/// A container's table has a triple, a processor and perhaps some features.
const MAX_STRINGS: u64 = 64;
const MAX_STRING_BYTES: usize = 256;

/// One for each container in the section.
pub fn images(mut rest: &[u8]) -> Result<Vec<Image<'_>>, Error> {
    let mut images = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start..];
        let mut header = Fields(rest);
        if header.bytes(4)? != MAGIC {
            return Err(Error::damaged("offload section", "it does not start as one"));
        }
        let (version, size, entry) = (header.number(4)?, header.number(8)?, header.number(8)?);
        if version != 1 {
            return Err(Error::Unsupported(format!("version {version} of LLVM's offload binaries")));
        }
        let container = Fields(rest).bytes(size)?;
        images.push(image(container, entry)?);
        rest = &rest[container.len()..];
    }
    Ok(images)
}

fn image(container: &[u8], entry: u64) -> Result<Image<'_>, Error> {
    let at = |offset| {
        let mut fields = Fields(container);
        fields.bytes(offset).map(|_| fields)
    };
    let text = |offset| {
        let bytes = at(offset)?.0.iter().take(MAX_STRING_BYTES).take_while(|&&byte| byte != 0);
        Ok::<String, Error>(bytes.copied().map(char::from).collect())
    };
    let mut entry = at(entry)?;
    let _kinds_and_flags = entry.bytes(8)?;
    let (mut table, strings) = (at(entry.number(8)?)?, entry.number(8)?);
    let bytes = at(entry.number(8)?)?.bytes(entry.number(8)?)?;
    let (mut triple, mut processor) = (String::new(), String::new());
    for _ in 0..strings.min(MAX_STRINGS) {
        match (text(table.number(8)?)?.as_str(), text(table.number(8)?)?) {
            ("triple", value) => triple = value,
            ("arch", value) => processor = value,
            _ => {}
        }
    }
    Ok(Image { id: format!("{triple}--{processor}"), bytes: bytes.into() })
}
