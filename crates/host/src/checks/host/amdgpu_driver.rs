//! Is the kernel driver loaded, with its compute half?

use crate::checks::prelude::*;

pub const ID: &str = "amdgpu-driver";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if !machine.has_native_gpu() {
        return None;
    }
    let on_bus = || machine.amd_devices().map(|device| format!("{} is on the bus at {}", device.id, device.address));
    let consequence = "ROCm finds no GPU: `ROCk module is NOT loaded`, `No HIP GPUs are available`.";
    Some(match (machine.driver.loaded, &machine.driver.version) {
        (None, _) => {
            unknown("It is not known whether amdgpu is loaded").because("There is no sys/module or proc/modules")
        }
        (Some(false), _) => critical("The amdgpu driver is not loaded")
            .evidence(on_bus())
            .because("/sys/module/amdgpu is missing")
            .mend(
                consequence,
                [
                    run("sudo modprobe amdgpu"),
                    note(
                        "If that fails, see whether it was built for this kernel, and whether Secure Boot refuses it:",
                    ),
                    run("dkms status; sudo dmesg | grep -i -e amdgpu -e lockdown"),
                ],
            ),
        (Some(true), _) if !machine.driver.has_topology => {
            critical("amdgpu is loaded without KFD, its compute half").because("/sys/class/kfd is missing").mend(
                consequence,
                [
                    note("Use a kernel with CONFIG_HSA_AMD=y, and see what the driver said:"),
                    run("sudo dmesg | grep -i -e kfd -e amdgpu"),
                ],
            )
        }
        (Some(true), Some(version)) => ok(format!("amdgpu {version} is loaded")),
        (Some(true), None) => ok("amdgpu is loaded"),
    })
}
