//! ROCm installs in words.

use rocready_knowledge::releases::rocm_with;

use crate::checks::prelude::*;

/// The ROCm release that has this HIP: `10.0` for `7.15.26333`.
pub fn release_with(hip: &str) -> String {
    Version::parse(&series(hip)).map_or_else(|| series(hip), |hip| rocm_with(hip).to_string())
}

/// The major and minor number of an install's release.
pub fn release(install: &Install) -> Option<String> {
    install.hip_version.as_deref().map(release_with).or_else(|| install.version.as_deref().map(series))
}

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
