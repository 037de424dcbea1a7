//! Which kernels need hostcall, and do their GPUs have the PCIe atomics for it?

use crate::checks::prelude::*;

pub const ID: &str = "binary-hostcall";
const CONSEQUENCE: &str = "HIP refuses to launch these kernels, even if they would never call the host: `Pcie \
    atomics not enabled, hostcall not supported`. The program sees hipErrorIllegalState, or wrong results.";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let gpus = machine.in_use();
    let with = |atomics| gpus.iter().copied().filter(|gpu| gpu.pcie_atomics == atomics).collect::<Vec<_>>();
    let on_any = code::loaded_on(machine, &gpus);
    let files = machine.binaries.iter().flat_map(|binary| &binary.files);
    let compiling: Vec<_> =
        files.filter(|file| file.compiles_at_run_time).map(|file| format!("{} calls hipRTC", file.path)).collect();
    if on_any.is_empty() && compiling.is_empty() {
        return None;
    }
    let kernels = |gpus: &[&Gpu]| code::hostcall_kernels(&code::loaded_on(machine, gpus));
    let (lacking, silent) = (with(Some(false)), with(None));
    let needing = |number: u64| {
        format!("{} {} hostcall", count(number as usize, "kernel"), if number == 1 { "needs" } else { "need" })
    };
    if let Some((number, names)) = kernels(&lacking).filter(|_| !lacking.is_empty()) {
        let others = with(Some(true));
        let rebuild = note(
            "Rebuild with -O2 -DNDEBUG -mprintf-kind=buffered, and with no malloc or function pointer in kernels. \
             Or get atomics:",
        );
        let remedy = atomics::remedy(machine, lacking.iter().filter_map(|gpu| gpu.pci_address.as_deref()));
        let avoid = (!others.is_empty() && !machine.visible.is_empty())
            .then(|| [note("Or use only the GPUs that have them:"), show_only(machine, &others)]);
        let answer = critical(format!("{}, which cannot work without PCIe atomics", needing(number)));
        let without = joined(lacking.iter().map(|gpu| machine.label(gpu)));
        let steps = [rebuild].into_iter().chain(remedy).chain(avoid.into_iter().flatten());
        return Some(answer.because(format!("No atomics on {without}")).evidence(names).mend(CONSEQUENCE, steps));
    }
    Some(match kernels(&gpus) {
        Some((number, names)) if gpus.is_empty() => {
            info(format!("{}, and so a machine with PCIe atomics", needing(number))).evidence(names)
        }
        Some((number, names)) if !silent.is_empty() => {
            unknown(format!("{}, and it is not known whether there are PCIe atomics", needing(number))).evidence(names)
        }
        Some((number, names)) => ok(format!("{}, and there are PCIe atomics for it", needing(number))).evidence(names),
        None if machine.pcie_atomics() != Some(true) && on_any.iter().any(|(_, code)| code.kernels.is_none()) => {
            unknown("Some code is not yet compiled for a GPU, or has no metadata, so its need of hostcall is not known")
        }
        None if machine.pcie_atomics() != Some(true) && !compiling.is_empty() => {
            unknown("No stored kernel needs hostcall, but those that are compiled at run time may").evidence(compiling)
        }
        None => ok("No kernel needs hostcall"),
    })
}
