//! Is TunableOp tuning? Once it is enabled it tunes, unless it is told not to.

use crate::checks::prelude::*;

pub const ID: &str = "tunableop";
const ENABLED: &str = "PYTORCH_TUNABLEOP_ENABLED";
const TUNING: &str = "PYTORCH_TUNABLEOP_TUNING";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let evidence: Vec<_> = machine
        .variables
        .keys()
        .filter(|name| name.starts_with("PYTORCH_TUNABLEOP_"))
        .map(|name| assignment(machine, name))
        .collect();
    let answer = match (machine.variable(ENABLED), machine.variable(TUNING)) {
        _ if evidence.is_empty() => not_set("PYTORCH_TUNABLEOP_*"),
        (Some("1"), Some("0")) => ok("TunableOp uses saved results, and does not tune"),
        (Some("1"), _) => warning("TunableOp tunes each new matrix shape").mend(
            "The first product of each shape tries hundreds of kernels. With varying shapes that never ends, and \
         looks like a hang.",
            [note("Once one run has saved its results:"), export(TUNING, "0")],
        ),
        (Some("0"), _) => ok("TunableOp is off"),
        _ => info(format!("TunableOp's variables are set, but {ENABLED} is not 1")),
    };
    Some(answer.evidence(evidence))
}
