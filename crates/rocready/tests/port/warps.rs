//! Which files get warps of 32, and which are left as they are.

use crate::ported::Ported;

const SWITCH: &str = "#define ROCREADY_WARP_32";
const SUM: &str = "__device__ inline int sum(int v) {\n  for (int d = warpSize / 2; d; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);\n  return v;\n}\n";

#[test]
fn the_width_is_the_same_in_a_header_its_user_and_the_host_code() {
    let kernel = "#include \"sum.cuh\"\n__global__ void k(int* v) { int s = sum(v[0]); if (threadIdx.x % warpSize == 0) v[1] = s; }\n";
    let host = "#include <cuda_runtime.h>\nint block(cudaDeviceProp* p) { printf(\"%d\", p->warpSize); return 4 * p->warpSize; }\n";
    let ported = Ported::new(&[("sum.cuh", SUM), ("k.cu", kernel), ("host.cpp", host)]);
    assert_eq!(ported.left(), [""; 0]);
    assert!(ported.read("sum.cuh").contains("ROCREADY_WARP_SIZE / 2"));
    assert!(ported.read("k.cu").contains("% ROCREADY_WARP_SIZE"));
    assert!(ported.read("host.cpp").contains("p->warpSize); return 4 * ROCREADY_WARP_SIZE_OF(*p);"));
}

#[test]
fn unsound_files_keep_their_risk() {
    let shuffle = "v[0] = __shfl_sync(0xffffffff, v[1], 0);";
    for (rule, start) in [
        ("warp-spin-wait", "__shared__ volatile int go; if (threadIdx.x / 32 == 1) while (!go) {} go = 1;"),
        ("warp-early-exit", "if (threadIdx.x / 32 > 2) return; __syncthreads();"),
        ("warp-size-mixed", "v[2] = threadIdx.x % C10_WARP_SIZE + threadIdx.x / 32;"),
    ] {
        let ported = Ported::new(&[("k.cu", &format!("__global__ void k(int* v) {{ {start} {shuffle} }}\n"))]);
        assert!(!ported.read("k.cu").contains(SWITCH), "{rule}");
        let left = ported.left();
        assert!(left.contains(&rule.to_owned()) && left.contains(&"warp-shuffle-width".to_owned()), "{left:?}");
    }
}

#[test]
fn a_header_is_left_where_its_user_sees_the_whole_wave() {
    let user = "#include \"sum.cuh\"\n__global__ void k(int* v) { v[threadIdx.x / C10_WARP_SIZE] = sum(v[0]); }\n";
    let ported = Ported::new(&[("sum.cuh", SUM), ("k.cu", user)]);
    assert!(!ported.read("sum.cuh").contains(SWITCH));
    assert!(ported.left().contains(&"warp-mask".to_owned()));
}

#[test]
fn a_helper_may_have_the_name_of_one_of_pytorch() {
    let helper = "#pragma once\n\n// The sum of 32 lanes.\n__device__ int WarpReduceSum(int v) {\n  \
        for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(0xffffffff, v, d, 32);\n  return v;\n}\n";
    let user =
        "#include \"sum.cuh\"\n__global__ void k(int* v) { v[0] = WarpReduceSum(__shfl_sync(0xffffffff, v[1], 0)); }\n";
    let ported = Ported::new(&[("sum.cuh", helper), ("k.cu", user)]);
    assert_eq!(ported.left(), [""; 0]);
    assert!(
        ported.read("sum.cuh").contains("// The sum of 32 lanes.\n__device__"),
        "the comment stays with its function"
    );
}

#[test]
fn cub_gets_the_same_width() {
    let source = "#include <cub/cub.cuh>\n__global__ void k(int* v) {\n  __shared__ cub::WarpReduce<int>::TempStorage s[4];\n  \
        v[0] = __shfl_sync(~0u, cub::WarpReduce<int>(s[threadIdx.x / warpSize]).Sum(v[1]), 0);\n}\n";
    let ported = Ported::new(&[("k.cu", source)]);
    assert_eq!(ported.left(), [""; 0]);
    assert_eq!(ported.read("k.cu").matches("WarpReduce<int, 32>").count(), 2);
}

#[test]
fn code_for_waves_of_64_stays_in_a_partly_ported_project() {
    let done = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#define ALL ~0ull\n#else\n#define ALL ~0u\n#endif\n\
        __global__ void done(int* v) { for (int d = warpSize / 2; d; d /= 2) v[0] += __shfl_down_sync(ALL, v[0], d); }\n";
    let new = "__global__ void fresh(int* v) { v[0] = __shfl_sync(0xffffffff, v[1], 0); }\n";
    let ported = Ported::new(&[("done.cu", done), ("new.cu", new), ("both.cu", &format!("{done}{new}"))]);
    assert_eq!(ported.left(), [""; 0]);
    assert_eq!(ported.read("done.cu"), done);
    assert!(ported.read("new.cu").contains(SWITCH));
    assert!(ported.read("both.cu").starts_with(SWITCH) && ported.read("both.cu").contains(done));
}

#[test]
fn a_low_mask_in_64_bits_is_narrowed_once() {
    let ported = Ported::new(&[("k.cu", "__global__ void k(int* v) { v[0] = __shfl_sync(0xffffffffUL, v[1], 0); }\n")]);
    assert_eq!(ported.left(), [""; 0]);
    assert!(ported.read("k.cu").contains("__shfl_sync(unsigned(0xffffffffUL), v[1], 0)"));
}
