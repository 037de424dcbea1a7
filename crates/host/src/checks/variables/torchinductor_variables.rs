//! Do Inductor's other variables slow it, or fail to do what they seem to?

use crate::checks::prelude::*;

pub const ID: &str = "torchinductor-variables";
const SLOW: [(&str, &str, &str); 4] = [
    ("TORCHINDUCTOR_FORCE_DISABLE_CACHES", "1", "makes every run compile everything again"),
    ("TORCHINDUCTOR_FX_GRAPH_CACHE", "0", "makes every run compile each graph again"),
    (
        "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_SEARCH_SPACE",
        "EXHAUSTIVE",
        "makes autotuning try thousands of kernels for each product",
    ),
    ("TORCHINDUCTOR_NAN_ASSERTS", "1", "waits for the GPU after each kernel"),
];

pub fn judge(machine: &Machine) -> Option<Answer> {
    let set: Vec<_> = machine.variables.iter().filter(|(name, _)| name.starts_with("TORCHINDUCTOR_")).collect();
    let switches = setting::SWITCHES.map(|knob| knob.variable);
    let fault = |name: &str, value: &str| match SLOW
        .iter()
        .find(|slow| (slow.0, slow.1) == (name, &value.to_uppercase()))
    {
        Some((.., effect)) => Some(*effect),
        None if switches.contains(&Some(name)) && ["true", "yes", "on"].contains(&value.to_lowercase().as_str()) => {
            Some("does nothing, since only 1 turns it on")
        }
        None => None,
    };
    let faults: Vec<_> = set.iter().filter_map(|(name, value)| Some((name, fault(name, value)?))).collect();
    Some(match () {
        () if set.is_empty() => not_set("TORCHINDUCTOR_*"),
        () if faults.is_empty() => ok("No other TORCHINDUCTOR_ variable is known to do harm")
            .evidence(set.iter().map(|(name, _)| assignment(machine, name))),
        () => warning(format!("{} may not do what was meant", count(faults.len(), "TORCHINDUCTOR_ variable")))
            .evidence(faults.iter().map(|(name, effect)| format!("{}: it {effect}", assignment(machine, name))))
            .mend(
                "Compiling takes longer than it needs to, or a setting that seems to be on is off.",
                faults.iter().map(|(name, _)| unset(name)),
            ),
    })
}
