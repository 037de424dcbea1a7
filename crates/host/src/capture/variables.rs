//! Picks the variables that belong in a snapshot.

use super::{Environment, privacy};

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "HIP_", "HSA_", "ROCR_", "ROCM_", "AMD_LOG_", "AMD_SERIALIZE_", "AMD_DIRECT_", "GPU_MAX_", "GPU_DEVICE_ORDINAL",
    "GPU_ARCHS", "CUDA_VISIBLE_DEVICES", "CUDA_LAUNCH_BLOCKING", "HIPBLASLT_", "ROCBLAS_", "MIOPEN_", "NCCL_", "RCCL_",
    "PYTORCH_", "TORCH_", "TORCHINDUCTOR_", "TORCHDYNAMO_", "TRITON_", "AITER_", "FLASH_ATTENTION_", "VLLM_ROCM_",
    "LD_LIBRARY_PATH", "LD_PRELOAD",
];
/// Variables with these words in their names say who or where, not how.
const IDENTIFYING: &[&str] = &["USER", "USERNAME", "OWNER", "EMAIL", "HOSTID", "HOSTNAME", "ADDR", "URL", "ID", "IP"];
const MAX_VALUE_CHARACTERS: usize = 2000;

pub fn relevant(environment: &Environment, keep_paths: bool) -> Environment {
    let is_wanted = |(name, value): &(&String, &String)| {
        PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !privacy::is_secret_name(name)
            && !name.split('_').any(|word| IDENTIFYING.contains(&word))
            && (keep_paths || !(name.starts_with("LD_") || value.starts_with('/')))
    };
    let shown = |value: &str| {
        if value.contains("://") {
            privacy::HIDDEN.to_owned()
        } else {
            value.chars().take(MAX_VALUE_CHARACTERS).collect()
        }
    };
    environment.iter().filter(is_wanted).map(|(name, value)| (name.clone(), shown(value))).collect()
}
