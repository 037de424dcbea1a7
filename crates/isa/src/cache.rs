//! Keeps decoded code.

use rustc_hash::FxHashMap;

use crate::check::mark_spin_loop;
use crate::decode::{LONGEST, decode};
use crate::execute::Global;
use crate::instruction::{Control, Instruction, Kind};
use crate::{Access, FaultKind, Target};

/// Decoded instructions by address, so that each is decoded once. Keep one for each queue.
#[derive(Default)]
pub struct CodeCache {
    /// The target, and whether the code is decoded for the detectors.
    purpose: Option<(Target, bool)>,
    runs: FxHashMap<u64, Run>,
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
        self.runs.clear();
    }

    pub(crate) fn select(&mut self, target: Target, is_checked: bool) {
        if self.purpose.replace((target, is_checked)) != Some((target, is_checked)) {
            self.clear();
        }
    }

    #[inline]
    pub(crate) fn run_at(&mut self, pc: u64, target: Target, memory: &mut Global) -> Result<&Run, FaultKind> {
        use std::collections::hash_map::Entry;
        Ok(match self.runs.entry(pc) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Run::decode(pc, target, matches!(self.purpose, Some((_, true))), memory)?)
            }
        })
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
                Kind::Control(Control::Release | Control::Priority) if !is_checked => continue,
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
