// Kernels that fault, or wait for each other. dispatch.rs says what each must do.
#include "common.h"

#define LOAD(place) __scoped_atomic_load_n(place, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_SYSTEM)
#define ADD(place, n) __scoped_atomic_fetch_add(place, n, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_SYSTEM)

KERNEL fill(u32 *to, u64 count) {
  u32 at = BLOCK * 96 + THREAD;
  if (at < count) to[at] = at;
}

KERNEL copy_one(u32 *__restrict to, const u32 *__restrict from, u64 at) { *to = from[at]; }

KERNEL dynamic_shared(u32 *to) {
  extern SHARED u32 shared[];
  shared[THREAD] = THREAD;
  sync_threads();
  to[THREAD] = shared[THREAD ^ 1];
}

KERNEL three_shorts(u64 *to) {
  SHARED __attribute__((aligned(8))) u16 shorts[3];
  shorts[THREAD] = THREAD + 1;
  sync_threads();
  *to = *(volatile __attribute__((address_space(3))) u64 *)shorts;
}

KERNEL stack(u32 *to, u64 at) {
  volatile u32 local[8];
  local[THREAD == 3 ? at : 0] = 1;
  *to = local[0];
}

KERNEL trap(u64 block) {
  if (BLOCK == block) __builtin_trap();
}

KERNEL unknown(u64 run) {
#ifdef __GFX11__
  if (run) asm volatile("image_get_resinfo v0, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D");
#else
  if (run) asm volatile("v_qsad_pk_u16_u8 v[4:5], v[0:1], v2, v[0:1]");
#endif
}

// Each thread marks its own place in a grid of 5 x 7 x 3, cut into blocks of 2 x 4 x 2.
KERNEL places(u64 *to) {
  u64 x = BLOCK * 2 + THREAD, y = __builtin_amdgcn_workgroup_id_y() * 4 + __builtin_amdgcn_workitem_id_y();
  u64 z = __builtin_amdgcn_workgroup_id_z() * 2 + __builtin_amdgcn_workitem_id_z();
  ADD(to + (z * 7 + y) * 5 + x, 1);
}

// Every block waits for all the others, twice. `counts` makes the waiting look like work.
KERNEL grid_barrier(u64 *arrived, u64 blocks, u64 counts) {
  for (u64 round = 1; round <= 2; round++) {
    if (THREAD == 0) {
      u64 spins = 0;
      for (ADD(arrived, 1); LOAD(arrived) < round * blocks;) spins += counts;
      arrived[1] = spins;
    }
    sync_threads();
  }
}

KERNEL hardware_grid_barrier(u64 *arrived, u64 waves) {
#ifdef __gfx90a__
  ADD(arrived, 1);
  __builtin_amdgcn_ds_gws_barrier(waves - 1, 0);
  ADD(arrived + 1, LOAD(arrived) == 64 * waves);
#endif
}

// The waves take turns, the last first, through a flag in LDS.
KERNEL last_wave_first(u64 *order) {
  SHARED volatile u32 turn;
  if (THREAD == 0) turn = 3;
  sync_threads();
  if (THREAD % 64 == 0) {
    while (turn != THREAD / 64) {}
    *order = *(volatile u64 *)order * 10 + THREAD / 64;
    turn = turn - 1;
  }
}

// The first block waits for the last, with a barrier in its loop.
KERNEL wait_at_barriers(u64 *flag, u64 last) {
  SHARED u64 seen;
  if (BLOCK == last) ADD(flag, 1);
  while (BLOCK == 0) {
    if (THREAD == 0) seen = LOAD(flag);
    sync_threads();
    if (seen) break;
    sync_threads();
  }
}

KERNEL ask_the_host(u64 *answer) {
  __builtin_amdgcn_s_sendmsg(1, 0);
  while (!LOAD(answer)) __builtin_amdgcn_s_sleep(1);
}

KERNEL count_for_ever(volatile u64 *to) {
  for (;;) *to = *to + 1;
}

KERNEL halve(f32 *values) { values[THREAD] *= 0.5f; }
