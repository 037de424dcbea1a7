//! How much work a root cause is.

use rocready_core::Verdict;
use rocready_knowledge::api::LIBRARIES;

use crate::Finding;

/// From the least work to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// `rocready fix` does it.
    Fix,
    /// A few lines at each place.
    Lines,
    /// Another library must take the place of one that ROCm lacks.
    Library,
    /// A kernel must be written again.
    Kernel,
}

/// The rules whose blockers are a library with no ROCm build.
const LIBRARY_RULES: [&str; 4] = ["cuda-binary", "cuda-package", "nvidia-library-load", "other-language-cuda"];
/// The rules whose blockers a person must decide on, but that need no new kernel.
const LOCAL_RULES: [&str; 4] = ["rocm-refused", "triton-inline-ptx", "device-pointer-arithmetic", "vector-operator"];
/// Packages in which kernels are written.
const KERNEL_LANGUAGES: [&str; 3] = ["nvidia-cutlass-dsl", "cuda-tile", "quack-kernels"];
/// The libraries that shape a kernel's design: tensor cores, clusters and asynchronous copies.
const KERNEL_LIBRARIES: [&str; 4] = ["cutlass", "wmma", "std", "cg"];

impl Effort {
    pub fn of(finding: &Finding) -> Self {
        let (rule, subject) = (finding.rule.id, &*finding.subject);
        match rule {
            _ if finding.fix.is_some() => Self::Fix,
            _ if finding.verdict != Verdict::Blocker || LOCAL_RULES.contains(&rule) => Self::Lines,
            _ if LIBRARY_RULES.contains(&rule) && !KERNEL_LANGUAGES.contains(&subject) => Self::Library,
            "inline-ptx" if subject == "arithmetic and memory" => Self::Lines,
            "cuda-api-missing" => match LIBRARIES.iter().find(|library| library.name == subject) {
                Some(library) if KERNEL_LIBRARIES.contains(&library.id) => Self::Kernel,
                Some(library) if library.hip_header.is_none() && library.id != "thrust" => Self::Library,
                _ => Self::Lines,
            },
            _ => Self::Kernel,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_here_exists() {
        for id in LIBRARY_RULES.iter().chain(&LOCAL_RULES) {
            assert!(crate::Rule::named(id).is_some(), "{id}");
        }
        for name in KERNEL_LANGUAGES {
            assert!(rocready_knowledge::packages::all().iter().any(|package| package.name == name), "{name}");
        }
        for id in KERNEL_LIBRARIES {
            assert!(LIBRARIES.iter().any(|library| library.id == id), "{id}");
        }
    }
}
