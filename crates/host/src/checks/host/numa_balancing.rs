//! Is automatic NUMA balancing on? AMD's tuning guides for Instinct GPUs turn it off.

use crate::checks::prelude::*;

pub const ID: &str = "numa-balancing";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let is_instinct = |gfx: &String| rocready_knowledge::gpus::named(gfx).is_ok_and(|gpu| gpu.is_cdna());
    machine.gpus.iter().flat_map(|gpu| &gpu.gfx).find(|gfx| is_instinct(gfx))?;
    if !machine.system.numa_balancing? {
        return Some(ok("Automatic NUMA balancing is off"));
    }
    Some(info("Automatic NUMA balancing is on").because("kernel.numa_balancing is not 0").mend(
        "The kernel moves pages that the GPUs use, which can slow or stall training.",
        [run("sudo sysctl kernel.numa_balancing=0")],
    ))
}
