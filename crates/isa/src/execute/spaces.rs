//! What each kind of memory offers, and the two kinds that a block has to itself. Each checks every access.

use std::cell::Cell;

use super::transfer::Transfer;
use super::whole_wave::{gather, scatter};
use crate::simd::mask_where;
use crate::wave::{Lanes, lanes, low_bits};
use crate::{Access, FaultKind};

/// Sizes are in bytes, up to 16. `None` is a refusal, which `fault` explains.
pub trait Space {
    fn read(&mut self, lane: usize, address: u64, size: usize) -> Option<u128>;
    fn write(&mut self, lane: usize, address: u64, size: usize, value: u128) -> Option<()>;
    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind;

    /// A quicker way for all active lanes at once. After `None` they are done one by one.
    #[inline(always)]
    fn load_wave<const DWORDS: usize>(&mut self, _: &Transfer, _: &mut [Lanes; DWORDS]) -> Option<()> {
        None
    }

    #[inline(always)]
    fn store_wave<const DWORDS: usize>(&mut self, _: &Transfer, _: &[Lanes; DWORDS]) -> Option<()> {
        None
    }

    /// Changes 4 or 8 bytes in one step, and returns what they were.
    fn update(&mut self, lane: usize, address: u64, size: usize, change: impl Fn(u64) -> u64) -> Option<u64> {
        let old = self.read(lane, address, size)? as u64;
        self.write(lane, address, size, change(old).into())?;
        Some(old)
    }
}

pub struct Lds<'a>(pub &'a mut [u8]);

impl Lds<'_> {
    #[inline(always)]
    fn dwords(&mut self) -> &[Cell<u32>] {
        let whole = self.0.len() & !3;
        Cell::from_mut(bytemuck::try_cast_slice_mut(&mut self.0[..whole]).unwrap_or_default()).as_slice_of_cells()
    }

    /// Compilers may widen a load of the last variable as far as its alignment.
    #[cold]
    fn read_widened(&self, start: usize, size: usize) -> Option<u128> {
        let rest = self.0.get(start..).filter(|rest| !rest.is_empty() && start.is_multiple_of(size))?;
        Some(rest.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte)))
    }
}

/// LDS with zeros after its end.
pub struct PaddedLds<'a>(pub Lds<'a>);

impl Space for PaddedLds<'_> {
    fn read(&mut self, _: usize, address: u64, size: usize) -> Option<u128> {
        let rest = self.0.0.get(address as u32 as usize..).unwrap_or_default();
        Some(rest.iter().take(size).rev().fold(0, |value, &byte| value << 8 | u128::from(byte)))
    }

    fn write(&mut self, lane: usize, address: u64, size: usize, value: u128) -> Option<()> {
        self.0.write(lane, address, size, value)
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        self.0.fault(address, size, access)
    }
}

impl Space for Lds<'_> {
    #[inline(always)]
    fn load_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &mut [Lanes; DWORDS]) -> Option<()> {
        gather(transfer, transfer.base as u32, self.dwords(), registers)
    }

    #[inline(always)]
    fn store_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &[Lanes; DWORDS]) -> Option<()> {
        scatter(transfer, transfer.base as u32, self.dwords(), registers)
    }

    #[inline(always)]
    fn read(&mut self, _: usize, address: u64, size: usize) -> Option<u128> {
        let (start, mut bytes) = (address as u32 as usize, [0; 16]);
        let Some(found) = self.0.get(start..start + size) else { return self.read_widened(start, size) };
        bytes[..size].copy_from_slice(found);
        Some(u128::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn write(&mut self, _: usize, address: u64, size: usize, value: u128) -> Option<()> {
        let start = address as u32 as usize;
        self.0.get_mut(start..start + size)?.copy_from_slice(&value.to_le_bytes()[..size]);
        Some(())
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        FaultKind::LdsOverrun { offset: address as u32, size: size as u32, access, limit: self.0.len() as u32 }
    }
}

pub struct Scratch<'a> {
    pub rows: &'a mut Vec<Lanes>,
    pub limit: u32,
    /// The wave's lanes.
    pub size: usize,
    /// What a dword holds before it is written.
    pub fill: u32,
}

impl Scratch<'_> {
    /// The offset that an address stands for, once there is memory behind it.
    #[inline(always)]
    fn reach(&mut self, address: u64, size: usize) -> Option<usize> {
        let start = address as u32 as usize;
        if start + size > self.limit as usize {
            return None;
        }
        if self.rows.len() * 4 < start + size {
            self.rows.resize((start + size).div_ceil(4), [self.fill; 64]);
        }
        Some(start)
    }

    /// Spills and local variables are at the same offset in every lane, so whole registers can be copied.
    #[inline(always)]
    fn common_rows<const DWORDS: usize>(&mut self, transfer: &Transfer) -> Option<&mut [Lanes; DWORDS]> {
        let odd = mask_where(transfer.offsets, |offset| offset != transfer.offsets[0]) & transfer.active;
        let start = self.reach(transfer.address(0), 4 * DWORDS).filter(|start| odd == 0 && start.is_multiple_of(4))?;
        self.rows[start / 4..].first_chunk_mut()
    }
}

#[inline(always)]
fn copy_lanes<const DWORDS: usize>(to: &mut [Lanes; DWORDS], from: &[Lanes; DWORDS], active: u64, size: usize) {
    if active == low_bits(size as u32) {
        *to = *from;
    } else {
        lanes(active).for_each(|lane| (0..DWORDS).for_each(|dword| to[dword][lane] = from[dword][lane]));
    }
}

impl Space for Scratch<'_> {
    #[inline(always)]
    fn load_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &mut [Lanes; DWORDS]) -> Option<()> {
        let size = self.size;
        self.common_rows(transfer).map(|rows| copy_lanes(registers, rows, transfer.active, size))
    }

    #[inline(always)]
    fn store_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &[Lanes; DWORDS]) -> Option<()> {
        let size = self.size;
        self.common_rows(transfer).map(|rows| copy_lanes(rows, registers, transfer.active, size))
    }

    #[inline(always)]
    fn read(&mut self, lane: usize, address: u64, size: usize) -> Option<u128> {
        let start = self.reach(address, size)?;
        Some(if (start | size).is_multiple_of(4) {
            (0..size / 4).fold(0, |value, at| value | u128::from(self.rows[start / 4 + at][lane]) << (32 * at))
        } else {
            let byte = |at: usize| self.rows[at / 4][lane].to_le_bytes()[at % 4];
            (0..size).fold(0, |value, at| value | u128::from(byte(start + at)) << (8 * at))
        })
    }

    #[inline(always)]
    fn write(&mut self, lane: usize, address: u64, size: usize, value: u128) -> Option<()> {
        let start = self.reach(address, size)?;
        if (start | size).is_multiple_of(4) {
            (0..size / 4).for_each(|at| self.rows[start / 4 + at][lane] = (value >> (32 * at)) as u32);
        } else {
            for (at, byte) in (start..start + size).zip(value.to_le_bytes()) {
                let (word, shift) = (&mut self.rows[at / 4][lane], at % 4 * 8);
                *word = *word & !(0xff << shift) | u32::from(byte) << shift;
            }
        }
        Some(())
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        FaultKind::ScratchOverrun { offset: address as u32, size: size as u32, access, limit: self.limit }
    }
}
