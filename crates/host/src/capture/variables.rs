//! Picks the variables that belong in a snapshot.

use super::Environment;

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "HIP_", "HSA_", "ROCR_", "ROCM_", "AMD_LOG_", "AMD_SERIALIZE_", "AMD_DIRECT_", "GPU_MAX_", "GPU_DEVICE_ORDINAL",
    "GPU_ARCHS", "CUDA_VISIBLE_DEVICES", "CUDA_LAUNCH_BLOCKING", "HIPBLASLT_", "ROCBLAS_", "MIOPEN_", "NCCL_", "RCCL_",
    "PYTORCH_", "TORCH_", "TORCHINDUCTOR_", "TORCHDYNAMO_", "TRITON_", "AITER_", "FLASH_ATTENTION_", "VLLM_ROCM_",
    "LD_LIBRARY_PATH", "LD_PRELOAD",
];
/// Those whose values a check reads. Any other may hold a password, an address or a name, whatever it is called.
const NEEDED: &[&str] = &[
    "AMD_SERIALIZE_COPY",
    "AMD_SERIALIZE_KERNEL",
    "CUDA_VISIBLE_DEVICES",
    "HIP_FORCE_DEV_KERNARG",
    "HIP_LAUNCH_BLOCKING",
    "HIP_PATH",
    "HIP_VISIBLE_DEVICES",
    "HSA_ENABLE_SDMA",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "PYTORCH_TUNABLEOP_ENABLED",
    "PYTORCH_TUNABLEOP_TUNING",
    "ROCM_HOME",
    "ROCM_PATH",
    "ROCR_VISIBLE_DEVICES",
    "TORCHDYNAMO_SUPPRESS_ERRORS",
    "TORCHINDUCTOR_COORDINATE_DESCENT_TUNING",
    "TORCHINDUCTOR_CUDAGRAPHS",
    "TORCHINDUCTOR_FORCE_DISABLE_CACHES",
    "TORCHINDUCTOR_FX_GRAPH_CACHE",
    "TORCHINDUCTOR_MAX_AUTOTUNE",
    "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM",
    "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS",
    "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_SEARCH_SPACE",
    "TORCHINDUCTOR_MAX_AUTOTUNE_POINTWISE",
    "TORCHINDUCTOR_MEMORY_PLANNING",
    "TORCHINDUCTOR_NAN_ASSERTS",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "TORCH_BLAS_PREFER_HIPBLASLT",
    "TORCH_COMPILE_DEBUG",
    "VLLM_ROCM_USE_AITER",
];
/// Stands for a value that is not kept.
const SET: &str = "<set>";
const MAX_VALUE_CHARACTERS: usize = 2000;

pub fn is_needed(name: &str) -> bool {
    // A number at the end picks one GPU.
    let for_one_gpu = name.strip_prefix("HSA_OVERRIDE_GFX_VERSION_").is_some_and(|node| node.parse::<u32>().is_ok());
    for_one_gpu || NEEDED.contains(&name)
}

pub fn relevant(environment: &Environment, keep_paths: bool) -> Environment {
    let is_wanted = |(name, value): &(&String, &String)| {
        PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && (keep_paths || !(name.starts_with("LD_") || value.starts_with('/')))
    };
    let kept = |name: &str, value: &str| match value.is_empty() || is_needed(name) {
        true => value.chars().take(MAX_VALUE_CHARACTERS).collect(),
        false => SET.to_owned(),
    };
    environment.iter().filter(is_wanted).map(|(name, value)| (name.clone(), kept(name, value))).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// The checks name these only in a fix, or ask only whether they are set.
    #[rustfmt::skip]
    const VALUE_UNREAD: &[&str] = &[
        "FLASH_ATTENTION_FORCE_BUILD", "FLASH_ATTENTION_TRITON_AMD_ENABLE", "GPU_ARCHS", "HIPBLASLT_TENSILE_LIBPATH",
        "HSA_ENABLE_DXG_DETECTION", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTORCH_ROCM_ARCH", "ROCBLAS_TENSILE_LIBPATH",
        "TORCHINDUCTOR_CK_DIR", "VLLM_ROCM_USE_AITER_LINEAR", "VLLM_ROCM_USE_AITER_MHA",
    ];

    fn source(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }

    #[test]
    fn a_value_is_kept_exactly_if_a_check_reads_it() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let code = ["checks", "machine.rs", "visibility.rs"].map(|part| source(&folder.join(part))).concat();
        let literal = regex::Regex::new(r#""([A-Z0-9_]+[A-Z0-9])""#).unwrap();
        let named: Vec<&str> = literal.captures_iter(&code).map(|found| found.extract::<1>().1[0]).collect();
        for name in named.iter().filter(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix))) {
            assert!(is_needed(name) != VALUE_UNREAD.contains(name), "list {name} in NEEDED or in VALUE_UNREAD");
        }
        for name in NEEDED {
            assert!(named.contains(name), "no check reads {name}");
        }
    }
}
