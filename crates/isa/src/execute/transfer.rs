//! Moves data between the lanes' registers and one kind of memory.

use multiversion::multiversion;

use super::spaces::Space;
use super::{Outcome, Stop};
use crate::Access;
use crate::instruction::{Action, Field, Rest};
use crate::ops::Update;
use crate::wave::{Lanes, join, lanes, sign_extend};

pub type Addresses = [u64; 64];

/// One access by some lanes: a whole instruction, or one of its parts.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub addresses: &'a Addresses,
    pub offset: i64,
    pub active: u64,
    pub action: Action,
    pub size: usize,
    pub data: [usize; 2],
    pub result: Option<usize>,
    pub is_coherent: bool,
}

/// The bits that a load into one half of a register leaves.
pub fn kept(half: Field) -> u32 {
    if half.rest == Rest::Keep { 0xffff_0000 >> half.shift } else { 0 }
}

impl Transfer<'_> {
    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        self.addresses[lane].wrapping_add_signed(self.offset)
    }

    pub fn run<S: Space>(&self, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
        #[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
        fn run<S: Space>(transfer: &Transfer, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
            transfer.run_inline(space, vgprs)
        }
        if self.active == 0 { Ok(()) } else { run(self, space, vgprs) }
    }

    #[inline(always)]
    fn run_inline<S: Space>(&self, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
        let result = self.result.unwrap_or(0);
        let (done, access) = match self.action {
            Action::Load { signed, half } => {
                let registers = &mut vgprs[result..];
                let done = match self.size {
                    4 => self.load::<S, 1>(space, registers),
                    8 => self.load::<S, 2>(space, registers),
                    12 => self.load::<S, 3>(space, registers),
                    16 => self.load::<S, 4>(space, registers),
                    2 => self.load_part::<S, 2>(space, &mut registers[0], signed, half),
                    _ => self.load_part::<S, 1>(space, &mut registers[0], signed, half),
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
                    2 => self.store_part::<S, 2>(space, &registers[0], high),
                    _ => self.store_part::<S, 1>(space, &registers[0], high),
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

    /// Visits the active lanes, until one is refused.
    #[inline(always)]
    pub fn each_lane(&self, mut visit: impl FnMut(usize) -> Option<()>) -> Result<(), usize> {
        // The usual case needs no search for the next lane.
        for lane in 0..(self.active.trailing_ones() as usize).min(64) {
            visit(lane).ok_or(lane)?;
        }
        lanes(self.active & self.active.wrapping_add(1)).try_for_each(|lane| visit(lane).ok_or(lane))
    }

    /// How many lanes there are, if they are the first ones and each one's bytes follow those of the last.
    #[inline(always)]
    pub fn contiguous(&self) -> Option<usize> {
        let (count, first, size) = (self.active.trailing_ones() as usize, self.addresses[0], self.size as u64);
        if count < 32 || self.active & self.active.wrapping_add(1) != 0 || self.addresses[1].wrapping_sub(first) != size
        {
            return None;
        }
        let pairs = self.addresses[..count].iter().zip(&self.addresses[1..count]);
        (pairs.fold(0, |odd, (address, next)| odd | next.wrapping_sub(*address) ^ size) == 0).then_some(count)
    }

    /// The error is the first lane that was refused.
    #[inline(always)]
    fn load<S: Space, const DWORDS: usize>(&self, space: &mut S, registers: &mut [Lanes]) -> Result<(), usize> {
        let registers = registers.first_chunk_mut::<DWORDS>().ok_or(0_usize)?;
        if space.load_wave(self, registers).is_some() {
            return Ok(());
        }
        self.each_lane(|lane| {
            let value = space.read(lane, self.address(lane), 4 * DWORDS)?;
            for (dword, register) in registers.iter_mut().enumerate() {
                register[lane] = (value >> (32 * dword)) as u32;
            }
            Some(())
        })
    }

    #[inline(always)]
    fn store<S: Space, const DWORDS: usize>(&self, space: &mut S, registers: &[Lanes]) -> Result<(), usize> {
        let registers = registers.first_chunk::<DWORDS>().ok_or(0_usize)?;
        if space.store_wave(self, registers).is_some() {
            return Ok(());
        }
        self.each_lane(|lane| {
            let value = registers.iter().rev().fold(0, |value, register| value << 32 | u128::from(register[lane]));
            space.write(lane, self.address(lane), 4 * DWORDS, value)
        })
    }

    #[inline(always)]
    fn load_part<S: Space, const BYTES: usize>(
        &self,
        space: &mut S,
        register: &mut Lanes,
        signed: bool,
        half: Option<Field>,
    ) -> Result<(), usize> {
        let (kept, mask, shift) = half.map_or((0, u32::MAX, 0), |half| (kept(half), 0xffff, half.shift));
        self.each_lane(|lane| {
            let value = space.read(lane, self.address(lane), BYTES)? as u64;
            let value = if signed { sign_extend(value, 8 * BYTES as u32) as u32 } else { value as u32 };
            register[lane] = register[lane] & kept | (value & mask) << shift;
            Some(())
        })
    }

    #[inline(always)]
    fn store_part<S: Space, const BYTES: usize>(
        &self,
        space: &mut S,
        register: &Lanes,
        high: bool,
    ) -> Result<(), usize> {
        let shift = 16 * u32::from(high);
        self.each_lane(|lane| space.write(lane, self.address(lane), BYTES, (register[lane] >> shift).into()))
    }
}
