use super::*;

fn twin(name: &str) -> Option<Twin> {
    symbol(name).map(|symbol| symbol.twin)
}

fn header_twin(path: &str) -> Option<HeaderTwin> {
    header(path).map(|header| header.twin)
}

#[test]
fn every_row_is_well_formed_and_found() {
    assert!(symbols().is_sorted_by(|a, b| a.cuda < b.cuda) && headers().is_sorted_by(|a, b| a.cuda < b.cuda));
    for row in symbols() {
        assert_eq!(symbol(row.cuda), Some(row));
        assert!(!matches!(row.twin, Twin::Renamed(twin) if twin.is_empty() || twin.contains(' ')), "{row:?}");
        assert!(!matches!(row.twin, Twin::Shim(edit) if !edit.ends_with('.')), "{row:?}");
    }
    for row in headers() {
        assert_eq!(header(row.cuda), Some(row));
    }
    for library in LIBRARIES {
        assert!(headers().any(|row| row.library == library), "{} has no header", library.name);
    }
}

#[test]
fn twins_follow_meaning_where_the_prefix_misleads() {
    for (cuda, hip) in [
        ("cudaMalloc", "hipMalloc"),
        ("cudaMallocHost", "hipHostMalloc"),
        ("cudaDeviceProp", "hipDeviceProp_t"),
        ("cudaThreadSynchronize", "hipDeviceSynchronize"),
        ("cuMemAlloc", "hipMalloc"),
        ("cuStreamCreate", "hipStreamCreateWithFlags"),
        ("cuLaunchKernel", "hipModuleLaunchKernel"),
        ("cuGetErrorString", "hipDrvGetErrorString"),
        ("CUarray", "hipArray_t"),
        ("CUstream_st", "ihipStream_t"),
        ("CUresult", "hipError_t"),
        ("CUDA_SUCCESS", "hipSuccess"),
        ("CUDA_ERROR_INVALID_VALUE", "hipErrorInvalidValue"),
        ("CUDA_ERROR_LAUNCH_FAILED", "hipErrorLaunchFailure"),
        ("CUDART_PI_F", "HIP_PI_F"),
        ("nv_bfloat16", "__hip_bfloat16"),
        ("__nv_fp8_e4m3", "__hip_fp8_e4m3"),
        ("cublasSgemm_v2", "hipblasSgemm"),
        ("CUFFT_INVERSE", "HIPFFT_BACKWARD"),
        ("curand_init", "hiprand_init"),
        ("nvtxRangePushA", "roctxRangePushA"),
        ("cub::BlockReduce", "hipcub::BlockReduce"),
        ("thrust::cuda", "thrust::hip"),
    ] {
        assert_eq!(twin(cuda), Some(Twin::Renamed(hip)), "{cuda}");
    }
}

#[test]
fn tells_no_edit_from_a_local_edit_from_a_redesign() {
    for name in ["__syncthreads", "__shfl_down", "__half2float", "ncclAllReduce", "thrust::sort", "threadIdx"] {
        assert_eq!(twin(name), Some(Twin::Same), "{name}");
    }
    for name in ["__trap", "__hmax_nan", "__vsubss4", "__hgt2_mask", "CUDART_CB", "__dp4a", "__ldcg", "CUDA_VERSION"] {
        assert!(matches!(twin(name), Some(Twin::Shim(_))), "{name}");
    }
    for name in [
        "cudnnCreate",
        "nvmlDeviceGetPowerUsage",
        "cuTensorMapEncodeTiled",
        "__cluster_dims__",
        "CU_GRAPH_NODE_TYPE_CONDITIONAL",
    ] {
        assert_eq!(twin(name), Some(Twin::Missing), "{name}");
    }
    assert!(symbols().filter(|row| row.library.name == "cuDNN").all(|row| row.twin == Twin::Missing));
}

#[test]
fn leaves_ordinary_names_alone() {
    for name in
        ["", "T", "min", "uint", "half", "sqrtf", "cuda", "cursor", "CUDA_CHECK", "cudaCheck", "CU_ASSERT", "é√"]
    {
        assert_eq!(symbol(name), None, "{name}");
    }
}

#[test]
fn marks_other_signatures_and_what_torch_translates() {
    let row = |name| symbol(name).unwrap();
    assert!(row("cudaFuncSetAttribute").signature_differs && row("cuMemcpy").signature_differs);
    assert!(!row("cudaMemcpy").signature_differs && !row("cuStreamCreate").signature_differs);
    assert!(row("cudaMalloc").torch_renames && !row("__trap").torch_renames);
    assert!(header("cuda_runtime.h").unwrap().torch_renames && !header("cuda/std/array").unwrap().torch_renames);
}

#[test]
fn finds_headers_by_path_and_by_folder() {
    assert_eq!(header_twin("cuda_runtime.h"), Some(HeaderTwin::Renamed("hip/hip_runtime.h")));
    assert_eq!(header_twin("cub/block/block_scan.cuh"), Some(HeaderTwin::Renamed("hipcub/block/block_scan.hpp")));
    assert_eq!(header_twin("device_launch_parameters.h"), Some(HeaderTwin::Dropped));
    assert_eq!(header_twin("thrust/sort.h"), Some(HeaderTwin::Same));
    assert_eq!(header_twin("cutlass/gemm/device/gemm.h"), Some(HeaderTwin::Missing));
    assert_eq!(header_twin("cuda/std/barrier"), Some(HeaderTwin::Missing));
    assert!(matches!(header_twin("cuda/std/array"), Some(HeaderTwin::Shim(_))));
    for path in ["engine/cuda.h", "cuda/utils.h", "glue-cuda.h", "vector", ""] {
        assert_eq!(header(path), None, "{path}");
    }
}
