//! Visits all the GPU code of a file, reading no more of it than that.

use std::io::{Read, Seek};

use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, ReadCache, ReadRef, elf};

use crate::compressed::Allowance;
use crate::{Error, Image, bundle, offload_binary};

/// What a file has beside the images that were visited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// It is a code object or a bundle itself, and no host file.
    pub is_loose: bool,
    pub has_cuda_code: bool,
    /// Its GPU code was moved out to `.kpack` archives.
    pub has_kpack_code: bool,
    /// It calls hipRTC, so it has kernels that no file holds.
    pub compiles_at_run_time: bool,
}

/// Calls `visit` with the images of each source file in a program, library, static library, object file, bundle or
/// bare code object. Only one bundle is held expanded at a time.
pub fn survey(file: impl Read + Seek, visit: &mut dyn FnMut(&[Image])) -> Result<Survey, Error> {
    let file = &ReadCache::new(file);
    let size = file.len().map_err(|()| Error::UnknownFormat)?;
    let mut surveyor = Surveyor { found: Survey::default(), allowance: Allowance::for_file_of(size), visit };
    if !head(file).starts_with(&object::archive::MAGIC) {
        surveyor.file(file)?;
        return Ok(surveyor.found);
    }
    let damaged = |error| Error::damaged("archive", error);
    for member in ArchiveFile::parse(file).map_err(damaged)?.members() {
        let (offset, length) = member.map_err(damaged)?.file_range();
        if offset.saturating_add(length) > size {
            return Err(Error::damaged("archive", "it is cut short"));
        }
        match surveyor.file(file.range(offset, length)) {
            Ok(()) | Err(Error::UnknownFormat) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Survey { is_loose: false, ..surveyor.found })
}

fn head<'a>(file: impl ReadRef<'a>) -> &'a [u8] {
    file.len().and_then(|size| file.read_bytes_at(0, size.min(64))).unwrap_or_default()
}

struct Surveyor<'v> {
    found: Survey,
    allowance: Allowance,
    visit: &'v mut dyn FnMut(&[Image]),
}

impl Surveyor<'_> {
    fn file<'a>(&mut self, file: impl ReadRef<'a>) -> Result<(), Error> {
        let whole = || {
            let bytes = file.len().and_then(|size| file.read_bytes_at(0, size));
            bytes.map_err(|()| Error::damaged("content", "it cannot be read to its end"))
        };
        if bundle::starts_bundle(head(file)) {
            self.found.is_loose = true;
            return self.bundles(whole()?);
        }
        if !head(file).starts_with(&elf::ELFMAG) {
            return Err(Error::UnknownFormat);
        }
        // ROCm has no 32-bit hosts.
        if head(file).get(4) == Some(&elf::ELFCLASS32) {
            return Ok(());
        }
        let damaged = |error| Error::damaged("ELF structure", format_args!("{error}; it may be cut short"));
        let header = elf::FileHeader64::<Endianness>::parse(file).map_err(damaged)?;
        let endian = header.endian().map_err(damaged)?;
        let sections = header.sections(endian, file).map_err(damaged)?;
        if header.e_machine(endian) == elf::EM_AMDGPU {
            self.found.is_loose = true;
            (self.visit)(&[Image { id: String::new(), bytes: whole()?.into() }]);
            return Ok(());
        }
        if sections.is_empty() {
            return Err(Error::Unsupported("no section table".into()));
        }
        let named = sections.iter().map(|section| Ok((sections.section_name(endian, section)?, section)));
        let named = named.collect::<object::Result<Vec<_>>>().map_err(damaged)?;
        if named.iter().any(|(name, _)| *name == b".rocm_kpack_ref") {
            self.found.has_kpack_code = true;
            return Ok(());
        }
        // With -fgpu-rdc, an object file has a section of bitcode for each GPU.
        let mut relocatable = Vec::new();
        for (name, section) in named {
            let data = || section.data(endian, file).map_err(damaged);
            match name {
                b".hip_fatbin" => self.bundles(data()?)?,
                b".llvm.offloading" => self.images(&offload_binary::images(data()?)?),
                b".dynstr" => {
                    let mut names = data()?.split(|&byte| byte == 0);
                    self.found.compiles_at_run_time |= names.any(|name| name == b"hiprtcCompileProgram");
                }
                b".nv_fatbin" | b"__nv_relfatbin" => self.found.has_cuda_code = true,
                _ => {
                    let id = name.strip_prefix(bundle::MAGIC).filter(|id| !id.starts_with(b"host-"));
                    relocatable
                        .extend(id.map(|id| Image { id: String::from_utf8_lossy(id).into(), bytes: (&[]).into() }));
                }
            }
        }
        self.images(&relocatable);
        Ok(())
    }

    fn bundles(&mut self, bytes: &[u8]) -> Result<(), Error> {
        bundle::each_bundle(bytes, &mut self.allowance, &mut |images| (self.visit)(&images))
    }

    fn images(&mut self, images: &[Image]) {
        self.found.has_cuda_code |= images.iter().any(|image| image.id.contains("nvptx"));
        if !images.is_empty() {
            (self.visit)(images);
        }
    }
}
