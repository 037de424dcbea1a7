//! The memory that kernels share with the host.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use super::spaces::Space;
use super::transfer::Transfer;
use super::whole_wave::{gather, scatter};
use crate::wave::{Lanes, low_bits};
use crate::{Access, FaultKind, Host, Region};

/// The host's memory, with the regions that were used lately.
pub struct Global<'a> {
    host: &'a dyn Host,
    current: Region<'a>,
    recent: Vec<Region<'a>>,
}

const NOWHERE: Region = Region::of_words(0, 0, &[], false);
const MOST_RECENT: usize = 16;

impl Region<'_> {
    #[inline(always)]
    fn holds(&self, address: u64, size: usize) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset < self.size && size as u64 <= self.size - offset
    }
}

impl<'a> Global<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, current: NOWHERE, recent: Vec::new() }
    }

    pub fn forget(&mut self) {
        self.current = NOWHERE;
        self.recent.clear();
    }

    #[inline(never)]
    fn switch_to(&mut self, address: u64, size: usize) -> Option<()> {
        self.current = match self.recent.iter().find(|region| region.holds(address, size)) {
            Some(region) => *region,
            None => {
                let region = self.host.region(address).filter(|region| region.holds(address, size))?;
                self.recent.truncate(MOST_RECENT - 1);
                self.recent.insert(0, region);
                region
            }
        };
        Some(())
    }

    /// The words that hold these bytes, if one region holds them all.
    #[inline(always)]
    fn words(&mut self, address: u64, size: usize, writes: bool) -> Option<&'a [AtomicU64]> {
        self.words_from(address, size, writes)?.get(..(address as usize % 8 + size).div_ceil(8))
    }

    /// As `words`, with the rest of the region.
    #[inline(always)]
    fn words_from(&mut self, address: u64, size: usize, writes: bool) -> Option<&'a [AtomicU64]> {
        if !self.current.holds(address, size) {
            self.switch_to(address, size)?;
        }
        let first = (address / 8 - self.current.start / 8) as usize;
        let words = self.current.words.get(first..)?;
        (self.current.writable || !writes).then_some(words)
    }

    /// For a read or an atomic. A dword may start in the region and end outside it, since that is how an atomic on a narrower
    /// type reaches the last element.
    #[inline(always)]
    fn word_of_aligned(&mut self, address: u64, size: usize, writes: bool) -> Option<&'a AtomicU64> {
        self.words_from(address, if size == 4 { 1 } else { size }, writes)?.first()
    }

    #[inline(always)]
    pub fn region(&mut self, address: u64) -> Option<&Region<'a>> {
        if !self.current.holds(address, 1) {
            self.switch_to(address, 1)?;
        }
        Some(&self.current)
    }

    /// The dwords of the first lane's region that the transfer's offsets can reach, and what to add to an offset for its
    /// place in them.
    #[inline(always)]
    fn window(&mut self, transfer: &Transfer, writes: bool) -> Option<(&'a [AtomicU32], u32)> {
        let region = self.region(transfer.address(transfer.active.trailing_zeros() as usize % 64))?;
        // The window ends where the offsets do, so an offset below its start, which wraps around, falls outside it.
        let (skipped, before) =
            (transfer.base.saturating_sub(region.start), region.start.saturating_sub(transfer.base));
        let dwords = region.dwords.get(skipped as usize / 4..)?;
        let dwords = &dwords[..dwords.len().min((u64::from(u32::MAX) - before) as usize / 4)];
        let start = skipped.is_multiple_of(4).then_some(before.wrapping_neg() as u32)?;
        // An atomic access of 8 bytes must be one step, and not all generations mark an atomic store.
        let is_whole = transfer.size == 4 || !(transfer.is_coherent || writes && transfer.size == 8);
        (is_whole && (region.writable || !writes)).then_some((dwords, start))
    }

    /// Reads dwords, with zeros for what lies past the region's end. `false` if the first byte is in no region.
    pub fn read_padded(&mut self, address: u64, dwords: &mut [u32]) -> bool {
        let inside = self.region(address).and_then(|it| it.dwords.get((address - it.start).rotate_right(2) as usize..));
        if let Some(inside) = inside.and_then(|inside| inside.get(..dwords.len())) {
            dwords.iter_mut().zip(inside).for_each(|(dword, value)| *dword = value.load(Acquire));
            return true;
        }
        if self.words(address, 1, false).is_none() {
            return false;
        }
        let available = self.current.size - (address - self.current.start);
        for (offset, dword) in (0..).step_by(4).zip(dwords) {
            *dword = match available.saturating_sub(offset) {
                0 => Some(0),
                4.. => self.read(0, address + offset, 4),
                size => self.read(0, address + offset, size as usize),
            }
            .unwrap_or(0) as u32;
        }
        true
    }
}

impl Space for Global<'_> {
    #[inline(always)]
    fn load_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &mut [Lanes; DWORDS]) -> Option<()> {
        let (dwords, start) = self.window(transfer, false)?;
        gather(transfer, start, dwords, registers)?;
        fence(Acquire);
        Some(())
    }

    #[inline(always)]
    fn store_wave<const DWORDS: usize>(&mut self, transfer: &Transfer, registers: &[Lanes; DWORDS]) -> Option<()> {
        let (dwords, start) = self.window(transfer, true)?;
        fence(Release);
        scatter(transfer, start, dwords, registers)
    }

    #[inline(always)]
    fn read(&mut self, _: usize, address: u64, size: usize) -> Option<u128> {
        let shift = address % 8 * 8;
        if size <= 8 && address.is_multiple_of(size as u64) && size.is_power_of_two() {
            let word = self.word_of_aligned(address, size, false)?;
            return Some((word.load(Acquire) >> shift & low_bits(8 * size as u32)).into());
        }
        let load = |word: &AtomicU64| u128::from(word.load(Acquire));
        let value = match self.words(address, size, false)? {
            [only] => u128::from(only.load(Acquire) >> shift),
            [first, second] => (load(first) | load(second) << 64) >> shift,
            [first, second, third] => (load(first) | load(second) << 64) >> shift | load(third) << (128 - shift),
            _ => return None,
        };
        Some(value & u128::MAX >> (128 - 8 * size))
    }

    #[inline(always)]
    fn write(&mut self, _: usize, address: u64, size: usize, mut value: u128) -> Option<()> {
        if size.is_multiple_of(8) && address.is_multiple_of(8) {
            let words = self.words_from(address, size, true)?.get(..size / 8)?;
            words.iter().zip([0, 64]).for_each(|(word, shift)| word.store((value >> shift) as u64, Release));
            return Some(());
        }
        let region = self.region(address).filter(|region| region.writable && size < 4);
        if let Some(bytes) = region.and_then(|it| it.bytes.get((address - it.start) as usize..)?.get(..size)) {
            bytes.iter().zip(value.to_le_bytes()).for_each(|(byte, value)| byte.store(value, Release));
            return Some(());
        }
        let (mut shift, mut left) = (address as u32 % 8 * 8, 8 * size as u32);
        for word in self.words(address, size, true)? {
            let bits = left.min(64 - shift);
            if bits == 64 {
                word.store(value as u64, Release);
            } else {
                // Another thread may be writing the rest of the word.
                replace_bits(word, shift, bits, |_| value as u64);
            }
            (value, left, shift) = (value >> bits, left - bits, 0);
        }
        Some(())
    }

    fn update(&mut self, _: usize, address: u64, size: usize, change: impl Fn(u64) -> u64) -> Option<u64> {
        // Hardware faults on a misaligned atomic too.
        let word = self.word_of_aligned(address, size, true).filter(|_| address.is_multiple_of(size as u64))?;
        Some(replace_bits(word, address as u32 % 8 * 8, 8 * size as u32, change))
    }

    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind {
        FaultKind::BadAddress { address, size: size as u32, access }
    }
}

/// Changes some bits of a word in one step, and returns what they were.
#[inline(always)]
fn replace_bits(word: &AtomicU64, shift: u32, bits: u32, change: impl Fn(u64) -> u64) -> u64 {
    let mask = low_bits(bits);
    let replace = |old: u64| Some(old & !(mask << shift) | (change(old >> shift & mask) & mask) << shift);
    let (Ok(old) | Err(old)) = word.fetch_update(SeqCst, Acquire, replace);
    old >> shift & mask
}
