// The types and helpers with which the tests write down what CUDA's manuals say.
#include "values.h"

using LL = long long;
using ULL = unsigned long long;

#define SAMPLE_Tame(n) (0.25f + mixed(4 * input + n) % 4096 / 1536.f)
#define SAMPLE_Count(n) unsigned(mixed(4 * input + n) % 70)
#define SAMPLE_Packed(n) edges(mixed(4 * input + n))

// A word whose bytes are often at the ends of their ranges.
BOTH unsigned edges(uint64_t r) {
  unsigned word = 0;
  for (int at = 0; at < 32; at += 8) word |= (r >> (32 + at) & 1 ? r >> at & 255 : 0xff807f00 >> (r >> at & 24) & 255) << at;
  return word;
}

BOTH uint64_t both(unsigned first, unsigned second) { return uint64_t(first) << 32 | second; }

#ifndef REFERENCE
__device__ unsigned cells[INPUTS];
#else
#include <algorithm>
#include <cfenv>
#include <limits>

// The barriers keep the compiler from moving the operation past the change of mode.
#define ROUNDED(mode, value) \
  ({ fesetround(mode); asm volatile("" : "+m"(a)); auto r = value; asm volatile("" : "+m"(r)); fesetround(FE_TONEAREST); r; })
#define ELEMENTS(Type, first, second, third, step) \
  ({ \
    using E = Type; \
    unsigned r = 0, bits = 8 * sizeof(E); \
    for (unsigned at = 0; at < 32; at += bits) { \
      E x = E(unsigned(first) >> at), y = E(unsigned(second) >> at), z = E(unsigned(third) >> at); \
      r += step; \
    } \
    r; \
  })
#define EACH3(Type, a, b, c, ...) ELEMENTS(Type, a, b, c, (unsigned(__VA_ARGS__) & (~0u >> (32 - bits))) << at)
#define EACH(Type, a, b, ...) EACH3(Type, a, b, 0, __VA_ARGS__)
#define SUMMED(Type, a, b, value) ELEMENTS(Type, a, b, 0, value)
#define BITS(bit) ({ unsigned r = 0; for (unsigned i = 0; i < 32; i++) r |= unsigned(bit) << i; r; })
#define LANE unsigned(input % 32)
#define FIRST(lane) sample<unsigned>(mixed(4 * (input / 32 * 32 + (lane))))
#define OVER(start, ...) \
  ({ unsigned r = start; for (int lane = 0; lane < 32; lane++) { unsigned x = FIRST(lane); r = __VA_ARGS__; } r; })

template <class E> int clamped(int x) { return std::clamp<int>(x, std::numeric_limits<E>::min(), std::numeric_limits<E>::max()); }

// PTX's `cvt`, in which a NaN gives 0 only from `float` to 32 bits.
template <class To, class From> To saturated(From x) {
  if (x != x) return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : To(1ull << (8 * sizeof(To) - 1));
  return To(std::clamp<long double>(x, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
}

template <class T> T reversed(T x) {
  T r = 0;
  for (unsigned i = 0; i < 8 * sizeof x; i++) r = r << 1 | (x >> i & 1);
  return r;
}

template <class T> int leading_zeros(T x) {
  int count = 8 * sizeof x;
  for (; x; x >>= 1) count--;
  return count;
}

inline unsigned permuted(unsigned a, unsigned b, unsigned selectors) {
  unsigned r = 0;
  for (int i = 0; i < 4; i++, selectors >>= 4) {
    const int8_t byte = both(b, a) >> 8 * (selectors & 7);
    r |= unsigned(uint8_t(selectors & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return r;
}

inline unsigned nth_set(unsigned mask, int base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  for (int at = base, left = abs(offset); at >= 0 && at < 32; at += offset > 0 ? 1 : -1)
    if (mask >> at & 1 && --left == 0) return at;
  return ~0u;
}
#endif
