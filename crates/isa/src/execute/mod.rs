//! Runs a wave's instructions.

mod cross_lane;
mod memory;
mod modifiers;
mod scalar;
mod spaces;
mod vector;

pub use memory::SCRATCH_RESOURCE;
pub use spaces::Global;

use crate::instruction::{Instruction, Kind};
use crate::wave::{State, Wave};
use crate::{CodeCache, FaultKind, Host, Target};

/// Instructions that a wave may run before the next has its turn.
const TIME_SLICE: i64 = 20_000;
/// What an access that may be polling counts for, so that a waiting wave gives way soon.
const COST_OF_POLLING: i64 = 1_000;

/// What the waves of a dispatch share.
pub struct Machine<'a> {
    target: Target,
    host: &'a dyn Host,
    pub global: Global<'a>,
    pub scratch_size: u32,
    pub instructions: u64,
    /// Clock ticks on top of one for each instruction.
    skipped_ticks: u64,
    /// How many grid barriers have opened, and how many waves are at the next.
    pub grid_barriers: u64,
    at_grid_barrier: u32,
    /// What is left of the running wave's time slice.
    budget: i64,
    workspace: Box<vector::Workspace>,
}

pub enum Pause {
    /// The wave could go on.
    Yield,
    Until(State),
}

/// A fault, before the scheduler adds the wave's place.
pub struct Stop {
    pub kind: FaultKind,
    pub lane: Option<u32>,
}

type Outcome<T = ()> = Result<T, Box<Stop>>;

impl From<FaultKind> for Box<Stop> {
    fn from(kind: FaultKind) -> Self {
        Box::new(Stop { kind, lane: None })
    }
}

enum Flow {
    Next,
    Jump(u64),
    Pause(Pause),
}

impl<'a> Machine<'a> {
    pub fn new(target: Target, host: &'a dyn Host) -> Self {
        Self {
            target,
            host,
            global: Global::new(host),
            scratch_size: 0,
            instructions: 0,
            skipped_ticks: 0,
            grid_barriers: 0,
            at_grid_barrier: 0,
            budget: 0,
            workspace: Box::default(),
        }
    }

    /// Runs a wave for one time slice at most. After a fault, its `pc` is that of the instruction at fault.
    pub fn run(&mut self, wave: &mut Wave, lds: &mut [u8], code: &mut CodeCache) -> Outcome<Pause> {
        self.budget = TIME_SLICE;
        loop {
            let run = code.run_at(wave.pc, self.target, &mut self.global)?;
            wave.need_vgprs(run.vgprs);
            self.instructions += run.instructions.len() as u64;
            self.budget -= run.instructions.len() as i64;
            for instruction in &run.instructions {
                let next = wave.pc.wrapping_add(instruction.size.into());
                match self.step(instruction, next, wave, lds)? {
                    Flow::Next => wave.pc = next,
                    Flow::Jump(target) => {
                        // Slices end only where a loop begins, so that a waiting wave looks the same each time.
                        if std::mem::replace(&mut wave.pc, target) >= target && self.budget <= 0 {
                            return Ok(Pause::Yield);
                        }
                    }
                    Flow::Pause(pause) => {
                        wave.pc = next;
                        return Ok(pause);
                    }
                }
            }
        }
    }

    #[inline]
    fn step(&mut self, instruction: &Instruction, next: u64, wave: &mut Wave, lds: &mut [u8]) -> Outcome<Flow> {
        match &instruction.kind {
            Kind::Control(control) => return self.control(*control, next, wave),
            Kind::Scalar(scalar) => scalar::compute(scalar, wave),
            Kind::ScalarLoad(load) => self.scalar_load(load, wave)?,
            Kind::Vector(vector) => {
                let done = self.workspace.run(std::slice::from_ref(vector), wave);
                done.ok_or_else(|| self.unsupported_rounding(instruction, wave.pc))?;
            }
            Kind::Pair(pair) => {
                let done = self.workspace.run(&**pair, wave);
                done.ok_or_else(|| self.unsupported_rounding(instruction, wave.pc))?;
            }
            Kind::CrossLane(cross_lane) => cross_lane::run(*cross_lane, self.target, wave, lds)?,
            Kind::Memory(memory) => self.access(memory, wave, lds)?,
            Kind::Unknown { name, encoding } => {
                return Err(FaultKind::UnknownInstruction { name: name.clone(), encoding: encoding.clone() }.into());
            }
        }
        Ok(Flow::Next)
    }

    #[cold]
    fn unsupported_rounding(&mut self, instruction: &Instruction, pc: u64) -> FaultKind {
        let mut encoding = vec![0; usize::from(instruction.size / 4)];
        self.global.read_padded(pc, &mut encoding);
        FaultKind::UnknownInstruction { name: format!("{} with directed rounding", instruction.name), encoding }
    }
}
