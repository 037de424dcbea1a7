// Functions on half and bfloat16 that HIP lacks, has for one of the two only, or gives other values for.
//! device
//! include hip/hip_fp16.h
//! include hip/hip_bf16.h
//@ rocready_float
__host__ __device__ inline float rocready_float(__half value) { return __half2float(value); }
__host__ __device__ inline float rocready_float(__hip_bfloat16 value) { return __bfloat162float(value); }
//@ rocready_pair
__host__ __device__ inline __half2 rocready_pair(__half low, __half high) { return __halves2half2(low, high); }
__host__ __device__ inline __hip_bfloat162 rocready_pair(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }
//@ rocready_low rocready_high
__host__ __device__ inline __half rocready_low(__half2 pair) { return __low2half(pair); }
__host__ __device__ inline __half rocready_high(__half2 pair) { return __high2half(pair); }
__host__ __device__ inline __hip_bfloat16 rocready_low(__hip_bfloat162 pair) { return pair.x; }
__host__ __device__ inline __hip_bfloat16 rocready_high(__hip_bfloat162 pair) { return pair.y; }
//@ ROCREADY_ON_PAIRS
#define ROCREADY_ON_PAIRS(name, each) \
  template <class Pair, class... More> __device__ Pair name(Pair first, More... more) { \
    return rocready_pair(each(rocready_low(first), rocready_low(more)...), each(rocready_high(first), rocready_high(more)...)); \
  }
//@ ROCREADY_PAIR_MASK
#define ROCREADY_PAIR_MASK(name, holds) \
  template <class Pair> __device__ unsigned name(Pair x, Pair y) { \
    auto test = [](float a, float b) { return holds; }; \
    return (test(rocready_float(rocready_low(x)), rocready_float(rocready_low(y))) ? 0xffffu : 0) | \
           (test(rocready_float(rocready_high(x)), rocready_float(rocready_high(y))) ? 0xffff0000u : 0); \
  }
//@ rocready_to_integer
// Saturates, and turns NaN into 0, or into the top bit alone for 64 bits, as CUDA does.
template <class I> __host__ __device__ I rocready_to_integer(float whole) {
  using Limits = std::numeric_limits<I>;
  if (whole != whole) return sizeof(I) == 8 ? I(1ull << 63) : I(0);
  return whole <= float(Limits::min()) ? Limits::min() : whole >= float(Limits::max()) ? Limits::max() : I(whole);
}
//@ rocready_to_bfloat16
// Rounds up where `direction` is 1, down where it is -1, and toward zero where it is 0.
template <int direction> __device__ __hip_bfloat16 rocready_to_bfloat16(double value) {
  if (value != value) return __ushort_as_bfloat16(0x7fff);
  unsigned bits = __float_as_uint(float(value)) >> 16;
  if (fabs(double(__uint_as_float(bits << 16))) > fabs(value)) bits--;
  bool is_inexact = double(__uint_as_float(bits << 16)) != value;
  return __ushort_as_bfloat16(bits + (is_inexact && direction * value > 0));
}
//@ ROCREADY_FOR_BOTH
// Defines a function for half and for bfloat16, or for their pairs, with `T` as the type.
#define ROCREADY_FOR_BOTH(suffix, result, name, parameters, ...) \
  template <class T = __half##suffix> __host__ __device__ result name parameters(__half##suffix) { return __VA_ARGS__; } \
  template <class T = __hip_bfloat16##suffix> __host__ __device__ result name parameters(__hip_bfloat16##suffix) { return __VA_ARGS__; }
#define ROCREADY_ONE(T) (T a)
#define ROCREADY_TWO(T) (T a, T b)
#define ROCREADY_THREE(T) (T a, T b, T c)
//@ rocready_to_unit
// Clamps to the range from 0 to 1, and turns NaN into 0.
template <class T> __host__ __device__ T rocready_to_unit(T value) {
  float wide = rocready_float(value);
  return wide > 1 ? T(1.0f) : wide > 0 ? value : T(0.0f);
}
//@ rocready_extreme
// The greater of two, or the lesser. A NaN loses unless `keeps_nan`, and +0 is greater than -0.
template <bool is_max, bool keeps_nan, class T> __host__ __device__ T rocready_extreme(T a, T b) {
  float x = rocready_float(a), y = rocready_float(b);
  if (x != x || y != y) return (x != x) == keeps_nan ? a : b;
  return (x == y ? !__builtin_signbit(x) : x > y) == is_max ? a : b;
}
//@ rocready_to_half
// Rounds up where `direction` is 1, down where it is -1, and toward zero where it is 0.
template <int direction> __host__ __device__ __half rocready_to_half(double whole) {
  unsigned short bits = __builtin_bit_cast(unsigned short, _Float16(float(whole)));
  auto size = [&] { return __builtin_fabs(double(__builtin_bit_cast(_Float16, bits))); };
  if (size() > __builtin_fabs(whole)) bits--;
  return __ushort_as_half(bits + (size() != __builtin_fabs(whole) && direction * whole > 0));
}
//@ __hmax
ROCREADY_FOR_BOTH(, T, rocready__hmax, ROCREADY_TWO, rocready_extreme<true, false>(a, b))
#define __hmax rocready__hmax
//@ __hmax_nan
ROCREADY_FOR_BOTH(, T, rocready__hmax_nan, ROCREADY_TWO, rocready_extreme<true, true>(a, b))
#define __hmax_nan rocready__hmax_nan
//@ __hmin
ROCREADY_FOR_BOTH(, T, rocready__hmin, ROCREADY_TWO, rocready_extreme<false, false>(a, b))
#define __hmin rocready__hmin
//@ __hmin_nan
ROCREADY_FOR_BOTH(, T, rocready__hmin_nan, ROCREADY_TWO, rocready_extreme<false, true>(a, b))
#define __hmin_nan rocready__hmin_nan
//@ __hmax2
ROCREADY_FOR_BOTH(2, T, rocready__hmax2, ROCREADY_TWO, rocready_pair(__hmax(rocready_low(a), rocready_low(b)), __hmax(rocready_high(a), rocready_high(b))))
#define __hmax2 rocready__hmax2
//@ __hmin2
ROCREADY_FOR_BOTH(2, T, rocready__hmin2, ROCREADY_TWO, rocready_pair(__hmin(rocready_low(a), rocready_low(b)), __hmin(rocready_high(a), rocready_high(b))))
#define __hmin2 rocready__hmin2
//@ __hadd_sat
ROCREADY_FOR_BOTH(, T, rocready__hadd_sat, ROCREADY_TWO, rocready_to_unit(__hadd(a, b)))
#define __hadd_sat rocready__hadd_sat
//@ __hadd2_sat
ROCREADY_FOR_BOTH(2, T, rocready__hadd2_sat, ROCREADY_TWO, rocready_pair(__hadd_sat(rocready_low(a), rocready_low(b)), __hadd_sat(rocready_high(a), rocready_high(b))))
#define __hadd2_sat rocready__hadd2_sat
//@ __hsub_sat
ROCREADY_FOR_BOTH(, T, rocready__hsub_sat, ROCREADY_TWO, rocready_to_unit(__hsub(a, b)))
#define __hsub_sat rocready__hsub_sat
//@ __hsub2_sat
ROCREADY_FOR_BOTH(2, T, rocready__hsub2_sat, ROCREADY_TWO, rocready_pair(__hsub_sat(rocready_low(a), rocready_low(b)), __hsub_sat(rocready_high(a), rocready_high(b))))
#define __hsub2_sat rocready__hsub2_sat
//@ __hmul_sat
ROCREADY_FOR_BOTH(, T, rocready__hmul_sat, ROCREADY_TWO, rocready_to_unit(__hmul(a, b)))
#define __hmul_sat rocready__hmul_sat
//@ __hmul2_sat
ROCREADY_FOR_BOTH(2, T, rocready__hmul2_sat, ROCREADY_TWO, rocready_pair(__hmul_sat(rocready_low(a), rocready_low(b)), __hmul_sat(rocready_high(a), rocready_high(b))))
#define __hmul2_sat rocready__hmul2_sat
//@ __hfma_sat
ROCREADY_FOR_BOTH(, T, rocready__hfma_sat, ROCREADY_THREE, rocready_to_unit(__hfma(a, b, c)))
#define __hfma_sat rocready__hfma_sat
//@ __hfma2_sat
ROCREADY_FOR_BOTH(2, T, rocready__hfma2_sat, ROCREADY_THREE, rocready_pair(__hfma_sat(rocready_low(a), rocready_low(b), rocready_low(c)), __hfma_sat(rocready_high(a), rocready_high(b), rocready_high(c))))
#define __hfma2_sat rocready__hfma2_sat
//@ __hisinf
ROCREADY_FOR_BOTH(, int, rocready__hisinf, ROCREADY_ONE, __builtin_isinf(rocready_float(a)) ? (rocready_float(a) > 0 ? 1 : -1) : 0)
#define __hisinf rocready__hisinf
//@ __hne
ROCREADY_FOR_BOTH(, bool, rocready__hne, ROCREADY_TWO, rocready_float(a) < rocready_float(b) || rocready_float(a) > rocready_float(b))
#define __hne rocready__hne
//@ __hne2
ROCREADY_FOR_BOTH(2, T, rocready__hne2, ROCREADY_TWO, T(float(__hne(rocready_low(a), rocready_low(b))), float(__hne(rocready_high(a), rocready_high(b)))))
#define __hne2 rocready__hne2
//@ __hgt2
ROCREADY_FOR_BOTH(2, T, rocready__hgt2, ROCREADY_TWO, T(float(__hgt(rocready_low(a), rocready_low(b))), float(__hgt(rocready_high(a), rocready_high(b)))))
#define __hgt2 rocready__hgt2
//@ __hisnan2
ROCREADY_FOR_BOTH(2, T, rocready__hisnan2, ROCREADY_ONE, T(float(__hisnan(rocready_low(a))), float(__hisnan(rocready_high(a)))))
#define __hisnan2 rocready__hisnan2
//@ __hbne2
ROCREADY_FOR_BOTH(2, bool, rocready__hbne2, ROCREADY_TWO, __hne(rocready_low(a), rocready_low(b)) && __hne(rocready_high(a), rocready_high(b)))
#define __hbne2 rocready__hbne2
//@ __hbequ2
ROCREADY_FOR_BOTH(2, bool, rocready__hbequ2, ROCREADY_TWO, __hequ(rocready_low(a), rocready_low(b)) && __hequ(rocready_high(a), rocready_high(b)))
#define __hbequ2 rocready__hbequ2
//@ __hbneu2
ROCREADY_FOR_BOTH(2, bool, rocready__hbneu2, ROCREADY_TWO, __hneu(rocready_low(a), rocready_low(b)) && __hneu(rocready_high(a), rocready_high(b)))
#define __hbneu2 rocready__hbneu2
//@ __hbgeu2
ROCREADY_FOR_BOTH(2, bool, rocready__hbgeu2, ROCREADY_TWO, __hgeu(rocready_low(a), rocready_low(b)) && __hgeu(rocready_high(a), rocready_high(b)))
#define __hbgeu2 rocready__hbgeu2
//@ __hbgtu2
ROCREADY_FOR_BOTH(2, bool, rocready__hbgtu2, ROCREADY_TWO, __hgtu(rocready_low(a), rocready_low(b)) && __hgtu(rocready_high(a), rocready_high(b)))
#define __hbgtu2 rocready__hbgtu2
//@ __hbleu2
ROCREADY_FOR_BOTH(2, bool, rocready__hbleu2, ROCREADY_TWO, __hleu(rocready_low(a), rocready_low(b)) && __hleu(rocready_high(a), rocready_high(b)))
#define __hbleu2 rocready__hbleu2
//@ __hbltu2
ROCREADY_FOR_BOTH(2, bool, rocready__hbltu2, ROCREADY_TWO, __hltu(rocready_low(a), rocready_low(b)) && __hltu(rocready_high(a), rocready_high(b)))
#define __hbltu2 rocready__hbltu2
//@ __half2short_rn
template <int = 0> __host__ __device__ short rocready__half2short_rn(__half value) { return rocready_to_integer<short>(rintf(rocready_float(value))); }
#define __half2short_rn rocready__half2short_rn
//@ __half2short_rd
template <int = 0> __host__ __device__ short rocready__half2short_rd(__half value) { return rocready_to_integer<short>(floorf(rocready_float(value))); }
#define __half2short_rd rocready__half2short_rd
//@ __half2short_ru
template <int = 0> __host__ __device__ short rocready__half2short_ru(__half value) { return rocready_to_integer<short>(ceilf(rocready_float(value))); }
#define __half2short_ru rocready__half2short_ru
//@ __short2half_rz
template <int = 0> __host__ __device__ __half rocready__short2half_rz(short value) { return rocready_to_half<0>(value); }
#define __short2half_rz rocready__short2half_rz
//@ __short2half_rd
template <int = 0> __host__ __device__ __half rocready__short2half_rd(short value) { return rocready_to_half<-1>(value); }
#define __short2half_rd rocready__short2half_rd
//@ __short2half_ru
template <int = 0> __host__ __device__ __half rocready__short2half_ru(short value) { return rocready_to_half<1>(value); }
#define __short2half_ru rocready__short2half_ru
//@ __half2ushort_rn
template <int = 0> __host__ __device__ unsigned short rocready__half2ushort_rn(__half value) { return rocready_to_integer<unsigned short>(rintf(rocready_float(value))); }
#define __half2ushort_rn rocready__half2ushort_rn
//@ __half2ushort_rd
template <int = 0> __host__ __device__ unsigned short rocready__half2ushort_rd(__half value) { return rocready_to_integer<unsigned short>(floorf(rocready_float(value))); }
#define __half2ushort_rd rocready__half2ushort_rd
//@ __half2ushort_ru
template <int = 0> __host__ __device__ unsigned short rocready__half2ushort_ru(__half value) { return rocready_to_integer<unsigned short>(ceilf(rocready_float(value))); }
#define __half2ushort_ru rocready__half2ushort_ru
//@ __ushort2half_rz
template <int = 0> __host__ __device__ __half rocready__ushort2half_rz(unsigned short value) { return rocready_to_half<0>(value); }
#define __ushort2half_rz rocready__ushort2half_rz
//@ __ushort2half_rd
template <int = 0> __host__ __device__ __half rocready__ushort2half_rd(unsigned short value) { return rocready_to_half<-1>(value); }
#define __ushort2half_rd rocready__ushort2half_rd
//@ __ushort2half_ru
template <int = 0> __host__ __device__ __half rocready__ushort2half_ru(unsigned short value) { return rocready_to_half<1>(value); }
#define __ushort2half_ru rocready__ushort2half_ru
//@ __half2int_rn
template <int = 0> __host__ __device__ int rocready__half2int_rn(__half value) { return rocready_to_integer<int>(rintf(rocready_float(value))); }
#define __half2int_rn rocready__half2int_rn
//@ __half2int_rd
template <int = 0> __host__ __device__ int rocready__half2int_rd(__half value) { return rocready_to_integer<int>(floorf(rocready_float(value))); }
#define __half2int_rd rocready__half2int_rd
//@ __half2int_ru
template <int = 0> __host__ __device__ int rocready__half2int_ru(__half value) { return rocready_to_integer<int>(ceilf(rocready_float(value))); }
#define __half2int_ru rocready__half2int_ru
//@ __int2half_rz
template <int = 0> __host__ __device__ __half rocready__int2half_rz(int value) { return rocready_to_half<0>(value); }
#define __int2half_rz rocready__int2half_rz
//@ __int2half_rd
template <int = 0> __host__ __device__ __half rocready__int2half_rd(int value) { return rocready_to_half<-1>(value); }
#define __int2half_rd rocready__int2half_rd
//@ __int2half_ru
template <int = 0> __host__ __device__ __half rocready__int2half_ru(int value) { return rocready_to_half<1>(value); }
#define __int2half_ru rocready__int2half_ru
//@ __half2uint_rn
template <int = 0> __host__ __device__ unsigned rocready__half2uint_rn(__half value) { return rocready_to_integer<unsigned>(rintf(rocready_float(value))); }
#define __half2uint_rn rocready__half2uint_rn
//@ __half2uint_rd
template <int = 0> __host__ __device__ unsigned rocready__half2uint_rd(__half value) { return rocready_to_integer<unsigned>(floorf(rocready_float(value))); }
#define __half2uint_rd rocready__half2uint_rd
//@ __half2uint_ru
template <int = 0> __host__ __device__ unsigned rocready__half2uint_ru(__half value) { return rocready_to_integer<unsigned>(ceilf(rocready_float(value))); }
#define __half2uint_ru rocready__half2uint_ru
//@ __uint2half_rz
template <int = 0> __host__ __device__ __half rocready__uint2half_rz(unsigned value) { return rocready_to_half<0>(value); }
#define __uint2half_rz rocready__uint2half_rz
//@ __uint2half_rd
template <int = 0> __host__ __device__ __half rocready__uint2half_rd(unsigned value) { return rocready_to_half<-1>(value); }
#define __uint2half_rd rocready__uint2half_rd
//@ __uint2half_ru
template <int = 0> __host__ __device__ __half rocready__uint2half_ru(unsigned value) { return rocready_to_half<1>(value); }
#define __uint2half_ru rocready__uint2half_ru
//@ __half2ll_rn
template <int = 0> __host__ __device__ long long rocready__half2ll_rn(__half value) { return rocready_to_integer<long long>(rintf(rocready_float(value))); }
#define __half2ll_rn rocready__half2ll_rn
//@ __half2ll_rd
template <int = 0> __host__ __device__ long long rocready__half2ll_rd(__half value) { return rocready_to_integer<long long>(floorf(rocready_float(value))); }
#define __half2ll_rd rocready__half2ll_rd
//@ __half2ll_ru
template <int = 0> __host__ __device__ long long rocready__half2ll_ru(__half value) { return rocready_to_integer<long long>(ceilf(rocready_float(value))); }
#define __half2ll_ru rocready__half2ll_ru
//@ __half2ll_rz
template <int = 0> __host__ __device__ long long rocready__half2ll_rz(__half value) { return rocready_to_integer<long long>(truncf(rocready_float(value))); }
#define __half2ll_rz rocready__half2ll_rz
//@ __ll2half_rz
template <int = 0> __host__ __device__ __half rocready__ll2half_rz(long long value) { return rocready_to_half<0>(value); }
#define __ll2half_rz rocready__ll2half_rz
//@ __ll2half_rd
template <int = 0> __host__ __device__ __half rocready__ll2half_rd(long long value) { return rocready_to_half<-1>(value); }
#define __ll2half_rd rocready__ll2half_rd
//@ __ll2half_ru
template <int = 0> __host__ __device__ __half rocready__ll2half_ru(long long value) { return rocready_to_half<1>(value); }
#define __ll2half_ru rocready__ll2half_ru
//@ __half2ull_rn
template <int = 0> __host__ __device__ unsigned long long rocready__half2ull_rn(__half value) { return rocready_to_integer<unsigned long long>(rintf(rocready_float(value))); }
#define __half2ull_rn rocready__half2ull_rn
//@ __half2ull_rd
template <int = 0> __host__ __device__ unsigned long long rocready__half2ull_rd(__half value) { return rocready_to_integer<unsigned long long>(floorf(rocready_float(value))); }
#define __half2ull_rd rocready__half2ull_rd
//@ __half2ull_ru
template <int = 0> __host__ __device__ unsigned long long rocready__half2ull_ru(__half value) { return rocready_to_integer<unsigned long long>(ceilf(rocready_float(value))); }
#define __half2ull_ru rocready__half2ull_ru
//@ __half2ull_rz
template <int = 0> __host__ __device__ unsigned long long rocready__half2ull_rz(__half value) { return rocready_to_integer<unsigned long long>(truncf(rocready_float(value))); }
#define __half2ull_rz rocready__half2ull_rz
//@ __ull2half_rz
template <int = 0> __host__ __device__ __half rocready__ull2half_rz(unsigned long long value) { return rocready_to_half<0>(value); }
#define __ull2half_rz rocready__ull2half_rz
//@ __ull2half_rd
template <int = 0> __host__ __device__ __half rocready__ull2half_rd(unsigned long long value) { return rocready_to_half<-1>(value); }
#define __ull2half_rd rocready__ull2half_rd
//@ __ull2half_ru
template <int = 0> __host__ __device__ __half rocready__ull2half_ru(unsigned long long value) { return rocready_to_half<1>(value); }
#define __ull2half_ru rocready__ull2half_ru
//@ __nv_bfloat162 nv_bfloat162
// Before ROCm 10.2, HIP's `<` on these compares the high halves the wrong way. The attribute puts this overload first.
static __host__ __device__ inline bool operator<(const __hip_bfloat162& a, const __hip_bfloat162& b) __attribute__((enable_if(true, ""))) {
  return float(a.x) < float(b.x) && float(a.y) < float(b.y);
}
//@ rocready_add_atomically
template <class Bits, class T, class Add> __device__ T rocready_add_atomically(T* at, Add add) {
  Bits* word = reinterpret_cast<Bits*>(at);
  Bits old = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT), next;
  T before;
  do {
    __builtin_memcpy(static_cast<void*>(&before), &old, sizeof old);
    T sum = add(before);
    __builtin_memcpy(&next, &sum, sizeof next);
  } while (!__hip_atomic_compare_exchange_weak(word, &old, next, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT));
  return before;
}
//@ atomicAdd & __half half __half2 half2 __nv_bfloat16 nv_bfloat16 __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __half atomicAdd(__half* at, __half value) {
  return rocready_add_atomically<uint16_t>(at, [=](__half old) { return __hadd(old, value); });
}
template <int = 0> __device__ __half2 atomicAdd(__half2* at, __half2 value) {
  return rocready_add_atomically<uint32_t>(at, [=](__half2 old) { return __hadd2(old, value); });
}
template <int = 0> __device__ __hip_bfloat16 atomicAdd(__hip_bfloat16* at, __hip_bfloat16 value) {
  return rocready_add_atomically<uint16_t>(at, [=](__hip_bfloat16 old) { return __hadd(old, value); });
}
template <int = 0> __device__ __hip_bfloat162 atomicAdd(__hip_bfloat162* at, __hip_bfloat162 value) {
  return rocready_add_atomically<uint32_t>(at, [=](__hip_bfloat162 old) { return __hadd2(old, value); });
}
//@ __ldg & __nv_bfloat16 nv_bfloat16 __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat16 __ldg(const __hip_bfloat16* at) { return *at; }
template <int = 0> __device__ __hip_bfloat162 __ldg(const __hip_bfloat162* at) { return *at; }
//@ __hequ2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hequ2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hequ(a.x, b.x)), float(__hequ(a.y, b.y))}; }
//@ __hgeu2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hgeu2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hgeu(a.x, b.x)), float(__hgeu(a.y, b.y))}; }
//@ __hgtu2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hgtu2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hgtu(a.x, b.x)), float(__hgtu(a.y, b.y))}; }
//@ __hleu2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hleu2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hleu(a.x, b.x)), float(__hleu(a.y, b.y))}; }
//@ __hltu2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hltu2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hltu(a.x, b.x)), float(__hltu(a.y, b.y))}; }
//@ __hneu2 & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hneu2(__hip_bfloat162 a, __hip_bfloat162 b) { return {float(__hneu(a.x, b.x)), float(__hneu(a.y, b.y))}; }
//@ each
template <class T> __device__ T htanh(T value) { return T(tanhf(rocready_float(value))); }
template <class T> __device__ T htanh_approx(T value) { return T(tanhf(rocready_float(value))); }
template <class T> __device__ T __hfma_relu(T a, T b, T c) { return a = __hfma(a, b, c), rocready_float(a) < 0 ? T(0.0f) : a; }
ROCREADY_ON_PAIRS(__hmax2_nan, __hmax_nan)
ROCREADY_ON_PAIRS(__hmin2_nan, __hmin_nan)
ROCREADY_ON_PAIRS(h2tanh, htanh)
ROCREADY_ON_PAIRS(h2tanh_approx, htanh)
ROCREADY_ON_PAIRS(__hfma2_relu, __hfma_relu)
ROCREADY_PAIR_MASK(__heq2_mask, a == b)
ROCREADY_PAIR_MASK(__hequ2_mask, !(a < b || a > b))
ROCREADY_PAIR_MASK(__hne2_mask, a < b || a > b)
ROCREADY_PAIR_MASK(__hneu2_mask, a != b)
ROCREADY_PAIR_MASK(__hge2_mask, a >= b)
ROCREADY_PAIR_MASK(__hgeu2_mask, !(a < b))
ROCREADY_PAIR_MASK(__hgt2_mask, a > b)
ROCREADY_PAIR_MASK(__hgtu2_mask, !(a <= b))
ROCREADY_PAIR_MASK(__hle2_mask, a <= b)
ROCREADY_PAIR_MASK(__hleu2_mask, !(a > b))
ROCREADY_PAIR_MASK(__hlt2_mask, a < b)
ROCREADY_PAIR_MASK(__hltu2_mask, !(a >= b))
template <int = 0> __host__ __device__ __hip_bfloat16 __float2bfloat16_rn(float value) { return __float2bfloat16(value); }
template <int = 0> __host__ __device__ __hip_bfloat162 __float2bfloat162_rn(float value) { return {__float2bfloat16(value), __float2bfloat16(value)}; }
template <int = 0> __host__ __device__ __hip_bfloat162 __floats2bfloat162_rn(float low, float high) { return {__float2bfloat16(low), __float2bfloat16(high)}; }
template <int = 0> __host__ __device__ __hip_bfloat162 make_bfloat162(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }
template <int = 0> __host__ __device__ __half __double2half(double value) { return __half(value); }
template <int = 0> __device__ short __bfloat162short_rn(__hip_bfloat16 value) { return rocready_to_integer<short>(rintf(rocready_float(value))); }
template <int = 0> __device__ short __bfloat162short_rz(__hip_bfloat16 value) { return rocready_to_integer<short>(truncf(rocready_float(value))); }
template <int = 0> __device__ short __bfloat162short_rd(__hip_bfloat16 value) { return rocready_to_integer<short>(floorf(rocready_float(value))); }
template <int = 0> __device__ short __bfloat162short_ru(__hip_bfloat16 value) { return rocready_to_integer<short>(ceilf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __short2bfloat16_rn(short value) { return __hip_bfloat16(static_cast<__bf16>(value)); }
template <int = 0> __device__ unsigned short __bfloat162ushort_rn(__hip_bfloat16 value) { return rocready_to_integer<unsigned short>(rintf(rocready_float(value))); }
template <int = 0> __device__ unsigned short __bfloat162ushort_rz(__hip_bfloat16 value) { return rocready_to_integer<unsigned short>(truncf(rocready_float(value))); }
template <int = 0> __device__ unsigned short __bfloat162ushort_rd(__hip_bfloat16 value) { return rocready_to_integer<unsigned short>(floorf(rocready_float(value))); }
template <int = 0> __device__ unsigned short __bfloat162ushort_ru(__hip_bfloat16 value) { return rocready_to_integer<unsigned short>(ceilf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __ushort2bfloat16_rn(unsigned short value) { return __hip_bfloat16(static_cast<__bf16>(value)); }
template <int = 0> __device__ int __bfloat162int_rn(__hip_bfloat16 value) { return rocready_to_integer<int>(rintf(rocready_float(value))); }
template <int = 0> __device__ int __bfloat162int_rz(__hip_bfloat16 value) { return rocready_to_integer<int>(truncf(rocready_float(value))); }
template <int = 0> __device__ int __bfloat162int_rd(__hip_bfloat16 value) { return rocready_to_integer<int>(floorf(rocready_float(value))); }
template <int = 0> __device__ int __bfloat162int_ru(__hip_bfloat16 value) { return rocready_to_integer<int>(ceilf(rocready_float(value))); }
template <int = 0> __device__ unsigned __bfloat162uint_rn(__hip_bfloat16 value) { return rocready_to_integer<unsigned>(rintf(rocready_float(value))); }
template <int = 0> __device__ unsigned __bfloat162uint_rz(__hip_bfloat16 value) { return rocready_to_integer<unsigned>(truncf(rocready_float(value))); }
template <int = 0> __device__ unsigned __bfloat162uint_rd(__hip_bfloat16 value) { return rocready_to_integer<unsigned>(floorf(rocready_float(value))); }
template <int = 0> __device__ unsigned __bfloat162uint_ru(__hip_bfloat16 value) { return rocready_to_integer<unsigned>(ceilf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __uint2bfloat16_rn(unsigned value) { return __hip_bfloat16(static_cast<__bf16>(value)); }
template <int = 0> __device__ long long __bfloat162ll_rn(__hip_bfloat16 value) { return rocready_to_integer<long long>(rintf(rocready_float(value))); }
template <int = 0> __device__ long long __bfloat162ll_rz(__hip_bfloat16 value) { return rocready_to_integer<long long>(truncf(rocready_float(value))); }
template <int = 0> __device__ long long __bfloat162ll_rd(__hip_bfloat16 value) { return rocready_to_integer<long long>(floorf(rocready_float(value))); }
template <int = 0> __device__ long long __bfloat162ll_ru(__hip_bfloat16 value) { return rocready_to_integer<long long>(ceilf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __ll2bfloat16_rn(long long value) { return __hip_bfloat16(static_cast<__bf16>(value)); }
template <int = 0> __device__ unsigned long long __bfloat162ull_rn(__hip_bfloat16 value) { return rocready_to_integer<unsigned long long>(rintf(rocready_float(value))); }
template <int = 0> __device__ unsigned long long __bfloat162ull_rz(__hip_bfloat16 value) { return rocready_to_integer<unsigned long long>(truncf(rocready_float(value))); }
template <int = 0> __device__ unsigned long long __bfloat162ull_rd(__hip_bfloat16 value) { return rocready_to_integer<unsigned long long>(floorf(rocready_float(value))); }
template <int = 0> __device__ unsigned long long __bfloat162ull_ru(__hip_bfloat16 value) { return rocready_to_integer<unsigned long long>(ceilf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __ull2bfloat16_rn(unsigned long long value) { return __hip_bfloat16(static_cast<__bf16>(value)); }
template <int = 0> __device__ signed char __bfloat162char_rz(__hip_bfloat16 value) { return rocready_to_integer<signed char>(truncf(rocready_float(value))); }
template <int = 0> __device__ signed char __half2char_rz(__half value) { return rocready_to_integer<signed char>(truncf(rocready_float(value))); }
template <int = 0> __device__ unsigned char __bfloat162uchar_rz(__hip_bfloat16 value) { return rocready_to_integer<unsigned char>(truncf(rocready_float(value))); }
template <int = 0> __device__ unsigned char __half2uchar_rz(__half value) { return rocready_to_integer<unsigned char>(truncf(rocready_float(value))); }
template <int = 0> __device__ __hip_bfloat16 __float2bfloat16_rz(float value) { return rocready_to_bfloat16<0>(value); }
template <int = 0> __device__ __hip_bfloat16 __float2bfloat16_rd(float value) { return rocready_to_bfloat16<-1>(value); }
template <int = 0> __device__ __hip_bfloat16 __float2bfloat16_ru(float value) { return rocready_to_bfloat16<1>(value); }
template <int = 0> __device__ __hip_bfloat16 __short2bfloat16_rz(short value) { return rocready_to_bfloat16<0>(value); }
template <int = 0> __device__ __hip_bfloat16 __short2bfloat16_rd(short value) { return rocready_to_bfloat16<-1>(value); }
template <int = 0> __device__ __hip_bfloat16 __short2bfloat16_ru(short value) { return rocready_to_bfloat16<1>(value); }
template <int = 0> __device__ __hip_bfloat16 __ushort2bfloat16_rz(unsigned short value) { return rocready_to_bfloat16<0>(value); }
template <int = 0> __device__ __hip_bfloat16 __ushort2bfloat16_rd(unsigned short value) { return rocready_to_bfloat16<-1>(value); }
template <int = 0> __device__ __hip_bfloat16 __ushort2bfloat16_ru(unsigned short value) { return rocready_to_bfloat16<1>(value); }
template <int = 0> __device__ __hip_bfloat16 __int2bfloat16_rz(int value) { return rocready_to_bfloat16<0>(value); }
template <int = 0> __device__ __hip_bfloat16 __int2bfloat16_rd(int value) { return rocready_to_bfloat16<-1>(value); }
template <int = 0> __device__ __hip_bfloat16 __int2bfloat16_ru(int value) { return rocready_to_bfloat16<1>(value); }
template <int = 0> __device__ __hip_bfloat16 __uint2bfloat16_rz(unsigned value) { return rocready_to_bfloat16<0>(value); }
template <int = 0> __device__ __hip_bfloat16 __uint2bfloat16_rd(unsigned value) { return rocready_to_bfloat16<-1>(value); }
template <int = 0> __device__ __hip_bfloat16 __uint2bfloat16_ru(unsigned value) { return rocready_to_bfloat16<1>(value); }
