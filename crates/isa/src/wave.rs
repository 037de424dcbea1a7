//! The registers and private memory of one wave.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use crate::instruction::{EXEC, Operand, SINK, VCC};

/// One vector register. A wave of 32 uses the first half.
pub type Lanes = [u32; 64];

/// How many lanes are computed, and checked for a pattern of addresses, at once.
pub const GROUP: usize = 16;

/// Room for the widest write to any register that a byte can name, so that no index needs a check.
pub const SGPRS: usize = 256 + 16;
/// The rows before the vector registers, in which an instruction's operands are prepared.
pub const TEMPORARIES: usize = 8;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub Lanes);

/// The vector registers, aligned so that no vector of the processor's straddles two cache lines.
#[derive(Clone, Default)]
pub struct Registers {
    pub rows: Vec<Row>,
}

impl Deref for Registers {
    type Target = [Lanes];

    #[inline(always)]
    fn deref(&self) -> &[Lanes] {
        bytemuck::cast_slice(self.rows.get(TEMPORARIES..).unwrap_or_default())
    }
}

impl DerefMut for Registers {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Lanes] {
        bytemuck::cast_slice_mut(self.rows.get_mut(TEMPORARIES..).unwrap_or_default())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    AtBarrier,
    /// Waits until this many grid barriers have opened.
    AtGridBarrier(u64),
    Ended,
}

pub struct Wave {
    pub state: State,
    /// How often it has arrived at a barrier.
    pub arrivals: u64,
    pub pc: u64,
    /// 32 or 64.
    pub size: usize,
    pub sgprs: [u32; SGPRS],
    /// Grows to what the instructions use.
    pub vgprs: Registers,
    pub scc: bool,
    /// The MODE register: rounding in bits 0 to 3, denormals in bits 4 to 7.
    pub mode: u32,
    /// The operands that gfx9's register indexing applies to.
    pub indexed: u8,
    /// Scratch memory: a dword for each lane in turn, as in hardware. It grows as it is written.
    pub scratch: Vec<Lanes>,
    /// Hashes of the registers at the end of the last time slices.
    history: [u64; 8],
}

impl Wave {
    pub fn new(size: usize) -> Self {
        Self {
            state: State::Ready,
            arrivals: 0,
            pc: 0,
            size,
            sgprs: [0; SGPRS],
            vgprs: Registers::default(),
            scc: false,
            mode: 0,
            indexed: 0,
            scratch: Vec::new(),
            history: [0; 8],
        }
    }

    /// Makes it as new, but for its vector registers, which hold leftovers as they do in hardware.
    pub fn reset(&mut self) {
        (self.state, self.arrivals, self.scc, self.indexed, self.history) = (State::Ready, 0, false, 0, [0; 8]);
        self.sgprs[..usize::from(SINK)].fill(0);
        self.scratch.clear();
    }

    #[inline]
    pub fn need_vgprs(&mut self, count: u16) {
        if self.vgprs.rows.len() < TEMPORARIES + usize::from(count) {
            self.vgprs.rows.resize(TEMPORARIES + usize::from(count), Row([0; 64]));
        }
    }

    #[inline]
    pub fn vgpr(&self, register: u16) -> &Lanes {
        &self.vgprs.rows[TEMPORARIES + usize::from(register)].0
    }

    #[inline]
    pub fn vgpr_mut(&mut self, register: u16) -> &mut Lanes {
        &mut self.vgprs.rows[TEMPORARIES + usize::from(register)].0
    }

    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.size)
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        // Each is read as wide as it was written, or the processor would wait for the write.
        if self.size == 64 { self.pair(EXEC) } else { self.sgpr(EXEC).into() }
    }

    pub fn vcc(&self) -> u64 {
        self.pair(VCC) & self.all_lanes()
    }

    #[inline]
    pub fn sgpr(&self, register: u8) -> u32 {
        self.sgprs[usize::from(register)]
    }

    #[inline]
    pub fn pair(&self, register: u8) -> u64 {
        join(self.sgpr(register), self.sgpr(register + 1))
    }

    /// The 64 bits at an operand that is the same for all lanes.
    #[inline]
    pub fn scalar(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Sgpr(register) => self.pair(register),
            Operand::Constant(value) => value,
            Operand::Scc => self.scc.into(),
            Operand::Vccz => (self.vcc() == 0).into(),
            Operand::Execz => (self.exec() == 0).into(),
            Operand::ClampsOverflow => (self.mode >> 23 & 1).into(),
            // The decoder gives neither to an instruction that wants a scalar.
            Operand::Vgpr(_) | Operand::LaneId => 0,
        }
    }

    #[inline]
    pub fn set_scalar(&mut self, register: u8, dwords: u8, value: u64) {
        match dwords {
            0 => {}
            1 => self.sgprs[usize::from(register)] = value as u32,
            _ => self.sgprs[usize::from(register)..][..2].copy_from_slice(&[value as u32, (value >> 32) as u32]),
        }
    }

    /// Writes one bit for each lane.
    #[inline]
    pub fn set_mask(&mut self, register: u8, mask: u64) {
        self.set_scalar(register, (self.size / 32) as u8, mask);
    }

    /// Notes the state of the registers, and tells whether they were in the same state lately.
    pub fn is_going_in_circles(&mut self) -> bool {
        let mut hasher = rustc_hash::FxHasher::default();
        (self.pc, &self.sgprs, &*self.vgprs).hash(&mut hasher);
        let hash = hasher.finish();
        let seen = self.history.contains(&hash);
        self.history.rotate_right(1);
        self.history[0] = hash;
        seen
    }
}

#[inline]
pub fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// A mask of the lowest `bits` bits, from 1 to 64.
#[inline]
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The lowest `bits` bits, from 1 to 64, as a signed number.
#[inline]
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The lanes whose bit is set, lowest first.
#[inline]
pub fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let lane = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            lane % 64
        })
    })
}

/// The mask of the lanes, among `among`, that pass a test.
#[inline(always)]
pub fn mask_of(among: u64, mut test: impl FnMut(usize) -> bool) -> u64 {
    let mut mask = 0;
    for lane in lanes(among) {
        mask |= u64::from(test(lane)) << lane;
    }
    mask
}
