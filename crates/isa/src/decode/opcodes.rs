//! Finds an instruction's format, and the mnemonic of its opcode.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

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
    /// The format of the instruction that begins with `word`, and its opcode.
    pub fn of(target: Target, word: u32) -> Option<(Self, u32)> {
        use Format::*;
        let gfx11 = target.is_gfx11();
        let (format, shift, bits) = match (word >> 26, word >> 23) {
            (_, 0x17d) => (Sop1, 8, 8),
            (_, 0x17e) => (Sopc, 16, 7),
            (_, 0x17f) => (Sopp, 16, 7),
            (0x2c..=0x2f, _) => (Sopk, 23, 5),
            (0x20..=0x2b, _) => (Sop2, 23, 7),
            (_, 0x0fc..=0x0ff) => (Vop1, 9, 8),
            (_, 0x0f8..=0x0fb) => (Vopc, 17, 8),
            (0x00..=0x1e, _) => (Vop2, 25, 6),
            (0x30, _) if !gfx11 => (Smem, 18, 8),
            (0x3d, _) if gfx11 => (Smem, 18, 8),
            (0x32, _) if gfx11 => (Vopd, 17, 5),
            (_, 0x198) if gfx11 => (Vop3p, 16, 7),
            (_, 0x1a7) if !gfx11 => (Vop3p, 16, 7),
            (0x34, _) if !gfx11 => (Vop3, 16, 10),
            (0x35, _) if gfx11 => (Vop3, 16, 10),
            (0x36, _) => (Ds, if gfx11 { 18 } else { 17 }, 8),
            (0x37, _) => (*[Flat, Scratch, Global].get(word as usize >> if gfx11 { 16 } else { 14 } & 3)?, 18, 7),
            (0x38, _) => (Mubuf, 18, if gfx11 { 8 } else { 7 }),
            (0x3a, _) => (Mtbuf, 15, 4),
            (0x3c, _) => (Mimg, 18, if gfx11 { 8 } else { 7 }),
            _ => return None,
        };
        Some((format, word >> shift & ((1 << bits) - 1)))
    }

    /// In dwords, without a literal or a DPP or SDWA word.
    pub fn length(self) -> usize {
        use Format::*;
        if matches!(self, Sop1 | Sop2 | Sopc | Sopk | Sopp | Vop1 | Vop2 | Vopc) { 1 } else { 2 }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    pub fn mnemonic(self, target: Target, opcode: u32) -> Option<&'static str> {
        let names = TABLE.get(&(self.name(), opcode))?;
        Some(names[target as usize]).filter(|name| *name != "-")
    }
}

/// Rows of a format, an opcode, and its mnemonic on each target.
static TABLE: LazyLock<FxHashMap<(String, u32), [&str; 3]>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split('\t');
        Some(((cells.next()?.to_owned(), cells.next()?.parse().ok()?), [cells.next()?, cells.next()?, cells.next()?]))
    };
    include_str!("opcodes.tsv").lines().filter_map(row).collect()
});
