//! The exported functions, in the shapes of ROCm's `hsa.h` and `hsa_ext_amd.h`.

mod agents;
mod attributes;
mod copies;
mod executables;
mod managed;
mod memory;
mod pools;
mod queues;
mod signals;
mod system;
mod traced;
mod unimplemented;
mod virtual_memory;

use traced::Traced;

use crate::engine::Transfer;
use crate::runtime::Runtime;
use crate::status::{Result, Status};
use crate::trace::{self, Event};

/// The functions that work before `hsa_init`.
const ALWAYS_AVAILABLE: [&str; 2] = ["hsa_init", "hsa_status_string"];

/// The handle of a signal, a queue, an executable, a symbol or a code object, or an address.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(u64);

/// Called for each of several things, with the client's own data.
type Visitor<T> = Option<extern "C" fn(T, data: u64) -> Status>;

/// What a call sets going. That happens after the call is traced, so that causes come before effects.
pub trait Effect {
    fn start(self, runtime: &Runtime);
}

impl Effect for () {
    fn start(self, _: &Runtime) {}
}

impl Effect for Transfer {
    fn start(self, runtime: &Runtime) {
        runtime.engine.submit(self);
    }
}

pub fn call<E: Effect>(
    name: &str,
    body: impl FnOnce(&Runtime) -> Result<E>,
    arguments: &[(&str, &dyn Traced)],
) -> Status {
    let runtime = Runtime::get();
    let outcome = if !runtime.is_started() && !ALWAYS_AVAILABLE.contains(&name) {
        Err(Status::NOT_INITIALIZED)
    } else if runtime.injection.strikes_named(name) {
        Err(Status::ERROR)
    } else {
        body(runtime)
    };
    let status = outcome.as_ref().err().copied().unwrap_or(Status::SUCCESS);
    trace::emit(|| {
        let shown = arguments.iter().filter(|(name, _)| !name.starts_with('_'));
        let values = shown.filter_map(|(name, argument)| Some((name, argument.traced(outcome.is_ok())?)));
        let event = values.fold(Event::new("call", name), |event, (name, value)| event.with(name, value));
        event.with("status", status.name()).with_thread()
    });
    if let Ok(effect) = outcome {
        effect.start(runtime);
    }
    status
}

/// Stops at the first status other than success, and returns it.
fn visit<T>(visitor: Visitor<T>, data: u64, items: impl IntoIterator<Item = T>) -> Result {
    let visitor = visitor.ok_or(Status::INVALID_ARGUMENT)?;
    items.into_iter().try_for_each(|item| visitor(item, data).result())
}
