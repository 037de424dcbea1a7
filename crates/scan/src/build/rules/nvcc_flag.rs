use std::sync::LazyLock;

use rocready_core::{Span, Verdict, lists};
use rustc_hash::FxHashMap;

use crate::Rule;
use crate::hit::Hit;
use crate::rule::rule;

pub static RULE: Rule = rule!("nvcc-flag");

const ARCHITECTURE: &str = "On ROCm, name the GPU with --offload-arch, such as --offload-arch=gfx942; a torch extension reads PYTORCH_ROCM_ARCH.";
const DROP: &str = "Pass it to nvcc only, and leave it out on ROCm.";

/// Names, without dashes, that no other common program takes, and what to do about them.
const OWN_FLAGS: [(&str, &str); 9] = [
    ("gencode generate-code gpu-architecture gpu-code", ARCHITECTURE),
    ("use_fast_math", "On ROCm leave it out, or pass -ffast-math, which relaxes more: check your results."),
    ("Xcompiler compiler-options", "On ROCm, pass the host compiler's options to hipcc directly."),
    ("maxrregcount", "On ROCm leave it out; __launch_bounds__ on a kernel limits its registers."),
    ("lineinfo generate-line-info", "On ROCm, pass -gline-tables-only."),
    ("rdc relocatable-device-code", "On ROCm, pass -fgpu-rdc."),
    ("fmad", "On ROCm, -ffp-contract=off or -ffp-contract=fast does the same."),
    ("ftz", "On ROCm, -fgpu-flush-denormals-to-zero does the same."),
    (
        "Xptxas ptxas-options Xcudafe Xfatbin Xnvlink nvlink-options Xarchive expt-relaxed-constexpr expt-extended-lambda \
         extended-lambda forward-unknown-opts forward-unknown-to-host-compiler forward-unknown-to-host-linker diag-suppress \
         diag-warn diag-error display-error-number ccbin compiler-bindir prec-div prec-sqrt default-stream cudart \
         allow-unsupported-compiler res-usage resource-usage extra-device-vectorization static-global-template-stub \
         device-entity-has-hidden-visibility compress-mode split-compile source-in-ptx device-debug dlto linker-options",
        DROP,
    ),
];

/// Flags that other programs take too, which count only where the options are known to be nvcc's.
const SHARED_FLAGS: &str = "threads t G dc dlink device-c device-link keep keep-dir cubin ptx fatbin arch code cuda";

/// `words` are the words of one list of options.
pub fn check(words: &[(&str, Span)], for_nvcc: bool) -> Vec<Hit> {
    let for_nvcc = for_nvcc || words.iter().any(|(word, _)| advice(word, false).is_some());
    let mut hits = Vec::new();
    let mut after_architecture = false;
    for (index, &(word, span)) in words.iter().enumerate() {
        let names_gpu = word == "-arch" && words.get(index + 1).is_some_and(|(next, _)| next.starts_with("sm_"));
        let advice = advice(word, for_nvcc || names_gpu);
        // The value of `-gencode` is part of the same fault.
        if let Some(advice) = advice.filter(|_| !(after_architecture && word.starts_with("arch="))) {
            let flag = if word.starts_with('-') { word.split('=').next().unwrap_or(word) } else { "-gencode" };
            hits.push(RULE.hit(
                Verdict::Mechanical,
                span,
                format!("`{flag}` is a flag of nvcc, which hipcc does not have."),
                advice,
            ));
        }
        after_architecture = advice == Some(ARCHITECTURE);
    }
    hits
}

/// Whether a word is one of nvcc's flags. Those that other programs share count only `for_nvcc`.
pub fn is_flag(word: &str, for_nvcc: bool) -> bool {
    advice(word, for_nvcc).is_some()
}

fn advice(word: &str, for_nvcc: bool) -> Option<&'static str> {
    if word.starts_with("arch=compute_") {
        return Some(ARCHITECTURE);
    }
    let flag = word.strip_prefix('-')?.trim_start_matches('-');
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let is_in = |names: &str| lists(names, name);
    let names_gpu = value.starts_with("sm_") || value.starts_with("compute_");
    if is_in("arch code") && for_nvcc || is_in("arch code cuda-gpu-arch offload-arch") && names_gpu {
        return Some(ARCHITECTURE);
    }
    // This is how nvc++ names the GPU.
    if name == "gpu" && value.starts_with("cc") {
        return Some(ARCHITECTURE);
    }
    if name.starts_with("DCMAKE_CUDA_FLAGS") && value.starts_with('-') && !value.starts_with("-D") {
        return advice(value, true);
    }
    static OWN: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        OWN_FLAGS.iter().flat_map(|&(names, advice)| names.split_whitespace().map(move |name| (name, advice))).collect()
    });
    let own = OWN.get(name).copied();
    own.or((for_nvcc && is_in(SHARED_FLAGS)).then_some(DROP))
}
