//! Keeps decoded code.

use rustc_hash::FxHashMap;

use crate::check::mark_spin_loop;
use crate::decode::{LONGEST, decode};
use crate::execute::Global;
use crate::instruction::{Control, Instruction, Kind};
use crate::{Access, FaultKind, Target};

const RECENT: usize = 4096;

/// Decoded instructions by address, so that each is decoded once. Keep one for each queue.
#[derive(Default)]
pub struct CodeCache {
    /// The target, and whether the code is decoded for the detectors.
    purpose: Option<(Target, bool)>,
    runs: Vec<Run>,
    by_address: FxHashMap<u64, usize>,
    /// Addresses that were asked for lately with their runs, at the place that the address's low bits give.
    recent: Vec<(u64, usize)>,
}

/// Instructions that follow each other, up to the first that may leave the straight path.
pub(crate) struct Run {
    /// With their addresses. Waits and hints, a third of some code, are left out.
    pub instructions: Vec<(u64, Instruction)>,
    /// How many there are with those.
    pub length: u32,
    /// The address after the last.
    pub end: u64,
    /// How many vector registers a wave must have to run them.
    pub vgprs: u16,
}

impl CodeCache {
    /// Forgets everything. Call it before the next dispatch whenever code has been unloaded.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn select(&mut self, target: Target, is_checked: bool) {
        if self.purpose != Some((target, is_checked)) {
            *self =
                Self { purpose: Some((target, is_checked)), recent: vec![(u64::MAX, 0); RECENT], ..Self::default() };
        }
    }

    #[inline(always)]
    pub(crate) fn run_at(&mut self, pc: u64, target: Target, memory: &mut Global) -> Result<&Run, FaultKind> {
        let place = (pc / 4) as usize % RECENT;
        if self.recent[place].0 != pc || pc == u64::MAX {
            self.recent[place] = (pc, self.find(pc, target, memory)?);
        }
        Ok(&self.runs[self.recent[place].1])
    }

    #[inline(never)]
    fn find(&mut self, pc: u64, target: Target, memory: &mut Global) -> Result<usize, FaultKind> {
        if let Some(&index) = self.by_address.get(&pc) {
            return Ok(index);
        }
        self.runs.push(Run::decode(pc, target, matches!(self.purpose, Some((_, true))), memory)?);
        self.by_address.insert(pc, self.runs.len() - 1);
        Ok(self.runs.len() - 1)
    }
}

impl Run {
    #[cold]
    fn decode(start: u64, target: Target, is_checked: bool, memory: &mut Global) -> Result<Self, FaultKind> {
        let mut run = Self { instructions: Vec::new(), length: 0, end: start, vgprs: 0 };
        let (mut words, mut is_last) = ([0; LONGEST], false);
        while !is_last && run.end.is_multiple_of(4) && memory.read_padded(run.end, &mut words) {
            let (pc, instruction) = (run.end, decode(target, &words));
            run.end += u64::from(instruction.size);
            run.length += 1;
            run.vgprs = run.vgprs.max(instruction.vgprs);
            is_last = match instruction.kind {
                Kind::Control(Control::Nop) => continue,
                Kind::Control(Control::Release | Control::Acquire | Control::Priority) if !is_checked => continue,
                Kind::Control(control) => ends_a_run(control),
                Kind::Unknown { .. } => true,
                _ => false,
            };
            run.instructions.push((pc, instruction));
        }
        if run.length == 0 {
            return Err(FaultKind::BadAddress { address: start, size: 4, access: Access::Fetch });
        }
        if is_checked {
            mark_spin_loop(&mut run);
        }
        Ok(run)
    }
}

fn ends_a_run(control: Control) -> bool {
    use Control::*;
    matches!(
        control,
        End | Branch { .. }
            | Call { .. }
            | Jump { target: Some(_), .. }
            | Barrier { waits: true, .. }
            | GridBarrier { .. }
            | Sleep(_)
    )
}
