//! A port builds on the installed ROCm, and beside what later releases are known to declare.

use crate::ported::Ported;

const SOURCE: &str = r#"#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void sum(float* v) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  v[0] = cg::reduce(tile, v[1], cg::plus<float>()) + cg::inclusive_scan(tile, v[2]) + cg::exclusive_scan(tile, v[3]);
}
void advise(float* v, cudaMemLocation place) {
  cudaMemAdvise(v, 4, cudaMemAdviseSetReadMostly, 0);
  cudaMemAdvise(v, 4, cudaMemAdviseSetReadMostly, place);
}
"#;

/// What ROCm 10.2 adds, by its changelog.
const LATER: &str = r#"#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
#undef HIP_VERSION
#define HIP_VERSION 71700000
#define hipMemAdvise hipMemAdvise_v2
namespace cooperative_groups {
template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class G, class T, class F> __device__ float reduce(const G&, T&& value, F&&) { return value; }
template <class G, class T, class F> __device__ float inclusive_scan(const G&, T&& value, F&&) { return value; }
template <class G, class T> __device__ float inclusive_scan(const G&, T&& value) { return value; }
}
#include "a.cu"
"#;

#[test]
fn the_default_port_builds_on_earlier_and_later_releases() {
    let ported = Ported::new(&[("a.cu", SOURCE)]);
    ported.build_for_amd("a.cu");
    ported.write("later.hip", LATER);
    ported.build_for_amd("later.hip");
}
