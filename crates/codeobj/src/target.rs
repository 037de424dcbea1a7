//! What code is built for, and which GPUs can load it.

use std::fmt;

/// `EF_AMDGPU_MACH` in an ELF header's flags.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
    (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"), (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"),
    (0x2f, "gfx906"), (0x30, "gfx908"), (0x31, "gfx909"), (0x32, "gfx90c"), (0x33, "gfx1010"), (0x34, "gfx1011"),
    (0x35, "gfx1012"), (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3d, "gfx1035"),
    (0x3e, "gfx1034"), (0x3f, "gfx90a"), (0x40, "gfx940"), (0x41, "gfx1100"), (0x42, "gfx1013"), (0x43, "gfx1150"),
    (0x44, "gfx1103"), (0x45, "gfx1036"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x48, "gfx1200"), (0x49, "gfx1250"),
    (0x4a, "gfx1151"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4e, "gfx1201"), (0x4f, "gfx950"), (0x51, "gfx9-generic"),
    (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"), (0x54, "gfx11-generic"), (0x55, "gfx1152"),
    (0x58, "gfx1153"), (0x59, "gfx12-generic"), (0x5a, "gfx1251"), (0x5f, "gfx9-4-generic"),
];

/// The generic processors, and how the names of the GPUs that they stand for start.
const FAMILIES: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx94", "gfx950"]),
    ("gfx10-1-generic", &["gfx101"]),
    ("gfx10-3-generic", &["gfx103"]),
    ("gfx11-generic", &["gfx110", "gfx115"]),
    ("gfx12-generic", &["gfx120"]),
    ("gfx12-5-generic", &["gfx125"]),
];

/// SPIR-V, which the runtime compiles for whatever GPU there is.
const PORTABLE: &str = "amdgcnspirv";

/// A processor and its modes. Code without a mode runs in either; for a GPU, that means the mode is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub processor: String,
    pub sramecc: Option<bool>,
    pub xnack: Option<bool>,
}

impl Target {
    /// Reads a target id, such as `gfx90a:sramecc+:xnack-`.
    pub fn parse(id: &str) -> Self {
        let mode = |name| id.split(':').find_map(|part| part.strip_prefix(name)).map(|sign| sign == "+");
        let processor = id.split([':', '+']).next().unwrap_or(id).to_owned();
        Self { processor, sramecc: mode("sramecc"), xnack: mode("xnack") }
    }

    /// From a bundle's name for an entry.
    pub(crate) fn in_id(id: &str) -> Option<Self> {
        if id.contains("spirv64") || id.contains(PORTABLE) {
            return Some(Self::parse(PORTABLE));
        }
        Some(Self::parse(&id[id.find("-gfx")? + 1..]))
    }

    /// From the flags of an AMDGPU ELF file.
    pub fn in_header(elf: &[u8]) -> Option<Self> {
        let header = elf.first_chunk::<52>()?;
        if !header.starts_with(&object::elf::ELFMAG) || header[18..20] != object::elf::EM_AMDGPU.to_le_bytes() {
            return None;
        }
        let (_, processor) = MACHINES.iter().find(|(number, _)| *number == header[48])?;
        // From code object version 4 on, each mode has two bits: unsupported, any, off or on.
        let mode = |shift: u8| (header[8] >= 2 && header[49] >> shift & 2 != 0).then_some(header[49] >> shift & 1 != 0);
        Some(Self { processor: (*processor).to_owned(), xnack: mode(0), sramecc: mode(2) })
    }

    /// Whether `gpu` can load code that is built for this.
    pub fn runs_on(&self, gpu: &Self) -> bool {
        let agree = |code: Option<bool>, gpu: Option<bool>| code.zip(gpu).is_none_or(|(code, gpu)| code == gpu);
        let members = FAMILIES.iter().filter(|(name, _)| *name == self.processor).flat_map(|(_, members)| *members);
        let fits = [gpu.processor.as_str(), PORTABLE].contains(&self.processor.as_str())
            || members.into_iter().any(|start| gpu.processor.starts_with(start));
        fits && agree(self.sramecc, gpu.sramecc) && agree(self.xnack, gpu.xnack)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, mode) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            mode.map_or(Ok(()), |is_on| write!(f, ":{name}{}", if is_on { '+' } else { '-' }))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_on_its_processor_its_family_and_in_its_modes() {
        for (code, gpu, runs) in [
            ("gfx90a", "gfx90a:sramecc+:xnack-", true),
            ("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", false),
            ("gfx90a:sramecc-", "gfx90a:sramecc+", false),
            ("gfx90a:xnack+", "gfx90a", true),
            ("gfx1100", "gfx1101", false),
            ("gfx11-generic", "gfx1151", true),
            ("gfx9-generic", "gfx90a", false),
            ("gfx9-4-generic:xnack-", "gfx950:xnack-", true),
            ("gfx12-generic", "gfx1250", false),
            ("amdgcnspirv", "gfx1201", true),
        ] {
            assert_eq!(Target::parse(code).runs_on(&Target::parse(gpu)), runs, "{code} on {gpu}");
            assert_eq!(Target::parse(code).to_string(), code);
        }
    }
}
