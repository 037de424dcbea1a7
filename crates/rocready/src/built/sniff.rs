//! Tells a package's binaries from its other files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rocready_codeobj::{Contents, HEAD_BYTES, is_binary};
use rocready_core::{is_one_of, path};
use rocready_scan::Binary;
use rocready_syntax::Language;

/// Object files and debug information are ELF files that nothing loads.
const NEVER_LOADED: &str = "o debug dbg pyc pyi";
const GPU_CODE: &str = "cubin fatbin hsaco";
const FOR_OTHER_SYSTEMS: &str = "pyd dll dylib";

pub enum Kind {
    Readable,
    /// Named as a binary, and in no format that is read.
    Unknown,
    Other,
}

/// Whether a file of this name is worth a look.
pub fn may_be_binary(file: &str) -> bool {
    is_named_as_binary(file)
        || !is_one_of(path::stem_and_extension(file).1, NEVER_LOADED) && Language::of_path(file).is_none()
}

pub fn is_named_as_binary(file: &str) -> bool {
    let (name, extension) = (path::file_name(file), path::stem_and_extension(file).1);
    let is_versioned =
        name.split_once(".so.").is_some_and(|(_, it)| it.chars().all(|c| c.is_ascii_digit() || c == '.'));
    is_versioned || extension == "so" || is_one_of(extension, GPU_CODE) || is_for_other_system(file)
}

pub fn is_for_other_system(file: &str) -> bool {
    is_one_of(path::stem_and_extension(file).1, FOR_OTHER_SYSTEMS)
}

pub fn head(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

pub fn kind(file: &str, head: &[u8]) -> Kind {
    // A linker script, or a link that was packed as the name of its target.
    let is_text = !head.is_empty() && head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let stands_for_library = is_text && (head.starts_with(b"/*") || head.windows(3).any(|it| it == b".so"));
    match () {
        () if is_binary(head) && may_be_binary(file) => Kind::Readable,
        () if is_named_as_binary(file) && !stands_for_library => Kind::Unknown,
        () => Kind::Other,
    }
}

pub fn read(file: &str, on_disk: &Path) -> Binary {
    let opened = File::open(on_disk).map_err(|error| error.to_string());
    let contents = opened.and_then(|opened| Contents::read(opened).map_err(|error| error.to_string()));
    Binary { path: file.to_owned(), contents }
}

pub fn unknown(file: &str) -> Binary {
    Binary {
        path: file.to_owned(),
        contents: Err("it is not a Linux binary, and rocready reads no other kind".to_owned()),
    }
}

/// A package with binaries for Linux does not load those that it has for other systems.
pub fn drop_other_systems(binaries: &mut Vec<Binary>) {
    if binaries.iter().any(|binary| binary.contents.is_ok()) {
        binaries.retain(|binary| binary.contents.is_ok() || !is_for_other_system(&binary.path));
    }
}
