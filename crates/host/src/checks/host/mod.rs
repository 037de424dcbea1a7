//! The machine, its driver and its devices.

mod amd_gpu;
mod amdgpu_blacklist;
mod amdgpu_driver;
mod container_devices;
mod gfx_target;
mod integrated_gpu_first;
mod iommu;
mod kfd_device;
mod kfd_permission;
mod kfd_skipped_gpu;
mod large_bar;
mod mixed_gpus;
mod numa_balancing;
mod pcie_atomics;
mod render_nodes;
mod render_permission;
mod shm_size;
mod unreadable_files;
mod virtual_machine;
mod wsl;

checks![
    amd_gpu,
    gfx_target,
    amdgpu_driver,
    amdgpu_blacklist,
    kfd_device,
    kfd_permission,
    render_nodes,
    render_permission,
    container_devices,
    shm_size,
    wsl,
    virtual_machine,
    integrated_gpu_first,
    kfd_skipped_gpu,
    pcie_atomics,
    mixed_gpus,
    iommu,
    numa_balancing,
    large_bar,
    unreadable_files
];
