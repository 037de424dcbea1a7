//! What a binary shows of the GPUs that it is for: its GPU code, and the libraries that it needs.

use std::collections::BTreeSet;
use std::io::{Read, Seek};

use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, ReadCache, elf};

use crate::{Error, Target, bundle, survey};

/// How much of a file [`is_binary`] needs.
pub const HEAD_BYTES: usize = 64;
const FAT_BINARY_MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
/// A program that opens a driver with `dlopen` holds its name.
const CUDA_DRIVER: &[u8] = b"libcuda.so";
const HIP_RUNTIME: &[u8] = b"libamdhip64";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// It is GPU code itself, and no host file.
    pub is_loose: bool,
    /// What its AMD code objects are built for.
    pub targets: BTreeSet<Target>,
    /// Its AMD code was moved out to `.kpack` archives.
    pub has_kpack_code: bool,
    pub has_cuda_code: bool,
    /// The `DT_NEEDED` entries: the libraries without which it does not load.
    pub needed: Vec<String>,
    /// It has no GPU code, and names NVIDIA's driver but not AMD's runtime.
    pub names_cuda_driver: bool,
}

/// Whether a file that starts so is one that [`Contents::read`] takes.
pub fn is_binary(head: &[u8]) -> bool {
    head.starts_with(&elf::ELFMAG) || head.starts_with(&FAT_BINARY_MAGIC) || bundle::starts_bundle(head)
}

impl Contents {
    /// Reads a program, a shared library, a cubin, a fat binary, an offload bundle or a code object.
    pub fn read(mut file: impl Read + Seek) -> Result<Self, Error> {
        let mut head = Vec::new();
        file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(|it| Error::damaged("content", it))?;
        let is_elf = head.starts_with(&elf::ELFMAG);
        if head.starts_with(&FAT_BINARY_MAGIC) || is_elf && head.get(18..20) == Some(&elf::EM_CUDA.to_le_bytes()) {
            return Ok(Self { is_loose: true, has_cuda_code: true, ..Self::default() });
        }
        let (mut targets, mut has_unknown_target) = (BTreeSet::new(), false);
        let found = survey(&mut file, &mut |images| {
            targets.extend(images.iter().filter_map(|image| image.target()));
            has_unknown_target |= images.iter().any(|image| image.id.is_empty() && image.target().is_none());
        })?;
        if has_unknown_target {
            return Err(Error::Unsupported("an AMD GPU that this rocready does not know".into()));
        }
        let mut contents = Self {
            is_loose: found.is_loose,
            targets,
            has_kpack_code: found.has_kpack_code,
            has_cuda_code: found.has_cuda_code,
            ..Self::default()
        };
        if is_elf && !found.is_loose && head.get(4) != Some(&elf::ELFCLASS32) {
            contents.read_links(file).map_err(|error| Error::damaged("ELF structure", error))?;
        }
        Ok(contents)
    }

    fn read_links(&mut self, file: impl Read + Seek) -> object::Result<()> {
        let file = &ReadCache::new(file);
        let header = elf::FileHeader64::<Endianness>::parse(file)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, file)?;
        let dynamic = sections.dynamic_table(endian, file)?;
        for entry in dynamic.iter().filter(|entry| entry.tag == elf::DT_NEEDED) {
            self.needed.push(String::from_utf8_lossy(dynamic.string(entry)?).into_owned());
        }
        let has_gpu_code = self.has_cuda_code || self.has_kpack_code || !self.targets.is_empty();
        if let Some((_, constants)) = sections.section_by_name(endian, b".rodata").filter(|_| !has_gpu_code) {
            let constants = constants.data(endian, file)?;
            let holds = |name| memchr::memmem::find(constants, name).is_some();
            self.names_cuda_driver = holds(CUDA_DRIVER) && !holds(HIP_RUNTIME);
        }
        Ok(())
    }
}
