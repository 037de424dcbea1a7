//! Memory pools, which the standard API calls regions, and the links to them.

use super::attributes::{Bytes, flag, u32s, u64s, unknown};
use super::{Visitor, visit};
use crate::agent::{Agent, Pool, PoolKind};
use crate::boundary::{Answer, PAGE, export};
use crate::runtime::Runtime;
use crate::status::{Result, Status};

/// `hsa_amd_memory_pool_access_t`.
const NEVER: u32 = 0;
const ALWAYS: u32 = 1;
const ON_REQUEST: u32 = 2;

export!(
    fn hsa_amd_agent_iterate_memory_pools(
        runtime: &Runtime,
        agent: Agent,
        visitor: Visitor<Pool>,
        _data: u64,
    ) -> Result {
        visit(visitor, _data, runtime.agent(agent)?.pools())
    }

    // A GPU's regions include the host's, where kernel arguments go.
    fn hsa_agent_iterate_regions(runtime: &Runtime, agent: Agent, visitor: Visitor<Pool>, _data: u64) -> Result {
        let own = runtime.agent(agent)?.gpu().into_iter().flat_map(|_| agent.pools());
        visit(visitor, _data, own.chain(Agent::HOST.pools()))
    }

    fn hsa_amd_memory_pool_get_info(runtime: &Runtime, pool: Pool, attribute: u32, value: Answer) -> Result {
        value.set(&of_pool(runtime, runtime.pool(pool)?, attribute)?)
    }

    fn hsa_region_get_info(runtime: &Runtime, region: Pool, attribute: u32, value: Answer) -> Result {
        value.set(&of_pool(runtime, runtime.pool(region).map_err(|_| Status::INVALID_REGION)?, attribute)?)
    }

    fn hsa_amd_agent_memory_pool_get_info(
        runtime: &Runtime,
        agent: Agent,
        pool: Pool,
        attribute: u32,
        value: Answer,
    ) -> Result {
        let access = access(runtime.agent(agent)?, runtime.pool(pool)?);
        let is_linked = access == ON_REQUEST;
        value.set(&match attribute {
            0 => u32s(&[access]),                                 // ACCESS
            1 => u32s(&[is_linked.into()]),                       // NUM_LINK_HOPS
            2 if is_linked => link(runtime, agent, pool.owner()), // LINK_INFO
            2 => Bytes::new(),
            _ => return Err(unknown("a link to a memory pool", attribute)),
        })
    }
);

fn of_pool(runtime: &Runtime, pool: Pool, attribute: u32) -> Result<Bytes> {
    let is_global = pool.kind() != PoolKind::Group;
    let if_global = |bytes: u64| u64s(&[if is_global { bytes } else { 0 }]);
    Ok(match attribute {
        0 => u32s(&[if is_global { 0 } else { 3 }]),        // SEGMENT
        1 => u32s(&[pool.flags()]),                         // GLOBAL_FLAGS
        2 => u64s(&[runtime.capacity(pool)]),               // SIZE
        4 | 16 => if_global(runtime.capacity(pool)),        // ALLOC_MAX_SIZE
        5 => flag(is_global),                               // RUNTIME_ALLOC_ALLOWED
        6 | 7 | 18 => if_global(PAGE),                      // RUNTIME_ALLOC_GRANULE, _ALIGNMENT, _REC_GRANULE
        15 | 0xA000 => flag(pool.owner() == Agent::HOST),   // ACCESSIBLE_BY_ALL, HOST_ACCESSIBLE
        17 => u32s(&[pool.owner().gpu().is_some().into()]), // LOCATION
        _ => return Err(unknown("a memory pool", attribute)),
    })
}

/// The host is told that it cannot reach a GPU's memory, or HIP would make small copies where no trace sees them.
fn access(agent: Agent, pool: Pool) -> u32 {
    match pool.kind() {
        _ if agent == pool.owner() => ALWAYS,
        PoolKind::Group => NEVER,
        _ if agent == Agent::HOST => NEVER,
        _ => ON_REQUEST,
    }
}

/// `hsa_amd_memory_pool_link_info_t`, from which HIP learns whether there are PCIe atomics.
fn link(runtime: &Runtime, from: Agent, to: Agent) -> Bytes {
    let is_xgmi = runtime.facts().has_xgmi && to != Agent::HOST;
    let has_atomics = is_xgmi || from.gpu().is_some_and(|gpu| runtime.machine.has_pcie_atomics(gpu));
    let (kind, distance) = if is_xgmi { (4, 15) } else { (2, 20) };
    let latencies_and_bandwidths = u32s(&[0; 4]);
    [latencies_and_bandwidths, vec![has_atomics.into(), has_atomics.into(), 1, 0], u32s(&[kind, distance])].concat()
}
