//! Keeps decoded code.

use rustc_hash::FxHashMap;

use crate::decode::{LONGEST, decode};
use crate::execute::Global;
use crate::instruction::{Control, Instruction, Kind};
use crate::{Access, FaultKind, Target};

/// Decoded instructions by address, so that each is decoded once. Keep one for each queue.
#[derive(Default)]
pub struct CodeCache {
    target: Option<Target>,
    runs: FxHashMap<u64, Run>,
}

/// Instructions that follow each other, up to the first that may leave the straight path.
pub(crate) struct Run {
    pub instructions: Vec<Instruction>,
    /// How many vector registers a wave must have to run them.
    pub vgprs: u16,
}

impl CodeCache {
    /// Forgets everything. Call it before the next dispatch whenever code has been unloaded.
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    pub(crate) fn select(&mut self, target: Target) {
        if self.target.replace(target) != Some(target) {
            self.clear();
        }
    }

    #[inline]
    pub(crate) fn run_at(&mut self, pc: u64, target: Target, memory: &mut Global) -> Result<&Run, FaultKind> {
        use std::collections::hash_map::Entry;
        Ok(match self.runs.entry(pc) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Run::decode(pc, target, memory)?),
        })
    }
}

impl Run {
    #[cold]
    fn decode(start: u64, target: Target, memory: &mut Global) -> Result<Self, FaultKind> {
        let mut instructions: Vec<Instruction> = Vec::new();
        let (mut pc, mut words) = (start, [0; LONGEST]);
        while pc.is_multiple_of(4) && memory.read_padded(pc, &mut words) {
            let instruction = decode(target, &words);
            pc += u64::from(instruction.size);
            let is_last = match instruction.kind {
                Kind::Control(control) => ends_a_run(control),
                Kind::Unknown { .. } => true,
                _ => false,
            };
            instructions.push(instruction);
            if is_last {
                break;
            }
        }
        let vgprs = instructions.iter().map(|instruction| instruction.vgprs).max();
        let vgprs = vgprs.ok_or(FaultKind::BadAddress { address: start, size: 4, access: Access::Fetch })?;
        Ok(Self { instructions, vgprs })
    }
}

fn ends_a_run(control: Control) -> bool {
    use Control::*;
    matches!(
        control,
        End | Branch { .. } | Call { .. } | Jump { target: Some(_), .. } | Barrier | GridBarrier { .. } | Sleep(_)
    )
}
