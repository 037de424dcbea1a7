//! Do the programs and libraries hold code for this GPU?

use crate::checks::common::code::Unit;
use crate::checks::prelude::*;

pub const ID: &str = "binary-arch";
const CONSEQUENCE: &str =
    "Its kernels cannot be launched: `no kernel image is available`, `invalid device function`, or a crash.";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let (units, targets) = (code::units(machine), machine.targets());
    match () {
        () if units.is_empty() => without_code(machine),
        () if targets.is_empty() => Some(without_target(machine, &units)),
        () => Some(lacking(machine, &units, &targets).unwrap_or_else(|| covered(&units, &targets))),
    }
}

fn without_code(machine: &Machine) -> Option<Answer> {
    let read = machine.binaries.iter().filter(|binary| binary.files.iter().all(|file| file.unread.is_none()));
    let paths = joined(read.map(|binary| &binary.path));
    (!paths.is_empty()).then(|| info(format!("No GPU code is stored in {paths}; it may load or compile some")))
}

fn without_target(machine: &Machine, units: &[Unit]) -> Answer {
    let cuda = units.iter().any(Unit::is_cuda).then_some("NVIDIA GPUs");
    let all = units.iter().flat_map(Unit::targets).map(String::as_str).chain(cuda);
    let message = format!("The code is built for {}", joined(all));
    let answer =
        if machine.has_gpu() { unknown(message + ", and this GPU's target is not known") } else { info(message) };
    answer.evidence(units.iter().map(Unit::described))
}

/// Critical where nothing in a file or folder that was named runs on any of the GPUs.
fn lacking(machine: &Machine, units: &[Unit], targets: &[Target]) -> Option<Answer> {
    let gap = |unit: &Unit| machine.not_covered_by(unit.targets());
    let faulty: Vec<_> = units.iter().filter(|unit| !gap(unit).is_empty()).collect();
    let first = faulty.first()?;
    let working: Vec<_> = units.iter().filter(|unit| gap(unit) != targets).map(|unit| &unit.binary.path).collect();
    let is_total = faulty.iter().any(|unit| !working.contains(&&unit.binary.path));
    let missed: Vec<_> = faulty.iter().flat_map(|unit| gap(unit)).collect();
    let subject =
        if faulty.len() == 1 { format!("{} has", first.name) } else { format!("{} files have", faulty.len()) };
    let answer = alarm(is_total, format!("{subject} no code for {}", processors(&missed)))
        .because(format!("The runtime looks for {}", joined(&missed)))
        .evidence(faulty.iter().map(|unit| unit.described()));
    let borrowing = borrow_code(machine, &first.targets().cloned().collect::<Vec<_>>());
    Some(answer.mend(CONSEQUENCE, rebuild(targets).into_iter().chain(borrowing)))
}

fn covered(units: &[Unit], targets: &[Target]) -> Answer {
    let partial = units.iter().filter_map(|unit| unit.partly_built(targets));
    // Large packages build some sources for some GPUs on purpose.
    if units.iter().any(|unit| !unit.binary.is_folder && unit.partly_built(targets).is_some()) {
        let answer = warning(format!("Only part of the code is built for {}", processors(targets)));
        return answer.evidence(partial).mend(CONSEQUENCE, rebuild(targets));
    }
    ok(format!("There is code for {}", processors(targets))).evidence(partial.chain(units.iter().map(Unit::described)))
}

fn rebuild(targets: &[Target]) -> [Step; 3] {
    let list = |separator| processors(targets).replace(", ", separator);
    [
        note(format!("Rebuild with --offload-arch={}, or -DCMAKE_HIP_ARCHITECTURES='{}'.", list(","), list(";"))),
        note("For a PyTorch extension, before it is built:"),
        export("PYTORCH_ROCM_ARCH", list(";")),
    ]
}
