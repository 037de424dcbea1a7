//! Is torch.compile's debug output on?

use crate::checks::prelude::*;

pub const ID: &str = "compile-debug";
const NAME: &str = "TORCH_COMPILE_DEBUG";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let answer = match machine.variable(NAME) {
        None => return Some(not_set(NAME)),
        Some("1") => warning("torch.compile writes its debug output"),
        Some(_) => ok(format!("{NAME} is not 1, so it is off")),
    };
    Some(answer.because(assignment(machine, NAME)).mend(
        "Each graph is dumped to torch_compile_debug/ in the working folder, which slows compiling and fills the disk.",
        [unset(NAME)],
    ))
}
