//! Which back ends does autotuning try for matrix products?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-gemm-backends";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let found = setting::find(machine, setting::GEMM_BACKENDS)?;
    if found.is_stock() {
        return Some(found.stock());
    }
    let list = found.value().as_str().unwrap_or_default().to_uppercase();
    let has = |name: &str| list.split(',').any(|entry| entry.trim() == name);
    let has_ck = ["rocm-composable-kernel", "ck4inductor"].iter().any(|name| machine.package(name).is_some())
        || machine.variable("TORCHINDUCTOR_CK_DIR").is_some();
    Some(match () {
        () if !has("ATEN") => found.changed(
            warning,
            "With autotuning on, a product that no listed back end can do fails with NoValidChoicesError, and \
         rocBLAS and hipBLASLt are never candidates.",
        ),
        () if has("CK") && !has_ck && machine.python.is_some() => found.changed(
            warning,
            "Composable Kernel's Python package is not installed, so that back end gives no candidates.",
        ),
        () => found.changed(info, "It matters only with autotuning on, where each back end adds time to compiling."),
    })
}
