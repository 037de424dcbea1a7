//! Runs one kernel dispatch, and decides which wave runs when.
//!
//! One block runs at a time, which is best for the processor's caches. More are started only when those that run
//! do not finish, as they may be waiting for a later one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::check::Checker;
use crate::execute::{Machine, Pause, Stop};
use crate::launch::{Block, Launch};
use crate::wave::{State, Wave};
use crate::{Checks, CodeCache, Fault, FaultKind, Host, Target};

/// More than any of the GPUs can hold at once, so a grid that makes progress there does so here.
const MOST_RESIDENT_WAVES: usize = 16 << 10;
/// After so many rounds in which no block ended, more start: a loop that counts while it waits looks busy.
const PATIENCE: u32 = 16;

/// A kernel dispatch packet, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub target: Target,
    /// The address of the kernel descriptor: the packet's `kernel_object`.
    pub descriptor: u64,
    /// The grid's size in threads, not blocks, as in the packet. The last block of a dimension may be partial.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub kernarg: u64,
    /// The addresses of the packet and of its `amd_queue_t`, which kernels may read.
    pub packet: u64,
    pub queue: u64,
    /// The packet's index in its queue.
    pub id: u64,
    /// Bytes of LDS for each block, static and dynamic: the packet's `group_segment_size`.
    pub lds_size: u32,
    /// Bytes of scratch memory for each thread: the packet's `private_segment_size`.
    pub scratch_size: u32,
    pub checks: Checks,
}

/// What the threads that run one dispatch share. With checks, or with a grid barrier, there must be only one.
#[derive(Default)]
pub struct Progress {
    blocks_taken: AtomicU64,
    has_failed: AtomicBool,
}

/// What a finished dispatch did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub waves: u64,
    /// Instructions run, each counted once for its wave.
    pub instructions: u64,
}

/// Runs blocks of `dispatch` until none is left. On one thread, their order is the same each time.
pub fn run(
    dispatch: &Dispatch,
    progress: &Progress,
    code: &mut CodeCache,
    host: &dyn Host,
) -> Result<Statistics, Fault> {
    run_blocks(dispatch, progress, code, host).inspect_err(|_| progress.has_failed.store(true, Relaxed))
}

fn run_blocks(
    dispatch: &Dispatch,
    progress: &Progress,
    code: &mut CodeCache,
    host: &dyn Host,
) -> Result<Statistics, Fault> {
    let before_start = |kind| Fault { kind, pc: 0, block: [0; 3], wave: 0, lane: None, thread: None };
    let mut machine = Machine::new(dispatch.target, host);
    let launch = Launch::new(dispatch, &mut machine.global).map_err(before_start)?;
    machine.scratch_size = launch.scratch_size;
    machine.checker = Checker::new(dispatch, launch.scratch_size);
    code.select(dispatch.target, machine.checker.is_some());

    let mut waiting = std::iter::from_fn(|| launch.block_id(progress.blocks_taken.fetch_add(1, Relaxed)));
    let (mut resident, mut spare) = (Vec::<Block>::new(), Vec::new());
    let (mut waves, mut to_start, mut long_rounds, mut idle_rounds) = (0, 1, 0, 0);
    loop {
        let room = resident.first().map_or(1, |block| MOST_RESIDENT_WAVES / block.waves.len());
        let before = resident.len();
        for id in waiting.by_ref().take(to_start.min(room.saturating_sub(before))) {
            let mut block = spare.pop().unwrap_or_default();
            launch.start(id, &mut block);
            machine.checker.iter_mut().for_each(|checker| checker.start(&mut block));
            waves += block.waves.len() as u64;
            resident.push(block);
        }
        let Some(oldest) = resident.first() else {
            return Ok(Statistics { waves, instructions: machine.instructions });
        };
        let started = resident.len() > before;
        if idle_rounds > 0 && !started {
            machine.global.forget();
            if host.wait(idle_rounds).is_break() {
                return Err(stuck(oldest, FaultKind::Deadlock));
            }
        }

        let mut busy = false;
        for block in &mut resident {
            if host.cancelled() || progress.has_failed.load(Relaxed) {
                return Err(stuck(block, FaultKind::Cancelled));
            }
            machine.checker.iter_mut().for_each(|checker| checker.trade_shadows(block));
            busy |= take_turn(block, &mut machine, code)?;
            machine.checker.iter_mut().for_each(|checker| checker.trade_shadows(block));
        }
        let running = resident.len();
        spare.extend(resident.extract_if(.., |block| block.waves.iter().all(|wave| wave.state == State::Ended)));

        idle_rounds = if busy { 0 } else { idle_rounds + 1 };
        long_rounds = if resident.len() < running { 0 } else { long_rounds + 1 };
        to_start = if resident.is_empty() {
            1
        } else if !busy {
            resident.len()
        } else if long_rounds % PATIENCE == PATIENCE - 1 {
            resident.len().div_ceil(2)
        } else {
            usize::from(resident.len() == 1 && running > 1)
        };
    }
}

/// Gives each wave of a block a time slice, and tells whether any of them got anywhere.
fn take_turn(block: &mut Block, machine: &mut Machine, code: &mut CodeCache) -> Result<bool, Fault> {
    // Bounds the turn of a block that waits in a loop with a barrier in it.
    const MOST_BARRIERS: u32 = 256;
    let mut busy = false;
    for barriers in 1..=MOST_BARRIERS {
        for index in 0..block.waves.len() {
            let wave = &mut block.waves[index];
            if matches!(wave.state, State::AtGridBarrier(count) if count <= machine.grid_barriers) {
                wave.state = State::Ready;
            }
            if wave.state != State::Ready {
                continue;
            }
            machine.checker.iter_mut().for_each(|checker| checker.switch_to(index));
            let outcome = machine.run(wave, &mut block.lds, code);
            machine.checker.iter_mut().for_each(|checker| checker.report(block, machine.host));
            if let Some((stop, pc)) = machine.overread.take() {
                machine.host.warn(&placed(*stop, pc, block, index));
            }
            let wave = &mut block.waves[index];
            match outcome {
                Ok(Pause::Yield) => busy |= !wave.is_going_in_circles(),
                Ok(Pause::Until(State::AtBarrier)) => {
                    wave.state = State::AtBarrier;
                    busy |= barriers == MOST_BARRIERS && !wave.is_going_in_circles();
                }
                Ok(Pause::Until(state)) => (wave.state, busy) = (state, true),
                Err(stop) => return Err(placed(*stop, block.waves[index].pc, block, index)),
            }
        }
        // As in hardware, waves that have ended do not hold a barrier up.
        let opened = block.waves.iter().filter(|wave| wave.state != State::Ended).map(|wave| wave.arrivals).min();
        let may_pass = |wave: &Wave| wave.state == State::AtBarrier && Some(wave.arrivals) <= opened;
        if !block.waves.iter().any(may_pass) {
            return Ok(busy);
        }
        if let Some(checker) = &mut machine.checker {
            checker.open_barrier(block);
            checker.report(block, machine.host);
        }
        block.waves.iter_mut().filter(|wave| may_pass(wave)).for_each(|wave| wave.state = State::Ready);
    }
    Ok(busy)
}

fn placed(stop: Stop, pc: u64, block: &Block, wave: usize) -> Fault {
    let thread = stop.lane.map(|lane| block.thread((wave * block.waves[wave].size) as u32 + lane));
    Fault { kind: stop.kind, pc, block: block.id, wave: wave as u32, lane: stop.lane, thread }
}

/// A fault at the first wave of `block` that is not done, and if possible not just waiting for another.
fn stuck(block: &Block, kind: FaultKind) -> Fault {
    let first = |wanted: fn(State) -> bool| block.waves.iter().position(|wave| wanted(wave.state));
    let index = first(|state| state == State::Ready).or_else(|| first(|state| state != State::Ended)).unwrap_or(0);
    Fault { kind, pc: block.waves[index].pc, block: block.id, wave: index as u32, lane: None, thread: None }
}
