//! What the name of a file, stage, extra or job says about its vendor and its reach.

use rocready_core::Reach;
use rustc_hash::FxHashSet;

use super::is_one_of;
use crate::guard::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Cuda,
    Rocm,
}

impl Vendor {
    /// The one vendor that a name such as `Dockerfile.rocm` or `test-cu121` speaks of.
    pub fn of_name(name: &str) -> Option<Self> {
        let mut named = words(name).filter_map(Self::of_word);
        let first = named.next()?;
        named.all(|other| other == first).then_some(first)
    }

    /// The vendor that a file's name speaks of, or else the nearest of its folders.
    pub fn of_path(path: &str) -> Option<Self> {
        path.rsplit('/').find_map(Self::of_name)
    }

    fn of_word(word: &str) -> Option<Self> {
        let (letters, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        match (letters.to_ascii_lowercase().as_str(), digits) {
            ("rocm" | "hip" | "hipcc" | "amdgpu" | "radeon" | "gfx", _) | ("amd", 0) | ("mi", 3) => Some(Self::Rocm),
            ("cuda" | "nvidia" | "nvcc" | "cudnn" | "nv" | "tensorrt" | "cudatoolkit", _) | ("cu", 2..) => {
                Some(Self::Cuda)
            }
            (_, 3) => is_one_of(word, "a100 h100 h200 b200 gb200 gh200 v100").then_some(Self::Cuda),
            _ => None,
        }
    }
}

/// Other words that say which hardware a variant is for.
const HARDWARE: &str = "gpu cpu intel xpu sycl hpu gaudi npu ascend tpu musa metal";

/// A name without its vendor and release numbers: the same for `test-gpu`, `test-cu121` and `test-rocm-6.4`.
pub fn variant_key(name: &str) -> String {
    let says_more = |word: &&str| {
        Vendor::of_word(word).is_none() && !is_one_of(word, HARDWARE) && !word.bytes().all(|byte| byte.is_ascii_digit())
    };
    words(name).filter(says_more).collect::<Vec<_>>().join(" ").to_ascii_lowercase()
}

/// Which of these siblings are the CUDA variant of a ROCm one: named for CUDA, or named as it is but for the vendor.
pub fn cuda_variants<S: AsRef<str>>(names: &[S]) -> Vec<bool> {
    let named = || names.iter().map(|name| (name.as_ref(), Vendor::of_name(name.as_ref())));
    let rocm: FxHashSet<String> =
        named().filter(|(_, vendor)| *vendor == Some(Vendor::Rocm)).map(|(name, _)| variant_key(name)).collect();
    if rocm.is_empty() {
        return vec![false; names.len()];
    }
    let is_twin = |name: &str| !name.trim().is_empty() && rocm.contains(&variant_key(name));
    named().map(|(name, vendor)| vendor.map_or_else(|| is_twin(name), |vendor| vendor == Vendor::Cuda)).collect()
}

/// The reach of a group of requirements, a stage or a target with this name; `otherwise` if the name does not tell.
pub fn reach_of_name(name: &str, otherwise: Reach) -> Reach {
    const TEST: &str = "test tests testing dev develop development devcontainer doc docs lint linting ci bench \
                        benchmark benchmarks example examples";
    let has = |list: &str| words(name).any(|word| is_one_of(word, list));
    if has(TEST) {
        Reach::Test
    } else if has("optional optionals opt extra extras") {
        Reach::Optional
    } else {
        otherwise
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_processor_is_no_gpu_vendor() {
        assert_eq!(Vendor::of_name("linux-amd64"), None);
        assert_eq!(Vendor::of_name("amd64-cu121"), Some(Vendor::Cuda));
        assert_eq!(Vendor::of_name("test-mi300x"), Some(Vendor::Rocm));
    }

    #[test]
    fn a_variant_needs_a_rocm_sibling() {
        assert_eq!(cuda_variants(&["cuda", "gpu", "plots"]), [false; 3]);
        assert_eq!(cuda_variants(&["cu128", "gpu", "plots", "rocm6.4"]), [true, true, false, false]);
    }
}
