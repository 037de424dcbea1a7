//! Finds the GPU code in a bundle, or in a host file's `.hip_fatbin` section.

use std::borrow::Cow;

use object::{Object, ObjectSection};

use crate::compressed::Allowance;
use crate::{Error, Fields, Target, compressed, elf};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The code for one GPU, from one source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    /// The bundle's name for it, such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`; empty for a bare code object.
    pub id: String,
    /// Mostly a [`CodeObject`](crate::CodeObject), but LLVM bitcode and SPIR-V are bundled too.
    pub bytes: Cow<'a, [u8]>,
}

impl Image<'_> {
    /// The processor that the id names, without features such as `:xnack-`.
    pub fn gfx(&self) -> Option<&str> {
        elf::gfx_in(&self.id)
    }

    /// What it is built for: by its id, or else by its ELF header. `None` for another vendor's code.
    pub fn target(&self) -> Option<Target> {
        Target::in_id(&self.id).or_else(|| Target::in_header(&self.bytes))
    }
}

/// The GPU code in a program, library, object file, bundle or bare code object. A host file may have none.
pub fn images(file: &[u8]) -> Result<Vec<Image<'_>>, Error> {
    if starts_bundle(file) {
        return bundles(file);
    }
    if !file.starts_with(&object::elf::ELFMAG) {
        return Err(Error::UnknownFormat);
    }
    let elf = elf::parse(file)?;
    if elf::is_amdgpu(&elf) {
        return Ok(vec![Image { id: String::new(), bytes: file.into() }]);
    }
    let Some(section) = elf.section_by_name(".hip_fatbin") else { return Ok(Vec::new()) };
    bundles(section.data().map_err(|error| Error::damaged("section .hip_fatbin", error))?)
}

pub(crate) fn starts_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(compressed::MAGIC)
}

fn bundles(section: &[u8]) -> Result<Vec<Image<'_>>, Error> {
    let mut images = Vec::new();
    each_bundle(section, &mut Allowance::for_file_of(section.len() as u64), &mut |bundle| images.extend(bundle))?;
    Ok(images)
}

/// The linker puts the bundles of all source files one after another, with zeros between them.
pub(crate) fn each_bundle<'a>(
    mut rest: &'a [u8],
    allowance: &mut Allowance,
    visit: &mut dyn FnMut(Vec<Image<'a>>),
) -> Result<(), Error> {
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start..];
        let length = if rest.starts_with(compressed::MAGIC) {
            let (bundle, length) = compressed::expand(rest, allowance)?;
            let owned = |image: Image| Image { id: image.id, bytes: image.bytes.into_owned().into() };
            visit(entries(&bundle)?.0.into_iter().map(owned).collect());
            length
        } else {
            let (entries, length) = entries(rest)?;
            visit(entries);
            length
        };
        rest = &rest[length..];
    }
    Ok(())
}

/// The GPU entries of the bundle at the front of `bytes`, and its length.
fn entries(bytes: &[u8]) -> Result<(Vec<Image<'_>>, usize), Error> {
    let damaged = |cause| Error::damaged("offload bundle", cause);
    let mut header = Fields(bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start as one"))?);
    let (mut images, mut end, mut claimed) = (Vec::new(), 0, 0);
    for _ in 0..header.number(8)? {
        let (offset, size, id_length) = (header.number(8)?, header.number(8)?, header.number(8)?);
        let id = String::from_utf8_lossy(header.bytes(id_length)?).into_owned();
        if size == 0 {
            continue;
        }
        let mut body = Fields(bytes);
        body.bytes(offset)?;
        let code = body.bytes(size)?;
        end = end.max(bytes.len() - body.0.len());
        claimed += code.len();
        if claimed > end {
            return Err(damaged("its entries overlap"));
        }
        if !id.starts_with("host-") {
            images.push(Image { id, bytes: code.into() });
        }
    }
    Ok((images, end.max(bytes.len() - header.0.len())))
}
