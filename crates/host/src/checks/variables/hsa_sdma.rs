//! Are the copy engines turned off?

use crate::checks::prelude::*;

pub const ID: &str = "hsa-sdma";
const NAME: &str = "HSA_ENABLE_SDMA";

pub fn judge(machine: &Machine) -> Option<Answer> {
    Some(match machine.variable(NAME) {
        None => not_set(NAME),
        Some("0") => info("The GPU's copy engines are off").because(assignment(machine, NAME)).mend(
            "Copies run as kernels, which take compute units from other work. Keep it only if it cures a hang, or \
         was measured to be faster.",
            [unset(NAME)],
        ),
        Some("1") => ok("The GPU's copy engines are on").because(assignment(machine, NAME)),
        Some(_) => warning(format!("{NAME} is neither 0 nor 1"))
            .because(assignment(machine, NAME))
            .mend("The runtime ignores it, and uses the copy engines.", [unset(NAME)]),
    })
}
