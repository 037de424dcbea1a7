//! The controls of data-parallel primitives, which follow an instruction in a dword of their own.

use super::reader::Reader;
use crate::instruction::Dpp;
use crate::wave::mask_of;

const DPP8: u32 = 233;
const DPP8_READING_INACTIVE: u32 = 234;
const DPP16: u32 = 250;

/// A decoded control word.
pub struct Controls {
    pub dpp: Box<Dpp>,
    /// The vector register that stands in for the first source.
    pub register: u32,
    /// Negation and absolute value of the first source, then of the second, from the lowest bit.
    pub modifiers: u32,
}

/// Whether a first source with this code says that a control word follows.
pub fn follows(reader: &Reader, code: u32) -> bool {
    code == DPP16 || reader.encoding.has_long_operands && matches!(code, DPP8 | DPP8_READING_INACTIVE)
}

pub fn controls(reader: &mut Reader, code: u32) -> Option<Controls> {
    let word = reader.extra();
    let register = word & 0xff;
    if code != DPP16 {
        let from = std::array::from_fn(|lane| Some(lane as u8 & !7 | (word >> (8 + lane % 8 * 3) & 7) as u8));
        let dpp = Dpp { reads_inactive: code == DPP8_READING_INACTIVE, ..reading(from) };
        return Some(Controls { dpp: Box::new(dpp), register, modifiers: 0 });
    }
    let mut from = [None; 64];
    for (lane, from) in (0..).zip(&mut from) {
        *from = source_lane(word >> 8 & 0x1ff, lane)?.map(|lane| lane as u8);
    }
    let dpp = Dpp {
        enabled: mask_of(u64::MAX, |lane| word >> (28 + lane / 16) & word >> (24 + lane / 4 % 4) & 1 != 0),
        zero_fills: word >> 19 & 1 != 0,
        reads_inactive: reader.encoding.has_long_operands && word >> 18 & 1 != 0,
        ..reading(from)
    };
    Some(Controls { dpp: Box::new(dpp), register, modifiers: word >> 20 & 15 })
}

fn reading(from: [Option<u8>; 64]) -> Dpp {
    let has_source = mask_of(u64::MAX, |lane| from[lane].is_some());
    let sources = from.iter().flatten().fold(0, |lanes, lane| lanes | 1 << lane);
    Dpp {
        from: from.map(Option::unwrap_or_default),
        has_source,
        sources,
        enabled: u64::MAX,
        zero_fills: true,
        reads_inactive: false,
    }
}

/// The lane that `lane` reads, if it has one. The outer `None` is for a control that does not exist.
fn source_lane(control: u32, lane: u32) -> Option<Option<u32>> {
    let (row, column, count) = (lane & !15, lane % 16, control % 16);
    Some(match control {
        0x000..=0x0ff => Some(lane & !3 | control >> (lane % 4 * 2) & 3), // quad_perm
        0x101..=0x10f => (column + count < 16).then_some(lane + count),   // row_shl
        0x111..=0x11f => (column >= count).then(|| lane - count),         // row_shr
        0x121..=0x12f => Some(row + (column + 16 - count) % 16),          // row_ror
        0x130 => (lane < 63).then_some(lane + 1),                         // wave_shl
        0x134 => Some((lane + 1) % 64),                                   // wave_rol
        0x138 => lane.checked_sub(1),                                     // wave_shr
        0x13c => Some((lane + 63) % 64),                                  // wave_ror
        0x140 => Some(lane ^ 15),                                         // row_mirror
        0x141 => Some(lane ^ 7),                                          // row_half_mirror
        0x142 => row.checked_sub(1),                                      // row_bcast:15
        0x143 => (lane >= 32).then_some(31),                              // row_bcast:31
        0x150..=0x15f => Some(row + count),                               // row_share, row_newbcast
        0x160..=0x16f => Some(lane ^ count),                              // row_xmask
        _ => return None,
    })
}
