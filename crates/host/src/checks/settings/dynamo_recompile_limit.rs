//! How often may a function be compiled again? Before PyTorch 2.7 the limit is named cache_size_limit.

use crate::checks::prelude::*;

pub const ID: &str = "dynamo-recompile-limit";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let found = setting::find(machine, setting::recompile_limit(machine))?;
    Some(match () {
        () if found.is_stock() => found.stock(),
        () if found.value().as_f64() < found.setting.stock.as_f64() => found.changed(
            warning,
            "A function that sees a few input shapes soon stops being compiled, and runs in eager mode.",
        ),
        () => found
            .changed(info, "A function whose inputs keep changing is compiled that many times before it falls back."),
    })
}
