//! Accelerators other than NVIDIA's and AMD's GPUs. Code that is written for them never runs on either.

use rocready_core::is_one_of;

use super::prefixes;
use crate::guard::words;

/// Their names as devices and as words in names.
const NAMES: &str = "xpu npu hpu tpu mps mlu musa";
/// Packages that only load on such a machine.
const RUNTIMES: [&str; 11] = [
    "habana_frameworks",
    "torch_npu",
    "torch_mlu",
    "torch_musa",
    "torch_sdaa",
    "torch_neuron",
    "torch_neuronx",
    "neuronxcc",
    "vllm_gaudi",
    "vllm_ascend",
    "poptorch",
];

fn is_name(word: &str) -> bool {
    is_one_of(word, NAMES)
}

pub(super) fn is_runtime(module: &str) -> bool {
    prefixes(module).next().is_some_and(|root| RUNTIMES.contains(&root))
}

/// Whether a qualified name is in one of their runtimes, or in the part of PyTorch or JAX that is for one of them.
pub fn is_in_their_library(name: &str) -> bool {
    is_runtime(name) || ((name.starts_with("torch.") || name.starts_with("jax.")) && name.split('.').any(is_name))
}

/// Whether a file or a folder above it is named for one of them, and none for a GPU.
pub fn are_named_in(path: &str) -> bool {
    words(path).any(is_name) && !words(path).any(|word| is_one_of(word, "cuda gpu rocm hip"))
}

/// Whether a name asks for one of them and for nothing else: `is_torch_xpu_available`, `IS_HPU`, `TEST_XPU`.
pub(super) fn is_flag(name: &str) -> bool {
    names_one(name, "is has have on test available", "torch device backend platform enabled supported built")
}

/// Whether a test's mark keeps it to one of them: `require_xpu`, `onlyMPS`, `tpu_only`.
pub(super) fn is_mark(name: &str) -> bool {
    names_one(name, "require requires only needs", "torch multi device on")
}

/// Whether a name is made of an accelerator, some of `verbs`, and any of `fillers`.
fn names_one(name: &str, verbs: &str, fillers: &str) -> bool {
    may_name_one(name)
        && words(name).all(|word| is_name(word) || is_one_of(word, verbs) || is_one_of(word, fillers))
        && words(name).any(is_name)
        && words(name).any(|word| is_one_of(word, verbs))
}

/// Whether some word of a name ends as one of theirs does. It is asked of every variable.
#[inline]
fn may_name_one(name: &str) -> bool {
    let bytes = name.as_bytes();
    (3..=bytes.len()).any(|end| {
        matches!(&[bytes[end - 2] | 0x20, bytes[end - 1] | 0x20], b"pu" | b"ps" | b"lu" | b"sa")
            && !bytes.get(end).is_some_and(u8::is_ascii_lowercase)
    })
}
