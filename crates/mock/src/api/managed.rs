//! Managed memory.

use super::Handle;
use super::copies::transfer;
use crate::agent::Agent;
use crate::boundary::{In, Out, Pointer, export};
use crate::engine::{Side, Transfer};
use crate::runtime::Runtime;
use crate::status::Result;

/// Of `hsa_amd_svm_attribute_t`. In a pair with one of the last four, the value is an agent.
const PREFETCH_LOCATION: u64 = 5;
const ACCESSIBLE: u64 = 0x200;
const NO_ACCESS: u64 = 0x202;
const ACCESS_QUERY: u64 = 0x203;

export!(
    fn hsa_amd_svm_attributes_set(
        runtime: &Runtime,
        address: Pointer,
        bytes: u64,
        pairs: In<[u64; 2]>,
        count: u64,
    ) -> Result {
        let span = address.span(bytes)?;
        for [attribute, value] in pairs.list(count as u32)? {
            if (ACCESSIBLE..NO_ACCESS).contains(&attribute) {
                runtime.memory.manage(span);
            }
            match attribute {
                ACCESSIBLE..=NO_ACCESS => runtime.advice.set(span, (ACCESS_QUERY, value), attribute),
                _ => runtime.advice.set(span, (attribute, 0), value),
            }
        }
        Ok(())
    }

    // The answer is that for the range's first byte.
    fn hsa_amd_svm_attributes_get(
        runtime: &Runtime,
        address: Handle,
        bytes: u64,
        pairs: Out<[u64; 2]>,
        count: u64,
    ) -> Result {
        pairs.update_each(count as u32, |[attribute, agent]| {
            Ok(match attribute {
                ACCESS_QUERY => [runtime.advice.get(address.0, (attribute, agent)).unwrap_or(NO_ACCESS), agent],
                _ => [attribute, runtime.advice.get(address.0, (attribute, 0)).unwrap_or(0)],
            })
        })
    }

    // Nothing has to move, so this is a copy of no bytes, which keeps its place among the others.
    fn hsa_amd_svm_prefetch_async(
        runtime: &Runtime,
        address: Pointer,
        bytes: u64,
        agent: Agent,
        _count: u32,
        after: In<u64>,
        signal: Handle,
    ) -> Result<Transfer> {
        runtime.advice.set(address.span(bytes)?, (PREFETCH_LOCATION, 0), runtime.agent(agent)?.0);
        let to = Side { owner: agent, span: address.span(0)?, pitches: [0, 0] };
        transfer(runtime, [Side { owner: Agent::HOST, ..to }, to], [0, 1, 1], &after.list(_count)?, signal)
    }
);
