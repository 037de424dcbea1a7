//! The steps that install PyTorch. They name only wheels that have code for the machine's GPUs.

use std::collections::BTreeSet;

use rocready_knowledge::NEWEST_ROCM;
use rocready_knowledge::releases::{Wheels, wheels_up_to};

use crate::checks::prelude::*;

/// Each is built against one release of torch, so they are installed with it.
pub const COMPANIONS: [&str; 2] = ["torchvision", "torchaudio"];

/// Installs the same PyTorch again, or else the newest if that one's index is not known or has no code for a GPU.
pub fn reinstall_torch(machine: &Machine) -> Step {
    let own = machine.rocm_torch().and_then(|torch| Some((torch, own_wheels(&torch.version)?)));
    let Some((torch, wheels)) = own else { return install_newest_torch(machine) };
    // One wheel for all GPUs says itself which they are.
    let has_code = !wheels.has_device_extras() && machine.not_covered_by(&torch.targets).is_empty();
    if has_code || drive_all(machine, wheels) {
        install(machine, wheels, &torch.version)
    } else {
        install_newest_torch(machine)
    }
}

pub fn install_newest_torch(machine: &Machine) -> Step {
    let newest = wheels_up_to(NEWEST_ROCM).find(|wheels| drive_all(machine, wheels));
    if let Some((wheels, version)) = newest.and_then(|wheels| Some((wheels, wheels.version_of("torch")?))) {
        return install(machine, wheels, &version);
    }
    note(format!(
        "No PyTorch wheel that rocready knows has code for {}. Build PyTorch from source with PYTORCH_ROCM_ARCH set, \
         or look in AMD's compatibility matrix for a release that supports it.",
        processors(&machine.targets())
    ))
}

/// Wheels on the index that this build of torch came from; those of its own release, if they are listed.
pub fn own_wheels(torch: &str) -> Option<&'static Wheels> {
    let (release, rocm) = torch.split_once("+rocm")?;
    let on_index = wheels_up_to(NEWEST_ROCM).filter(|wheels| wheels.rocm == rocm && Version::parse(release).is_some());
    on_index.min_by_key(|wheels| wheels.versions["torch"] != release)
}

fn drive_all(machine: &Machine, wheels: &Wheels) -> bool {
    machine.targets().iter().all(|target| wheels.drive(&target.processor))
}

fn install(machine: &Machine, wheels: &Wheels, torch: &str) -> Step {
    // A GPU that is hidden or overridden today gets its own code too.
    let in_use = machine.targets().into_iter().map(|target| target.processor);
    let all: BTreeSet<String> = in_use.chain(machine.gpus.iter().filter_map(|gpu| gpu.gfx.clone())).collect();
    let gpus: Vec<&str> = all.iter().map(String::as_str).filter(|gfx| wheels.drive(gfx)).collect();
    let is_listed = wheels.version_of("torch").as_deref() == Some(torch);
    let requirement = |name: &str| {
        let extras = wheels.device_extras(name, &gpus);
        let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
        let version =
            if name == "torch" { Some(torch.to_owned()) } else { wheels.version_of(name).filter(|_| is_listed) };
        quoted(&format!("{name}{extras}{}", version.map_or(String::new(), |version| format!("=={version}"))))
    };
    let companions = COMPANIONS.into_iter().filter(|name| machine.package(name).is_some());
    let requirements: Vec<String> = ["torch"].into_iter().chain(companions).map(requirement).collect();
    pip(machine, &format!("install --force-reinstall {} --index-url {}", requirements.join(" "), wheels.index()))
}
