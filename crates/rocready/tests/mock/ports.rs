//! Programs that pass their own checks on the mock only with a part of the generated header.

use std::fs;

use crate::run::{WAVE64, finish, rocready};

fn passes(source: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.cu"), source).unwrap();
    let in_project = |arguments: &[&str]| finish(rocready().args(arguments).current_dir(&folder));
    in_project(&["scan", "--rocm", "7.2", "--fail-on", "mechanical"]).ends(1, &[]);
    in_project(&["fix", "--rocm", "7.2", "--apply"]).ends(0, &[]);
    in_project(&["scan", "--rocm", "7.2", "--fail-on", "mechanical"]).ends(0, &[]);
    let script = format!(
        "{} -w --offload-arch={WAVE64} main.cu -o main && ./main",
        crate::toolchain::tool("bin/hipcc").display()
    );
    in_project(&["mock", "--", "sh", "-c", &script]).ends(0, &[]);
}

#[test]
fn host_and_kernel_agree_on_a_generation() {
    passes(
        "#if __CUDA_ARCH__ >= 900\n#define THREADS 64\n#elif __CUDA_ARCH__ >= 700\n#define THREADS 32\n#else\n#define THREADS 16\n#endif
__global__ void k(int* out) { *out = blockDim.x == THREADS; }
struct Context { int generation; void ask() { cudaFuncAttributes a; cudaFuncGetAttributes(&a, k); generation = a.ptxVersion; } };
int main() {
  Context context;
  context.ask();
  int* agree;
  cudaMallocManaged(&agree, 4);
  k<<<1, context.generation >= 90 ? 64 : context.generation >= 70 ? 32 : 16>>>(agree);
  cudaDeviceSynchronize();
  return !*agree || context.generation < 70;
}
",
    );
}

#[test]
fn a_sort_of_the_highest_bits_keeps_its_keys() {
    passes(
        "#include <algorithm>\n#include <vector>\n#include <cub/device/device_radix_sort.cuh>
int main() {
  const int n = 5000;
  uint64_t *in, *out, state = 1;
  cudaMallocManaged(&in, 8 * n), cudaMallocManaged(&out, 8 * n);
  for (int i = 0; i < n; i++) in[i] = state = state * 6364136223846793005 + 1;
  std::vector<uint64_t> sorted(in, in + n);
  std::stable_sort(sorted.begin(), sorted.end(), [](uint64_t a, uint64_t b) { return a >> 56 < b >> 56; });
  cub::DoubleBuffer<uint64_t> keys(in, out);
  void* work = nullptr;
  size_t bytes = 0;
  cub::DeviceRadixSort::SortKeys(work, bytes, keys, n, 56, 64);
  cudaMalloc(&work, bytes);
  cub::DeviceRadixSort::SortKeys(work, bytes, keys, n, 56, 64);
  cudaDeviceSynchronize();
  return !std::equal(sorted.begin(), sorted.end(), keys.Current());
}
",
    );
}

#[test]
fn the_host_gets_nvmls_answers_and_cudas_mathematics() {
    passes(
        "#include <cassert>\n#include <cuda_bf16.h>\n#include <nvml.h>
bool is_near(double a, double b) { return fabs(a - b) <= 1e-14 * fabs(b); }
int main() {
  unsigned count;
  nvmlDevice_t gpu;
  nvmlMemory_t memory;
  char name[NVML_DEVICE_NAME_BUFFER_SIZE];
  assert(nvmlInit() == NVML_SUCCESS && nvmlDeviceGetCount(&count) == NVML_SUCCESS && count == 1);
  assert(nvmlDeviceGetHandleByIndex(1, &gpu) == NVML_ERROR_INVALID_ARGUMENT && cudaGetLastError() == cudaSuccess);
  assert(!nvmlDeviceGetHandleByIndex(0, &gpu) && !nvmlDeviceGetName(gpu, name, sizeof name) && strstr(name, \"MI300\"));
  assert(!nvmlDeviceGetMemoryInfo(gpu, &memory) && memory.total > 1ull << 37 && !nvmlShutdown());

  assert(sinpi(3.0) == 0 && cospi(2.5) == 0 && is_near(sinpi(-1e6 - 1 / 4.0), -sqrt(0.5)) && rcbrtf(8) == 0.5f);
  assert(is_near(erf(erfinv(1e-9)), 1e-9) && is_near(erf(erfinv(-0.9)), -0.9) && is_near(erfc(erfcinv(1e-3)), 1e-3));
  assert(is_near(normcdfinv(0.975), 1.959963984540054) && normcdf(0.0) == 0.5 && fabs(erfcx(100.0) - erfcx(100 - 1e-12)) < 1e-15);

  const __nv_bfloat162 low = __floats2bfloat162_rn(1, 5), high = __floats2bfloat162_rn(2, 3);
  assert(!(low < high));
}
",
    );
}

#[test]
fn an_atomic_on_a_dword_reaches_the_last_of_an_odd_number_of_shorts() {
    passes(
        "__global__ void k(unsigned* pairs) {
  unsigned* pair = pairs + threadIdx.x;
  atomicCAS(pair, *pair, *pair & 0xffff0000 | 7);
}
int main() {
  short *shorts, last = 0;
  cudaMalloc(&shorts, 6);
  k<<<1, 2>>>((unsigned*)shorts);
  cudaMemcpy(&last, shorts + 2, 2, cudaMemcpyDeviceToHost);
  return last != 7;
}
",
    );
}

#[test]
fn default_arguments_ranges_and_numbers_in_ptx_need_nothing_more() {
    passes(
        "#include <cassert>\n#include <nvtx3/nvToolsExt.h>
__global__ void k(unsigned* out) { asm(\"bfe.u32 %0, %1, 4, %2;\" : \"=r\"(*out) : \"r\"(*out), \"n\"(4)); }
int main() {
  unsigned* value;
  cudaMallocManaged(&value, 4);
  *value = 0xabc;
  void* arguments[] = {&value};
  cudaStreamCaptureStatus status;
  nvtxRangePushA(\"launch\");
  assert(!cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared));
  assert(!cudaLaunchCooperativeKernel((void*)k, 1, 1, arguments) && !cudaDeviceSynchronize() && *value == 0xb);
  assert(!cudaStreamGetCaptureInfo(0, &status) && status == cudaStreamCaptureStatusNone);
  nvtxRangePop();
}
",
    );
}

#[test]
fn what_nvcc_lets_pass_builds_with_clang_too() {
    passes(
        "#define API(prefix, name) prefix##name
#ifndef __CUDA_ARCH__
int side() { return 1; }
#else
__device__ int side() { return 2; }
#endif
template <class T> struct Box { static __host__ __device__ int get() { return 0; } };
template <> __device__ int Box<int>::get() { return 10; }
template <int N> __device__ int number() { return 0; }
template <> int number<2>() { return 100; }
__global__ void k(int* out, size_t thousand) {
  const uint3 block = blockIdx;
  register int narrowed[] = {thousand + block.y};
  *out = side() + Box<int>::get() + number<2>() + narrowed[0];
}
int main() {
  int* value;
  cudaMallocManaged(&value, 4);
  k<<<1, 1>>>(value, 1000);
  return API(cuda, DeviceSynchronize)() || *value != 1112 || side() != 1;
}
",
    );
}

#[test]
fn braces_leave_the_rest_of_a_vector_zero() {
    passes(
        "__global__ void k(float* out, float two) {
  float4 zero = {0}, unused;
  float4 first{two};
  float3 pair = {1, two,};
  int2 all[2] = {0};
  float4 copy{first};
  *out = zero.w + copy.x + copy.y + pair.y + pair.z + all[1].y + int2{7}.y;
}
int main() {
  float* sum;
  cudaMallocManaged(&sum, 4);
  k<<<1, 1>>>(sum, 2);
  return cudaDeviceSynchronize() || *sum != 4;
}
",
    );
}
