//! Which vendor a piece of code speaks of. That sorts a loss into its bucket, and never decides whether there is one.

use crate::guard::{Comparison, Property, Term, words};

const ROCM_WORDS: &str = "hip hipcc amd amdgpu amdgcn radeon miopen rccl aiter";
const ROCM_STARTS: [&str; 16] = [
    "gfx",
    "navi",
    "cdna",
    "rdna",
    "hipblas",
    "hipfft",
    "hiprand",
    "hiprtc",
    "hipsolver",
    "hipsparse",
    "hiptest",
    "rocblas",
    "rocfft",
    "rocsolver",
    "rocsparse",
    "rocrtst",
];
const CUDA_WORDS: &str = "nv nvidia nvcc nvptx ptx sm ampere hopper blackwell cudnn cublas cusolver cusparselt cutlass";

/// The GPUs that go by each name, as the starts of their gfx names.
const FAMILIES: [(&str, &[&str]); 11] = [
    ("mi100 cdna1", &["gfx908"]),
    ("mi200 mi210 mi250 cdna2", &["gfx90a"]),
    ("mi300 mi300x mi325 cdna3", &["gfx94"]),
    ("mi350 mi355 cdna4", &["gfx95"]),
    ("mi3xx", &["gfx94", "gfx95"]),
    ("cdna", &["gfx9"]),
    ("navi rdna gfx1x", &["gfx10", "gfx11", "gfx12"]),
    ("navi2 navi2x rdna2", &["gfx103"]),
    ("navi3 navi3x navi31 rdna3", &["gfx11"]),
    ("navi4 navi4x navi48 rdna4", &["gfx12"]),
    ("mi400 mi450", &["gfx125"]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    #[default]
    Neither,
    Cuda,
    /// With or without CUDA beside it.
    Rocm,
}

impl Naming {
    pub fn of(code: &str) -> Self {
        words(code).map(Self::of_word).max().unwrap_or_default()
    }

    fn of_word(word: &str) -> Self {
        let word = word.to_ascii_lowercase();
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_instinct =
            word.strip_prefix("mi").is_some_and(|rest| rest.len() > 2 && rest.starts_with(['1', '2', '3', '4']));
        let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let starts_so = ROCM_STARTS.iter().any(|start| word.starts_with(start)) && !word.starts_with("navig");
        if word.contains("rocm") || is_instinct || starts_so || is_listed(ROCM_WORDS, &word) {
            Self::Rocm
        } else if word.contains("cuda")
            || is_listed(CUDA_WORDS, letters)
            || word.starts_with("sm") && word.ends_with("or")
        {
            Self::Cuda
        } else {
            Self::Neither
        }
    }
}

/// Whether one of the words of `name` is in the blank-separated `list`, as it is or with an `s` after it.
pub fn has_word(name: &str, list: &str) -> bool {
    let is = |word: &str, listed: &str| {
        word.eq_ignore_ascii_case(listed)
            || word.strip_suffix(['s', 'S']).is_some_and(|one| one.eq_ignore_ascii_case(listed))
    };
    words(name).any(|word| list.split_ascii_whitespace().any(|listed| is(word, listed)))
}

/// Whether the GPU is of a family that `name` speaks of, as `is_navi`, `MI300_ARCH` and `gfx94X-dcgpu` do.
pub fn gpu_family(name: &str) -> Option<Term> {
    let starts = gfx_starts(name);
    let has = |start: &String| Term::text(start).compare(Comparison::In, Term::Platform(Property::Architecture));
    (!starts.is_empty()).then(|| Term::any(starts.iter().map(has)))
}

pub(crate) fn gfx_starts(name: &str) -> Vec<String> {
    let of_word = |word: &str| {
        let word = word.to_ascii_lowercase();
        match FAMILIES.iter().find(|(names, _)| names.split(' ').any(|name| name == word)) {
            Some((_, starts)) => starts.iter().map(|start| (*start).to_owned()).collect(),
            None if word.starts_with("gfx") && word.len() > 3 => vec![word.trim_end_matches('x').to_owned()],
            None => Vec::new(),
        }
    };
    words(name).flat_map(of_word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_are_told_by_whole_words() {
        let cases = [
            ("skipCUDAIfRocm", Naming::Rocm),
            ("not (sm90 or is_MI300())", Naming::Rocm),
            ("'gfx11' in arch", Naming::Rocm),
            ("is_sm_at_least_89()", Naming::Cuda),
            ("SM90OrLater", Naming::Cuda),
            ("chip or amd64 or navigate or min100 or small", Naming::Neither),
        ];
        for (code, naming) in cases {
            assert_eq!(Naming::of(code), naming, "{code}");
        }
    }
}
