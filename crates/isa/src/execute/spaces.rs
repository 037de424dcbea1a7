//! The three kinds of memory, each of which checks every access.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};

use crate::wave::{Lanes, low_bits};
use crate::{Access, FaultKind, Host, Region};

/// Sizes are in bytes, up to 16. `None` is a refusal, which `fault` explains.
pub trait Space {
    /// Whether lanes share it, and writing 8 bytes is much cheaper than writing 4 bytes twice.
    const PREFERS_WORDS: bool = false;

    fn read(&mut self, lane: usize, address: u64, size: usize) -> Option<u128>;
    fn write(&mut self, lane: usize, address: u64, size: usize, value: u128) -> Option<()>;
    fn fault(&self, address: u64, size: usize, access: Access) -> FaultKind;

    /// Changes 4 or 8 bytes in one step, and returns what they were.
    fn update(&mut self, lane: usize, address: u64, size: usize, change: impl Fn(u64) -> u64) -> Option<u64> {
        let old = self.read(lane, address, size)? as u64;
        self.write(lane, address, size, change(old).into())?;
        Some(old)
    }
}

pub struct Lds<'a>(pub &'a mut [u8]);

impl Lds<'_> {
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
}

impl Scratch<'_> {
    /// The offset that an address stands for, once there is memory behind it.
    #[inline(always)]
    pub fn reach(&mut self, address: u64, size: usize) -> Option<usize> {
        let start = address as u32 as usize;
        if start + size > self.limit as usize {
            return None;
        }
        if self.rows.len() * 4 < start + size {
            self.rows.resize((start + size).div_ceil(4), [0; 64]);
        }
        Some(start)
    }
}

impl Space for Scratch<'_> {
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

/// The host's memory, with the regions that were used lately.
pub struct Global<'a> {
    host: &'a dyn Host,
    current: Region<'a>,
    recent: Vec<Region<'a>>,
}

const NOWHERE: Region = Region { start: 0, size: 0, words: &[], writable: false };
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

    /// Reads dwords, with zeros for what lies past the region's end. `false` if the first byte is in no region.
    pub fn read_padded(&mut self, address: u64, dwords: &mut [u32]) -> bool {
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
    const PREFERS_WORDS: bool = true;

    #[inline(always)]
    fn read(&mut self, _: usize, address: u64, size: usize) -> Option<u128> {
        let shift = address % 8 * 8;
        if size <= 8 && address.is_multiple_of(size as u64) && size.is_power_of_two() {
            let word = self.words_from(address, size, false)?.first()?;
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
        let word = self.words(address, size, true).filter(|_| address.is_multiple_of(size as u64))?.first()?;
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
