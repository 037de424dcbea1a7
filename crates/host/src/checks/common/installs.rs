//! ROCm installs in words.

use crate::checks::prelude::*;

pub fn named(install: &Install) -> String {
    match (&install.version, &install.hip_version) {
        (Some(version), _) => format!("ROCm {version}"),
        (None, Some(hip)) => format!("ROCm with HIP {hip}"),
        (None, None) => "ROCm of an unknown version".to_owned(),
    }
}

pub fn described(install: &Install) -> String {
    let by = if install.chosen_by.is_empty() {
        String::new()
    } else {
        format!(", reached by {}", joined(&install.chosen_by))
    };
    format!("{} in {}{by}", named(install), install.path)
}
