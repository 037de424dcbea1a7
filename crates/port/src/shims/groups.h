// The collectives of Cooperative Groups that HIP lacks, built from the group's own shuffles.
//! device
//! switch ROCREADY_GROUPS
//! include hip/hip_cooperative_groups.h
//@ ROCREADY_GROUPS
namespace cooperative_groups {
#if HIP_VERSION < 71300000 || defined(HIP_DISABLE_WARP_SYNC_BUILTINS)  // later releases define these
template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { __device__ T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { __device__ T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { __device__ T operator()(T a, T b) const { return a ^ b; } };
#endif

template <class Group, class T> __device__ T rocready_group_read(const Group& group, T value, unsigned rank) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words) word = group.shfl(word, rank);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

struct rocready_group : coalesced_group {
  __device__ rocready_group(lane_mask lanes, unsigned rank, unsigned siblings) : coalesced_group(lanes) {
    coalesced_info.tiled_info.meta_group_rank = rank;
    coalesced_info.tiled_info.meta_group_size = siblings;
  }
};

// The running threads of this one's warp of 32. HIP's are those of the whole wave.
template <int = 0> __device__ coalesced_group rocready_coalesced_threads() {
  return rocready_group(__builtin_amdgcn_ballot_w64(true) & 0xffffffffull << (__lane_id() & 32), 0, 1);
}
#define coalesced_threads rocready_coalesced_threads

// The parts are numbered in the order of their first threads.
template <class Group, class Label> __device__ coalesced_group labeled_partition(const Group& group, Label label) {
  lane_mask lanes = 0;
  unsigned first = group.size(), part = 0, parts = 0;
  for (unsigned rank = 0; rank < group.size(); rank++) {
    unsigned lane = rocready_group_read(group, __lane_id(), rank);
    if (rocready_group_read(group, label, rank) == label) lanes |= lane_mask(1) << lane, first = rank < first ? rank : first;
  }
  for (unsigned rank = 0; rank < group.size(); rank++) {
    bool starts_a_part = rocready_group_read(group, first, rank) == rank;
    parts += starts_a_part, part += starts_a_part && rank < first;
  }
  return rocready_group(lanes, part, parts);
}

// Later releases have these in headers of their own. The empty pack lets HIP's win where a file includes those too.
template <class Group, class T, class Operation = plus<T>, class... None>
__device__ auto inclusive_scan(const Group& group, T value, Operation operation = {}, None...)
    -> typename std::decay<decltype(operation(value, value))>::type {
  typename std::decay<decltype(operation(value, value))>::type result = value;
  unsigned rank = group.thread_rank();
  for (unsigned step = 1; step < group.size(); step *= 2) {
    auto before = rocready_group_read(group, result, rank < step ? rank : rank - step);
    if (rank >= step) result = operation(before, result);
  }
  return result;
}

template <class Group, class T, class Operation = plus<T>, class... None>
__device__ auto exclusive_scan(const Group& group, T value, Operation operation = {}, None...)
    -> decltype(inclusive_scan(group, value, operation)) {
  unsigned rank = group.thread_rank();
  auto before = rocready_group_read(group, inclusive_scan(group, value, operation), rank ? rank - 1 : 0);
  return rank ? before : decltype(before){};
}

template <class Group, class T, class Operation, class... None>
__device__ auto reduce(const Group& group, T value, Operation operation, None...)
    -> decltype(inclusive_scan(group, value, operation)) {
  return rocready_group_read(group, inclusive_scan(group, value, operation), group.size() - 1);
}
}  // namespace cooperative_groups
