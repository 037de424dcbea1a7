// What differs between generations of GPUs, each against plain code for the same.
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

#include <cstdio>

#define T threadIdx.x
#define SAME(a, b) ((a) == (b) || (printf("line %d, thread %d\n", __LINE__, T), false))
typedef short Shorts __attribute__((ext_vector_type(4)));
typedef short Pair __attribute__((ext_vector_type(2)));

#if defined(__gfx942__)
using Fp8 = __hip_fp8_e4m3_fnuz;
constexpr unsigned ONE_AND_A_HALF = 0x44;
#else
using Fp8 = __hip_fp8_e4m3;
constexpr unsigned ONE_AND_A_HALF = 0x3c;
#endif

__global__ void formats(const int* counting, float x) {
  extern __shared__ int tile[];
  Fp8 small(x), huge(1e6f * x);
  SAME(small.__x, ONE_AND_A_HALF), SAME(float(small), 1.5f), SAME(float(huge), ONE_AND_A_HALF == 0x44 ? 240 : 448);
  SAME(x * x + 1, 3.25f), SAME(__shfl_xor(int(T), warpSize / 2), int(T) ^ warpSize / 2);
  [[maybe_unused]] int bytes = ONE_AND_A_HALF << 8 | counting[0];
#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx1201__)
  SAME(__builtin_amdgcn_cvt_f32_fp8(bytes, 1), 1.5f), SAME(__builtin_amdgcn_cvt_pk_f32_fp8(bytes << 16, true)[1], 1.5f);
#endif
#if defined(__gfx950__)
  SAME(__builtin_amdgcn_cvt_scalef32_f32_fp8(bytes, 4, 1), 6.0f);
  SAME(__builtin_amdgcn_cvt_scalef32_pk_f32_fp4(0x3f << 16 | counting[0], 2, 2)[0], -12.0f);
  SAME(__builtin_amdgcn_cvt_scalef32_pk_fp4_f32(counting[0], 2 * x, -12, 2, 1), 0xf300);
  SAME(__builtin_amdgcn_cvt_scalef32_pk_fp8_f32(Pair{7, 7}, 0, 4 * x, 4, true)[1], ONE_AND_A_HALF << 8);
  SAME(__builtin_amdgcn_permlane32_swap(T, 100 + T, false, false)[0], T < 32 ? T : 68 + T);
  SAME(__builtin_amdgcn_bitop3_b32(T, 12, counting[10], 0xca), (T & 12 | ~T & 10));
  __builtin_amdgcn_global_load_lds((int*)counting + 4 * T, (__attribute__((address_space(3))) int*)tile, 16, 0, 0);
  __syncthreads();
  SAME(tile[255 - T], 255 - int(T));
  for (int i = 0; i < 4; i++) reinterpret_cast<short*>(tile + 256)[4 * T + i] = 4 * T + i;
  __syncthreads();
  Shorts column = __builtin_amdgcn_ds_read_tr16_b64_v4i16((__attribute__((address_space(3))) Shorts*)(tile + 256) + T);
  SAME(column[3], T / 16 * 64 + 48 + T % 16);
#endif
}

__global__ void place(unsigned* found, int last) {
  extern __shared__ int tile[];
  tile[last - T] = T;
  __syncthreads();
  atomicAdd(found, tile[last - (T + 64) % 256] + 1000 * (blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z));
}

int main() {
  hipDeviceProp_t gpu;
  int *counting, *fresh, start;
  hipGetDeviceProperties(&gpu, 0);
  hipMallocManaged(&counting, 1024), hipMalloc(&fresh, 4);
  for (int i = 0; i < 256; i++) counting[i] = i;
  formats<<<1, gpu.warpSize, 2048>>>(counting, 1.5f);
  place<<<dim3(50, 3, 2), 256, gpu.sharedMemPerBlock>>>(reinterpret_cast<unsigned*>(counting), gpu.sharedMemPerBlock / 4 - 1);
  hipMemcpy(&start, fresh, 4, hipMemcpyDeviceToHost);
  unsigned sum = 300u * 32640 + 256000u * (6 * 1225 + 1000 * 3 + 15000);
  std::printf("%zu KiB, %s, %x\n", gpu.sharedMemPerBlock >> 10, unsigned(counting[0]) == sum ? "right" : "wrong", start);
}
