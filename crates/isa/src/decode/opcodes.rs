//! Finds an instruction's format, and the mnemonic of its opcode.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::encoding::SHORT_FORMATS;
use crate::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    Flat,
    Scratch,
    Global,
    Mubuf,
    Mtbuf,
    Mimg,
}

impl Format {
    /// The format of the instruction that begins with `word`, its opcode, and its length in dwords.
    pub fn of(target: Target, word: u32) -> Option<(Self, u32, usize)> {
        let mut prefixes = SHORT_FORMATS.iter().chain(target.generation().encoding.formats);
        let found = prefixes.find(|it| word >> (32 - it.width) == it.bits && word & it.also.0 == it.also.1)?;
        Some((found.format, word >> found.opcode.0 & ((1 << found.opcode.1) - 1), found.length))
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    pub fn mnemonic(self, target: Target, opcode: u32) -> Option<&'static str> {
        let names = TABLE.get(&(self.name(), opcode))?;
        names.get(target as usize).copied().filter(|name| *name != "-")
    }
}

/// Rows of a format, an opcode, and its mnemonic on each target.
static TABLE: LazyLock<FxHashMap<(String, u32), Vec<&str>>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split('\t');
        Some(((cells.next()?.to_owned(), cells.next()?.parse().ok()?), cells.collect()))
    };
    include_str!("opcodes.tsv").lines().filter_map(row).collect()
});
