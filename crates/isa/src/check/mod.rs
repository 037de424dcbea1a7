//! The detectors of races and of uninitialized values. Both see memory through [`Checker::observe`], and a run without
//! them has no checker. See docs/checks.md.

mod barriers;
mod definedness;
mod finding;
mod order;
mod races;
mod registers;
mod shadow;
mod spin_loops;

use std::ops::Range;

pub use finding::{Finding, Location, Step};
pub use spin_loops::mark_spin_loop;

use crate::execute::{Area, Global, Transfer};
use crate::instruction::{Action, Control, Instruction, Kind, ScalarLoad};
use crate::launch::Block;
use crate::wave::Wave;
use crate::{Dispatch, Host};
use finding::Findings;

/// Which detectors are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    pub races: bool,
    pub uninitialized: bool,
}

/// What the detectors know of one block.
#[derive(Default)]
pub struct BlockShadow {
    races: races::BlockHistory,
    barriers: barriers::Arrivals,
    memory: definedness::BlockMemory,
    waves: Vec<shadow::Shadow>,
}

pub struct Checker {
    checks: Checks,
    races: races::Races,
    tracker: registers::Tracker,
    scratch_size: u32,
    /// The running block and wave.
    block: Box<BlockShadow>,
    wave: usize,
    findings: Findings,
}

impl Checker {
    pub fn new(dispatch: &Dispatch, scratch_size: u32) -> Option<Box<Self>> {
        (dispatch.checks != Checks::default()).then(|| {
            let (races, block, findings) = Default::default();
            let tracker = registers::Tracker::new(dispatch.target);
            Box::new(Self { checks: dispatch.checks, races, tracker, scratch_size, block, wave: 0, findings })
        })
    }

    pub fn start(&mut self, block: &mut Block) {
        let shadow = block.shadow.get_or_insert_default();
        if self.checks.races {
            self.races.start(&mut shadow.races, block.id, block.waves.len(), block.lds.len());
            shadow.barriers.start(&block.waves);
        }
        if self.checks.uninitialized {
            shadow.memory.start(block.lds.len());
            shadow.waves.resize_with(block.waves.len(), || shadow::Shadow::new(block.waves[0].size));
            shadow.waves.iter_mut().for_each(shadow::Shadow::reset);
        }
    }

    /// Borrows a block's shadow for its turn, or gives it back.
    pub fn trade_shadows(&mut self, block: &mut Block) {
        block.shadow.iter_mut().for_each(|shadow| std::mem::swap(shadow, &mut self.block));
    }

    pub fn switch_to(&mut self, wave: usize) {
        self.wave = wave;
    }

    /// Called for each instruction, before it runs.
    #[inline(always)]
    pub fn before(&mut self, instruction: &Instruction, wave: &mut Wave) {
        if let (Kind::Control(control), true) = (&instruction.kind, self.checks.races) {
            match control {
                Control::Release => self.block.races.clocks.release(self.wave),
                Control::Acquire => self.block.races.just_fenced |= 1 << self.wave,
                Control::Priority => self.block.barriers.is_scheduled_by_hand = true,
                Control::Barrier { arrives: true, .. } => self.block.barriers.arrive(self.wave, wave),
                Control::GridBarrier { .. } => self.races.forget_global(),
                _ => {}
            }
        }
        if let Some(shadow) = self.block.waves.get_mut(self.wave).filter(|shadow| !shadow.is_clean()) {
            self.tracker.follow(instruction, wave, shadow, &mut self.findings);
        }
    }

    /// Called for each access to memory, before it is made.
    #[inline(never)]
    pub fn observe(&mut self, area: Area, transfer: &Transfer, wave: &Wave, lds: &mut [u8], global: &mut Global) {
        let BlockShadow { races, memory, waves, .. } = &mut *self.block;
        if self.checks.races && area != Area::Scratch {
            let access = races::Access::of(area, transfer, wave, self.wave, lds, global);
            self.races.observe(&access, races, &mut self.findings);
        }
        if let Some(shadow) = waves.get_mut(self.wave) {
            let (scratch_size, findings) = (self.scratch_size, &mut self.findings);
            definedness::Observer { area, pc: wave.pc, shadow, memory, global, scratch_size, findings }
                .observe(transfer);
        }
    }

    /// A scalar load is that of one lane, as far as the detectors care.
    pub fn observe_scalar(&mut self, load: &ScalarLoad, address: u64, wave: &Wave, global: &mut Global) {
        if self.checks.races {
            let (action, size, is_coherent) =
                (Action::Load { signed: false, half: None }, load.bytes.into(), load.polls);
            let transfer = Transfer {
                base: address,
                offsets: &[0; 64],
                active: 1,
                action,
                size,
                data: [0; 2],
                result: None,
                is_coherent,
            };
            let access = races::Access::of(Area::Global, &transfer, wave, self.wave, &mut [], global);
            self.races.observe(&access, &mut self.block.races, &mut self.findings);
        }
        if let Some(shadow) = self.block.waves.get_mut(self.wave) {
            definedness::load_scalars(load, address, wave.pc, shadow, global);
        }
    }

    pub fn transposed(&mut self, registers: Range<usize>, bits: u8, lanes: u8) {
        if let Some(shadow) = self.block.waves.get_mut(self.wave) {
            shadow.transpose(registers, bits, lanes);
        }
    }

    pub fn open_barrier(&mut self, block: &Block) {
        if self.checks.races {
            self.block.barriers.judge(block, &mut self.findings);
            self.block.races.pass_barrier();
        }
    }

    /// Hands the new findings to the host. They are those of the running wave.
    pub fn report(&mut self, block: &Block, host: &dyn Host) {
        self.findings.take(block, self.wave).for_each(|finding| host.report(&finding));
    }
}
