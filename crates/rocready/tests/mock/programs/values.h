// Calls a function on special and pseudo-random inputs, and prints the bits of each result.
// With REFERENCE it runs on the host, where NVIDIA's headers have an implementation of their own.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>

#define BOTH __host__ __device__ inline
constexpr int INPUTS = 768;

BOTH uint64_t mixed(uint64_t x) {
  x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 29) * 0x94d049bb133111eb;
  return x ^ x >> 32;
}

template <class To, class From> BOTH To as(From from) {
  To to;
  memcpy((void*)&to, &from, sizeof to);
  return to;
}

// Zeros, subnormals, ones, the largest, infinities and NaNs, of half and of bfloat16, and numbers of ordinary size.
BOTH uint16_t bits16(uint64_t r, int one) {
  const uint16_t special[] = {0, 0, 1, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7e00, 0x7f7f, 0x7f80, 0x7fc0};
  const uint16_t sign = r >> 40 & 0x8000;
  return r % 3 == 0 ? special[r / 3 % 11] | sign : r % 3 == 1 ? (one - 0x200 + r / 3 % 0x800) | sign : r >> 16;
}

template <class T> BOTH T sample(uint64_t r) { return T(r & 1 ? int64_t(mixed(r)) >> r / 2 % 64 : mixed(r) >> r / 2 % 64); }
template <> BOTH __half sample(uint64_t r) { return as<__half>(bits16(r, 0x4000)); }
template <> BOTH __nv_bfloat16 sample(uint64_t r) { return as<__nv_bfloat16>(bits16(r, 0x4000)); }
template <> BOTH __half2 sample(uint64_t r) { return as<__half2>(bits16(r, 0x4000) | uint32_t(bits16(mixed(r), 0x4000)) << 16); }
template <> BOTH __nv_bfloat162 sample(uint64_t r) { return as<__nv_bfloat162>(sample<__half2>(r)); }
template <> BOTH float sample(uint64_t r) { return as<float>(uint32_t(bits16(r, 0x4000)) << 16 | (r >> 60 & 3 ? uint16_t(r >> 24) : 0)); }
template <> BOTH double sample(uint64_t r) {
  const uint64_t extremes[] = {0, 0x1ffull << 52, 0x5feull << 52, 0x7feull << 52};
  if (r >> 56 & 7) return as<double>(as<uint64_t>(double(sample<float>(r))) | (r >> 59 & 1 ? 0 : r >> 40));
  return as<double>(extremes[r & 3] | (mixed(r) & 0x800fffffffffffff));
}
template <> BOTH float2 sample(uint64_t r) { return make_float2(sample<float>(r), sample<float>(mixed(r))); }

// Every NaN counts as the same.
BOTH uint64_t shown16(uint16_t bits, uint16_t infinity) { return (bits & 0x7fff) > infinity ? 0x7fff : bits; }
template <class T> BOTH uint64_t shown(T value) { return uint64_t(value); }
BOTH uint64_t shown(__half value) { return shown16(as<uint16_t>(value), 0x7c00); }
BOTH uint64_t shown(__nv_bfloat16 value) { return shown16(as<uint16_t>(value), 0x7f80); }
BOTH uint64_t shown(__half2 value) { return shown16(as<uint32_t>(value), 0x7c00) | shown16(as<uint32_t>(value) >> 16, 0x7c00) << 16; }
BOTH uint64_t shown(__nv_bfloat162 value) { return shown16(as<uint32_t>(value), 0x7f80) | shown16(as<uint32_t>(value) >> 16, 0x7f80) << 16; }
BOTH uint64_t shown(float value) { return value != value ? 0x7fffffff : as<uint32_t>(value); }
BOTH uint64_t shown(double value) { return value != value ? 0x7fffffff : as<uint64_t>(value); }
BOTH uint64_t shown(float2 value) { return shown(value.x) | shown(value.y) << 32; }

#ifndef REFERENCE
template <class Function> __global__ void apply(uint64_t* results) { results[threadIdx.x] = Function::on(threadIdx.x); }
#endif

template <class Function> void show(const char* name) {
  uint64_t results[INPUTS];
#ifdef REFERENCE
  for (int i = 0; i < INPUTS; i++) results[i] = Function::on(i);
#else
  static uint64_t* buffer;
  if (!buffer) cudaMalloc(&buffer, sizeof results);
  apply<Function><<<1, INPUTS>>>(buffer);
  cudaMemcpy(results, buffer, sizeof results, cudaMemcpyDeviceToHost);
#endif
  printf("%s:", name);
  for (uint64_t result : results) printf(" %llx", (unsigned long long)result);
  puts("");
}

#define ARGUMENT(T, n) sample<T>(mixed(4 * input + n))
