//! Runs one kernel on the interpreter.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rocready_codeobj::demangled;
use rocready_isa::{Dispatch, Fault, FaultKind, Host, Region, Target};
use rocready_machine::{FaultKind as Injected, Milestone};

use super::packet::Launch;
use super::queue::{Halt, Queue};
use super::{Worker, start_worker};
use crate::diagnosis::Scene;
use crate::runtime::Runtime;
use crate::status::Status;
use crate::trace::{self, Event};
use crate::{changes, launcher};

/// HIP's own kernels for copies and fills have names that start so.
const RUNTIME_KERNELS: &str = "__amd_rocclr_";
/// A kernel that has waited this long is not waiting for `printf`, and may need other queues to go on.
const PATIENCE: Duration = Duration::from_millis(500);
const DEADLOCK: Duration = Duration::from_secs(30);

/// The runtime, as a running kernel sees it.
struct Surroundings<'a> {
    runtime: &'a Runtime,
    scene: &'a Scene<'a>,
    queue: &'a Queue,
    waiting_since: Cell<Instant>,
    is_replaced: &'a Cell<bool>,
}

/// Returns the `seq` of the dispatch's trace event, to which `begin` adds the queue's details.
pub(super) fn launch(
    runtime: &Runtime,
    queue: &Queue,
    index: u64,
    launch: &Launch,
    worker: &mut Worker,
    begin: impl FnOnce(Event) -> Event,
) -> Result<u64, Halt> {
    let image = runtime.loader.image_at(launch.descriptor).filter(|image| image.gpu == queue.gpu);
    let Some((image, (symbol, descriptor))) =
        image.as_deref().and_then(|image| Some((image, image.kernel_at(launch.descriptor)?)))
    else {
        launcher::say(format_args!(
            "a launch names {:#x}, which is no kernel loaded on {}",
            launch.descriptor, queue.gpu
        ));
        return Err(Halt::MemoryFault { address: launch.descriptor, is_injected: false });
    };
    let started = trace::emit(|| {
        let event = Event::new("dispatch", demangled(symbol)).with("symbol", symbol);
        let event = event.with("grid", launch.grid.to_vec()).with("block", launch.block.to_vec());
        begin(event.with("shared_bytes", launch.shared_bytes).with("scratch_bytes", launch.scratch_bytes))
    });
    if !symbol.starts_with(RUNTIME_KERNELS) {
        launcher::record(Milestone::LaunchedKernel);
        launcher::record_kernel(symbol);
        inject(runtime, symbol, launch)?;
    }
    let scene = Scene { runtime, gpu: queue.gpu, image, symbol, arguments: launch.arguments };
    if launch.shared_bytes > runtime.facts().lds_bytes {
        let report = scene.too_much_shared_memory(descriptor.lds_size, launch.shared_bytes);
        if !launcher::hand_over(&report) {
            launcher::say(report);
            return Err(Halt::Error(Status::INVALID_ALLOCATION));
        }
    } else if let Err(fault) = interpret(&scene, queue, index, launch, worker) {
        return halt(&scene, &fault).map_or(Ok(started), Err);
    }
    Ok(started)
}

fn inject(runtime: &Runtime, symbol: &str, launch: &Launch) -> Result<(), Halt> {
    let faults = [
        (Injected::QueueError, Halt::Error(Status::EXCEPTION)),
        (Injected::MemoryFault, Halt::MemoryFault { address: launch.arguments, is_injected: true }),
        (Injected::Hang, Halt::Silently),
    ];
    let Some((kind, halt)) = faults.into_iter().find(|(kind, _)| runtime.injection.strikes(kind)) else {
        return Ok(());
    };
    launcher::say(format_args!("--fault {} strikes {}", kind.name(), demangled(symbol)));
    Err(halt)
}

fn interpret(scene: &Scene, queue: &Queue, index: u64, launch: &Launch, worker: &mut Worker) -> Result<(), Fault> {
    let runtime = scene.runtime;
    let gfx = runtime.facts().instruction_set;
    let dispatch = Dispatch {
        target: Target::named(gfx).unwrap_or_else(|| launcher::give_up(format_args!("{gfx} code cannot be run"))),
        descriptor: launch.descriptor,
        grid: launch.grid,
        block: launch.block,
        kernarg: launch.arguments,
        packet: queue.slot_address(index),
        queue: queue.handle(),
        id: index,
        lds_size: launch.shared_bytes,
        scratch_size: launch.scratch_bytes,
    };
    let unloads = runtime.loader.unloads();
    if std::mem::replace(&mut worker.unloads_seen, unloads) != unloads {
        worker.code.clear();
    }
    let is_replaced = Cell::from_mut(&mut worker.is_replaced);
    let surroundings = Surroundings { runtime, scene, queue, waiting_since: Cell::new(Instant::now()), is_replaced };
    rocready_isa::run(&dispatch, &mut worker.code, &surroundings).map(drop)
}

/// Explains a fault, and says what a real GPU would do about it. `None` where the process takes the report, and goes on.
fn halt(scene: &Scene, fault: &Fault) -> Option<Halt> {
    let report = match fault.kind {
        FaultKind::Cancelled => return Some(Halt::Silently),
        FaultKind::Deadlock => format!("{}\n  It has waited for {} seconds.", scene.explain(fault), DEADLOCK.as_secs()),
        _ => scene.explain(fault),
    };
    if launcher::hand_over(&report) {
        return None;
    }
    let halt = match fault.kind {
        FaultKind::Trap { .. } => Halt::Error(Status::EXCEPTION),
        FaultKind::InvalidDispatch(_) => Halt::Error(Status::INCOMPATIBLE_ARGUMENTS),
        FaultKind::BadAddress { address, .. } => Halt::MemoryFault { address, is_injected: false },
        FaultKind::LdsOverrun { .. } | FaultKind::ScratchOverrun { .. } => {
            launcher::say(report);
            std::process::abort();
        }
        FaultKind::UnknownInstruction { .. } | FaultKind::Deadlock | FaultKind::Cancelled => launcher::give_up(report),
    };
    launcher::say(report);
    Some(halt)
}

impl Host for Surroundings<'_> {
    fn region(&self, address: u64) -> Option<Region<'_>> {
        let span = self.runtime.memory.reachable(address, self.queue.gpu)?;
        // Code objects are writable as a whole, since a runtime sets `__constant__` variables with a kernel.
        Some(Region { start: span.start(), size: span.size(), words: span.words(), writable: true })
    }

    fn warn(&self, overread: &Fault) {
        self.scene.warn_of_overread(overread);
    }

    fn interrupt(&self, _: u32) {
        self.runtime.signals.await_answers();
    }

    fn wait(&self, rounds: u64) -> ControlFlow<()> {
        if rounds == 1 {
            self.waiting_since.set(Instant::now());
        }
        let waited = self.waiting_since.get().elapsed();
        if waited > DEADLOCK {
            return ControlFlow::Break(());
        }
        if waited > PATIENCE && !self.is_replaced.replace(true) {
            start_worker();
        }
        // The kernel may have changed a signal that the host sleeps on.
        changes::announce();
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(10), Duration::from_millis(5)));
        ControlFlow::Continue(())
    }

    fn cancelled(&self) -> bool {
        self.queue.is_stopped()
    }
}
