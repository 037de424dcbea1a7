// rocPRIM's radix sort merges inputs of middling size, and the merge loses keys when the bits reach the key's last. This never merges.
//! device
//! switch ROCREADY_RADIX_SORT
//! include hipcub/device/device_radix_sort.hpp
//@ ROCREADY_RADIX_SORT
#define ROCREADY_SORTS(order, suffix) \
  template <class K, class N> static hipError_t SortKeys##order(void* work, size_t& bytes, const K* in, K* out, N count, \
      int begin = 0, int end = 8 * sizeof(K), hipStream_t stream = 0) { \
    return rocprim::radix_sort_keys##suffix<Config>(work, bytes, in, out, count, begin, end, stream); \
  } \
  template <class K, class V, class N> static hipError_t SortPairs##order(void* work, size_t& bytes, const K* in, K* out, \
      const V* from, V* to, N count, int begin = 0, int end = 8 * sizeof(K), hipStream_t stream = 0) { \
    return rocprim::radix_sort_pairs##suffix<Config>(work, bytes, in, out, from, to, count, begin, end, stream); \
  } \
  template <class K, class N> static hipError_t SortKeys##order(void* work, size_t& bytes, hipcub::DoubleBuffer<K>& keys, \
      N count, int begin = 0, int end = 8 * sizeof(K), hipStream_t stream = 0) { \
    const hipError_t error = SortKeys##order(work, bytes, keys.Current(), keys.Alternate(), count, begin, end, stream); \
    return keys.selector ^= work != nullptr, error; \
  } \
  template <class K, class V, class N> static hipError_t SortPairs##order(void* work, size_t& bytes, hipcub::DoubleBuffer<K>& keys, \
      hipcub::DoubleBuffer<V>& values, N count, int begin = 0, int end = 8 * sizeof(K), hipStream_t stream = 0) { \
    const hipError_t error = \
        SortPairs##order(work, bytes, keys.Current(), keys.Alternate(), values.Current(), values.Alternate(), count, begin, end, stream); \
    return keys.selector ^= work != nullptr, values.selector ^= work != nullptr, error; \
  }
namespace cub {
struct DeviceRadixSort {
  using Config = rocprim::radix_sort_config<rocprim::default_config, rocprim::default_config, rocprim::default_config, 0>;
  ROCREADY_SORTS(, )
  ROCREADY_SORTS(Descending, _desc)
};
}
#undef ROCREADY_SORTS
