//! Does HSA_OVERRIDE_GFX_VERSION pass a GPU off as one whose code it can run?

use crate::checks::prelude::*;

pub const ID: &str = "gfx-override";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let set: Vec<_> = machine.variables.iter().filter(|(name, _)| name.starts_with(OVERRIDE)).collect();
    let undo = || set.iter().map(|(name, _)| unset(name));
    let evidence = || set.iter().map(|(name, _)| assignment(machine, name));
    if set.is_empty() {
        return Some(not_set(OVERRIDE));
    }
    if set.iter().any(|(_, value)| overriding_gfx(value).is_none()) {
        return Some(
            alarm(machine.has_gpu(), format!("{OVERRIDE} is not three numbers, such as 10.3.0"))
                .evidence(evidence())
                .mend("The ROCm runtime refuses to start.", undo()),
        );
    }
    let gpus = machine.in_use();
    let pairs: Vec<_> =
        gpus.iter().filter_map(|gpu| Some((gpu.gfx.clone()?, overriding_gfx(machine.override_of(gpu)?.1)?))).collect();
    let changed: Vec<_> = pairs.iter().filter(|(real, claimed)| real != claimed).collect();
    let wrong: Vec<_> = changed.iter().copied().filter(|(real, claimed)| !are_kin(real, claimed)).collect();
    let passes = |pairs: &[&(String, String)]| {
        format!("{OVERRIDE} passes off {}", joined(pairs.iter().map(|(real, claimed)| format!("{real} as {claimed}"))))
    };
    let has_own_code = |gfx: &str| {
        machine
            .rocm_torch()
            .is_some_and(|torch| torch.targets.iter().any(|id| Target::parse(id).runs_on(&Target::parse(gfx))))
    };
    let answer = match () {
        () if pairs.is_empty() => info(format!("{OVERRIDE} is set")),
        () if changed.is_empty() => ok(format!("{OVERRIDE} names the GPU that is there")),
        () if !wrong.is_empty() => alarm(wrong.len() == gpus.len(), passes(&wrong) + ", whose code it cannot run")
            .mend(
                "Kernels crash, hang the GPU or give wrong numbers: `Memory access fault`, \
                 `HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION`.",
                undo(),
            ),
        () if changed.iter().all(|(real, _)| has_own_code(real)) => {
            warning(passes(&changed) + ", though PyTorch has code for it")
                .mend("Another GPU's kernels run where the right ones could: slower, and some crash.", undo())
        }
        () => info(passes(&changed) + ", a close relative"),
    };
    Some(answer.evidence(evidence()))
}
