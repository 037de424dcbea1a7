//! Which vendor a shared library belongs to, by its file name.

use rocready_core::{lists, path};
use rocready_syntax::build::Vendor;

/// Names that other libraries start with too.
const CUDA_NAMES: &str = "libcuda libcudart libcudss libcupti libcurand libnccl libnvcuvid libnvToolsExt libc10_cuda";
const CUDA_STARTS: &str = "libcublas libcudnn libcufft libcufile libcusolver libcusparse libcutensor libnpp libnvinfer \
                           libnvidia- libnvJitLink libnvjpeg libnvrtc libnvshmem libtorch_cuda";
const ROCM_STARTS: &str = "libamdhip64 libamd_comgr libhsa-runtime libhiprtc libhipblas libhipfft libhiprand libhipsolver \
                           libhipsparse libMIOpen librccl librocblas librocfft librocrand librocsolver librocsparse";
const TORCH_ROCM_NAMES: &str = "libc10_hip libtorch_hip";

/// `libcudart` for `a/libcudart.so.12`, and for `libcudart-9335f6a2.so.12` as auditwheel renames it.
pub fn stem(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or(file);
    let is_hash = |text: &str| text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('-').filter(|(_, hash)| is_hash(hash)).map_or(stem, |(name, _)| name)
}

/// The vendor whose GPUs a binary needs if it links to this library.
pub fn vendor(library: &str) -> Option<Vendor> {
    let name = stem(library);
    if lists(CUDA_NAMES, name) || starts_with_any(name, CUDA_STARTS) {
        return Some(Vendor::Cuda);
    }
    (lists(TORCH_ROCM_NAMES, name) || is_part_of_rocm(library)).then_some(Vendor::Rocm)
}

pub fn is_part_of_rocm(library: &str) -> bool {
    starts_with_any(stem(library), ROCM_STARTS)
}

fn starts_with_any(name: &str, starts: &str) -> bool {
    starts.split_ascii_whitespace().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_known_under_each_of_its_names() {
        for (library, found) in [
            ("libcudart-9335f6a2.so.12.2.53", Some(Vendor::Cuda)),
            ("libcublasLt.so.12", Some(Vendor::Cuda)),
            ("libtorch_hip.so", Some(Vendor::Rocm)),
            ("libcurl.so.4", None),
            ("libtorch_cpu.so", None),
        ] {
            assert_eq!(vendor(library), found, "{library}");
        }
    }
}
