// NVIDIA's FP8 formats, converted in software: on gfx942, HIP's types for them work on the host only. The bytes mean what
// they mean on NVIDIA. The hardware and the libraries of gfx942 read the same bytes as FNUZ, which is half the value.
//! device
//! include hip/hip_fp16.h
//! include hip/hip_bf16.h
//@ __nv_fp8_storage_t __nv_fp8x2_storage_t __nv_fp8x4_storage_t __nv_fp8_interpretation_t __NV_E4M3 __NV_E5M2 __nv_saturation_t __NV_NOSAT __NV_SATFINITE
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
//@ rocready_from_fp8
__host__ __device__ inline float rocready_from_fp8(unsigned byte, __nv_fp8_interpretation_t format) {
  int bits = format == __NV_E4M3 ? 3 : 2, bias = format == __NV_E4M3 ? 7 : 15;
  int size = byte & 0x7f, exponent = size >> bits, fraction = size & ((1 << bits) - 1);
  float value = __builtin_ldexpf(exponent ? fraction + (1 << bits) : 2 * fraction, exponent - bias - bits);
  if (size >= (format == __NV_E4M3 ? 0x7f : 0x7c)) value = size == 0x7c ? __builtin_inff() : __builtin_nanf("");
  return byte & 0x80 ? -value : value;
}
//@ __nv_cvt_double_to_fp8
// Rounds to the nearest value, and a tie to the even one.
__host__ __device__ inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double value, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  if (value != value) return 0x7f;
  int bits = format == __NV_E4M3 ? 3 : 2, least = format == __NV_E4M3 ? -6 : -14, most = format == __NV_E4M3 ? 0x7e : 0x7b;
  double size = __builtin_fmin(__builtin_fabs(value), 1e6);
  int exponent = int(__builtin_bit_cast(unsigned long long, size) >> 52) - 1023;
  if (exponent < least) exponent = least;
  int code = ((exponent - least) << bits) + int(__builtin_rint(__builtin_ldexp(size, bits - exponent)));
  if (code > most) code = saturation == __NV_SATFINITE ? most : most + 1;
  return code | (__builtin_signbit(value) ? 0x80 : 0);
}
//@ ROCREADY_TO_FP8
#define ROCREADY_TO_FP8(name, From, number) \
  __host__ __device__ inline __nv_fp8_storage_t name(From value, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_double_to_fp8(number, saturation, format); \
  }
//@ ROCREADY_TO_FP8X2
#define ROCREADY_TO_FP8X2(name, From, low, high) \
  __host__ __device__ inline __nv_fp8x2_storage_t name(From pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_double_to_fp8(low, saturation, format) | __nv_cvt_double_to_fp8(high, saturation, format) << 8; \
  }
//@ each
ROCREADY_TO_FP8(__nv_cvt_float_to_fp8, float, value)
ROCREADY_TO_FP8(__nv_cvt_halfraw_to_fp8, __half_raw, __half2float(value))
ROCREADY_TO_FP8(__nv_cvt_bfloat16raw_to_fp8, __hip_bfloat16_raw, __bfloat162float(value))
ROCREADY_TO_FP8X2(__nv_cvt_float2_to_fp8x2, float2, pair.x, pair.y)
ROCREADY_TO_FP8X2(__nv_cvt_double2_to_fp8x2, double2, pair.x, pair.y)
ROCREADY_TO_FP8X2(__nv_cvt_halfraw2_to_fp8x2, __half2_raw, __low2float(__half2(pair)), __high2float(__half2(pair)))
ROCREADY_TO_FP8X2(__nv_cvt_bfloat16raw2_to_fp8x2, __hip_bfloat162_raw, __low2float(__hip_bfloat162(pair)), __high2float(__hip_bfloat162(pair)))
//@ __nv_cvt_fp8_to_halfraw
__host__ __device__ inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t byte, __nv_fp8_interpretation_t format) {
  return __float2half(rocready_from_fp8(byte, format));
}
//@ __nv_cvt_fp8x2_to_halfraw2
__host__ __device__ inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t pair, __nv_fp8_interpretation_t format) {
  return __floats2half2_rn(rocready_from_fp8(pair, format), rocready_from_fp8(pair >> 8, format));
}
//@ ROCREADY_FP8
#define ROCREADY_FP8(Name, format) \
  struct Name { \
    __nv_fp8_storage_t __x; \
    Name() = default; \
    template <class T, class = decltype(double(std::declval<T>()))> __host__ __device__ explicit Name(T value) \
        : __x(__nv_cvt_double_to_fp8(double(value), __NV_SATFINITE, format)) {} \
    __host__ __device__ explicit Name(__half value) : Name(__half2float(value)) {} \
    __host__ __device__ explicit operator float() const { return rocready_from_fp8(__x, format); } \
    __host__ __device__ explicit operator double() const { return float(*this); } \
    __host__ __device__ explicit operator __half() const { return __float2half(float(*this)); } \
    __host__ __device__ explicit operator __hip_bfloat16() const { return __float2bfloat16(float(*this)); } \
    __host__ __device__ explicit operator bool() const { return __x & 0x7f; } \
    template <class I, class = std::enable_if_t<std::is_integral<I>::value>> __host__ __device__ explicit operator I() const { \
      float value = float(*this); \
      using Limits = std::numeric_limits<I>; \
      return value != value ? I(0) : value <= float(Limits::min()) ? Limits::min() : value >= float(Limits::max()) ? Limits::max() : I(value); \
    } \
  };
//@ ROCREADY_FP8X2
#define ROCREADY_FP8X2(Name, format) \
  struct Name { \
    __nv_fp8x2_storage_t __x; \
    Name() = default; \
    __host__ __device__ explicit Name(float2 pair) : __x(__nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, format)) {} \
    __host__ __device__ explicit Name(__half2 pair) : Name(__half22float2(pair)) {} \
    __host__ __device__ explicit Name(__hip_bfloat162 pair) : Name(__bfloat1622float2(pair)) {} \
    __host__ __device__ explicit operator float2() const { return make_float2(rocready_from_fp8(__x, format), rocready_from_fp8(__x >> 8, format)); } \
    __host__ __device__ explicit operator __half2() const { return __float22half2_rn(operator float2()); } \
  };
//@ ROCREADY_FP8X4
#define ROCREADY_FP8X4(Name, format) \
  struct Name { \
    __nv_fp8x4_storage_t __x; \
    Name() = default; \
    __host__ __device__ Name(float2 low, float2 high) \
        : __x(__nv_cvt_float2_to_fp8x2(low, __NV_SATFINITE, format) | unsigned(__nv_cvt_float2_to_fp8x2(high, __NV_SATFINITE, format)) << 16) {} \
    __host__ __device__ explicit Name(float4 all) : Name(make_float2(all.x, all.y), make_float2(all.z, all.w)) {} \
    __host__ __device__ explicit Name(__half2 low, __half2 high) : Name(__half22float2(low), __half22float2(high)) {} \
    __host__ __device__ explicit Name(__hip_bfloat162 low, __hip_bfloat162 high) : Name(__bfloat1622float2(low), __bfloat1622float2(high)) {} \
    __host__ __device__ explicit operator float4() const { \
      return make_float4(rocready_from_fp8(__x, format), rocready_from_fp8(__x >> 8, format), \
                         rocready_from_fp8(__x >> 16, format), rocready_from_fp8(__x >> 24, format)); \
    } \
  };
//@ each
ROCREADY_FP8(__nv_fp8_e4m3, __NV_E4M3)
ROCREADY_FP8(__nv_fp8_e5m2, __NV_E5M2)
ROCREADY_FP8X2(__nv_fp8x2_e4m3, __NV_E4M3)
ROCREADY_FP8X2(__nv_fp8x2_e5m2, __NV_E5M2)
ROCREADY_FP8X4(__nv_fp8x4_e4m3, __NV_E4M3)
ROCREADY_FP8X4(__nv_fp8x4_e5m2, __NV_E5M2)
