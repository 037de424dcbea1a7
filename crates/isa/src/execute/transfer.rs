//! Moves data between the lanes' registers and one kind of memory.

use super::spaces::Space;
use super::{Outcome, Stop};
use crate::Access;
use crate::instruction::{Action, Field, Rest};
use crate::ops::Update;
use crate::wave::{Lanes, join, lanes, sign_extend};

/// One access by some lanes: a whole instruction, or one of its parts.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    /// A lane's address is the base plus its offset.
    pub base: u64,
    pub offsets: &'a Lanes,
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
        self.base.wrapping_add(self.offsets[lane].into())
    }

    #[inline(always)]
    pub fn run<S: Space>(&self, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
        #[inline(always)]
        fn whole<S: Space, const DWORDS: usize>(transfer: &Transfer, space: &mut S, vgprs: &mut [Lanes]) -> Option<()> {
            match transfer.action {
                Action::Load { .. } => {
                    space.load_wave::<DWORDS>(transfer, vgprs[transfer.result?..].first_chunk_mut()?)
                }
                Action::Store { .. } => space.store_wave::<DWORDS>(transfer, vgprs[transfer.data[0]..].first_chunk()?),
                Action::Atomic(_) => None,
            }
        }
        let done = match self.size {
            _ if self.active == 0 => Some(()),
            4 => whole::<S, 1>(self, space, vgprs),
            8 => whole::<S, 2>(self, space, vgprs),
            16 => whole::<S, 4>(self, space, vgprs),
            _ => None,
        };
        if done.is_some() { Ok(()) } else { self.run_lane_by_lane(space, vgprs) }
    }

    #[inline(never)]
    fn run_lane_by_lane<S: Space>(&self, space: &mut S, vgprs: &mut [Lanes]) -> Outcome {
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
        for lane in lanes(self.active) {
            visit(lane).ok_or(lane)?;
        }
        Ok(())
    }

    /// The error is the first lane that was refused.
    #[inline(always)]
    fn load<S: Space, const DWORDS: usize>(&self, space: &mut S, registers: &mut [Lanes]) -> Result<(), usize> {
        let registers = registers.first_chunk_mut::<DWORDS>().ok_or(0_usize)?;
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
