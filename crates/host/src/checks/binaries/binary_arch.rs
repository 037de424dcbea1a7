//! Do the programs and libraries hold code for this GPU?

use crate::checks::prelude::*;

pub const ID: &str = "binary-arch";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let units = code::units(machine);
    let targets = machine.targets();
    if units.is_empty() {
        let plain = machine
            .binaries
            .iter()
            .filter(|binary| binary.files.is_empty())
            .map(|binary| binary.path.clone())
            .collect::<Vec<_>>();
        plain.first()?;
        let message = format!("There is no GPU code in {}; the libraries that it loads may have some", joined(plain));
        return Some(info(message));
    }
    let built_for = || units.iter().map(code::Unit::described);
    if targets.is_empty() {
        let all = joined(
            units
                .iter()
                .flat_map(|unit| unit.targets())
                .map(String::as_str)
                .chain(units.iter().any(code::Unit::is_cuda).then_some("NVIDIA GPUs")),
        );
        let message = format!("The code is built for {all}");
        let answer =
            if machine.has_gpu() { unknown(message + ", and this GPU's target is not known") } else { info(message) };
        return Some(answer.evidence(built_for()));
    }
    let gaps: Vec<_> = units
        .iter()
        .map(|unit| (unit, machine.not_covered_by(unit.targets())))
        .filter(|(_, lacking)| !lacking.is_empty())
        .collect();
    let partial: Vec<_> = units.iter().filter_map(|unit| Some((unit, unit.partly_built(&targets)?))).collect();
    let rebuild = |lacking: &[Target]| {
        let list = processors(lacking).replace(", ", ",");
        [
            note(format!(
                "Rebuild with --offload-arch={list}, or in CMake with -DCMAKE_HIP_ARCHITECTURES. For a PyTorch extension:"
            )),
            export("PYTORCH_ROCM_ARCH", list.replace(',', ";")),
        ]
    };
    let consequence = "Its kernels cannot be launched: `no kernel image is available`, `invalid device function`, or a crash at start-up.";
    let notes = partial.iter().map(|(_, note)| note.clone());
    let Some((first, lacking)) = gaps.first() else {
        // Large packages build some sources for some GPUs on purpose.
        return Some(if partial.iter().any(|(unit, _)| !unit.binary.is_folder) {
            warning(format!("Only part of the code is built for {}", processors(&targets)))
                .evidence(notes)
                .mend(consequence, rebuild(&targets))
        } else {
            ok(format!("There is code for {}", processors(&targets))).evidence(notes).evidence(built_for())
        });
    };
    let is_useless = |binary: &Binary| {
        units
            .iter()
            .filter(|unit| std::ptr::eq(unit.binary, binary))
            .all(|unit| machine.not_covered_by(unit.targets()) == targets)
    };
    let subject = if gaps.len() == 1 { format!("{} has", first.name) } else { format!("{} files have", gaps.len()) };
    let mut all_lacking: Vec<_> = gaps.iter().flat_map(|(_, lacking)| lacking.clone()).collect();
    all_lacking.sort();
    let ids: Vec<_> = first.targets().cloned().collect();
    let answer = alarm(
        gaps.iter().any(|(unit, _)| is_useless(unit.binary)),
        format!("{subject} no code for {}", processors(&all_lacking)),
    );
    let gpus = format!("The runtime looks for {}", joined(&all_lacking));
    Some(
        answer
            .evidence(gaps.iter().map(|(unit, _)| unit.described()))
            .because(gpus)
            .mend(consequence, rebuild(&targets).into_iter().chain(borrow_code(lacking, &ids))),
    )
}
