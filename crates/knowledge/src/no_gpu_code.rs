//! Packages and modules that are known to bring no GPU code.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::names::fits;
use crate::packages::normalize;

struct List {
    /// Distributions and imports alike, normalised.
    names: FxHashSet<String>,
    patterns: Vec<&'static str>,
}

static STANDARD_LIBRARY: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| entries(include_str!("../data/python-standard-library.txt")).collect());

static PACKAGES: LazyLock<List> = LazyLock::new(|| {
    let all = entries(include_str!("../data/no-gpu-code.txt")).flat_map(|entry| entry.split(':'));
    let (patterns, names): (Vec<_>, Vec<_>) = all.partition(|name| name.contains('*'));
    List { names: names.into_iter().map(normalize).collect(), patterns }
});

fn entries(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

/// Whether a top-level module comes with Python.
pub fn is_standard_library(module: &str) -> bool {
    STANDARD_LIBRARY.contains(module)
}

/// Whether the list has a distribution or a top-level module, however it is spelled.
pub fn is_listed(name: &str) -> bool {
    let name = normalize(name);
    PACKAGES.names.contains(&name) || PACKAGES.patterns.iter().any(|pattern| fits(pattern, &name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_known_by_its_distribution_and_by_its_import() {
        for name in ["Pillow", "PIL", "opencv_python", "cv2", "pytest-xdist", "_libgcc_mutex"] {
            assert!(is_listed(name), "{name}");
        }
        assert!(!is_listed("acme-voxelizer") && !is_listed("flash-attn"));
        assert!(is_standard_library("os") && !is_standard_library("numpy"));
    }
}
