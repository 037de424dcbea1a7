// The words of the random programs. Each is defined for all values, and means the same on the host and the GPU.
#pragma once
#include "both.h"

#define WORD DEVICE __attribute__((always_inline)) inline
#define GENERIC template <class T> WORD
#define EACH(name) __builtin_elementwise_##name

template <class T> constexpr int WIDTH = 8 * sizeof(T);
template <class T> using Unsigned = unsigned _BitInt(WIDTH<T>);

// Which NaN an operation gives is not specified, so all become one before their bits are looked at.
GENERIC T tidy(T a) { return a; }
template <class T> WORD T unless_nan(T a, u64 nan) {
#ifdef __HIP__
  asm("" : "+v"(nan));  // Or the compiler may take one NaN for another.
#endif
  return BITS(T, a != a ? Unsigned<T>(nan) : BITS(Unsigned<T>, a));
}
WORD f16 tidy(f16 a) { return unless_nan(a, 0x7e00); }
WORD bf16 tidy(bf16 a) { return unless_nan(a, 0x7fc0); }
WORD f32 tidy(f32 a) { return unless_nan(a, 0x7fc00000); }
WORD f64 tidy(f64 a) { return unless_nan(a, 0x7ff8ull << 48); }
WORD f16x2 tidy(f16x2 a) { return {tidy(f16(a.x)), tidy(f16(a.y))}; }
WORD f32x2 tidy(f32x2 a) { return {tidy(f32(a.x)), tidy(f32(a.y))}; }
GENERIC u64 bits(T a) { return BITS(Unsigned<T>, tidy(a)); }
// The top bits of a word, where every type has its sign and exponent, or the bottom ones.
GENERIC T top(u64 word) { return tidy(BITS(T, Unsigned<T>(word >> (64 - WIDTH<T>)))); }
GENERIC T bottom(u64 word) { return tidy(BITS(T, Unsigned<T>(word))); }
template <class T, class A, class B> WORD T pair(A a, B b) { T two; two.x = a, two.y = b; return two; }

GENERIC T divide(T a, T b) { return b == 0 || b == T(-1) ? a : T(a / b); }
GENERIC T modulo(T a, T b) { return b == 0 || b == T(-1) ? a : T(a % b); }
GENERIC T left(T a, T by) { return T(u64(a) << (by & (WIDTH<T> - 1))); }
GENERIC T right(T a, T by) { return a >> (by & (WIDTH<T> - 1)); }
GENERIC T rotate(T a, T by) { return EACH(fshr)(a, a, by); }
GENERIC T funnel(T a, T b, T by) { return EACH(fshl)(a, b, by); }
GENERIC T high_product(T a, T b) { return T((unsigned __int128)a * (unsigned __int128)b >> WIDTH<T>); }
GENERIC T narrow_product(T a, T b) { return T((i64(i32(a) << 8 >> 8) * (i32(b) << 8 >> 8)) >> 12); }
GENERIC T field(T a, T at, T width) { return right(a, at) & T(left(T(1), width) - 1); }
GENERIC T distance(T a, T b) { return a > b ? a - b : b - a; }
GENERIC T overflows(T a, T b) { T c; return __builtin_add_overflow(a, b, &c) + 2 * __builtin_mul_overflow(a, b, &c); }
// Widened first, as LLVM 22 miscompiles this count for 16 bits.
GENERIC T leading(T a) { return sizeof a == 8 ? __builtin_clzg(u64(a), -1) : __builtin_clzg(u32(a), -1); }
GENERIC T trailing(T a) { return __builtin_ctzg(Unsigned<T>(a), -1); }
// By halves, as LLVM 22 miscompiles the 64-bit swap for gfx1100 at -O0.
GENERIC T swap_bytes(T a) { return T((u64(__builtin_bswap32(a)) << 32 | __builtin_bswap32(u64(a) >> 32)) >> (64 - WIDTH<T>)); }

// Adding zero hides which zero is the smaller.
GENERIC T smaller(T a, T b) { return EACH(min)(tidy(a), tidy(b)) + T(0); }
GENERIC T larger(T a, T b) { return EACH(max)(tidy(a), tidy(b)) + T(0); }
GENERIC T fused(T a, T b, T c) { return EACH(fma)(a, b, c); }
#ifndef __HIP__
// The host would round twice.
WORD f16 fused(f16 a, f16 b, f16 c) { return f16(f64(a) * f64(b) + f64(c)); }
WORD f16x2 fused(f16x2 a, f16x2 b, f16x2 c) { return {fused(f16(a.x), b.x, c.x), fused(f16(a.y), b.y, c.y)}; }
#endif
WORD f16 scaled(f16 a, i32 by) { return f16(__builtin_ldexpf(a, by % 32)); }
WORD f32 scaled(f32 a, i32 by) { return __builtin_ldexpf(a, by); }
WORD f64 scaled(f64 a, i32 by) { return __builtin_ldexp(a, by); }
WORD f32 split(f32 a) { int e; f32 m = __builtin_frexpf(a, &e); return __builtin_isfinite(a) ? m + e : 0; }
WORD f64 split(f64 a) { int e; f64 m = __builtin_frexp(a, &e); return __builtin_isfinite(a) ? m + e : 0; }
WORD f16 split(f16 a) { return f16(split(f32(a))); }
template <class T, class F> WORD T whole(F a) {
  constexpr bool is_signed = T(-1) < 0;
  constexpr f64 limit = f64(1ull << (WIDTH<T> - 1)) * (is_signed ? 1 : 2);
  return a > (is_signed ? -limit : -1) && a < limit ? T(a) : T(7);
}

template <class T> DEVICE __attribute__((noinline)) T called(T a, T b, bool first) { return first ? a : b; }
template <class T> DEVICE __attribute__((noinline)) T exchanged(T *place, T a) { T old = *place; *place = a; return old; }
// An array with a changing index is in scratch memory, or in indexed registers.
template <int N, class T> WORD T in_array(T a, T b, u32 write, u32 read) {
  T array[N];
  for (int i = 0; i < N; i++) array[i] = i % 3 ? a : T(0);
  array[write % N] = b;
  return array[read % N];
}
GENERIC T in_shared(T a, T b, u32 which, u32 thread) {
  SHARED T shared[2 * THREADS];
  shared[thread] = a;
  shared[THREADS + thread] = b;
  asm volatile("" ::: "memory");
  return shared[which % 2 * THREADS + thread];
}
// A pointer that is to another kind of memory in each lane.
GENERIC T anywhere(T a, T b, u32 which, u32 thread, u64 *out) {
  SHARED T shared[THREADS];
  T local, *place = which % 3 == 0 ? &local : which % 3 == 1 ? &shared[thread] : (T *)(out + OUTPUTS - 1);
  *place = a;
  T old = exchanged(place, b);
  out[OUTPUTS - 1] = 0;
  return old;
}
