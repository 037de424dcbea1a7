//! Device files that a user may not open.

use crate::checks::prelude::*;
use crate::snapshot::DeviceFile;

pub fn described(file: &DeviceFile) -> String {
    let group = file.group.as_ref().map(|group| format!(" and group {group}")).unwrap_or_default();
    format!("{} has mode {}{group}", file.path, file.mode.as_deref().unwrap_or("unknown"))
}

pub fn granting(machine: &Machine, file: &DeviceFile) -> Vec<Step> {
    let lets_group_in = file.mode.as_ref().is_some_and(|mode| matches!(mode.chars().nth(2), Some('6' | '7')));
    let group = file.group.as_deref().filter(|group| lets_group_in && *group != "root");
    let joining =
        |groups: &str| [run(format!(r#"sudo usermod -aG {} "$USER""#, quoted(groups))), note("Then log in again.")];
    match (group, machine.system.container.as_deref()) {
        (_, Some("podman")) => {
            vec![note("Be in the device's group on the host, and start the container with --group-add keep-groups.")]
        }
        // The group's name may stand for another number in the container than on the host.
        (_, Some(_)) => vec![note(format!("Start the container with: --group-add \"$(stat -c %g {})\"", file.path))],
        (Some(group), None) => joining(group).into(),
        (None, None) => {
            let path = quoted(&file.path);
            let opening = [
                run(format!("sudo chgrp render {path} && sudo chmod 660 {path}")),
                note("A udev rule makes that last."),
            ];
            opening.into_iter().chain(joining("render,video")).collect()
        }
    }
}
