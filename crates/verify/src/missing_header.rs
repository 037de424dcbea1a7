//! Tells a header that the port should have dealt with from one that this machine lacks.

use rocready_core::path::file_name;
use rocready_knowledge::api::{self, HeaderTwin};

use crate::CauseKind;
use crate::causes::Diagnosis;
use crate::includes::Ported;

/// The first folder of a header, its library, and the package in AMD's repositories and in Debian.
const ROCM_LIBRARIES: &[[&str; 4]] = &[
    ["hipblas", "hipBLAS", "hipblas-dev", "libhipblas-dev"],
    ["hipblas-common", "hipBLAS", "hipblas-common-dev", "libhipblas-common-dev"],
    ["hipblaslt", "hipBLASLt", "hipblaslt-dev", "libhipblaslt-dev"],
    ["hipcub", "hipCUB", "hipcub-dev", "libhipcub-dev"],
    ["hipfft", "hipFFT", "hipfft-dev", "libhipfft-dev"],
    ["hiprand", "hipRAND", "hiprand-dev", "libhiprand-dev"],
    ["hipsolver", "hipSOLVER", "hipsolver-dev", "libhipsolver-dev"],
    ["hipsparse", "hipSPARSE", "hipsparse-dev", "libhipsparse-dev"],
    ["miopen", "MIOpen", "miopen-hip-dev", "libmiopen-dev"],
    ["rccl", "RCCL", "rccl-dev", "librccl-dev"],
    ["rocblas", "rocBLAS", "rocblas-dev", "librocblas-dev"],
    ["rocfft", "rocFFT", "rocfft-dev", "librocfft-dev"],
    ["rocm-core", "ROCm's version header", "rocm-core", "librocm-core-dev"],
    ["rocprim", "rocPRIM", "rocprim-dev", "librocprim-dev"],
    ["rocrand", "rocRAND", "rocrand-dev", "librocrand-dev"],
    ["rocsolver", "rocSOLVER", "rocsolver-dev", "librocsolver-dev"],
    ["rocsparse", "rocSPARSE", "rocsparse-dev", "librocsparse-dev"],
    ["roctracer", "ROCTx", "roctracer-dev", "libroctx-dev"],
    ["rocwmma", "rocWMMA", "rocwmma-dev", "librocwmma-dev"],
    ["thrust", "rocThrust", "rocthrust-dev", "librocthrust-dev"],
];

fn first_folder(header: &str) -> &str {
    header.split_once('/').map_or("", |(folder, _)| folder)
}

fn rocm_library(header: &str) -> Option<&'static [&'static str; 4]> {
    ROCM_LIBRARIES.iter().find(|[folder, ..]| *folder == first_folder(header))
}

pub fn is_torch_header(header: &str) -> bool {
    matches!(first_folder(header), "torch" | "ATen" | "c10" | "THC")
}

/// Whether it is ROCm's, or belongs to PyTorch's GPU side.
pub fn is_gpu_header(header: &str) -> bool {
    first_folder(header) == "hip"
        || rocm_library(header).is_some()
        || is_torch_header(header) && header.contains("cuda/")
}

pub fn needs_torch() -> Diagnosis {
    let advice = "PyTorch translates an extension's sources as it builds them. Give --python, with a Python that has \
                  torch; a CUDA build will do.";
    Diagnosis::new(CauseKind::MissingDependency, "PyTorch is needed to check its extensions", advice)
}

pub fn diagnose(header: &str, ported: &Ported) -> Diagnosis {
    let lacking = |cause: String, advice: &str| Diagnosis::new(CauseKind::MissingDependency, cause, advice);
    if let Some(known) = api::header(header).filter(|known| known.twin != HeaderTwin::Same) {
        let advice = match known.twin {
            HeaderTwin::Renamed(twin) => format!("Include `{twin}` on ROCm."),
            HeaderTwin::Dropped => {
                "Leave the include out on ROCm; `hip/hip_runtime.h` has the parts of it that HIP supports.".into()
            }
            HeaderTwin::Shim(edit) => edit.to_owned(),
            HeaderTwin::Missing | HeaderTwin::Same => known.library.way_out.to_owned(),
        };
        return Diagnosis::new(CauseKind::Header, format!("ROCm has no `{header}` ({})", known.library.name), advice);
    }
    if let Some([_, library, amd, debian]) = rocm_library(header) {
        let advice = format!("Install `{amd}` from AMD's repository, or Debian's `{debian}`.");
        return lacking(format!("{library} is not installed, or is incomplete"), &advice);
    }
    if first_folder(header) == "hip" {
        return lacking(format!("This ROCm has no `{header}`"), "Check with a ROCm release that has it.");
    }
    if header == "Python.h" {
        return lacking("Python's headers are not installed".into(), "Install `python3-dev`, and give --python or -I.");
    }
    let spelled = header.replace('\\', "/").to_lowercase();
    let is_misspelled = |file: &&std::path::PathBuf| {
        let path = file.to_string_lossy();
        path.to_lowercase().ends_with(&format!("/{spelled}")) && !path.ends_with(header)
    };
    if let Some(file) = ported.named(file_name(&spelled)).iter().find(is_misspelled) {
        let advice = format!("Linux tells letter cases and slashes apart; the file is `{}`.", ported.relative(file));
        return Diagnosis::new(CauseKind::Header, format!("`{header}` is spelled otherwise on disk"), advice);
    }
    let mut templates = ["in", "cmake"].iter().flat_map(|end| ported.named(&format!("{}.{end}", file_name(header))));
    if let Some(template) = templates.next() {
        let advice = format!(
            "The build writes it from `{}`. Configure the project, and give its folder with -I.",
            ported.relative(template)
        );
        return lacking(format!("`{header}` has not been generated"), &advice);
    }
    let advice = "It is neither CUDA's nor among the project's files. Install it, or give its folder with -I.";
    lacking(format!("`{header}` was not found"), advice)
}
