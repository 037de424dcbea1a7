//! Runs one kernel on the interpreter.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use rocready_codeobj::demangled;
use rocready_isa::{Checks, CodeCache, Dispatch, Fault, FaultKind, Progress, Target};
use rocready_machine::{FaultKind as Injected, Milestone};

use super::Worker;
use super::host::{DEADLOCK, Surroundings};
use super::packet::Launch;
use super::queue::{Halt, Queue};
use crate::diagnosis::Scene;
use crate::launcher;
use crate::runtime::Runtime;
use crate::status::Status;
use crate::trace::{self, Event};

/// HIP's own kernels for copies and fills have names that start so.
const RUNTIME_KERNELS: &str = "__amd_rocclr_";
/// A kernel that ends sooner is not worth more threads.
const BEFORE_HELPERS: Duration = Duration::from_micros(300);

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
    let (gfx, orders) = (runtime.facts().instruction_set, launcher::orders());
    let races = orders.checks_races && !scene.symbol.starts_with(RUNTIME_KERNELS);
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
        checks: Checks { races, uninitialized: orders.checks_uninitialized },
    };
    let unloads = runtime.loader.unloads();
    if std::mem::replace(&mut worker.unloads_seen, unloads) != unloads {
        worker.code.clear();
    }
    worker.code.resize_with(orders.jobs.max(1).into(), CodeCache::default);
    let (own, others) = worker.code.split_at_mut(1);
    let (progress, started, is_replaced) = (Progress::default(), Instant::now(), &worker.is_replaced);
    let run = |code: &mut CodeCache, on_turn: &dyn Fn()| {
        let surroundings = Surroundings { scene, queue, waiting_since: Cell::new(started), is_replaced, on_turn };
        rocready_isa::run(&dispatch, &progress, code, &surroundings).map(drop)
    };
    if others.is_empty() || queue.is_cooperative() {
        return run(&mut own[0], &|| ());
    }
    std::thread::scope(|scope| {
        let (idle, helpers) = (RefCell::new(Vec::from_iter(others)), RefCell::new(Vec::new()));
        let outcome = run(&mut own[0], &|| {
            if !idle.borrow().is_empty() && started.elapsed() > BEFORE_HELPERS {
                helpers.borrow_mut().extend(idle.take().into_iter().map(|code| scope.spawn(|| run(code, &|| ()))));
            }
        });
        // A fault on one thread cancels the others.
        let outcomes = helpers.take().into_iter().flat_map(|helper| helper.join()).chain([outcome]);
        outcomes.filter_map(Result::err).min_by_key(|fault| fault.kind == FaultKind::Cancelled).map_or(Ok(()), Err)
    })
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
