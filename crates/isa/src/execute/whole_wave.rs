//! Loads and stores for a whole wave. Groups of 16 lanes mostly have neighbouring addresses, or the same.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::transfer::Transfer;
use crate::simd::{for_each_processor, lanes_of_a_group, mask_where};
use crate::wave::{GROUP, Lanes, Row, lanes};

/// A dword of memory.
pub trait Dword {
    fn read(&self) -> u32;
    fn write(&self, value: u32);
}

impl Dword for Cell<u32> {
    #[inline(always)]
    fn read(&self) -> u32 {
        self.get()
    }

    #[inline(always)]
    fn write(&self, value: u32) {
        self.set(value);
    }
}

impl Dword for AtomicU32 {
    #[inline(always)]
    fn read(&self) -> u32 {
        self.load(Relaxed)
    }

    #[inline(always)]
    fn write(&self, value: u32) {
        self.store(value, Relaxed);
    }
}

/// The lanes that have another before them in their group.
const FOLLOWERS: u64 = 0xfffe_fffe_fffe_fffe;

/// Fills in the index of each lane's first dword, in a memory in which a lane's bytes start at `start` plus its
/// offset. `None` unless the active lanes' are aligned, and no greater than `last`.
#[inline(always)]
fn locate(transfer: &Transfer, start: u32, last: u32, indexes: &mut Lanes) -> Option<()> {
    for (index, offset) in indexes.iter_mut().zip(transfer.offsets) {
        // A misaligned address turns into an index that is far too large.
        *index = offset.wrapping_add(start).rotate_right(2);
    }
    let last = last.min(u32::MAX / 4);
    (mask_where(indexes, |index| index > last) & transfer.active == 0).then_some(())
}

/// The lanes of the groups that are all active, and whose indexes rise by `step`.
#[inline(always)]
fn regular(transfer: &Transfer, indexes: &Lanes, step: u32) -> u64 {
    let (lanes, mut gaps) = (*lanes_of_a_group(), [0; 64]);
    for (gaps, indexes) in gaps.as_chunks_mut::<GROUP>().0.iter_mut().zip(indexes.as_chunks::<GROUP>().0) {
        let first = black_box(indexes)[0];
        for lane in 0..GROUP {
            gaps[lane] = indexes[lane] ^ first.wrapping_add(lanes[lane].wrapping_mul(step));
        }
    }
    whole_groups(mask_where(&gaps, |gap| gap == 0) & transfer.active)
}

/// The lanes of the groups that lie wholly among these.
#[inline(always)]
fn whole_groups(lanes: u64) -> u64 {
    (0..4).fold(0, |whole, group| {
        whole | (u64::from((lanes >> (GROUP * group)) as u16 == u16::MAX) * 0xffff) << (GROUP * group)
    })
}

#[inline(always)]
fn first_lanes(groups: u64) -> impl Iterator<Item = usize> {
    lanes(groups & !FOLLOWERS).map(|lane| lane / GROUP * GROUP)
}

for_each_processor! {
    pub fn gather<D: Dword, const DWORDS: usize>(
        transfer: &Transfer,
        start: u32,
        memory: &[D],
        registers: &mut [Lanes; DWORDS],
    ) -> Option<()> {
        let (last, mut indexes) = (memory.len().checked_sub(DWORDS)?, Row([0; 64]));
        locate(transfer, start, last.min(u32::MAX as usize) as u32, &mut indexes.0)?;
        let at = |lane: usize| &memory[(indexes.0[lane] as usize).min(last)..];
        let contiguous = regular(transfer, &indexes.0, DWORDS as u32);
        for first in first_lanes(contiguous) {
            let all: &[[D; DWORDS]; GROUP] = at(first).as_chunks().0.first_chunk()?;
            let mut dwords = [[0; GROUP]; DWORDS];
            for (lane, of_lane) in all.iter().enumerate() {
                for dword in 0..DWORDS {
                    dwords[dword][lane] = of_lane[dword].read();
                }
            }
            for dword in 0..DWORDS {
                registers[dword][first..first + GROUP].copy_from_slice(&dwords[dword]);
            }
        }
        if contiguous == transfer.active {
            return Some(());
        }
        let same = regular(transfer, &indexes.0, 0);
        for first in first_lanes(same) {
            for (dword, register) in registers[..DWORDS].iter_mut().enumerate() {
                register[first..first + GROUP].fill(at(first)[dword].read());
            }
        }
        let rest = transfer.active & !contiguous & !same;
        for lane in lanes(rest) {
            let dwords: &[D; DWORDS] = at(lane).first_chunk()?;
            for dword in 0..DWORDS {
                registers[dword][lane] = dwords[dword].read();
            }
        }
        Some(())
    }
}

for_each_processor! {
    pub fn scatter<D: Dword, const DWORDS: usize>(
        transfer: &Transfer,
        start: u32,
        memory: &[D],
        registers: &[Lanes; DWORDS],
    ) -> Option<()> {
        let (last, mut indexes) = (memory.len().checked_sub(DWORDS)?, Row([0; 64]));
        locate(transfer, start, last.min(u32::MAX as usize) as u32, &mut indexes.0)?;
        let at = |lane: usize| &memory[(indexes.0[lane] as usize).min(last)..];
        let contiguous = regular(transfer, &indexes.0, DWORDS as u32);
        for first in first_lanes(contiguous) {
            let all: &[[D; DWORDS]; GROUP] = at(first).as_chunks().0.first_chunk()?;
            for (lane, of_lane) in all.iter().enumerate() {
                for dword in 0..DWORDS {
                    of_lane[dword].write(registers[dword][first + lane]);
                }
            }
        }
        for lane in lanes(transfer.active & !contiguous) {
            for (dword, register) in registers[..DWORDS].iter().enumerate() {
                at(lane)[dword].write(register[lane]);
            }
        }
        Some(())
    }
}

for_each_processor! {
    /// The lanes that go on where the lane before them ends, or that repeat it.
    fn continuing(transfer: &Transfer) -> u64 {
        let mut steps = Row([u32::MAX; 64]);
        for (step, (before, offset)) in steps.0[1..].iter_mut().zip(transfer.offsets.iter().zip(&transfer.offsets[1..])) {
            *step = if offset < before { u32::MAX } else { offset - before };
        }
        mask_where(&steps.0, |step| step == 0 || step == transfer.size as u32) & transfer.active & transfer.active << 1
    }
}

impl Transfer<'_> {
    /// The first lane and the bytes of each stretch of lanes that touch one piece of memory. A new one also starts at
    /// each lane of `breaks`.
    #[inline(always)]
    pub fn stretches(&self, breaks: u64) -> impl Iterator<Item = (usize, usize)> {
        let continuing = continuing(self) & !breaks;
        lanes(self.active & !continuing).map(move |first| {
            let last = first + (continuing >> first >> 1).trailing_ones() as usize;
            (first, (self.offsets[last % 64] - self.offsets[first]) as usize + self.size)
        })
    }
}
