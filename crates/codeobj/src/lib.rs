//! Reads compiled AMD GPU code: offload bundles, AMDGPU ELF files and their metadata. Opens no files.
//!
//! [`images`] finds the code for each GPU in a file, and [`CodeObject::parse`] lists the kernels of one image.
//! [`survey`] visits the code of a file that may be too large to hold, and knows more kinds of file.
//! The formats are those of LLVM's "Clang Offload Bundler" and "User Guide for AMDGPU Backend".

mod bundle;
mod compressed;
mod contents;
mod elf;
mod kernel;
mod offload_binary;
mod survey;
mod target;

pub use bundle::{Image, images};
pub use contents::{Contents, HEAD_BYTES, is_binary};
pub use elf::CodeObject;
pub use kernel::{Argument, Kernel, demangled};
pub use survey::{Survey, survey};
pub use target::Target;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is neither an ELF file nor an offload bundle")]
    UnknownFormat,
    #[error("it is an ELF file for another processor than an AMD GPU")]
    NotAmdGpu,
    #[error("it has no kernel metadata, as code objects of version 3 and later do")]
    NoMetadata,
    #[error("its {part} is damaged: {cause}")]
    Damaged { part: &'static str, cause: String },
    #[error("it uses {0}, which is not supported")]
    Unsupported(String),
    #[error(
        "its compressed code would expand to {0} MiB, past the limit of {bundle} GiB for a bundle, or of {free} MiB plus \
         {ratio} times its size for a file",
        bundle = compressed::MAX_EXPANDED_BYTES >> 30,
        free = compressed::FREE_BYTES >> 20,
        ratio = compressed::MAX_RATIO
    )]
    Bomb(u64),
}

impl Error {
    fn damaged(part: &'static str, cause: impl ToString) -> Self {
        Self::Damaged { part, cause: cause.to_string() }
    }
}

/// Reads little-endian fields from the front of a header.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8], Error> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.ok_or_else(|| Error::damaged("offload bundle", "it is cut short"))
    }

    fn number(&mut self, width: u64) -> Result<u64, Error> {
        Ok(self.bytes(width)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}
