//! Runs a wave's instructions.

pub mod cross_lane;
mod global;
pub mod matrix;
mod memory;
mod modifiers;
pub mod scalar;
pub mod spaces;
mod sums;
mod transfer;
pub mod vector;
mod whole_wave;

pub use global::Global;
pub use memory::{Area, SCRATCH_RESOURCE};
pub use transfer::{Transfer, kept};

use crate::check::Checker;
use crate::instruction::{Family, Instruction, Kind};
use crate::simd::for_each_processor;
use crate::wave::{State, Wave};
use crate::{CodeCache, FaultKind, Host, Target};

/// Instructions that a wave may run before the next has its turn.
const TIME_SLICE: i64 = 20_000;
/// What an access that may be polling counts for, so that a waiting wave gives way soon.
const COST_OF_POLLING: i64 = 1_000;
const ROUNDING: &str = "with directed rounding";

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
    matrices: matrix::Workspace,
    pub checker: Option<Box<Checker>>,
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

pub type Outcome<T = ()> = Result<T, Box<Stop>>;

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
            matrices: matrix::Workspace::default(),
            checker: None,
            overread: None,
            has_overread: false,
        }
    }

    /// Runs a wave for one time slice at most. After a fault, its `pc` is that of the instruction at fault.
    pub fn run(&mut self, wave: &mut Wave, lds: &mut [u8], code: &mut CodeCache) -> Outcome<Pause> {
        for_each_processor! {
            fn unchecked(machine: &mut Machine, wave: &mut Wave, lds: &mut [u8], code: &mut CodeCache) -> Outcome<Pause> {
                machine.run_slice::<false>(wave, lds, code)
            }
        }
        for_each_processor! {
            fn checked(machine: &mut Machine, wave: &mut Wave, lds: &mut [u8], code: &mut CodeCache) -> Outcome<Pause> {
                machine.run_slice::<true>(wave, lds, code)
            }
        }
        if self.checker.is_some() { checked(self, wave, lds, code) } else { unchecked(self, wave, lds, code) }
    }

    #[inline(always)]
    fn run_slice<const CHECKS: bool>(
        &mut self,
        wave: &mut Wave,
        lds: &mut [u8],
        code: &mut CodeCache,
    ) -> Outcome<Pause> {
        self.budget = TIME_SLICE;
        'runs: loop {
            let run = code.run_at(wave.pc, self.target, &mut self.global)?;
            wave.need_vgprs(run.vgprs);
            self.instructions += u64::from(run.length);
            self.budget -= i64::from(run.length);
            for &(pc, ref instruction) in &run.instructions {
                wave.pc = pc;
                if CHECKS && let Some(checker) = &mut self.checker {
                    checker.before(instruction, wave);
                }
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

    #[inline(always)]
    fn step(&mut self, instruction: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Outcome<Flow> {
        match &instruction.kind {
            Kind::Control(control) => return self.control(*control, wave.pc + u64::from(instruction.size), wave),
            Kind::Scalar(scalar) => scalar::compute(scalar, wave),
            Kind::ScalarLoad(load) => self.scalar_load(load, wave)?,
            Kind::Vector(vector) => {
                let done = self.workspace.run(std::array::from_ref(vector), wave);
                done.ok_or_else(|| self.unsupported(instruction, wave.pc, ROUNDING))?;
            }
            Kind::Pair(pair) => {
                let done = self.workspace.run(pair, wave);
                done.ok_or_else(|| self.unsupported(instruction, wave.pc, ROUNDING))?;
            }
            Kind::CrossLane(cross_lane) => cross_lane::run(*cross_lane, self.target, wave, lds)?,
            Kind::Uniform { vector, destination } => {
                let done = self.workspace.run_uniform(vector, *destination, wave);
                done.ok_or_else(|| self.unsupported(instruction, wave.pc, ROUNDING))?;
            }
            Kind::Matrix(product) if product.family == Family::Wmma && wave.size == 64 => {
                return Err(self.unsupported(instruction, wave.pc, "in a wave of 64").into());
            }
            Kind::Matrix(product) => matrix::run(product, wave, &mut self.matrices),
            Kind::Memory(memory) => self.access(memory, wave, lds)?,
            Kind::Unknown { name, encoding } => {
                return Err(FaultKind::UnknownInstruction { name: name.clone(), encoding: encoding.clone() }.into());
            }
        }
        Ok(Flow::Next)
    }

    #[cold]
    fn unsupported(&mut self, instruction: &Instruction, pc: u64, how: &str) -> FaultKind {
        let mut encoding = vec![0; usize::from(instruction.size / 4)];
        self.global.read_padded(pc, &mut encoding);
        FaultKind::UnknownInstruction { name: format!("{} {how}", instruction.name), encoding }
    }
}
