//! Signals. Every operation is sequentially consistent, whatever ordering its name asks for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Handle;
use crate::agent::Agent;
use crate::boundary::{In, Out, export, export_as};
use crate::handlers::{self, SignalCallback, Watch};
use crate::runtime::Runtime;
use crate::signal::{Condition, Signal};
use crate::status::{Result, Status};
use crate::trace::{self, Event, hex};
use crate::{changes, launcher};

impl super::Effect for Watch {
    fn start(self, _: &Runtime) {
        handlers::watch(self);
    }
}

export!(
    fn hsa_signal_create(
        runtime: &Runtime,
        value: i64,
        _count: u32,
        _consumers: In<Agent>,
        signal: Out<Handle>,
    ) -> Result {
        signal.required()?.set(Handle(runtime.signals.create(&runtime.memory, value, None)?.handle()))
    }

    fn hsa_amd_signal_create(
        runtime: &Runtime,
        value: i64,
        _count: u32,
        _consumers: In<Agent>,
        _attributes: u64,
        signal: Out<Handle>,
    ) -> Result {
        signal.required()?.set(Handle(runtime.signals.create(&runtime.memory, value, None)?.handle()))
    }

    fn hsa_signal_destroy(runtime: &Runtime, signal: Handle) -> Result {
        Status::INVALID_ARGUMENT.unless(signal.0 != 0)?;
        runtime.signals.destroy(signal.0)
    }

    fn hsa_amd_signal_value_pointer(runtime: &Runtime, signal: Handle, address: Out<Handle>) -> Result {
        address.set(Handle(runtime.signals.get(signal.0)?.value_address()))
    }

    fn hsa_amd_signal_async_handler(
        runtime: &Runtime,
        signal: Handle,
        condition: u32,
        value: i64,
        callback: Option<SignalCallback>,
        _data: u64,
    ) -> Result<Watch> {
        Ok(Watch {
            signal: runtime.signals.get(signal.0)?,
            condition: Condition { comparison: condition, value },
            callback: callback.ok_or(Status::INVALID_ARGUMENT)?,
            data: _data,
        })
    }

    // Times are always recorded, on the host's own clock.
    fn hsa_amd_profiling_async_copy_enable(_: &Runtime, enable: bool) -> Result {
        Ok(())
    }

    fn hsa_amd_profiling_get_dispatch_time(
        runtime: &Runtime,
        agent: Agent,
        signal: Handle,
        times: Out<[u64; 2]>,
    ) -> Result {
        runtime.agent(agent)?;
        times.set(runtime.signals.get(signal.0)?.times())
    }

    fn hsa_amd_profiling_get_async_copy_time(runtime: &Runtime, signal: Handle, times: Out<[u64; 2]>) -> Result {
        times.set(runtime.signals.get(signal.0)?.times())
    }

    fn hsa_amd_profiling_convert_tick_to_system_domain(
        runtime: &Runtime,
        agent: Agent,
        tick: u64,
        _time: Out<u64>,
    ) -> Result {
        runtime.agent(agent)?;
        _time.set(tick)
    }
);

export_as!(load, (signal: u64) -> i64, [hsa_signal_load_relaxed hsa_signal_load_acquire hsa_signal_load_scacquire]);
export_as!(store, (signal: u64, value: i64) -> (), [
    hsa_signal_store_relaxed hsa_signal_store_release hsa_signal_store_screlease
    hsa_signal_silent_store_relaxed hsa_signal_silent_store_screlease
]);
export_as!(wait, (signal: u64, condition: u32, value: i64, timeout: u64) -> i64, [
    hsa_signal_wait_relaxed hsa_signal_wait_acquire hsa_signal_wait_scacquire
]);
export_as!(wait_for_any, (
    count: u32, signals: In<u64>, conditions: In<u32>, values: In<i64>, timeout: u64, hint: u32, found: Out<i64>
) -> u32, [hsa_amd_signal_wait_any]);
export_as!(compare_and_swap, (signal: u64, expected: i64, value: i64) -> i64, [
    hsa_signal_cas_relaxed hsa_signal_cas_acquire hsa_signal_cas_release hsa_signal_cas_acq_rel
    hsa_signal_cas_scacquire hsa_signal_cas_screlease hsa_signal_cas_scacq_screl
]);
// Of these only the exchanges have a result. The others' callers ignore the register that it is in.
export_as!(combine, (signal: u64, value: i64) -> i64, [
    hsa_signal_exchange_relaxed hsa_signal_exchange_acquire hsa_signal_exchange_release hsa_signal_exchange_acq_rel
    hsa_signal_exchange_scacquire hsa_signal_exchange_screlease hsa_signal_exchange_scacq_screl
    hsa_signal_add_relaxed hsa_signal_add_acquire hsa_signal_add_release hsa_signal_add_acq_rel
    hsa_signal_add_scacquire hsa_signal_add_screlease hsa_signal_add_scacq_screl
    hsa_signal_subtract_relaxed hsa_signal_subtract_acquire hsa_signal_subtract_release hsa_signal_subtract_acq_rel
    hsa_signal_subtract_scacquire hsa_signal_subtract_screlease hsa_signal_subtract_scacq_screl
    hsa_signal_and_relaxed hsa_signal_and_acquire hsa_signal_and_release hsa_signal_and_acq_rel
    hsa_signal_and_scacquire hsa_signal_and_screlease hsa_signal_and_scacq_screl
    hsa_signal_or_relaxed hsa_signal_or_acquire hsa_signal_or_release hsa_signal_or_acq_rel
    hsa_signal_or_scacquire hsa_signal_or_screlease hsa_signal_or_scacq_screl
    hsa_signal_xor_relaxed hsa_signal_xor_acquire hsa_signal_xor_release hsa_signal_xor_acq_rel
    hsa_signal_xor_scacquire hsa_signal_xor_screlease hsa_signal_xor_scacq_screl
]);

/// These functions cannot return an error, and the real ones would use freed memory.
fn existing(function: &str, handle: u64) -> Arc<Signal> {
    Runtime::get().signals.get(handle).unwrap_or_else(|_| {
        launcher::say(format_args!("{function} was given the signal {handle:#x}, which does not exist"));
        std::process::abort()
    })
}

fn event(function: &str, handle: u64, value: i64) -> Event {
    Event::new("call", function).with("signal", hex(handle)).with("value", value)
}

/// Not traced, as clients call it in a loop.
fn load(function: &str, handle: u64) -> i64 {
    existing(function, handle).value()
}

fn store(function: &str, handle: u64, value: i64) {
    let signal = existing(function, handle);
    let Some(queue) = signal.doorbell_of else {
        trace::emit(|| event(function, handle, value).with_thread());
        signal.update(|_| value);
        return;
    };
    trace::emit(|| Event::new("call", function).with("doorbell", hex(queue)).with("packet", value).with_thread());
    Runtime::get().engine.queue(queue).into_iter().for_each(|queue| queue.ring(value as u64));
}

fn combine(function: &str, handle: u64, value: i64) -> i64 {
    trace::emit(|| event(function, handle, value).with_thread());
    existing(function, handle).update(|old| match function.split('_').nth(2) {
        Some("add") => old.wrapping_add(value),
        Some("subtract") => old.wrapping_sub(value),
        Some("and") => old & value,
        Some("or") => old | value,
        Some("xor") => old ^ value,
        _ => value,
    })
}

fn compare_and_swap(function: &str, handle: u64, expected: i64, value: i64) -> i64 {
    trace::emit(|| event(function, handle, value).with("expected", expected).with_thread());
    existing(function, handle).update(|old| if old == expected { value } else { old })
}

fn wait(function: &str, handle: u64, comparison: u32, value: i64, timeout: u64) -> i64 {
    let waits = [(existing(function, handle), Condition { comparison, value })];
    first_met(function, &waits, timeout).map_or_else(|| waits[0].0.value(), |(_, value)| value)
}

#[expect(clippy::too_many_arguments, reason = "the C function has seven")]
fn wait_for_any(
    function: &str,
    count: u32,
    signals: In<u64>,
    conditions: In<u32>,
    values: In<i64>,
    timeout: u64,
    _hint: u32,
    found: Out<i64>,
) -> u32 {
    let (Ok(signals), Ok(conditions), Ok(values)) = (signals.list(count), conditions.list(count), values.list(count))
    else {
        return u32::MAX;
    };
    let conditions = conditions.into_iter().zip(values).map(|(comparison, value)| Condition { comparison, value });
    let waits: Vec<_> = signals.into_iter().map(|handle| existing(function, handle)).zip(conditions).collect();
    first_met(function, &waits, timeout).map_or(u32::MAX, |(index, value)| {
        // The caller need not want the value.
        let _ = found.set(value);
        index as u32
    })
}

/// The index and the value of a signal that meets its condition in time. Only such a wait is traced, when it ends.
fn first_met(function: &str, waits: &[(Arc<Signal>, Condition)], nanoseconds: u64) -> Option<(usize, i64)> {
    let deadline = Instant::now().checked_add(Duration::from_nanos(nanoseconds));
    let (index, value) = changes::wait_until(deadline, || {
        waits
            .iter()
            .enumerate()
            .find_map(|(index, (signal, condition))| Some((index, signal.check_for_waiter(*condition)?)))
    })?;
    trace::emit(|| event(function, waits[index].0.handle(), value).with_thread());
    Some((index, value))
}
