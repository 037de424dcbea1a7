//! Which bits of a wave's registers are undefined, and where they came from.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::finding::{Finding, Findings, Location, Step};
use crate::execute::cross_lane;
use crate::instruction::{Operand, STAGING};
use crate::wave::{SGPRS, Wave, mask_of};

/// Registers of all kinds are numbered in one row: the scalar ones, SCC, and the vector ones.
pub const SCC: usize = SGPRS;
const FIRST_VGPR: usize = SCC + 1;
const VGPRS: u16 = STAGING + 40;

#[derive(Clone, Copy)]
pub struct Origin {
    pub memory: Location,
    /// The instruction that read it, and the first that computed with it.
    pub read: u64,
    pub computed: Option<u64>,
}

pub struct Shadow {
    /// A set bit stands for an undefined one. Its EXEC is the real wave's, so that the interpreter can move these bits too.
    pub bits: Wave,
    /// For just the registers that have an undefined bit.
    origins: Vec<Option<Origin>>,
    count: usize,
    /// For what was stored to the stack, by dword.
    pub stack_origins: FxHashMap<u32, Origin>,
}

pub fn vgprs(first: impl Into<usize>, count: impl Into<usize>) -> Range<usize> {
    let first = FIRST_VGPR + first.into();
    first..first + count.into()
}

pub fn sgprs(first: u8, count: impl Into<usize>) -> Range<usize> {
    first.into()..usize::from(first) + count.into()
}

pub fn registers(operand: Operand, dwords: impl Into<usize>) -> Range<usize> {
    match operand {
        Operand::Vgpr(first) => vgprs(first, dwords),
        Operand::Sgpr(first) => sgprs(first, dwords),
        Operand::Scc => SCC..SCC + 1,
        _ => 0..0,
    }
}

impl Origin {
    pub fn computed_at(self, pc: u64) -> Self {
        Self { computed: self.computed.or(Some(pc)), ..self }
    }

    /// Reports a use. `how` completes "a value ... that".
    pub fn report(self, how: &str, pc: u64, lane: Option<usize>, findings: &mut Findings) {
        let mut steps = Vec::from_iter((self.read != pc).then_some(("read", self.read)));
        steps.extend(self.computed.filter(|&at| at != pc && at != self.read).map(|at| ("computed", at)));
        steps.push(("used", pc));
        findings.add([0, self.read], lane, || Finding {
            headline: format!("uninitialized value from {} {how}", self.memory.name()),
            memory: Some(self.memory),
            steps: steps.into_iter().map(|(label, pc)| Step { label, pc, actor: String::new() }).collect(),
            identifying_steps: 1,
        });
    }
}

impl Shadow {
    pub fn new(size: usize) -> Self {
        let mut bits = Wave::new(size);
        bits.need_vgprs(VGPRS);
        Self { bits, origins: vec![None; vgprs(VGPRS, 0_u8).end], count: 0, stack_origins: FxHashMap::default() }
    }

    /// A register that a wave has not written counts as defined, since compilers read such registers for values that do not matter.
    pub fn reset(&mut self) {
        self.define(0..self.origins.len(), u64::MAX, 0);
        self.bits.scratch.clear();
        self.stack_origins.clear();
    }

    #[inline]
    pub fn is_clean(&self) -> bool {
        self.count == 0
    }

    /// That of any of these registers, in any lane.
    #[inline]
    pub fn origin(&self, registers: Range<usize>) -> Option<Origin> {
        self.origins[registers].iter().flatten().max_by_key(|origin| origin.computed.is_some()).copied()
    }

    /// The first of these lanes in which one of the registers has some of `bits` undefined.
    pub fn undefined(&self, registers: Range<usize>, lanes: u64, bits: u32) -> Option<(usize, Origin)> {
        registers.into_iter().find_map(|register| {
            let origin = self.origins[register]?;
            let found = match register.checked_sub(FIRST_VGPR) {
                Some(vgpr) => mask_of(lanes, |lane| self.bits.vgprs[vgpr][lane] & bits != 0),
                None => lanes,
            };
            (found != 0).then(|| (found.trailing_zeros() as usize, origin))
        })
    }

    /// Makes registers defined in these lanes, but for the bits that are `kept`.
    pub fn define(&mut self, registers: Range<usize>, lanes: u64, kept: u32) {
        for register in registers {
            if self.count == 0 {
                return;
            }
            if self.origins[register].is_none() {
                continue;
            }
            match register {
                ..SCC => self.bits.sgprs[register] = 0,
                SCC => self.bits.scc = false,
                _ => {
                    let words = self.bits.vgprs[register - FIRST_VGPR].iter_mut().enumerate();
                    words.for_each(|(lane, word)| *word &= if lanes >> lane & 1 != 0 { kept } else { u32::MAX });
                }
            }
            self.settle(register..register + 1, None);
        }
    }

    /// After the bits of registers were written. `origin` is that of the new undefined ones, if there are any.
    pub fn settle(&mut self, registers: Range<usize>, origin: Option<Origin>) {
        for register in registers {
            let is_undefined = match register {
                ..SCC => self.bits.sgprs[register] != 0,
                SCC => self.bits.scc,
                _ => {
                    self.bits.vgprs[register - FIRST_VGPR][..self.bits.size].iter().fold(0, |all, word| all | word) != 0
                }
            };
            let old = self.origins[register];
            self.origins[register] = origin.or(old).filter(|_| is_undefined);
            self.count = self.count + usize::from(self.origins[register].is_some()) - usize::from(old.is_some());
        }
    }

    pub fn transpose(&mut self, registers: Range<usize>, bits: u8, lanes: u8) {
        let numbered = vgprs(registers.start, registers.len());
        if let Some(origin) = self.origin(numbered.clone()) {
            cross_lane::transpose(&mut self.bits.vgprs[registers], bits, lanes);
            self.settle(numbered, Some(origin));
        }
    }
}
