//! Loads, stores and atomics: works out each lane's address and the memory that it means.

use std::sync::{Mutex, PoisonError};

use super::spaces::{Lds, PaddedLds, Scratch};
use super::transfer::{Transfer, kept};
use super::{COST_OF_POLLING, Machine, Outcome, cross_lane};
use crate::instruction::{Action, Address, M0, Memory, Onward, STAGING};
use crate::simd::{expand, for_each_processor, mask_where};
use crate::wave::{Row, Wave, join, low_bits};
use crate::{LDS_APERTURE, POISON, SCRATCH_APERTURE};

/// In the last word of a buffer resource: each lane has memory of its own.
const ADDS_LANE_ID: u32 = 1 << 23;
/// The buffer resource through which gfx90a reaches scratch memory.
pub const SCRATCH_RESOURCE: [u32; 4] = [0, 1 << 31, u32::MAX, ADDS_LANE_ID];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Global,
    Lds,
    Scratch,
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn access(&mut self, memory: &Memory, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
        // A function of its own, so that the interpreter's loop keeps its values in the processor's registers.
        for_each_processor! {
            #[inline(never)]
            fn access(machine: &mut Machine, memory: &Memory, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
                machine.access_inline(memory, wave, lds)
            }
        }
        access(self, memory, wave, lds)
    }

    #[inline(always)]
    fn access_inline(&mut self, memory: &Memory, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
        let active = wave.exec();
        if active == 0 {
            return Ok(());
        }
        if memory.polls {
            self.budget -= COST_OF_POLLING;
        }
        let (base, offsets) = locate(memory.address, wave);
        let transfer = Transfer {
            base: base.wrapping_add_signed(memory.offset.into()),
            offsets: &offsets.0,
            active,
            action: memory.action,
            size: memory.size.into(),
            data: [memory.data[0].into(), memory.data[1].into()],
            result: memory.result.map(usize::from),
            is_coherent: memory.is_coherent,
        };
        match memory.address {
            Address::Global { base: Some(_), .. } => self.global(&transfer, wave)?,
            Address::Scratch { .. } => self.scratch(&transfer, wave)?,
            Address::Buffer { resource, .. } if is_scratch(resource, wave) => self.scratch(&transfer, wave)?,
            Address::Buffer { resource, index, base, .. } => {
                // The scalar offset counts toward the range, whatever the manuals say. rocBLAS's kernels rely on that.
                let offset = (memory.offset as u32).saturating_add(wave.scalar(base) as u32);
                self.buffer(&transfer, offset, resource, index, wave)?
            }
            Address::Lds(_) => {
                self.shared(&transfer, lds, wave)?;
                if let Some(offset) = memory.second_offset {
                    let result = transfer.result.map(|result| result + transfer.size / 4);
                    let second = Transfer { base: offset as u64, data: [transfer.data[1]; 2], result, ..transfer };
                    self.shared(&second, lds, wave)?;
                }
            }
            Address::Flat(vector) | Address::Global { vector, base: None } => {
                // The lanes nearly always agree in the high halves of their addresses.
                let (high_halves, mut left) = (Row(*wave.vgpr(vector + 1)), active);
                while left != 0 {
                    let high = high_halves.0[left.trailing_zeros() as usize % 64];
                    let is_alike = high_halves.0[..wave.size].iter().fold(0, |odd, other| odd | other ^ high) == 0;
                    let active = if is_alike { left } else { left & mask_where(&high_halves.0, |other| other == high) };
                    let part = Transfer { base: transfer.base.wrapping_add(join(0, high)), active, ..transfer };
                    match (memory.address, join(0, high)) {
                        (Address::Flat(_), LDS_APERTURE) => self.shared(&part, lds, wave)?,
                        (Address::Flat(_), SCRATCH_APERTURE) => self.scratch(&part, wave)?,
                        _ => self.global(&part, wave)?,
                    }
                    left &= !active;
                }
            }
        }
        match memory.onward {
            Some(onward) => self.pass_on(onward, &Transfer { base: memory.offset as u64, ..transfer }, wave, lds),
            None => Ok(()),
        }
    }

    /// The one place at which the detectors see memory. The access follows, unless it faults.
    #[inline(always)]
    pub(super) fn observe(&mut self, area: Area, transfer: &Transfer, wave: &Wave, lds: &mut [u8]) {
        if let Some(checker) = &mut self.checker
            && transfer.active != 0
        {
            checker.observe(area, transfer, wave, lds, &mut self.global);
        }
    }

    #[inline(always)]
    fn global(&mut self, transfer: &Transfer, wave: &mut Wave) -> Outcome {
        // rocPRIM counts on such an access being one step, which matters when blocks run on several threads.
        static WIDEST: Mutex<()> = Mutex::new(());
        let is_widest = transfer.is_coherent && transfer.size == 16;
        let _alone = is_widest.then(|| WIDEST.lock().unwrap_or_else(PoisonError::into_inner));
        self.observe(Area::Global, transfer, wave, &mut []);
        transfer.run(&mut self.global, &mut wave.vgprs)
    }

    /// The base of `load` is the instruction's own offset.
    #[inline(never)]
    fn pass_on(&mut self, onward: Onward, load: &Transfer, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
        let dwords = load.size.div_ceil(4);
        let Onward::Transpose { bits, lanes } = onward else {
            let (base, step) =
                (load.base.wrapping_add(u64::from(wave.sgpr(M0)) & low_bits(18)), 4 * dwords.next_power_of_two());
            let offsets = &std::array::from_fn(|lane| (step * lane) as u32);
            let (action, data) = (Action::Store { high: false }, [STAGING.into(); 2]);
            let store =
                Transfer { base, offsets, action, size: 4 * dwords, data, result: None, is_coherent: false, ..*load };
            return self.shared(&store, lds, wave);
        };
        let registers = load.result.map_or(0..0, |first| first..first + dwords);
        if let Some(checker) = &mut self.checker {
            checker.transposed(registers.clone(), bits, lanes);
        }
        cross_lane::transpose(&mut wave.vgprs[registers], bits, lanes);
        Ok(())
    }

    /// Hardware reads zeros past the block's LDS, and AMD's own libraries rely on it.
    #[inline(always)]
    fn shared(&mut self, transfer: &Transfer, lds: &mut [u8], wave: &mut Wave) -> Outcome {
        self.observe(Area::Lds, transfer, wave, lds);
        match transfer.run(&mut Lds(lds), &mut wave.vgprs) {
            Err(stop) if matches!(transfer.action, Action::Load { .. }) => {
                if !std::mem::replace(&mut self.has_overread, true) {
                    self.overread = Some((stop, wave.pc));
                }
                transfer.run(&mut PaddedLds(Lds(lds)), &mut wave.vgprs)
            }
            outcome => outcome,
        }
    }

    #[inline(always)]
    fn scratch(&mut self, transfer: &Transfer, wave: &mut Wave) -> Outcome {
        self.observe(Area::Scratch, transfer, wave, &mut []);
        let (limit, size) = (self.scratch_size, wave.size);
        transfer.run(&mut Scratch { rows: &mut wave.scratch, limit, size, fill: POISON }, &mut wave.vgprs)
    }

    /// A buffer checks its own range, a dword at a time: what lies outside reads as zero, and is not written.
    #[inline(always)]
    fn buffer(&mut self, whole: &Transfer, offset: u32, resource: u8, index: Option<u16>, wave: &mut Wave) -> Outcome {
        let records = wave.sgpr(resource + 2);
        let limits = Limits { records, offset, indexes: index.filter(|_| stride(resource, wave) != 0) };
        let inside = limits.reaching(whole, whole.size, wave);
        if inside == whole.active {
            return self.global(whole, wave);
        }
        let left = if let Action::Load { half: Some(half), .. } = whole.action { kept(half) } else { 0 };
        // A transfer is cut into dwords only where some lane straddles the end.
        let is_whole =
            matches!(whole.action, Action::Atomic(_)) || limits.reaching(whole, whole.size.min(4), wave) == inside;
        let size = if is_whole { whole.size } else { 4 };
        for dword in 0..whole.size / size {
            let active = if is_whole { inside } else { limits.reaching(whole, 4 * dword + 4, wave) };
            let (base, result) = (whole.base + 4 * dword as u64, whole.result.map(|result| result + dword));
            self.global(
                &Transfer { base, active, size, data: whole.data.map(|data| data + dword), result, ..*whole },
                wave,
            )?;
            let mut outside = [0; 64];
            expand(whole.active & !active, &mut outside);
            for register in result.map_or(0..0, |first| first..first + size.div_ceil(4)) {
                wave.vgprs[register].iter_mut().zip(&outside).for_each(|(word, outside)| *word &= left | !outside);
            }
        }
        Ok(())
    }
}

/// A buffer's size, in bytes or else in records, and the offset into it that all lanes share.
struct Limits {
    records: u32,
    offset: u32,
    indexes: Option<u16>,
}

impl Limits {
    /// The lanes that can reach this many bytes past their offset.
    #[inline(always)]
    fn reaching(&self, transfer: &Transfer, bytes: usize, wave: &Wave) -> u64 {
        match (self.indexes, self.records.checked_sub(self.offset.saturating_add(bytes as u32))) {
            (Some(indexes), _) => transfer.active & mask_where(wave.vgpr(indexes), |index| index < self.records),
            (None, Some(last)) => transfer.active & mask_where(transfer.offsets, |offset| offset <= last),
            (None, None) => 0,
        }
    }
}

fn is_scratch(resource: u8, wave: &Wave) -> bool {
    wave.sgpr(resource + 3) & ADDS_LANE_ID != 0
}

fn stride(resource: u8, wave: &Wave) -> u32 {
    wave.sgpr(resource + 1) >> 16 & 0x3fff
}

/// The base and each lane's offset, without the instruction's own. Of a 64-bit address, this is only the low half.
#[inline(always)]
fn locate(address: Address, wave: &Wave) -> (u64, Row) {
    let (base, vector) = match address {
        Address::Lds(vector) | Address::Flat(vector) | Address::Global { vector, base: None } => (0, Some(vector)),
        Address::Global { vector, base: Some(base) } => (wave.pair(base), Some(vector)),
        Address::Scratch { vector, base } => (base.map_or(0, |base| wave.sgpr(base).into()), vector),
        Address::Buffer { resource, offset, base, .. } => {
            let start = (wave.pair(resource) & low_bits(48)) + (wave.scalar(base) & low_bits(32));
            // The scalar part of a scratch address counts the bytes of all lanes.
            (if is_scratch(resource, wave) { start / wave.size as u64 } else { start }, offset)
        }
    };
    let mut offsets = Row(*vector.map_or(&[0; 64], |register| wave.vgpr(register)));
    if let Address::Buffer { resource, index: Some(index), .. } = address {
        for (offset, index) in offsets.0.iter_mut().zip(wave.vgpr(index)) {
            *offset = offset.wrapping_add(index.wrapping_mul(stride(resource, wave)));
        }
    }
    (base, offsets)
}
