//! Do the compiler and the libraries come from one ROCm release?

use crate::checks::prelude::*;

pub const ID: &str = "rocm-mixed";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let all = &machine.rocm.installs;
    let first = all.first()?;
    // The distribution's libraries are always in reach, and /opt/rocm is unless another of AMD's is chosen.
    let is_reached = |install: &&Install| {
        install.path == "/usr" || install.chosen_by.iter().any(|by| by != "/opt/rocm" || first.path == "/usr")
    };
    let release = installs::release;
    let differs = |install: &&Install| release(install).zip(release(first)).is_some_and(|(one, other)| one != other);
    let rivals: Vec<_> = all.iter().filter(is_reached).filter(differs).collect();
    let evidence = all.iter().map(installs::described);
    if rivals.is_empty() {
        let message = if all.len() == 1 {
            "There is one ROCm install".to_owned()
        } else {
            format!("Of {} ROCm installs, one release is in use", all.len())
        };
        return Some(ok(message).evidence(evidence));
    }
    let wanted = all.iter().find(|install| install.path != "/usr").unwrap_or(first);
    let path = quoted(&wanted.path);
    let others = ["ROCM_HOME", "HIP_PATH"].into_iter().filter(|name| machine.variable(name).is_some()).map(unset);
    let steps = [
        export("ROCM_PATH", &wanted.path),
        run(format!(
            r#"export PATH={path}/bin:"$PATH" LD_LIBRARY_PATH={path}/lib"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}""#
        )),
    ];
    let removal = all
        .iter()
        .any(|install| install.path == "/usr")
        .then(|| note("Or remove the distribution's own ROCm packages (libamdhip64, libhsa-runtime64, hipcc)."));
    Some(
        warning(format!("ROCm releases are mixed: {}", joined([first].into_iter().chain(rivals).filter_map(release))))
            .evidence(evidence)
            .mend(
                "Programs are built with one release and load another: undefined symbols, missing libraries, or \
     crashes at start-up.",
                others.chain(steps).chain(removal),
            ),
    )
}
