//! Is Composable Kernel installed, as headers or for Inductor?

use crate::checks::prelude::*;

pub const ID: &str = "composable-kernel";

pub fn judge(machine: &Machine) -> Option<Answer> {
    machine.has_stack().then_some(())?;
    let headers = machine.rocm.installs.iter().filter_map(|install| {
        Some(format!("Headers {} in {}/include/ck", install.libraries.composable_kernel.as_ref()?, install.path))
    });
    let packages = ["rocm-composable-kernel", "ck4inductor"]
        .into_iter()
        .filter_map(|name| Some(format!("{name} {}", machine.package(name)?)));
    let found: Vec<_> = headers.chain(packages).collect();
    Some(if found.is_empty() {
        info("Composable Kernel is not installed")
    } else {
        ok("Composable Kernel is installed").evidence(found)
    })
}
