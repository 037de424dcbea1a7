// What has no counterpart on the host: each kernel compares an instruction with plain code for the same thing,
// and notes the line of a check that fails.
#include "common.h"

#define CHECK(...) do { if (!(__VA_ARGS__)) *failed = __LINE__; } while (0)
#define TEST(name) KERNEL name(volatile u64 *failed, u64 *memory)
#define LANE (THREAD % WAVE_SIZE)
#if defined(__GFX11__) || defined(__GFX12__)
#define RDNA 1
#endif
#define AMD(name) __builtin_amdgcn_##name

// A different number for each lane, which the compiler cannot see through.
DEVICE u32 value(u32 lane) {
  u32 mixed = (lane + 1) * 0x9e3779b9;
  asm("" : "+v"(mixed));
  return mixed ^ mixed >> 13;
}

TEST(shuffles) {
  u32 lane = LANE, mine = value(lane), size = WAVE_SIZE;
  CHECK(AMD(mbcnt_hi)(~0u, AMD(mbcnt_lo)(~0u, 0)) == lane);
  CHECK(u32(AMD(ds_bpermute)((lane * 7 + 3) * 4, mine)) == value((lane * 7 + 3) % size));
  CHECK(u32(AMD(ds_permute)((lane + 5) * 4, mine)) == value((lane + size - 5) % size));
  CHECK(u32(AMD(ds_swizzle)(mine, 0x041f)) == value(lane ^ 1));
  CHECK(u32(AMD(ds_swizzle)(mine, 0x0070)) == value(lane & 48 | 3));
  CHECK(u32(AMD(ds_swizzle)(mine, 0x801b)) == value(lane ^ 3));
  CHECK(u32(AMD(readlane)(mine, 17)) == value(17));
  CHECK(AMD(ballot_w64)(lane % 4 == 1) == 0x2222222222222222 >> (64 - size));
  if (lane >= 9) CHECK(u32(AMD(readfirstlane)(mine)) == value(9));
  if (lane % 2) CHECK(AMD(ds_bpermute)((lane - 1) * 4, mine) == 0);
#ifdef RDNA
  CHECK(AMD(permlane16)(0, mine, 0x89abcdef, 0x01234567, false, false) == value(lane ^ 15));
  CHECK(AMD(permlanex16)(0, mine, 0x76543210, 0xfedcba98, false, false) == value(lane ^ 16));
  CHECK(AMD(mov_dpp8)(mine, 076543201) == value(lane % 8 < 2 ? lane ^ 1 : lane));
#endif
}

TEST(dpp) {
  u32 lane = LANE, mine = value(lane);
  CHECK(AMD(update_dpp)(7u, mine, 0x113, 15, 15, false) == (lane % 16 < 3 ? 7 : value(lane - 3)));
  CHECK(AMD(update_dpp)(7u, mine, 0x102, 15, 15, true) == (lane % 16 > 13 ? 0 : value(lane + 2)));
  CHECK(AMD(update_dpp)(7u, mine, 0x1b, 5, 6, false) == (lane & 16 || lane / 4 % 4 % 3 == 0 ? 7 : value(lane ^ 3)));
  // The compiler folds this one into the addition.
  CHECK(lane + AMD(update_dpp)(0u, mine, 0x121, 15, 15, true) == lane + value(lane & 48 | (lane + 15) % 16));
  if (lane % 4) CHECK(AMD(update_dpp)(7u, mine, 0x111, 15, 15, false) == (lane % 4 == 1 ? 7 : value(lane - 1)));
}

template <class T> DEVICE __attribute__((always_inline)) void integer_atomics(volatile u64 *failed, T *cell) {
  constexpr int ORDER = __ATOMIC_RELAXED, SCOPE = __MEMORY_SCOPE_DEVICE;
  T mine = T(value(THREAD)) * 0x10001, sum = 0, mixed = 0, least = 0, most = 0, counter = 0;
  if (THREAD < 8) cell[THREAD] = 0;
  sync_threads();
  T before = __scoped_atomic_fetch_add(cell, mine, ORDER, SCOPE);
  __scoped_atomic_fetch_sub(cell + 1, mine, ORDER, SCOPE);
  __scoped_atomic_fetch_xor(cell + 2, mine, ORDER, SCOPE);
  __scoped_atomic_fetch_min(cell + 3, mine, ORDER, SCOPE);
  __scoped_atomic_fetch_max(cell + 4, mine, ORDER, SCOPE);
  for (T seen = 0; !__scoped_atomic_compare_exchange_n(cell + 5, &seen, seen + 3, false, ORDER, ORDER, SCOPE);) {}
  if (THREAD == 70) CHECK(__scoped_atomic_exchange_n(cell + 6, mine, ORDER, SCOPE) == 0 && cell[6] == mine);
  __scoped_atomic_fetch_or(cell + 7, T(1) << THREAD % 20, ORDER, SCOPE);
  sync_threads();
  for (u32 thread = 0; thread < 128; thread++) {
    T theirs = T(value(thread)) * 0x10001;
    // Hardware promises no order; the interpreter promises this one.
    if (thread == THREAD) CHECK(before == sum);
    sum += theirs, mixed ^= theirs, counter += 3;
    least = theirs < least ? theirs : least, most = theirs > most ? theirs : most;
  }
  CHECK(cell[0] == sum && cell[1] == -sum && cell[2] == mixed && cell[5] == counter && cell[7] == 0xfffff);
  CHECK(cell[3] == least && cell[4] == most);
  sync_threads();
}

template <class T> DEVICE __attribute__((always_inline)) void float_atomics(volatile u64 *failed, T *cell) {
  if (THREAD < 3) cell[THREAD] = 0;
  sync_threads();
  __scoped_atomic_fetch_add(cell, T(THREAD), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_fetch_min(cell + 1, 5 - T(THREAD), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_fetch_max(cell + 2, 5 - T(THREAD), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  sync_threads();
  CHECK(cell[0] == 127 * 64 && cell[1] == -122 && cell[2] == 5);
  sync_threads();
}

DEVICE __attribute__((always_inline)) void all_atomics(volatile u64 *failed, u64 *cells) {
  integer_atomics(failed, (i32 *)cells);
  integer_atomics(failed, (u32 *)cells);
  integer_atomics(failed, (i64 *)cells);
  integer_atomics(failed, cells);
  float_atomics(failed, (f32 *)cells);
  float_atomics(failed, (f64 *)cells);
  u32 *counters = (u32 *)(cells + 8);
  AMD(atomic_inc32)(counters, 9, __ATOMIC_RELAXED, "agent");
  AMD(atomic_dec32)(counters + 1, 9, __ATOMIC_RELAXED, "agent");
  sync_threads();
  CHECK(counters[0] == 8 && counters[1] == 2);
}

TEST(global_atomics) { all_atomics(failed, memory); }

TEST(shared_atomics) {
  SHARED u64 cells[9];
  if (THREAD == 0) cells[8] = 0;
  all_atomics(failed, cells);
}

TEST(dot_products) {
  u32 a = value(THREAD), b = value(THREAD + 200);
  auto bytes = BITS(u8x4, a), others = BITS(u8x4, b);
  u32 plain = 5, distance = 5;
  i32 with_signs = -5;
  for (int i = 0; i < 4; i++) {
    plain += bytes[i] * others[i], with_signs += i8(bytes[i]) * i8(others[i]);
    distance += __builtin_abs(bytes[i] - others[i]);
  }
  CHECK(AMD(udot4)(a, b, 5, false) == plain);
  CHECK(AMD(udot4)(a, b, ~0u, true) == ~0u);
  CHECK(AMD(sad_u8)(a, b, 5) == distance);
#ifdef RDNA
  CHECK(AMD(sudot4)(true, a, true, b, -5, false) == with_signs);
#else
  CHECK(AMD(sdot4)(a, b, -5, false) == with_signs);
#endif
  f16x2 x = {f16(bytes[0]), f16(bytes[1])}, y = {f16(others[0]), -f16(others[1])};
  CHECK(AMD(fdot2)(x, y.yx, 0.5f, false) == bytes[1] * others[0] - bytes[0] * others[1] + 0.5f);
}

TEST(conversions) {
  f32 a = f32(i32(value(THREAD))) / 20000;
  f16 nearest = a, cut = BITS(f16x2, AMD(cvt_pkrtz)(0, a)).y;
  CHECK(BITS(u16, cut) == BITS(u16, nearest) - (__builtin_fabsf(nearest) > __builtin_fabsf(a)));
#ifdef __gfx942__
  f32 small = AMD(cvt_f32_fp8)(THREAD << 9, 1), large = AMD(cvt_f32_bf8)(THREAD << 24, 3);
  CHECK(THREAD == 64 ? small != small : AMD(cvt_pk_fp8_f32)(0, small * 1.01f, 9, true) == i32(THREAD << 25 | 9));
  CHECK(AMD(cvt_pk_bf8_f32)(large * 0.99f, 1e9, 0, false) == (0x8000 | THREAD));
  CHECK(THREAD != 32 || small == 1);
  CHECK(THREAD != 127 || large == 57344);
#endif
}

template <int MODE> DEVICE f32 rounded_sum(f32 a, f32 b) {
  asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), %2\n v_add_f32 %0, %0, %1\n"
               "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0" : "+v"(a) : "v"(b), "n"(MODE));
  return a;
}

TEST(rounding_modes) {
  f32 a = i32(value(THREAD)), b = f32(i32(value(THREAD + 1))) / 64;
  f32 up = rounded_sum<1>(a, b), down = rounded_sum<2>(a, b);
  f64 exact = f64(a) + b;
  CHECK(down <= exact && exact <= up && __builtin_abs(BITS(i32, up) - BITS(i32, down)) == (f32(exact) != exact));
  CHECK(rounded_sum<3>(a, b) == (exact < 0 ? up : down));
}

TEST(buffers) {
  u32 *words = (u32 *)memory;
  words[THREAD] = value(THREAD);
  sync_threads();
  auto buffer = AMD(make_buffer_rsrc)(words, 0, 4 * 51, 0x31014000);
  vec<u32, 2> two = AMD(raw_buffer_load_b64)(buffer, THREAD * 8, 0, 0);
  CHECK(two.x == (THREAD <= 25 ? value(2 * THREAD) : 0) && two.y == (THREAD < 25 ? value(2 * THREAD + 1) : 0));
  CHECK(AMD(raw_buffer_load_b32)(buffer, THREAD * 4, 4 * 40, 0) == (THREAD < 11 ? value(THREAD + 40) : 0));
  sync_threads();
  AMD(raw_buffer_store_b32)(7, buffer, THREAD * 4, 0, 0);
  sync_threads();
  CHECK(words[THREAD] == (THREAD < 51 ? 7 : value(THREAD)));
}

struct __attribute__((packed)) Odd { u8 tag; vec<u32, 4> wide; u16 narrow; };

TEST(unaligned) {
  Odd *odd = (Odd *)memory;
  odd[THREAD] = {u8(THREAD), {value(THREAD), 2, 3, ~value(THREAD)}, u16(THREAD * 511)};
  sync_threads();
  u32 other = THREAD ^ 77;
  vec<u32, 4> wide = odd[other].wide;
  CHECK(odd[other].tag == other && wide.x == value(other) && wide.z == 3 && wide.w == ~wide.x);
  CHECK(odd[other].narrow == other * 511);
}

DEVICE __attribute__((noinline)) u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
DEVICE __attribute__((noinline)) u32 square(u32 n) { return n * n; }

TEST(calls) {
  u32 (*volatile function)(u32) = THREAD % 3 ? fibonacci : square;
  u32 n = THREAD % 9, a = 0, b = 1;
  for (u32 i = 0; i < n; i++) b += a, a = b - a;
  CHECK(function(n) == (THREAD % 3 ? a : n * n));
}

TEST(clocks) {
  u64 start = __builtin_readsteadycounter();
  while (__builtin_readsteadycounter() - start < 100000) {}
  CHECK(__builtin_readcyclecounter() != __builtin_readcyclecounter());
}
