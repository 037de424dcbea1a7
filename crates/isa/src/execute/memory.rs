//! Loads, stores and atomics: works out each lane's address and the memory that it means.

use std::sync::{Mutex, PoisonError};

use super::spaces::{Lds, PaddedLds, Scratch};
use super::transfer::{Transfer, kept};
use super::{COST_OF_POLLING, Machine, Outcome, cross_lane};
use crate::instruction::{Action, Address, M0, Memory, Onward, Operand, STAGING};
use crate::wave::{Wave, join, lanes, low_bits, mask_of};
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
        let active = wave.exec();
        if active == 0 {
            return Ok(());
        }
        if memory.polls {
            self.budget -= COST_OF_POLLING;
        }
        let mut addresses = [0; 64];
        locate(memory.address, wave, &mut addresses[..wave.size]);
        let transfer = Transfer {
            addresses: &addresses,
            offset: memory.offset.into(),
            active,
            action: memory.action,
            size: memory.size.into(),
            data: memory.data.map(usize::from),
            result: memory.result.map(usize::from),
            is_coherent: memory.is_coherent,
        };
        match memory.address {
            Address::Global { .. } => self.global(&transfer, wave)?,
            Address::Scratch { .. } => self.scratch(&transfer, wave)?,
            Address::Buffer { resource, .. } if is_scratch(resource, wave) => self.scratch(&transfer, wave)?,
            Address::Buffer { resource, index, base, .. } => self.buffer(transfer, resource, index, base, wave)?,
            Address::Lds(_) => {
                self.shared(&transfer, lds, wave)?;
                if let Some(offset) = memory.second_offset {
                    let result = transfer.result.map(|result| result + transfer.size / 4);
                    let second = Transfer { offset: offset.into(), data: [transfer.data[1]; 2], result, ..transfer };
                    self.shared(&second, lds, wave)?;
                }
            }
            Address::Flat(_) => {
                let within = |aperture: u64| mask_of(active, |lane| transfer.address(lane) >> 32 == aperture >> 32);
                let is_all_global = addresses.iter().fold(0, |all, address| all | address) < LDS_APERTURE;
                let [shared, private] =
                    if is_all_global { [0; 2] } else { [LDS_APERTURE, SCRATCH_APERTURE].map(within) };
                self.shared(&Transfer { active: shared, ..transfer }, lds, wave)?;
                self.scratch(&Transfer { active: private, ..transfer }, wave)?;
                self.global(&Transfer { active: active & !shared & !private, ..transfer }, wave)?;
            }
        }
        memory.onward.map_or(Ok(()), |onward| self.pass_on(onward, &transfer, wave, lds))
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

    #[inline(never)]
    fn pass_on(&mut self, onward: Onward, load: &Transfer, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
        let dwords = load.size.div_ceil(4);
        let Onward::Transpose { bits, lanes } = onward else {
            let (start, step) = (u64::from(wave.sgpr(M0)) & low_bits(18), 4 * dwords.next_power_of_two() as u64);
            let addresses = &std::array::from_fn(|lane| start + step * lane as u64);
            let (action, data) = (Action::Store { high: false }, [STAGING.into(); 2]);
            let store =
                Transfer { addresses, action, size: 4 * dwords, data, result: None, is_coherent: false, ..*load };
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

    fn scratch(&mut self, transfer: &Transfer, wave: &mut Wave) -> Outcome {
        self.observe(Area::Scratch, transfer, wave, &mut []);
        let (limit, size) = (self.scratch_size, wave.size);
        transfer.run(&mut Scratch { rows: &mut wave.scratch, limit, size, fill: POISON }, &mut wave.vgprs)
    }

    /// A buffer checks its own range, a dword at a time: what lies outside reads as zero, and is not written.
    #[inline(always)]
    fn buffer(&mut self, whole: Transfer, resource: u8, index: Option<u16>, base: Operand, wave: &mut Wave) -> Outcome {
        let start = (wave.pair(resource) & low_bits(48)) + (wave.scalar(base) & low_bits(32));
        let records = u64::from(wave.sgpr(resource + 2));
        let indexes = index.filter(|_| stride(resource, wave) != 0).map(|index| *wave.vgpr(index));
        let is_inside =
            |address: &u64| address.wrapping_add_signed(whole.offset) - start + whole.size as u64 <= records;
        if indexes.is_none() && whole.addresses[..wave.size].iter().fold(true, |all, address| all & is_inside(address))
        {
            return self.global(&whole, wave);
        }
        let left = if let Action::Load { half: Some(half), .. } = whole.action { kept(half) } else { 0 };
        let size = if matches!(whole.action, Action::Atomic(_)) { whole.size } else { whole.size.min(4) };
        for dword in 0..whole.size / size {
            let part = Transfer {
                offset: whole.offset + 4 * dword as i64,
                size,
                data: whole.data.map(|data| data + dword),
                result: whole.result.map(|result| result + dword),
                ..whole
            };
            let active = mask_of(whole.active, |lane| match &indexes {
                Some(indexes) => u64::from(indexes[lane]) < records,
                None => part.address(lane) - start + size as u64 <= records,
            });
            self.global(&Transfer { active, ..part }, wave)?;
            for register in part.result.iter().flat_map(|&result| result..result + size.div_ceil(4)) {
                lanes(whole.active & !active).for_each(|lane| wave.vgprs[register][lane] &= left);
            }
        }
        Ok(())
    }
}

fn is_scratch(resource: u8, wave: &Wave) -> bool {
    wave.sgpr(resource + 3) & ADDS_LANE_ID != 0
}

fn stride(resource: u8, wave: &Wave) -> u64 {
    u64::from(wave.sgpr(resource + 1) >> 16 & 0x3fff)
}

/// Each lane's address, before the instruction's offset.
#[inline(always)]
fn locate(address: Address, wave: &Wave, addresses: &mut [u64]) {
    let mut from = |base: u64, offsets: Option<u16>| {
        let offsets = offsets.map_or(&[0; 64], |register| wave.vgpr(register));
        addresses.iter_mut().zip(offsets).for_each(|(address, &offset)| *address = base.wrapping_add(offset.into()));
    };
    match address {
        Address::Lds(vector) => from(0, Some(vector)),
        Address::Global { vector, base: Some(base) } => from(wave.pair(base), Some(vector)),
        Address::Scratch { vector, base } => from(base.map_or(0, |base| wave.sgpr(base).into()), vector),
        Address::Flat(vector) | Address::Global { vector, base: None } => {
            let halves = wave.vgpr(vector).iter().zip(wave.vgpr(vector + 1));
            addresses.iter_mut().zip(halves).for_each(|(address, (&low, &high))| *address = join(low, high));
        }
        Address::Buffer { resource, index, offset, base } => {
            let start = (wave.pair(resource) & low_bits(48)) + (wave.scalar(base) & low_bits(32));
            // The scalar part of a scratch address counts the bytes of all lanes.
            from(if is_scratch(resource, wave) { start / wave.size as u64 } else { start }, offset);
            for (address, &index) in addresses.iter_mut().zip(index.map_or(&[][..], |index| wave.vgpr(index))) {
                *address += stride(resource, wave) * u64::from(index);
            }
        }
    }
}
