// Arithmetic that rounds as its name says. HIP lacks the directed modes, and may fuse or approximate the others.
//! device
//@ rocready_add_exactly
// Knuth's two-sum: `sum` becomes the rounded sum, and `rest` what the rounding lost.
template <int = 0> __device__ void rocready_add_exactly(double& sum, double& rest) {
#pragma clang fp contract(off) reassociate(off)
  const double rounded = sum + rest, part = rounded - sum;
  rest = (sum - (rounded - part)) + (rest - part), sum = rounded;
}
//@ rocready_excess
// A number with the sign of the exact `a * b + c - near`. All are finite, and are first scaled so that nothing overflows.
template <int = 0> __device__ double rocready_excess(double a, double b, double c, double near) {
#pragma clang fp contract(off) reassociate(off)
  if (a == 0 || b == 0) return c - near;
  int of_a, of_b, of_c;
  a = frexp(a, &of_a), b = frexp(b, &of_b), c = frexp(c, &of_c);
  const int of_product = of_a + of_b, scale = c == 0 || of_product > of_c ? of_product : of_c;
  // A term that is far smaller than the other counts only by its sign.
  a = ldexp(a, of_product - scale < -300 ? -300 : of_product - scale), c = ldexp(c, of_c - scale < -300 ? -300 : of_c - scale);
  double terms[] = {__builtin_fma(a, b, -(a * b)), a * b, c, -ldexp(near, -scale)};
  for (int i = 2; i < 4; i++)
    for (int j = 0; j < i; j++) rocready_add_exactly(terms[i], terms[j]);
  return terms[3] != 0 ? terms[3] : terms[2] != 0 ? terms[2] : terms[1] != 0 ? terms[1] : terms[0];
}
//@ rocready_toward
// Steps from the nearest result to its neighbour if it was rounded the wrong way. `way` is 1 for up, -1 for down, 0 for zero.
template <class T> __device__ T rocready_toward(int way, T near, double excess) {
  const bool is_wrong = way == 0 ? near != 0 && (excess < 0) != (near < 0) : (excess < 0) == (way < 0);
  return excess != 0 && is_wrong ? T(nextafter(near, T(excess < 0 ? -INFINITY : INFINITY))) : near;
}
//@ rocready_fma
template <class T> __device__ T rocready_fma(int way, T a, T b, T c) {
  const T near = __builtin_elementwise_fma(a, b, c);
  if (!isfinite(a) || !isfinite(b) || !isfinite(c)) return near;
  const double excess = isinf(near) ? -near : rocready_excess(a, b, c, near);
  // Terms that cancel give -0 when rounding down.
  if (way < 0 && near == 0 && excess == 0) return signbit(a) != signbit(b) || signbit(c) ? T(-0.0) : T(0);
  return rocready_toward(way, near, excess);
}
//@ rocready_multiply
template <class T> __device__ T rocready_multiply(int way, T a, T b) { return a == 0 || b == 0 ? a * b : rocready_fma(way, a, b, T(0)); }
//@ rocready_divide
template <class T> __device__ T rocready_divide(int way, T a, T b) {
  const T near = a / b;
  if (!isfinite(a) || !isfinite(b) || b == 0) return near;
  return rocready_toward(way, near, isinf(near) ? -near : rocready_excess(-near, b, a, 0) * (b < 0 ? -1 : 1));
}
//@ rocready_root
template <class T> __device__ T rocready_root(int way, T a) {
  const T near = T(sqrt(double(a)));
  return isfinite(near) ? rocready_toward(way, near, rocready_excess(-near, near, a, 0)) : near;
}
//@ rocready_to_integer
// As PTX's `cvt`: it saturates, and a NaN gives 0 only from `float` to 32 bits. HIP's leave all that undefined.
template <class To, class From> __device__ To rocready_to_integer(From whole) {
  constexpr To least = std::numeric_limits<To>::lowest(), most = ~least;
  if (whole != whole) return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : To(1ull << (8 * sizeof(To) - 1));
  return whole <= From(least) ? least : whole >= From(most) ? most : To(whole);
}
//@ each
#define __fsqrt_rn(x) float(sqrt(double(float(x))))
#define __frsqrt_rn(x) float(1 / sqrt(double(float(x))))
#define __float2int_rn(x) rocready_to_integer<int>(rintf(x))
#define __float2int_rz(x) rocready_to_integer<int>(truncf(x))
#define __float2int_ru(x) rocready_to_integer<int>(ceilf(x))
#define __float2int_rd(x) rocready_to_integer<int>(floorf(x))
#define __float2uint_rn(x) rocready_to_integer<unsigned>(rintf(x))
#define __float2uint_rz(x) rocready_to_integer<unsigned>(truncf(x))
#define __float2uint_ru(x) rocready_to_integer<unsigned>(ceilf(x))
#define __float2uint_rd(x) rocready_to_integer<unsigned>(floorf(x))
#define __float2ll_rn(x) rocready_to_integer<long long>(rintf(x))
#define __float2ll_rz(x) rocready_to_integer<long long>(truncf(x))
#define __float2ll_ru(x) rocready_to_integer<long long>(ceilf(x))
#define __float2ll_rd(x) rocready_to_integer<long long>(floorf(x))
#define __float2ull_rn(x) rocready_to_integer<unsigned long long>(rintf(x))
#define __float2ull_rz(x) rocready_to_integer<unsigned long long>(truncf(x))
#define __float2ull_ru(x) rocready_to_integer<unsigned long long>(ceilf(x))
#define __float2ull_rd(x) rocready_to_integer<unsigned long long>(floorf(x))
#define __double2int_rn(x) rocready_to_integer<int>(rint(x))
#define __double2int_rz(x) rocready_to_integer<int>(trunc(x))
#define __double2int_ru(x) rocready_to_integer<int>(ceil(x))
#define __double2int_rd(x) rocready_to_integer<int>(floor(x))
#define __double2uint_rn(x) rocready_to_integer<unsigned>(rint(x))
#define __double2uint_rz(x) rocready_to_integer<unsigned>(trunc(x))
#define __double2uint_ru(x) rocready_to_integer<unsigned>(ceil(x))
#define __double2uint_rd(x) rocready_to_integer<unsigned>(floor(x))
#define __double2ll_rn(x) rocready_to_integer<long long>(rint(x))
#define __double2ll_rz(x) rocready_to_integer<long long>(trunc(x))
#define __double2ll_ru(x) rocready_to_integer<long long>(ceil(x))
#define __double2ll_rd(x) rocready_to_integer<long long>(floor(x))
#define __double2ull_rn(x) rocready_to_integer<unsigned long long>(rint(x))
#define __double2ull_rz(x) rocready_to_integer<unsigned long long>(trunc(x))
#define __double2ull_ru(x) rocready_to_integer<unsigned long long>(ceil(x))
#define __double2ull_rd(x) rocready_to_integer<unsigned long long>(floor(x))
template <int = 0> __device__ float __fadd_rz(float a, float b) { return rocready_fma(0, a, 1.f, b); }
template <int = 0> __device__ float __fsub_rz(float a, float b) { return rocready_fma(0, a, 1.f, -b); }
template <int = 0> __device__ float __fmul_rz(float a, float b) { return rocready_multiply(0, a, b); }
template <int = 0> __device__ float __fdiv_rz(float a, float b) { return rocready_divide(0, a, b); }
template <int = 0> __device__ float __frcp_rz(float a) { return rocready_divide(0, 1.f, a); }
template <int = 0> __device__ float __fsqrt_rz(float a) { return rocready_root(0, a); }
template <int = 0> __device__ float __fmaf_rz(float a, float b, float c) { return rocready_fma(0, a, b, c); }
template <int = 0> __device__ float __fadd_ru(float a, float b) { return rocready_fma(1, a, 1.f, b); }
template <int = 0> __device__ float __fsub_ru(float a, float b) { return rocready_fma(1, a, 1.f, -b); }
template <int = 0> __device__ float __fmul_ru(float a, float b) { return rocready_multiply(1, a, b); }
template <int = 0> __device__ float __fdiv_ru(float a, float b) { return rocready_divide(1, a, b); }
template <int = 0> __device__ float __frcp_ru(float a) { return rocready_divide(1, 1.f, a); }
template <int = 0> __device__ float __fsqrt_ru(float a) { return rocready_root(1, a); }
template <int = 0> __device__ float __fmaf_ru(float a, float b, float c) { return rocready_fma(1, a, b, c); }
template <int = 0> __device__ float __fadd_rd(float a, float b) { return rocready_fma(-1, a, 1.f, b); }
template <int = 0> __device__ float __fsub_rd(float a, float b) { return rocready_fma(-1, a, 1.f, -b); }
template <int = 0> __device__ float __fmul_rd(float a, float b) { return rocready_multiply(-1, a, b); }
template <int = 0> __device__ float __fdiv_rd(float a, float b) { return rocready_divide(-1, a, b); }
template <int = 0> __device__ float __frcp_rd(float a) { return rocready_divide(-1, 1.f, a); }
template <int = 0> __device__ float __fsqrt_rd(float a) { return rocready_root(-1, a); }
template <int = 0> __device__ float __fmaf_rd(float a, float b, float c) { return rocready_fma(-1, a, b, c); }
template <int = 0> __device__ double __dadd_rz(double a, double b) { return rocready_fma(0, a, 1.0, b); }
template <int = 0> __device__ double __dsub_rz(double a, double b) { return rocready_fma(0, a, 1.0, -b); }
template <int = 0> __device__ double __dmul_rz(double a, double b) { return rocready_multiply(0, a, b); }
template <int = 0> __device__ double __ddiv_rz(double a, double b) { return rocready_divide(0, a, b); }
template <int = 0> __device__ double __drcp_rz(double a) { return rocready_divide(0, 1.0, a); }
template <int = 0> __device__ double __dsqrt_rz(double a) { return rocready_root(0, a); }
template <int = 0> __device__ double __fma_rz(double a, double b, double c) { return rocready_fma(0, a, b, c); }
template <int = 0> __device__ double __dadd_ru(double a, double b) { return rocready_fma(1, a, 1.0, b); }
template <int = 0> __device__ double __dsub_ru(double a, double b) { return rocready_fma(1, a, 1.0, -b); }
template <int = 0> __device__ double __dmul_ru(double a, double b) { return rocready_multiply(1, a, b); }
template <int = 0> __device__ double __ddiv_ru(double a, double b) { return rocready_divide(1, a, b); }
template <int = 0> __device__ double __drcp_ru(double a) { return rocready_divide(1, 1.0, a); }
template <int = 0> __device__ double __dsqrt_ru(double a) { return rocready_root(1, a); }
template <int = 0> __device__ double __fma_ru(double a, double b, double c) { return rocready_fma(1, a, b, c); }
template <int = 0> __device__ double __dadd_rd(double a, double b) { return rocready_fma(-1, a, 1.0, b); }
template <int = 0> __device__ double __dsub_rd(double a, double b) { return rocready_fma(-1, a, 1.0, -b); }
template <int = 0> __device__ double __dmul_rd(double a, double b) { return rocready_multiply(-1, a, b); }
template <int = 0> __device__ double __ddiv_rd(double a, double b) { return rocready_divide(-1, a, b); }
template <int = 0> __device__ double __drcp_rd(double a) { return rocready_divide(-1, 1.0, a); }
template <int = 0> __device__ double __dsqrt_rd(double a) { return rocready_root(-1, a); }
template <int = 0> __device__ double __fma_rd(double a, double b, double c) { return rocready_fma(-1, a, b, c); }
//@ __fadd_rn
template <int = 0> __device__ float rocready__fadd_rn(float a, float b) {
#pragma clang fp contract(off)
  return a + b;
}
#define __fadd_rn rocready__fadd_rn
//@ __fsub_rn
template <int = 0> __device__ float rocready__fsub_rn(float a, float b) {
#pragma clang fp contract(off)
  return a - b;
}
#define __fsub_rn rocready__fsub_rn
//@ __fmul_rn
template <int = 0> __device__ float rocready__fmul_rn(float a, float b) {
#pragma clang fp contract(off)
  return a * b;
}
#define __fmul_rn rocready__fmul_rn
//@ __dadd_rn
template <int = 0> __device__ double rocready__dadd_rn(double a, double b) {
#pragma clang fp contract(off)
  return a + b;
}
#define __dadd_rn rocready__dadd_rn
//@ __dsub_rn
template <int = 0> __device__ double rocready__dsub_rn(double a, double b) {
#pragma clang fp contract(off)
  return a - b;
}
#define __dsub_rn rocready__dsub_rn
//@ __dmul_rn
template <int = 0> __device__ double rocready__dmul_rn(double a, double b) {
#pragma clang fp contract(off)
  return a * b;
}
#define __dmul_rn rocready__dmul_rn
