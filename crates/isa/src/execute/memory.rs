//! Loads, stores and atomics: works out each lane's address and the memory that it means, then moves the data.

use super::spaces::{Lds, PaddedLds, Scratch, Space};
use super::{COST_OF_POLLING, Machine, Outcome, Stop};
use crate::instruction::{Action, Address, Field, Memory, Operand, Rest};
use crate::ops::Update;
use crate::wave::{Lanes, Wave, join, lanes, low_bits, mask_of, sign_extend};
use crate::{Access, LDS_APERTURE, SCRATCH_APERTURE};

/// In the last word of a buffer resource: each lane has memory of its own.
const ADDS_LANE_ID: u32 = 1 << 23;
/// The buffer resource through which gfx90a reaches scratch memory.
pub const SCRATCH_RESOURCE: [u32; 4] = [0, 1 << 31, u32::MAX, ADDS_LANE_ID];

type Addresses = [u64; 64];

/// One access by some lanes: a whole instruction, or one of its parts.
#[derive(Clone, Copy)]
struct Transfer<'a> {
    addresses: &'a Addresses,
    offset: i64,
    active: u64,
    action: Action,
    size: usize,
    data: [usize; 2],
    result: Option<usize>,
}

impl Machine<'_> {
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
        };
        match memory.address {
            Address::Global { .. } => transfer.run(&mut self.global, &mut wave.vgprs),
            Address::Scratch { .. } => self.scratch(transfer, wave),
            Address::Buffer { resource, .. } if is_scratch(resource, wave) => self.scratch(transfer, wave),
            Address::Buffer { resource, index, base, .. } => self.buffer(transfer, resource, index, base, wave),
            Address::Lds(_) => {
                self.shared(transfer, lds, wave)?;
                let Some(offset) = memory.second_offset else { return Ok(()) };
                let result = transfer.result.map(|result| result + transfer.size / 4);
                let second = Transfer { offset: offset.into(), data: [transfer.data[1]; 2], result, ..transfer };
                self.shared(second, lds, wave)
            }
            Address::Flat(_) => {
                let within = |aperture: u64| mask_of(active, |lane| transfer.address(lane) >> 32 == aperture >> 32);
                let (shared, private) = (within(LDS_APERTURE), within(SCRATCH_APERTURE));
                self.shared(Transfer { active: shared, ..transfer }, lds, wave)?;
                self.scratch(Transfer { active: private, ..transfer }, wave)?;
                Transfer { active: active & !shared & !private, ..transfer }.run(&mut self.global, &mut wave.vgprs)
            }
        }
    }

    /// Hardware reads zeros past the block's LDS, and AMD's own libraries rely on it.
    #[inline(always)]
    fn shared(&mut self, transfer: Transfer, lds: &mut [u8], wave: &mut Wave) -> Outcome {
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

    fn scratch(&mut self, transfer: Transfer, wave: &mut Wave) -> Outcome {
        let is_everyone = transfer.active == wave.all_lanes();
        let mut scratch = Scratch { rows: &mut wave.scratch, limit: self.scratch_size };
        // Spills and local variables are at the same offset in every lane, so whole registers can be copied.
        if is_everyone
            && transfer.addresses[..wave.size].iter().fold(0, |odd, address| odd | address ^ transfer.addresses[0]) == 0
            && let Some(start) = scratch.reach(transfer.address(0), transfer.size)
            && (start | transfer.size).is_multiple_of(4)
        {
            let rows = &mut scratch.rows[start / 4..][..transfer.size / 4];
            match (transfer.action, transfer.result) {
                (Action::Load { .. }, Some(result)) => wave.vgprs[result..][..rows.len()].copy_from_slice(rows),
                (Action::Store { .. }, _) => rows.copy_from_slice(&wave.vgprs[transfer.data[0]..][..rows.len()]),
                _ => return transfer.run(&mut scratch, &mut wave.vgprs),
            }
            return Ok(());
        }
        transfer.run(&mut scratch, &mut wave.vgprs)
    }

    /// A buffer checks its own range, a dword at a time: what lies outside reads as zero, and is not written.
    fn buffer(&mut self, whole: Transfer, resource: u8, index: Option<u16>, base: Operand, wave: &mut Wave) -> Outcome {
        let start = (wave.pair(resource) & low_bits(48)) + (wave.scalar(base) & low_bits(32));
        let records = u64::from(wave.sgpr(resource + 2));
        let indexes = index.filter(|_| stride(resource, wave) != 0).map(|index| *wave.vgpr(index));
        let is_inside =
            |address: &u64| address.wrapping_add_signed(whole.offset) - start + whole.size as u64 <= records;
        if indexes.is_none() && whole.addresses[..wave.size].iter().fold(true, |all, address| all & is_inside(address))
        {
            return whole.run(&mut self.global, &mut wave.vgprs);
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
            Transfer { active, ..part }.run(&mut self.global, &mut wave.vgprs)?;
            for register in part.result.iter().flat_map(|&result| result..result + size.div_ceil(4)) {
                lanes(whole.active & !active).for_each(|lane| wave.vgprs[register][lane] &= left);
            }
        }
        Ok(())
    }
}

/// The bits that a load into one half of a register leaves.
fn kept(half: Field) -> u32 {
    if half.rest == Rest::Keep { 0xffff_0000 >> half.shift } else { 0 }
}

fn is_scratch(resource: u8, wave: &Wave) -> bool {
    wave.sgpr(resource + 3) & ADDS_LANE_ID != 0
}

fn stride(resource: u8, wave: &Wave) -> u64 {
    u64::from(wave.sgpr(resource + 1) >> 16 & 0x3fff)
}

/// Each lane's address, before the instruction's offset.
#[inline]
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

impl Transfer<'_> {
    #[inline(always)]
    fn address(&self, lane: usize) -> u64 {
        self.addresses[lane].wrapping_add_signed(self.offset)
    }

    fn run<S: Space>(self, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
        let result = self.result.unwrap_or(0);
        let (done, access) = match self.action {
            Action::Load { signed, half } => {
                let registers = &mut vgprs[result..];
                let done = match self.size {
                    4 => self.load::<S, 1>(space, registers),
                    8 => self.load::<S, 2>(space, registers),
                    12 => self.load::<S, 3>(space, registers),
                    16 => self.load::<S, 4>(space, registers),
                    size => lanes(self.active).try_for_each(|lane| {
                        let value = space.read(lane, self.address(lane), size.min(2)).ok_or(lane)? as u64;
                        let value = if signed { sign_extend(value, 8 * size as u32) as u32 } else { value as u32 };
                        let word = &mut registers[0][lane];
                        *word = half.map_or(value, |half| *word & kept(half) | (value & 0xffff) << half.shift);
                        Ok(())
                    }),
                };
                (done, Access::Read)
            }
            Action::Store { high } => {
                let registers = &vgprs[self.data[0]..];
                let done = match self.size {
                    4 => self.store::<S, 1>(space, registers),
                    8 => self.store::<S, 2>(space, registers),
                    12 => self.store::<S, 3>(space, registers),
                    16 => self.store::<S, 4>(space, registers),
                    size => lanes(self.active).try_for_each(|lane| {
                        let value = registers[0][lane] >> (16 * u32::from(high));
                        space.write(lane, self.address(lane), size.min(2), value.into()).ok_or(lane)
                    }),
                };
                (done, Access::Write)
            }
            Action::Atomic(atomic) => {
                let is_wide = self.size == 8;
                let done = lanes(self.active).try_for_each(|lane| {
                    let [data, second] =
                        self.data.map(|at| join(vgprs[at][lane], if is_wide { vgprs[at + 1][lane] } else { 0 }));
                    let change = |old| (atomic.apply)(Update { old, data, second, is_wide });
                    let old = space.update(lane, self.address(lane), self.size, change).ok_or(lane)?;
                    for dword in 0..self.result.map_or(0, |_| self.size / 4) {
                        vgprs[result + dword][lane] = (old >> (32 * dword)) as u32;
                    }
                    Ok(())
                });
                (done, Access::Atomic)
            }
        };
        let stop = |lane| Stop { kind: space.fault(self.address(lane), self.size, access), lane: Some(lane as u32) };
        done.map_err(|lane| Box::new(stop(lane)))
    }

    /// The error is the first lane that was refused.
    #[inline(never)]
    fn load<S: Space, const DWORDS: usize>(self, space: &mut S, registers: &mut [Lanes]) -> Result<(), usize> {
        let registers = &mut registers[..DWORDS];
        // The usual case needs no search for the next lane.
        let unbroken = self.active.trailing_ones() as usize;
        for lane in 0..unbroken.min(64) {
            self.load_lane::<S, DWORDS>(space, registers, lane)?;
        }
        lanes(self.active & self.active.wrapping_add(1))
            .try_for_each(|lane| self.load_lane::<S, DWORDS>(space, registers, lane))
    }

    #[inline(always)]
    fn load_lane<S: Space, const DWORDS: usize>(
        &self,
        space: &mut S,
        registers: &mut [Lanes],
        lane: usize,
    ) -> Result<(), usize> {
        let value = space.read(lane, self.address(lane), 4 * DWORDS).ok_or(lane)?;
        for (dword, register) in registers[..DWORDS].iter_mut().enumerate() {
            register[lane] = (value >> (32 * dword)) as u32;
        }
        Ok(())
    }

    #[inline(never)]
    fn store<S: Space, const DWORDS: usize>(self, space: &mut S, registers: &[Lanes]) -> Result<(), usize> {
        let registers = &registers[..DWORDS];
        let mut left = self.active;
        if S::PREFERS_WORDS && DWORDS == 1 {
            for lane in lanes(left & left >> 1 & 0x5555_5555_5555_5555) {
                let (address, next) = (self.address(lane), lane | 1);
                let both = join(registers[0][lane], registers[0][next]).into();
                if address.is_multiple_of(8)
                    && self.address(next) == address + 4
                    && space.write(lane, address, 8, both).is_some()
                {
                    left &= !(3 << lane);
                }
            }
        }
        for lane in lanes(left) {
            let value = registers.iter().rev().fold(0, |value, register| value << 32 | u128::from(register[lane]));
            space.write(lane, self.address(lane), 4 * DWORDS, value).ok_or(lane)?;
        }
        Ok(())
    }
}
