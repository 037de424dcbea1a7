//! What is installed, and whether it fits together.

mod aiter;
mod composable_kernel;
mod flash_attn;
mod hip_runtime_twice;
mod hipblaslt;
mod python;
mod rocm;
mod rocm_mixed;
mod rocm_path;
mod rocprofv3;
mod torch_arch;
mod torch_build;
mod torch_companions;
mod torch_gpu;
mod torch_import;
mod torch_rocm_version;
mod triton;

checks![
    python,
    torch_import,
    torch_build,
    torch_arch,
    torch_gpu,
    torch_companions,
    triton,
    rocm,
    rocm_path,
    rocm_mixed,
    hip_runtime_twice,
    torch_rocm_version,
    aiter,
    composable_kernel,
    flash_attn,
    hipblaslt,
    rocprofv3
];
