// What the test programs need, without HIP's headers, which take seconds to compile.
#pragma once

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));
using i16x2 = vec<i16, 2>;
using u16x2 = vec<u16, 2>;
using u8x4 = vec<u8, 4>;
using f16x2 = vec<f16, 2>;
using f32x2 = vec<f32, 2>;
#define BITS(T, x) __builtin_bit_cast(T, x)

#ifdef __HIP__
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define WAVE_SIZE __builtin_amdgcn_wavefrontsize()
DEVICE inline void sync_threads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define DEVICE
#define SHARED static
#endif
