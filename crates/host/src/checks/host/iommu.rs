//! Does the IOMMU translate between several GPUs? AMD asks for pass-through there.

use crate::checks::prelude::*;

pub const ID: &str = "iommu";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if machine.in_use().len() < 2 || machine.system.virtual_machine == Some(true) {
        return None;
    }
    if !machine.system.iommu_translates? {
        return Some(ok("The IOMMU passes the GPUs' addresses through"));
    }
    Some(info("The IOMMU translates the GPUs' addresses").because("Their IOMMU groups are of type DMA").mend(
        "On some machines RCCL and copies between GPUs hang, with IO_PAGE_FAULT in the kernel's log.",
        [note("If they do, add iommu=pt to the kernel's command line and reboot.")],
    ))
}
