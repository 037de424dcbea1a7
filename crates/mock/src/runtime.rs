//! The state behind the API, from `hsa_init` to the last `hsa_shut_down`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use rocready_machine::{Facts, FaultKind, Machine, Milestone, serial_number, topology};

use crate::agent::{Agent, Pool, PoolKind};
use crate::engine::Engine;
use crate::injection::Injection;
use crate::loader::Loader;
use crate::memory::{Advice, Memory, VirtualMemory};
use crate::signal::Signals;
use crate::status::{Result, Status};
use crate::trace::{self, Event, hex};
use crate::{handlers, launcher};

pub struct Runtime {
    pub machine: &'static Machine,
    /// The host, then the GPUs that this process may see.
    pub agents: Vec<Agent>,
    pub injection: Injection,
    pub memory: Memory,
    pub virtual_memory: VirtualMemory,
    pub advice: Advice,
    pub signals: Signals,
    pub loader: Loader,
    pub engine: Engine,
    /// Calls of `hsa_init` that no `hsa_shut_down` has matched.
    users: AtomicU32,
    process: u32,
}

static RUNTIME: OnceLock<Runtime> = OnceLock::new();

pub extern "C" fn at_exit() {
    // A forked child has a copy of its parent's state, but leaked none of it.
    if let Some(runtime) = RUNTIME.get().filter(|runtime| runtime.is_started() && runtime.process == std::process::id())
    {
        runtime.trace_leaks("exit");
    }
}

impl Runtime {
    pub fn get() -> &'static Self {
        RUNTIME.get_or_init(|| {
            let machine = &launcher::orders().machine;
            let gpus = visible_gpus(machine.count, std::env::var("ROCR_VISIBLE_DEVICES").ok().as_deref());
            Self {
                machine,
                agents: std::iter::once(Agent::HOST).chain(gpus.into_iter().map(Agent::of_gpu)).collect(),
                injection: Injection::new(machine),
                memory: Memory::new(launcher::orders().checks_uninitialized),
                virtual_memory: VirtualMemory::default(),
                advice: Advice::default(),
                signals: Signals::default(),
                loader: Loader::default(),
                engine: Engine::default(),
                users: AtomicU32::new(0),
                process: std::process::id(),
            }
        })
    }

    pub fn is_started(&self) -> bool {
        self.users.load(SeqCst) > 0
    }

    pub fn start(&self) -> Result {
        launcher::record(Milestone::Started);
        // What the real runtime returns when it cannot open the driver.
        Status::OUT_OF_RESOURCES.unless(!self.injection.strikes(&FaultKind::InitFailure))?;
        self.users.fetch_add(1, SeqCst);
        Ok(())
    }

    pub fn shut_down(&self) -> Result {
        let users = self.users.fetch_update(SeqCst, SeqCst, |users| users.checked_sub(1));
        if users.map_err(|_| Status::NOT_INITIALIZED)? == 1 {
            self.trace_leaks("hsa_shut_down");
            self.release_everything();
        }
        Ok(())
    }

    pub fn facts(&self) -> &'static Facts {
        self.machine.profile().facts()
    }

    pub fn agent(&self, handle: Agent) -> Result<Agent> {
        Status::INVALID_AGENT.unless(self.agents.contains(&handle)).map(|()| handle)
    }

    pub fn pool(&self, handle: Pool) -> Result<Pool> {
        let exists = self.agents.contains(&handle.owner()) && handle.owner().pools().contains(&handle);
        Status::INVALID_MEMORY_POOL.unless(exists).map(|()| handle)
    }

    pub fn capacity(&self, pool: Pool) -> u64 {
        match pool.kind() {
            PoolKind::Group => self.facts().lds_bytes.into(),
            _ if pool.owner() == Agent::HOST => topology::HOST_MEMORY,
            _ => self.machine.memory(),
        }
    }

    fn trace_leaks(&self, when: &str) {
        let leak = |kind: &str, handle| Event::new("leak", kind).with("at", when).with("handle", hex(handle));
        for block in self.memory.held_by_client() {
            trace::emit(|| {
                let event = match block.pool() {
                    Some(pool) => leak("memory", block.span.start()).with("pool", pool.to_string()),
                    None => leak("lock", block.span.start()),
                };
                event.with("bytes", block.span.size())
            });
        }
        let others = [
            ("signal", self.signals.handles()),
            ("virtual-memory", self.virtual_memory.handles()),
            ("queue", self.engine.queue_handles()),
            ("executable", self.loader.executable_handles()),
            ("code-object", self.loader.file_handles()),
        ];
        for (kind, handle) in others.iter().flat_map(|(kind, handles)| handles.iter().map(move |handle| (kind, handle)))
        {
            trace::emit(|| leak(kind, *handle));
        }
        for submitted in self.engine.unfinished() {
            trace::emit(|| Event::new("leak", "work").with("at", when).with("submitted", submitted));
        }
    }

    fn release_everything(&self) {
        handlers::forget_all();
        self.engine.clear(self);
        self.loader.clear(&self.memory);
        self.virtual_memory.clear(&self.memory);
        for handle in self.signals.handles() {
            let _ = self.signals.destroy(handle);
        }
        for block in self.memory.held_by_client() {
            let address = block.span.start();
            let _ = if block.pool().is_some() { self.memory.free(address) } else { self.memory.unpin(address) };
        }
    }
}

pub fn uuid(gpu: u32) -> String {
    format!("GPU-{:016x}", serial_number(gpu))
}

/// The list names GPUs by number or UUID, and ends at its first entry that names no new one.
fn visible_gpus(count: u32, list: Option<&str>) -> Vec<u32> {
    let Some(list) = list else { return (0..count).collect() };
    let mut visible = Vec::new();
    for entry in list.split(',').map(str::trim) {
        match (0..count).find(|&gpu| entry == gpu.to_string() || entry.eq_ignore_ascii_case(&uuid(gpu))) {
            Some(gpu) if !visible.contains(&gpu) => visible.push(gpu),
            _ => break,
        }
    }
    visible
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_of_visible_gpus_ends_at_a_bad_entry() {
        assert_eq!(visible_gpus(3, None), [0, 1, 2]);
        assert_eq!(visible_gpus(3, Some(&format!("2, {},7,1", uuid(0)))), [2, 0]);
        assert!(visible_gpus(3, Some("")).is_empty());
    }
}
