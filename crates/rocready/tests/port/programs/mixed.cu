// One of each thing that a rename alone does not mend.
#include <cstdio>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"
#include <cuda_fp16.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/std/limits>
#if __CUDA_ARCH__ >= 800
#include <cuda_bf16.h>
#endif

namespace cg = cooperative_groups;

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

BOTH inline void operator+=(float2& a, float2 b) {
  a.x += b.x;
  a.y += b.y;
}

int host_index();
BOTH int index_here() {
#ifdef __CUDA_ARCH__
  return threadIdx.x;
#else
  return host_index();
#endif
}

#if __CUDA_ARCH__ < 600 && defined(__CUDA_ARCH__) || CUDART_VERSION < 8000
__device__ double atomicAdd(double* at, double value) { return *at += value; }
#endif

#if __CUDA_ARCH__ >= 800
__global__ void only_on_ampere(__nv_bfloat16* v, __half* h) {
  v[0] = __shfl_xor_sync(0xffffffff, __hmax_nan(v[1], v[2]), 1);
  atomicAdd(h, __ldcg(h + 1));
}
#endif

template <class T, int N> __global__ void stage(T* v, float2* z) {
  if (!v[0]) __trap();
  z[0] += z[min(N, threadIdx.x) % max(sizeof(T), 2L)];
  float power;
  asm volatile("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(z[2].x));
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  for (int step = warpSize / 2; step; step /= 2) power += __shfl_down_sync(__activemask(), power, step);
  power += cg::reduce(cg::labeled_partition(cg::coalesced_threads(), v[1]), power, cg::greater<float>());
  int votes = __popc(__ballot_sync(-1, power > 0));
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  v[N + index_here()] = cg::reduce(tile, votes, cg::plus<int>()) + __vsubss4(lane, 1) + cuda::std::numeric_limits<T>::max();
}

static void CUDART_CB finished(void*) {}

int run(int* v, float2* z, cudaStream_t stream) {
  int lanes;
  cudaDeviceProp properties[1];
  cudaEvent_t event;
  if (cudaMalloc(&v, 64) == cudaErrorTooManyPeers) std::puts("cudaMalloc failed");
  cudaEventCreate(&event, cudaEventDisableTiming);
  cudaGetDeviceProperties(properties, 0);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  cudaFuncSetAttribute(stage<int, 8>, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  stage<int, 8> << <lanes, properties[0].warpSize >> >(v, z);
  return cudaLaunchHostFunc(stream, finished, nullptr);
}
