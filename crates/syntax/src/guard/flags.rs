//! Switches whose definition is out of sight, read by their names: `USE_ROCM`, `GGML_HIP`, `is_nvidia_gpu`.

use super::Term;

const ROCM_WORDS: [&str; 7] = ["rocm", "hip", "amd", "amdgpu", "hipcc", "hcc", "amdgcn"];
const NVIDIA_WORDS: [&str; 3] = ["nvidia", "nvcc", "nvptx"];
const NEGATIONS: [&str; 6] = ["no", "not", "non", "without", "disable", "skip"];
/// Words that may follow the vendor without narrowing the question to one feature, as `HIP_GRAPHS` does.
const TRAILERS: [&str; 20] = [
    "available",
    "backend",
    "build",
    "compiled",
    "compiler",
    "detected",
    "device",
    "enable",
    "enabled",
    "env",
    "extension",
    "found",
    "gpu",
    "on",
    "platform",
    "pytorch",
    "runtime",
    "support",
    "system",
    "torch",
];

/// What a switch with this name means, where the name says that it tells AMD from NVIDIA.
pub fn vendor_flag(name: &str) -> Option<Term> {
    if !may_name_a_vendor(name) {
        return None;
    }
    let (subject, negated) = subject(name)?;
    let is_any_of = |known: &[&str]| known.iter().any(|word| word.eq_ignore_ascii_case(subject));
    if !is_any_of(&ROCM_WORDS) && !is_any_of(&NVIDIA_WORDS) {
        return None;
    }
    Some(if is_any_of(&ROCM_WORDS) != negated { Term::IS_ROCM } else { !Term::IS_ROCM })
}

/// Whether a name has three letters of a vendor's word, by a shift-and search. It is asked of every variable.
#[inline]
fn may_name_a_vendor(name: &str) -> bool {
    const STEMS: &[u8] = b"hipocmamdhccnvinvcnvp";
    const FIRST_LETTERS: u32 = 0o1111111;
    /// For each byte, the places in `STEMS` that hold it.
    static PLACES: [u32; 256] = {
        let (mut places, mut at) = ([0; 256], 0);
        while at < STEMS.len() {
            places[STEMS[at] as usize] |= 1 << at;
            places[STEMS[at].to_ascii_uppercase() as usize] |= 1 << at;
            at += 1;
        }
        places
    };
    let (mut matched, mut ever) = (0, 0);
    for byte in name.bytes() {
        matched = (matched << 1 | FIRST_LETTERS) & PLACES[byte as usize];
        ever |= matched;
    }
    ever & FIRST_LETTERS << 2 != 0
}

/// Whether the name is a switch for CUDA, such as `WITH_CUDA`. That alone names no vendor: PyTorch calls ROCm CUDA too.
pub fn is_cuda_flag(name: &str) -> bool {
    subject(name).is_some_and(|(subject, negated)| subject.eq_ignore_ascii_case("cuda") && !negated)
}

/// The words of a name in snake, kebab or camel case. `ROCm` is one word.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).flat_map(|part| {
        let mut rest = part;
        std::iter::from_fn(move || {
            let hump = rest
                .as_bytes()
                .windows(2)
                .position(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let (word, after) = rest.split_at(hump.map_or(rest.len(), |at| at + 1));
            rest = after;
            (!word.is_empty()).then_some(word)
        })
    })
}

/// The last word that carries meaning, and whether a word before it negates it.
fn subject(name: &str) -> Option<(&str, bool)> {
    let is_in = |list: &[&str], word: &str| list.iter().any(|listed| listed.eq_ignore_ascii_case(word));
    let mut found = None;
    let mut negated = false;
    for word in words(name) {
        if is_in(&NEGATIONS, word) {
            negated = !negated;
        } else if !is_in(&TRAILERS, word) {
            found = Some((word, negated));
        }
    }
    // `cuda_or_rocm` asks for either vendor.
    found.filter(|_| !words(name).any(|word| word.eq_ignore_ascii_case("or")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_tell_the_vendor() {
        for name in ["USE_ROCM", "GGML_USE_HIP", "__HIP_PLATFORM_AMD__", "is_ROCm", "isHipAvailable", "TEST_WITH_ROCM"]
        {
            assert_eq!(vendor_flag(name), Some(Term::IS_ROCM), "{name}");
        }
        for name in ["__HIP_PLATFORM_NVIDIA__", "is_nvidia_gpu", "NO_HIP"] {
            assert_eq!(vendor_flag(name), Some(!Term::IS_ROCM), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        for name in
            ["GGML_HIP_GRAPHS", "ROCM_VERSION", "is_amd64", "is_amd_cpu", "chip", "is_cuda", "is_cuda_or_rocm", ""]
        {
            assert_eq!(vendor_flag(name), None, "{name}");
        }
        assert!(is_cuda_flag("WITH_CUDA") && !is_cuda_flag("CUDA_HOME"));
    }
}
