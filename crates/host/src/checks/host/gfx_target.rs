//! Each GPU's gfx target, which decides what code it can run.

use crate::checks::prelude::*;

pub const ID: &str = "gfx-target";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let first = machine.gpus.first()?;
    if first.gfx.is_none() {
        let answer = unknown("This driver is too old to give the GPUs' gfx targets");
        return Some(answer.because("The KFD topology has no gfx_target_version").next([run("rocminfo | grep gfx")]));
    }
    let described = machine.gpus.iter().map(|gpu| {
        let details = [
            gpu.name.clone(),
            gpu.compute_units.map(|units| format!("{units} compute units")),
            gpu.memory_bytes.map(size),
        ];
        let details = joined(details.into_iter().flatten().chain(gpu.integrated.then(|| "integrated".to_owned())));
        format!("{}: {details}", machine.label(gpu))
    });
    Some(ok(format!("The gfx target is {}", joined(machine.gpus.iter().flat_map(|gpu| &gpu.gfx)))).evidence(described))
}
