//! NVIDIA's libraries and their twins, as the linker and CMake name them.

pub struct Twin {
    cuda: &'static str,
    pub library: &'static str,
    /// The argument of `find_package`.
    pub package: &'static str,
    pub target: &'static str,
}

const fn row(cuda: &'static str, library: &'static str, package: &'static str, target: &'static str) -> Twin {
    Twin { cuda, library, package, target }
}

/// Only libraries with the same API, and NVML and NVTX, whose simple calls the generated header answers. The targets are those of ROCm 7.2's package files.
const TWINS: [Twin; 9] = [
    row("cudart cuda cuda_driver cudadevrt toolkit nvidia-ml nvml nvToolsExt nvtx3", "amdhip64", "hip", "hip::host"),
    row("cublas", "hipblas", "hipblas", "roc::hipblas"),
    row("cublasLt", "hipblaslt", "hipblaslt", "roc::hipblaslt"),
    row("cufft", "hipfft", "hipfft", "hip::hipfft"),
    row("curand", "hiprand", "hiprand", "hip::hiprand"),
    row("cusparse", "hipsparse", "hipsparse", "roc::hipsparse"),
    row("cusolver", "hipsolver", "hipsolver", "roc::hipsolver"),
    row("nccl", "rccl", "rccl", "roc::rccl"),
    row("nvrtc", "hiprtc", "hiprtc", "hiprtc::hiprtc"),
];

/// The twin of `cublas`, `-lcublas` or `CUDA::cublas_static`.
pub fn twin(word: &str) -> Option<&'static Twin> {
    let name = word.trim_start_matches("-l").trim_start_matches("CUDA::").trim_end_matches("_static");
    TWINS.iter().find(|twin| twin.cuda.split(' ').any(|known| known == name))
}

/// Whether the text of a finding is a library that nothing can simply replace.
pub fn lacks_twin(word: &str) -> bool {
    let is_library = word.starts_with("-l") || word.starts_with("CUDA::") || word == "nvToolsExt";
    is_library && twin(word).is_none()
}
