// CUDA's warp of 32 lanes, for the files that define ROCREADY_WARP_32. On a GPU with 64 lanes, each half of a wave is one
// warp. These overloads take a mask of 32 bits; a call with a mask of 64 bits still gets HIP's own, over the whole wave.
//! device
//! switch ROCREADY_WARP_32
//@ rocready_wave_lane
__device__ inline unsigned rocready_wave_lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
//@ rocready_lane
__device__ inline unsigned rocready_lane() { return rocready_wave_lane() & 31; }
//@ rocready_ballot
// A bit for each running lane of this thread's warp in which `holds` is true.
__device__ inline unsigned rocready_ballot(bool holds) {
  return unsigned(__builtin_amdgcn_ballot_w64(holds) >> (rocready_wave_lane() & 32));
}
//@ rocready_read_lane
// The value that a lane of this thread's warp holds.
template <class T> __device__ T rocready_read_lane(T value, unsigned lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(((rocready_wave_lane() & 32) | lane) * 4, word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}
//@ rocready_last_lane
// The last lane of this thread's group of `width` lanes.
__device__ inline unsigned rocready_last_lane(int width) { return rocready_lane() | ((width - 1) & 31); }
//@ rocready_fold
// Combines the values of the running lanes in `mask`.
template <class T, class Operation> __device__ T rocready_fold(unsigned mask, T value, Operation operation) {
  unsigned others = mask & rocready_ballot(true) & ~(1u << rocready_lane());
  T result = value;
  for (unsigned lane = 0; lane < 32; lane++) {
    T other = rocready_read_lane(value, lane);
    if (others >> lane & 1) result = operation(result, other);
  }
  return result;
}
//@ __shfl_sync
template <class T> __device__ T __shfl_sync(unsigned, T value, int source, int width = 32) {
  unsigned within = (width - 1) & 31;
  return rocready_read_lane(value, (rocready_lane() & ~within) | (source & within));
}
template <class T> __device__ T __shfl_sync(int mask, T value, int source, int width = 32) {
  return __shfl_sync(unsigned(mask), value, source, width);
}
//@ __shfl_up_sync
template <class T> __device__ T __shfl_up_sync(unsigned, T value, unsigned delta, int width = 32) {
  unsigned lane = rocready_lane();
  return rocready_read_lane(value, (lane & (width - 1)) < (delta & 31) ? lane : lane - (delta & 31));
}
template <class T> __device__ T __shfl_up_sync(int mask, T value, unsigned delta, int width = 32) {
  return __shfl_up_sync(unsigned(mask), value, delta, width);
}
//@ __shfl_down_sync
template <class T> __device__ T __shfl_down_sync(unsigned, T value, unsigned delta, int width = 32) {
  unsigned source = rocready_lane() + (delta & 31);
  return rocready_read_lane(value, source > rocready_last_lane(width) ? rocready_lane() : source);
}
template <class T> __device__ T __shfl_down_sync(int mask, T value, unsigned delta, int width = 32) {
  return __shfl_down_sync(unsigned(mask), value, delta, width);
}
//@ __shfl_xor_sync
template <class T> __device__ T __shfl_xor_sync(unsigned, T value, int flip, int width = 32) {
  unsigned source = rocready_lane() ^ (flip & 31);
  return rocready_read_lane(value, source > rocready_last_lane(width) ? rocready_lane() : source);
}
template <class T> __device__ T __shfl_xor_sync(int mask, T value, int flip, int width = 32) {
  return __shfl_xor_sync(unsigned(mask), value, flip, width);
}
//@ __ballot_sync
__device__ inline unsigned __ballot_sync(unsigned mask, int holds) { return rocready_ballot(holds) & mask; }
__device__ inline unsigned __ballot_sync(int mask, int holds) {
  return __ballot_sync(unsigned(mask), holds);
}
//@ __any_sync
__device__ inline int __any_sync(unsigned mask, int holds) { return (rocready_ballot(holds) & mask) != 0; }
__device__ inline int __any_sync(int mask, int holds) {
  return __any_sync(unsigned(mask), holds);
}
//@ __all_sync
__device__ inline int __all_sync(unsigned mask, int holds) { return (rocready_ballot(!holds) & mask) == 0; }
__device__ inline int __all_sync(int mask, int holds) {
  return __all_sync(unsigned(mask), holds);
}
//@ __uni_sync
__device__ inline int __uni_sync(unsigned mask, int holds) {
  unsigned ayes = rocready_ballot(holds) & mask, all = rocready_ballot(true) & mask;
  return ayes == 0 || ayes == all;
}
__device__ inline int __uni_sync(int mask, int holds) {
  return __uni_sync(unsigned(mask), holds);
}
//@ __match_any_sync
template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  unsigned same = 0;
  for (unsigned lane = 0; lane < 32; lane++) same |= unsigned(rocready_read_lane(bits, lane) == bits) << lane;
  return same & mask & rocready_ballot(true);
}
template <class T> __device__ unsigned __match_any_sync(int mask, T value) {
  return __match_any_sync(unsigned(mask), value);
}
//@ __match_all_sync
template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  unsigned running = mask & rocready_ballot(true);
  *all_match = __match_any_sync(mask, value) == running;
  return *all_match ? mask : 0;
}
template <class T> __device__ unsigned __match_all_sync(int mask, T value, int* all_match) {
  return __match_all_sync(unsigned(mask), value, all_match);
}
//@ __reduce_add_sync
__device__ inline unsigned __reduce_add_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a + b; });
}
__device__ inline int __reduce_add_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return int(unsigned(a) + unsigned(b)); });
}
__device__ inline unsigned __reduce_add_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a + b; });
}
__device__ inline int __reduce_add_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return int(unsigned(a) + unsigned(b)); });
}
//@ __reduce_min_sync
__device__ inline unsigned __reduce_min_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return b < a ? b : a; });
}
__device__ inline int __reduce_min_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return b < a ? b : a; });
}
__device__ inline unsigned __reduce_min_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return b < a ? b : a; });
}
__device__ inline int __reduce_min_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return b < a ? b : a; });
}
//@ __reduce_max_sync
__device__ inline unsigned __reduce_max_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a < b ? b : a; });
}
__device__ inline int __reduce_max_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a < b ? b : a; });
}
__device__ inline unsigned __reduce_max_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a < b ? b : a; });
}
__device__ inline int __reduce_max_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a < b ? b : a; });
}
//@ __reduce_and_sync
__device__ inline unsigned __reduce_and_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a & b; });
}
__device__ inline unsigned __reduce_and_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a & b; });
}
__device__ inline unsigned __reduce_and_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a & b; });
}
__device__ inline unsigned __reduce_and_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a & b; });
}
//@ __reduce_or_sync
__device__ inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a | b; });
}
__device__ inline unsigned __reduce_or_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a | b; });
}
__device__ inline unsigned __reduce_or_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a | b; });
}
__device__ inline unsigned __reduce_or_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a | b; });
}
//@ __reduce_xor_sync
__device__ inline unsigned __reduce_xor_sync(unsigned mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a ^ b; });
}
__device__ inline unsigned __reduce_xor_sync(unsigned mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a ^ b; });
}
__device__ inline unsigned __reduce_xor_sync(int mask, unsigned value) {
  return rocready_fold(mask, value, [](unsigned a, unsigned b) { return a ^ b; });
}
__device__ inline unsigned __reduce_xor_sync(int mask, int value) {
  return rocready_fold(mask, value, [](int a, int b) { return a ^ b; });
}
//@ __syncwarp
__device__ inline void __syncwarp(unsigned) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ inline void __syncwarp(int mask) {
  return __syncwarp(unsigned(mask));
}
