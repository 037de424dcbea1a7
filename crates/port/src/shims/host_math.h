// Mathematical functions that CUDA has on the host too, and HIP on the device alone.
//! device
//@ rocready_sinpi
// The argument is reduced before it is multiplied, so that whole and half turns come out exactly.
template <int = 0> __host__ long double rocready_sinpi(long double x) {
  x = remainderl(x, 2);
  return sinl(M_PIl * (fabsl(x) > 0.5L ? copysignl(1, x) - x : x));
}
//@ rocready_cospi
template <int = 0> __host__ long double rocready_cospi(long double x) { return rocready_sinpi(0.5L - fabsl(remainderl(x, 2))); }
//@ rocready_erfcinv
// Newton's method on the logarithm, which is concave.
template <int = 0> __host__ long double rocready_erfcinv(long double y) {
  if (y > 1) return -rocready_erfcinv(2 - y);
  if (y == 0 || y == 1) return y == 0 ? INFINITY : 0;
  long double x = sqrtl(-logl(y));
  for (int step = 0; step < 12; step++) x += logl(erfcl(x) / y) * erfcl(x) * expl(x * x) / M_2_SQRTPIl;
  return x;
}
//@ rocready_erfinv
template <int = 0> __host__ long double rocready_erfinv(long double y) {
  long double x = copysignl(rocready_erfcinv(1 - fabsl(y)), y);
  for (int step = 0; step < 2 && fabsl(y) < 0.5L; step++) x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
  return x;
}
//@ rocready_erfcx
template <int = 0> __host__ long double rocready_erfcx(long double x) {
  const long double t = 0.5L / (x * x);
  return x < 100 ? expl(x * x) * erfcl(x) : M_2_SQRTPIl / 2 / x * (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t))));
}
//@ each
template <int = 0> __host__ double rsqrt(double x) { return double(1 / sqrtl(x)); }
template <int = 0> __host__ float rsqrtf(float x) { return float(1 / sqrtl(x)); }
template <int = 0> __host__ double rcbrt(double x) { return double(1 / cbrtl(x)); }
template <int = 0> __host__ float rcbrtf(float x) { return float(1 / cbrtl(x)); }
template <int = 0> __host__ double sinpi(double x) { return double(rocready_sinpi(x)); }
template <int = 0> __host__ float sinpif(float x) { return float(rocready_sinpi(x)); }
template <int = 0> __host__ double cospi(double x) { return double(rocready_cospi(x)); }
template <int = 0> __host__ float cospif(float x) { return float(rocready_cospi(x)); }
template <int = 0> __host__ double erfinv(double x) { return double(rocready_erfinv(x)); }
template <int = 0> __host__ float erfinvf(float x) { return float(rocready_erfinv(x)); }
template <int = 0> __host__ double erfcinv(double x) { return double(rocready_erfcinv(x)); }
template <int = 0> __host__ float erfcinvf(float x) { return float(rocready_erfcinv(x)); }
template <int = 0> __host__ double erfcx(double x) { return double(rocready_erfcx(x)); }
template <int = 0> __host__ float erfcxf(float x) { return float(rocready_erfcx(x)); }
template <int = 0> __host__ double normcdf(double x) { return double(erfcl(-x * M_SQRT1_2l) / 2); }
template <int = 0> __host__ float normcdff(float x) { return float(erfcl(-x * M_SQRT1_2l) / 2); }
template <int = 0> __host__ double normcdfinv(double x) { return double(-M_SQRT2l * rocready_erfcinv(2.0L * x)); }
template <int = 0> __host__ float normcdfinvf(float x) { return float(-M_SQRT2l * rocready_erfcinv(2.0L * x)); }
template <int = 0> __host__ void sincospi(double x, double* sine, double* cosine) { *sine = double(rocready_sinpi(x)), *cosine = double(rocready_cospi(x)); }
template <int = 0> __host__ void sincospif(float x, float* sine, float* cosine) { *sine = float(rocready_sinpi(x)), *cosine = float(rocready_cospi(x)); }
