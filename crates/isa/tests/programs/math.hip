// The device's math library against the host's. Each output is the bits of a double.
#include "both.h"

#ifdef __HIP__
#define DECLARE(T, name, ...) extern "C" DEVICE T __ocml_##name##_##T(__VA_ARGS__);
#define CALL(T, name, ...) __ocml_##name##_##T(__VA_ARGS__)
#else
#include <math.h>
#define DECLARE(...)
#define CALL(T, name, ...) T(name##l(__VA_ARGS__))
#endif

#define UNARY(X, T) \
  X(T, sin) X(T, cos) X(T, tan) X(T, asin) X(T, acos) X(T, atan) X(T, sinh) X(T, cosh) X(T, tanh) X(T, asinh) \
  X(T, exp) X(T, exp2) X(T, exp10) X(T, expm1) X(T, log) X(T, log2) X(T, log10) X(T, log1p) X(T, sqrt) X(T, cbrt) \
  X(T, erf) X(T, erfc) X(T, round) X(T, logb)
#define BINARY(X, T) X(T, pow) X(T, atan2) X(T, hypot) X(T, fmod) X(T, remainder) X(T, fdim)

#define DECLARE_UNARY(T, name) DECLARE(T, name, T)
#define DECLARE_BINARY(T, name) DECLARE(T, name, T, T)
#define STORE_UNARY(T, name) *out++ = BITS(u64, f64(CALL(T, name, a)));
#define STORE_BINARY(T, name) *out++ = BITS(u64, f64(CALL(T, name, a, b)));

#define TEST(T, U) \
  UNARY(DECLARE_UNARY, T) BINARY(DECLARE_BINARY, T) \
  FUNCTION(math_##T) { \
    T a = BITS(T, U(in[0] >> (64 - 8 * sizeof(T)))), b = BITS(T, U(in[1] >> (64 - 8 * sizeof(T)))); \
    if (a != a || b != b) a = T(i8(in[2])) / 16, b = T(i8(in[3])) / 16; \
    UNARY(STORE_UNARY, T) BINARY(STORE_BINARY, T) \
    *out++ = BITS(u64, f64(T(a / b))); \
  }

TEST(f16, u16)
TEST(f32, u32)
TEST(f64, u64)
