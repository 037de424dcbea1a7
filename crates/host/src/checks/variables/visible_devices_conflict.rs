//! Do the three variables agree? HIP's numbers count among the GPUs that ROCr leaves, not among the machine's.

use crate::checks::prelude::*;

pub const ID: &str = "visible-devices-conflict";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let set: Vec<_> = [ROCR, HIP, CUDA].into_iter().filter(|name| machine.variable(name).is_some()).collect();
    let evidence = set.iter().map(|name| assignment(machine, name));
    let [rocr, hip, cuda] = [ROCR, HIP, CUDA].map(|name| machine.variable(name).filter(|list| !list.is_empty()));
    if let (Some(rocr), Some(second)) = (rocr, hip.or(cuda)) {
        let (left, name) = (rocr.split_terminator(',').count(), if hip.is_some() { HIP } else { CUDA });
        if let Some(place) =
            second.split(',').position(|entry| entry.trim().parse().is_ok_and(|number: usize| number >= left))
        {
            let message = format!("{name} counts beyond the {} that {ROCR} leaves", count(left, "GPU"));
            return Some(alarm(place == 0 && machine.has_gpu(), message).evidence(evidence).mend(
                "The first variable renumbers the GPUs from 0, so the second loses some or all of them. Job \
             schedulers often set both.",
                set.iter().filter(|name| **name != ROCR).map(|name| unset(name)),
            ));
        }
    }
    if hip.zip(cuda).is_some_and(|(hip, cuda)| hip != cuda) {
        return Some(warning(format!("{HIP} and {CUDA} differ")).evidence(evidence).mend(
            "HIP obeys the first and many launchers read the second, so work lands on other GPUs than was meant. \
         vLLM refuses to start.",
            [unset(CUDA)],
        ));
    }
    Some(ok("The variables that choose GPUs do not conflict").evidence(evidence))
}
