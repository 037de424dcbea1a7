//! What a detector reports.

use rustc_hash::FxHashSet;

use crate::execute::Area;
use crate::launch::Block;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// It starts with `race` or `uninitialized`.
    pub headline: String,
    pub memory: Option<Location>,
    /// The instructions that took part, in order.
    pub steps: Vec<Step>,
    /// How many of the first steps tell this fault from others.
    pub identifying_steps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Global(u64),
    Lds(u32),
    /// Where the block has no LDS any more.
    PastLds(u32),
    Scratch(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What happened there, such as `write`.
    pub label: &'static str,
    pub pc: u64,
    /// Who did it, such as `block (0, 0, 0), wave 1`. Empty where that is not known.
    pub actor: String,
}

impl Location {
    pub(super) fn of(area: Area, address: u64) -> Self {
        match area {
            Area::Global => Self::Global(address),
            Area::Lds => Self::Lds(address as u32),
            Area::Scratch => Self::Scratch(address as u32),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Global(_) => "global memory",
            Self::Lds(_) => "shared memory",
            Self::PastLds(_) => "past the end of shared memory",
            Self::Scratch(_) => "the stack",
        }
    }
}

pub fn actor([x, y, z]: [u32; 3], wave: usize) -> String {
    format!("block ({x}, {y}, {z}), wave {wave}")
}

/// The findings of a dispatch, each once.
#[derive(Default)]
pub struct Findings {
    seen: FxHashSet<[u64; 2]>,
    /// With the lane of the running wave that took the last step.
    new: Vec<(Finding, Option<usize>)>,
}

impl Findings {
    /// `key` is the addresses of the instructions at fault.
    pub fn has(&self, key: [u64; 2]) -> bool {
        self.seen.contains(&key)
    }

    pub fn add(&mut self, key: [u64; 2], lane: Option<usize>, finding: impl FnOnce() -> Finding) {
        if self.seen.insert(key) {
            self.new.push((finding(), lane));
        }
    }

    pub fn take(&mut self, block: &Block, wave: usize) -> impl Iterator<Item = Finding> {
        self.new.drain(..).map(move |(mut finding, lane)| {
            if let Some(last) = finding.steps.last_mut().filter(|last| last.actor.is_empty()) {
                let thread = lane.map(|lane| block.thread((wave * block.waves[wave].size + lane) as u32));
                let thread = thread.map(|[x, y, z]| format!(", thread ({x}, {y}, {z})"));
                last.actor = actor(block.id, wave) + &thread.unwrap_or_default();
            }
            finding
        })
    }
}
