//! Does each GPU have PCIe atomics on its link to system memory?

use crate::checks::prelude::*;

pub const ID: &str = "pcie-atomics";
const CONSEQUENCE: &str = "Since about ROCm 5.3, HIP refuses every kernel that may call the host: those with printf, \
    assert, malloc or a function pointer, such as rocFFT's callbacks, and all that are built with -O0. The program \
    sees `the operation cannot be performed in the present state`, or wrong results.";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let lacking: Vec<_> = machine.gpus.iter().filter(|gpu| gpu.pcie_atomics == Some(false)).collect();
    let flags = |gpu: &Gpu| match gpu.link_flags {
        Some(flags) => format!("{}: KFD's link to the CPU has flags {flags}", machine.label(gpu)),
        None => format!("{}: KFD shows no link to the CPU", machine.label(gpu)),
    };
    machine.gpus.first()?;
    if lacking.is_empty() {
        let silent: Vec<_> = machine.gpus.iter().filter(|gpu| gpu.pcie_atomics.is_none()).collect();
        return Some(if silent.is_empty() {
            ok("Every GPU has PCIe atomics").evidence(machine.gpus.iter().map(flags))
        } else {
            let answer = unknown("The driver does not say whether there are PCIe atomics")
                .evidence(silent.into_iter().map(flags));
            answer.next([run("sudo dmesg | grep -i atomic")])
        });
    }
    let evidence = lacking.iter().map(|gpu| flags(gpu) + ", which deny 32-bit and 64-bit atomics");
    let verb = if lacking.len() == 1 { "has" } else { "have" };
    let answer = warning(format!("{} of {} {verb} no PCIe atomics", lacking.len(), count(machine.gpus.len(), "GPU")));
    let addresses = || lacking.iter().filter_map(|gpu| gpu.pci_address.as_deref());
    let steps = atomics::remedy(machine, addresses())
        .into_iter()
        .chain([note("To see which kernels are affected: rocready doctor PROGRAM")]);
    Some(answer.evidence(evidence).evidence(atomics::context(machine, addresses())).mend(CONSEQUENCE, steps))
}
