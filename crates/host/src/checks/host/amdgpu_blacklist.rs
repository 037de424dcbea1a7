//! Does anything keep amdgpu from loading at boot? AMD's installer leaves such a file when a DKMS build fails.

use crate::checks::prelude::*;

pub const ID: &str = "amdgpu-blacklist";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if !machine.has_native_gpu() {
        return None;
    }
    let blocks = |option: &&String| {
        *option == "nomodeset"
            || *option == "amdgpu.modeset=0"
            || (option.contains("blacklist=") && option.contains("amdgpu"))
    };
    let options: Vec<_> = machine.system.kernel_options.iter().filter(blocks).collect();
    let files = &machine.driver.blacklisted_in;
    if files.is_empty() && options.is_empty() {
        return machine.system.kernel.as_ref().map(|_| ok("Nothing keeps amdgpu from loading"));
    }
    // Servers blacklist it on purpose, and load it later.
    let answer = if machine.driver.loaded == Some(true) {
        info("amdgpu is blacklisted, and was loaded all the same")
    } else {
        warning("amdgpu is blacklisted")
    };
    let edits = files
        .iter()
        .map(|file| run(format!(r"sudo sed -i -E '/^\s*(blacklist|install)\s+amdgpu\b/s/^/# /' {}", quoted(file))));
    let boot = options.iter().map(|option| note(format!("Take {option} off the kernel's command line.")));
    let evidence = files
        .iter()
        .map(|file| format!("In {file}"))
        .chain(options.iter().map(|option| format!("The kernel was started with {option}")));
    Some(answer.evidence(evidence).mend(
        "After a reboot there is no GPU until something runs `modprobe amdgpu`.",
        edits.chain(boot).chain([note("Then rebuild the initramfs (update-initramfs -u, or dracut -f).")]),
    ))
}
