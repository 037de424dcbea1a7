//! Runs a wave's instructions.

mod cross_lane;
mod matrix;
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
    pub host: &'a dyn Host,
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
    /// The first read past the end of LDS, and its address in the code, until the scheduler takes it.
    pub overread: Option<(Box<Stop>, u64)>,
    has_overread: bool,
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
            overread: None,
            has_overread: false,
        }
    }

    /// Runs a wave for one time slice at most. After a fault, its `pc` is that of the instruction at fault.
    pub fn run(&mut self, wave: &mut Wave, lds: &mut [u8], code: &mut CodeCache) -> Outcome<Pause> {
        self.budget = TIME_SLICE;
        'runs: loop {
            let run = code.run_at(wave.pc, self.target, &mut self.global)?;
            wave.need_vgprs(run.vgprs);
            self.instructions += u64::from(run.length);
            self.budget -= i64::from(run.length);
            for &(pc, ref instruction) in &run.instructions {
                wave.pc = pc;
                match self.step(instruction, wave, lds)? {
                    Flow::Next => {}
                    Flow::Jump(target) => {
                        wave.pc = target;
                        // Slices end only where a loop begins, so that a waiting wave looks the same each time.
                        if target <= pc && self.budget <= 0 {
                            return Ok(Pause::Yield);
                        }
                        continue 'runs;
                    }
                    // An instruction that pauses is the last of its run.
                    Flow::Pause(pause) => {
                        wave.pc = run.end;
                        return Ok(pause);
                    }
                }
            }
            wave.pc = run.end;
        }
    }

    #[inline]
    fn step(&mut self, instruction: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Outcome<Flow> {
        match &instruction.kind {
            Kind::Control(control) => return self.control(*control, wave.pc + u64::from(instruction.size), wave),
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
            Kind::Matrix(product) => matrix::run(product, wave),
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
