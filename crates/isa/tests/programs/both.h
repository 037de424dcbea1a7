// Runs the same functions on the GPU, as kernels, and on the host, from `main`. The sizes are those of both.rs.
#pragma once
#include "common.h"

constexpr int BLOCKS = 6, THREADS = 100, INPUTS = 8, OUTPUTS = 64;

// `in` differs between threads, and `same` only between blocks, so that the scalar unit gets work too.
#define PARAMETERS const u64 *__restrict in, const u64 *__restrict same, u64 *__restrict out, u32 thread

#ifdef __HIP__
#define FUNCTION(name)                                                                     \
  DEVICE __attribute__((always_inline)) static void name##_body(PARAMETERS);               \
  KERNEL name(const u64 *__restrict in, u64 *__restrict out) {                             \
    u32 id = BLOCK * THREADS + THREAD;                                                     \
    name##_body(in + id * INPUTS, in + BLOCK * INPUTS, out + id * OUTPUTS, THREAD);        \
  }                                                                                        \
  DEVICE static void name##_body(PARAMETERS)
#else
#include <stdio.h>
static void (*functions[1000])(PARAMETERS);
static int function_count;
#define FUNCTION(name)                                               \
  static void name(PARAMETERS);                                      \
  static auto name##_entry = functions[function_count++] = name;     \
  static void name(PARAMETERS)

// Reads the inputs from standard input, and writes each function's outputs in turn.
int main() {
  static u64 in[BLOCKS * THREADS * INPUTS];
  if (fread(in, sizeof in, 1, stdin) != 1) return 1;
  for (int function = 0; function < function_count; function++)
    for (int id = 0; id < BLOCKS * THREADS; id++) {
      u64 out[OUTPUTS] = {};
      functions[function](in + id * INPUTS, in + id / THREADS * INPUTS, out, id % THREADS);
      fwrite(out, sizeof out, 1, stdout);
    }
}
#endif
