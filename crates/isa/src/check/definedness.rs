//! Uninitialized values in memory.
//!
//! As in Memcheck (Seward and Nethercote, 2005), each bit has a shadow that says whether it is undefined. Loads and stores
//! move the shadows with the data, and [`registers`](super::registers) follows them through computations. A value is
//! reported only where it matters: in a branch, an address or an atomic update, or when something that was computed from
//! it is stored to global memory. A plain copy is never reported.
//!
//! The host writes global memory unseen. So a byte there is undefined only if no kernel has written it, and its dword
//! still holds the poison.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::finding::{Findings, Location};
use super::shadow::{Origin, Shadow, sgprs, vgprs};
use crate::execute::spaces::{Lds, Scratch, Space};
use crate::execute::{Area, Global, Transfer};
use crate::instruction::{Action, STAGING, ScalarLoad};
use crate::ops::Purpose;
use crate::wave::{Lanes, lanes, low_bits, mask_of};
use crate::{Access, FaultKind, POISON};

/// AMD's libraries read here on purpose, for the zeros. It is beyond any GPU's LDS, and no negative index.
const ZEROS_ON_PURPOSE: std::ops::Range<u32> = 1 << 20..1 << 31;
/// Registers of the shadow that no instruction uses: for an atomic's old value, and one pair that stays defined.
const OLD: usize = STAGING as usize + 4;
const DEFINED: usize = OLD + 2;

#[derive(Default)]
pub struct BlockMemory {
    lds: Vec<u8>,
    /// For what was stored there, by dword.
    origins: FxHashMap<u32, Origin>,
}

impl BlockMemory {
    pub fn start(&mut self, lds_bytes: usize) {
        self.lds.clear();
        self.lds.resize(lds_bytes, u8::MAX);
        self.origins.clear();
    }
}

pub struct Observer<'a, 'm> {
    pub area: Area,
    pub pc: u64,
    pub shadow: &'a mut Shadow,
    pub memory: &'a mut BlockMemory,
    pub global: &'a mut Global<'m>,
    pub scratch_size: u32,
    pub findings: &'a mut Findings,
}

impl Observer<'_, '_> {
    pub fn observe(&mut self, transfer: &Transfer) {
        let dwords = transfer.size.div_ceil(4);
        let atomic = match transfer.action {
            Action::Load { .. } => return self.load(transfer),
            Action::Store { high } => return self.store(transfer, high),
            Action::Atomic(atomic) => atomic,
        };
        let load = Transfer { action: Action::Load { signed: false, half: None }, result: Some(OLD), ..*transfer };
        let store = Transfer { action: Action::Store { high: false }, ..*transfer };
        if atomic.purpose == Purpose::Swap {
            self.load(&load);
            self.store(&store, false);
            if let (Some(result), Some(origin)) = (transfer.result, self.shadow.origin(vgprs(OLD, dwords))) {
                for (lane, dword) in lanes(transfer.active).flat_map(|lane| (0..dwords).map(move |it| (lane, it))) {
                    self.shadow.bits.vgprs[result + dword][lane] = self.shadow.bits.vgprs[OLD + dword][lane];
                }
                self.shadow.settle(vgprs(result, dwords), Some(origin));
            }
        } else {
            self.load(&load);
            // Atomics on narrower types swap a whole dword, of which the rest may be undefined.
            let whole = mask_of(transfer.active, |lane| self.shadow.bits.vgprs[OLD][lane] == u32::MAX);
            let data = if atomic.purpose == Purpose::CompareAndSwap { 0 } else { transfer.active };
            let used = [(OLD, whole), (transfer.data[0], data)]
                .map(|(first, lanes)| self.shadow.undefined(vgprs(first, dwords), lanes, u32::MAX));
            for (lane, origin) in used.into_iter().flatten() {
                origin.report("is used in an atomic update", self.pc, Some(lane), self.findings);
            }
            self.store(&Transfer { data: [DEFINED; 2], ..store }, false);
            transfer
                .result
                .into_iter()
                .for_each(|result| self.shadow.define(vgprs(result, dwords), transfer.active, 0));
        }
        self.shadow.define(vgprs(OLD, dwords), u64::MAX, 0);
    }

    /// An access that fails here faults as it is made, but for a read past LDS.
    fn move_bits(&mut self, transfer: &Transfer) {
        let (bits, limit) = (&mut self.shadow.bits, self.scratch_size);
        let _ = match self.area {
            Area::Global => transfer.run(&mut GlobalShadow(self.global), &mut bits.vgprs),
            Area::Scratch => transfer
                .run(&mut Scratch { rows: &mut bits.scratch, limit, size: bits.size, fill: u32::MAX }, &mut bits.vgprs),
            Area::Lds => transfer
                .run(&mut Lds(&mut self.memory.lds), &mut bits.vgprs)
                .or_else(|_| transfer.run(&mut PastLds(Lds(&mut self.memory.lds)), &mut bits.vgprs)),
        };
    }

    fn stored_origins(&mut self) -> Option<&mut FxHashMap<u32, Origin>> {
        match self.area {
            Area::Global => None,
            Area::Lds => Some(&mut self.memory.origins),
            Area::Scratch => Some(&mut self.shadow.stack_origins),
        }
    }

    fn load(&mut self, transfer: &Transfer) {
        self.move_bits(transfer);
        for (dword, register) in (0..transfer.size.div_ceil(4)).zip(transfer.result.unwrap_or(0)..) {
            let bits = &self.shadow.bits.vgprs[register];
            let is_any_undefined = bits.iter().fold(0, |all, word| all | word) != 0;
            let lane = lanes(if is_any_undefined { transfer.active } else { 0 }).find(|&lane| bits[lane] != 0);
            let origin = lane.map(|lane| self.origin(transfer.address(lane).wrapping_add(4 * dword as u64)));
            self.shadow.settle(vgprs(register, 1_u8), origin);
        }
    }

    fn origin(&mut self, address: u64) -> Origin {
        let (read, offset) = (self.pc, address as u32);
        if self.area == Area::Lds && offset as usize >= self.memory.lds.len() {
            // It is zero, and so cannot be followed through global memory.
            return Origin { memory: Location::PastLds(offset), read, computed: Some(read) };
        }
        let stored = self.stored_origins().and_then(|origins| origins.get(&(offset / 4)).copied());
        stored.unwrap_or(Origin { memory: Location::of(self.area, address), read, computed: None })
    }

    fn store(&mut self, transfer: &Transfer, high: bool) {
        self.move_bits(transfer);
        let stored_bits = (low_bits(8 * transfer.size.min(4) as u32) as u32) << (16 * u32::from(high));
        for (dword, register) in (0..transfer.size.div_ceil(4)).zip(transfer.data[0]..) {
            let Some((lane, origin)) = self.shadow.undefined(vgprs(register, 1_u8), transfer.active, stored_bits)
            else {
                continue;
            };
            let undefined = mask_of(transfer.active, |lane| self.shadow.bits.vgprs[register][lane] & stored_bits != 0);
            match self.stored_origins() {
                Some(origins) => origins
                    .extend(lanes(undefined).map(|lane| (transfer.address(lane) as u32 / 4 + dword as u32, origin))),
                None if origin.computed.is_none() => {}
                None => {
                    origin.report("goes into a result", self.pc, Some(lane), self.findings);
                    // It has been reported, and whatever reads it next is not at fault.
                    let (base, size) = (transfer.base.wrapping_add(4 * dword as u64), transfer.size.min(4));
                    self.move_bits(&Transfer { base, size, data: [DEFINED; 2], ..*transfer });
                }
            }
        }
    }
}

pub fn load_scalars(load: &ScalarLoad, address: u64, pc: u64, shadow: &mut Shadow, global: &mut Global) {
    for (dword, register) in (0..).zip(sgprs(load.destination, load.dwords())) {
        let address = address.wrapping_add(4 * dword);
        let bits = GlobalShadow(global).read(0, address, load.bytes.min(4).into());
        shadow.bits.sgprs[register] = bits.unwrap_or(0) as u32;
        shadow.settle(
            register..register + 1,
            Some(Origin { memory: Location::Global(address), read: pc, computed: None }),
        );
    }
}

/// The shadow of LDS, and of what lies beyond it.
struct PastLds<'a>(Lds<'a>);

impl Space for PastLds<'_> {
    fn read(&mut self, lane: usize, address: u64, size: usize) -> Option<u128> {
        let beyond = if ZEROS_ON_PURPOSE.contains(&(address as u32)) { 0 } else { u8::MAX };
        let mut byte = |at: usize| self.0.read(lane, address.wrapping_add(at as u64), 1).unwrap_or(beyond.into());
        Some((0..size).fold(0, |bits, at| bits | byte(at) << (8 * at)))
    }

    fn write(&mut self, _: usize, _: u64, _: usize, _: u128) -> Option<()> {
        None
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        self.0.fault(address, size, access)
    }
}

struct GlobalShadow<'a, 'm>(&'a mut Global<'m>);

impl GlobalShadow<'_, '_> {
    /// The undefined bits of an aligned dword.
    #[inline(always)]
    fn dword(&mut self, address: u64) -> Option<u32> {
        let region = self.0.region(address)?;
        let index = (address - region.start) as usize / 4;
        let written = region.written.get(index / 2)?.load(Relaxed) >> (index % 2 * 4);
        let unwritten = u32::from_le_bytes([1, 2, 4, 8].map(|bit| if written & bit == 0 { u8::MAX } else { 0 }));
        ((region.dwords.get(index)?.load(Relaxed) ^ POISON) & unwritten == 0).then_some(unwritten)
    }
}

impl Space for GlobalShadow<'_, '_> {
    /// A dword with no byte of the poison is defined, whoever wrote it.
    #[inline(always)]
    fn load_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &mut [Lanes; DWORDS]) -> Option<()> {
        let mut values = [[0; 64]; DWORDS];
        self.0.load_wave(transfer, &mut values)?;
        let has_poison = |value: u32| (value ^ POISON).wrapping_sub(0x0101_0101) & !(value ^ POISON) & 0x8080_8080 != 0;
        for (dword, (values, register)) in (0..).zip(values.iter().zip(registers)) {
            let is_suspect = values.iter().fold(false, |any, &value| any | has_poison(value));
            for lane in lanes(if is_suspect { transfer.active } else { 0 }).filter(|&lane| has_poison(values[lane])) {
                register[lane] = self.dword(transfer.address(lane) + 4 * dword).unwrap_or(0);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn store_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &[Lanes; DWORDS]) -> Option<()> {
        (registers.as_flattened().iter().fold(0, |all, word| all | word) == 0).then_some(())?;
        for (lane, bytes) in transfer.stretches(0) {
            for offset in (0..bytes).step_by(16) {
                self.write(lane, transfer.address(lane).wrapping_add(offset as u64), (bytes - offset).min(16), 0)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn read(&mut self, _: usize, address: u64, size: usize) -> Option<u128> {
        let (skipped, mut bytes) = (address as usize % 4, [0; 20]);
        for (at, dword) in (0..(skipped + size).div_ceil(4)).zip(bytes.as_chunks_mut().0) {
            *dword = self.dword((address & !3).wrapping_add(4 * at as u64)).unwrap_or(0).to_le_bytes();
        }
        Some(u128::from_le_bytes(*bytes[skipped..].first_chunk()?) & u128::MAX >> (128 - 8 * size))
    }

    #[inline(always)]
    fn write(&mut self, _: usize, address: u64, size: usize, undefined: u128) -> Option<()> {
        let region = self.0.region(address)?;
        let offset = (address - region.start) as usize;
        let (all, bytes) = ((1_u32 << size) - 1, undefined.to_le_bytes());
        let defined =
            if undefined == 0 { all } else { (0..size).fold(0, |set, at| set | u32::from(bytes[at] == 0) << at) };
        let [all, defined] = [all, defined].map(|bits| (bits << (offset % 8)).to_le_bytes());
        for (at, flags) in region.written.iter().skip(offset / 8).take((offset % 8 + size).div_ceil(8)).enumerate() {
            flags.store(flags.load(Relaxed) & !all[at] | defined[at], Relaxed);
        }
        Some(())
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        self.0.fault(address, size, access)
    }
}
