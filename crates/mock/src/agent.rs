//! The handles of processors and of their memory pools.

use std::fmt;

/// `hsa_agent_t`: the host, or one GPU. A client's handle is checked by [`Runtime::agent`](crate::runtime::Runtime).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Agent(pub u64);

/// `hsa_amd_memory_pool_t`, and `hsa_region_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Pool(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolKind {
    Fine,
    KernelArguments,
    Coarse,
    /// Shared memory (LDS), which cannot be allocated from the host.
    Group,
}

const KINDS: [PoolKind; 4] = [PoolKind::Fine, PoolKind::KernelArguments, PoolKind::Coarse, PoolKind::Group];

impl Agent {
    pub const HOST: Self = Self(0xA00);

    pub fn of_gpu(gpu: u32) -> Self {
        Self(Self::HOST.0 + 1 + u64::from(gpu))
    }

    /// Its number in the driver's topology.
    pub fn node(self) -> u32 {
        self.0.wrapping_sub(Self::HOST.0) as u32
    }

    pub fn gpu(self) -> Option<u32> {
        self.node().checked_sub(1)
    }

    pub fn pools(self) -> [Pool; 3] {
        let kinds = match self.gpu() {
            None => [PoolKind::Fine, PoolKind::KernelArguments, PoolKind::Coarse],
            Some(_) => [PoolKind::Coarse, PoolKind::Fine, PoolKind::Group],
        };
        kinds.map(|kind| self.pool(kind))
    }

    pub fn pool(self, kind: PoolKind) -> Pool {
        Pool(self.0 << 4 | kind as u64)
    }
}

impl Pool {
    pub fn owner(self) -> Agent {
        Agent(self.0 >> 4)
    }

    pub fn kind(self) -> PoolKind {
        KINDS[self.0 as usize % KINDS.len()]
    }

    /// `hsa_amd_memory_pool_global_flag_t`.
    pub fn flags(self) -> u32 {
        match self.kind() {
            PoolKind::KernelArguments => 1 | 2,
            PoolKind::Fine => 2,
            PoolKind::Coarse => 4,
            PoolKind::Group => 0,
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gpu() {
            None => f.write_str("host"),
            Some(gpu) if gpu < rocready_machine::MAX_GPUS => write!(f, "gpu{gpu}"),
            Some(_) => write!(f, "{:#x}", self.0),
        }
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind() {
            PoolKind::Fine => "fine",
            PoolKind::KernelArguments => "kernarg",
            PoolKind::Coarse => "coarse",
            PoolKind::Group => "group",
        };
        write!(f, "{}/{kind}", self.owner())
    }
}
