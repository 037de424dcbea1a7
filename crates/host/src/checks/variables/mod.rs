//! Environment variables.

mod compile_debug;
mod cuda_visible_devices;
mod dev_kernarg;
mod gfx_override;
mod hip_visible_devices;
mod hsa_sdma;
mod launch_blocking;
mod rocr_visible_devices;
mod torchinductor_variables;
mod tunableop;
mod visible_devices_conflict;

checks![
    rocr_visible_devices,
    hip_visible_devices,
    cuda_visible_devices,
    visible_devices_conflict,
    gfx_override,
    hsa_sdma,
    dev_kernarg,
    tunableop,
    compile_debug,
    torchinductor_variables,
    launch_blocking
];
