// Functions on half and bfloat16 that HIP lacks, or has for one of the two only.
//! device
//! include hip/hip_fp16.h
//! include hip/hip_bf16.h
//@ rocready_float
__host__ __device__ inline float rocready_float(__half value) { return __half2float(value); }
__host__ __device__ inline float rocready_float(__hip_bfloat16 value) { return __bfloat162float(value); }
//@ rocready_pair
__device__ inline __half2 rocready_pair(__half low, __half high) { return __halves2half2(low, high); }
__device__ inline __hip_bfloat162 rocready_pair(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }
//@ rocready_low rocready_high
__device__ inline __half rocready_low(__half2 pair) { return __low2half(pair); }
__device__ inline __half rocready_high(__half2 pair) { return __high2half(pair); }
__device__ inline __hip_bfloat16 rocready_low(__hip_bfloat162 pair) { return pair.x; }
__device__ inline __hip_bfloat16 rocready_high(__hip_bfloat162 pair) { return pair.y; }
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
template <class I> __device__ I rocready_to_integer(float whole) {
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
//@ __hmax_nan
template <int = 0> __device__ __hip_bfloat16 __hmax_nan(__hip_bfloat16 a, __hip_bfloat16 b) {
  return __hisnan(a) || __hisnan(b) ? __ushort_as_bfloat16(0x7fff) : __hmax(a, b);
}
//@ __hmin_nan
template <int = 0> __device__ __hip_bfloat16 __hmin_nan(__hip_bfloat16 a, __hip_bfloat16 b) {
  return __hisnan(a) || __hisnan(b) ? __ushort_as_bfloat16(0x7fff) : __hmin(a, b);
}
//@ rocready_to_unit
// Clamps to the range from 0 to 1, and turns NaN into 0.
__device__ inline __hip_bfloat16 rocready_to_unit(__hip_bfloat16 value) {
  float wide = rocready_float(value);
  return __hip_bfloat16(wide > 0 ? (wide < 1 ? wide : 1.0f) : 0.0f);
}
//@ __hadd_sat & __nv_bfloat16 nv_bfloat16
template <int = 0> __device__ __hip_bfloat16 __hadd_sat(__hip_bfloat16 a, __hip_bfloat16 b) { return rocready_to_unit(__hadd(a, b)); }
//@ __hadd2_sat & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hadd2_sat(__hip_bfloat162 a, __hip_bfloat162 b) {
  return {rocready_to_unit(__hadd(a.x, b.x)), rocready_to_unit(__hadd(a.y, b.y))};
}
//@ __hsub_sat & __nv_bfloat16 nv_bfloat16
template <int = 0> __device__ __hip_bfloat16 __hsub_sat(__hip_bfloat16 a, __hip_bfloat16 b) { return rocready_to_unit(__hsub(a, b)); }
//@ __hsub2_sat & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hsub2_sat(__hip_bfloat162 a, __hip_bfloat162 b) {
  return {rocready_to_unit(__hsub(a.x, b.x)), rocready_to_unit(__hsub(a.y, b.y))};
}
//@ __hmul_sat & __nv_bfloat16 nv_bfloat16
template <int = 0> __device__ __hip_bfloat16 __hmul_sat(__hip_bfloat16 a, __hip_bfloat16 b) { return rocready_to_unit(__hmul(a, b)); }
//@ __hmul2_sat & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hmul2_sat(__hip_bfloat162 a, __hip_bfloat162 b) {
  return {rocready_to_unit(__hmul(a.x, b.x)), rocready_to_unit(__hmul(a.y, b.y))};
}
//@ __hfma_sat & __nv_bfloat16 nv_bfloat16
template <int = 0> __device__ __hip_bfloat16 __hfma_sat(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) { return rocready_to_unit(__hfma(a, b, c)); }
//@ __hfma2_sat & __nv_bfloat162 nv_bfloat162
template <int = 0> __device__ __hip_bfloat162 __hfma2_sat(__hip_bfloat162 a, __hip_bfloat162 b, __hip_bfloat162 c) {
  return {rocready_to_unit(__hfma(a.x, b.x, c.x)), rocready_to_unit(__hfma(a.y, b.y, c.y))};
}
//@ each
template <class T> __device__ T htanh(T value) { return T(tanhf(rocready_float(value))); }
template <class T> __device__ T htanh_approx(T value) { return T(tanhf(rocready_float(value))); }
template <class T> __device__ T __hfma_relu(T a, T b, T c) { return a = __hfma(a, b, c), rocready_float(a) < 0 ? T(0.0f) : a; }
ROCREADY_ON_PAIRS(__hmax2, __hmax)
ROCREADY_ON_PAIRS(__hmin2, __hmin)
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
