// What NVIDIA's GPUs answer otherwise: the size of a warp, its running lanes, a kernel's generation, and a shift by the full width.
//! everywhere
//@ ROCREADY_WARP_SIZE
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_WARP_SIZE 32
#else
#define ROCREADY_WARP_SIZE warpSize
#endif
//@ ROCREADY_WARP_SIZE_OF
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_WARP_SIZE_OF(properties) ((void)(properties), 32)
#else
#define ROCREADY_WARP_SIZE_OF(properties) (properties).warpSize
#endif
//@ ROCREADY_ASK_WARP_SIZE
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_ASK_WARP_SIZE(size, device) ((void)(device), *(size) = 32, hipSuccess)
#else
#define ROCREADY_ASK_WARP_SIZE(size, device) cudaDeviceGetAttribute(size, cudaDevAttrWarpSize, device)
#endif
//@ ROCREADY_ASK_DRIVER_WARP_SIZE
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_ASK_DRIVER_WARP_SIZE(size, device) ((void)(device), *(size) = 32, hipSuccess)
#else
#define ROCREADY_ASK_DRIVER_WARP_SIZE(size, device) cuDeviceGetAttribute(size, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device)
#endif
//@ ROCREADY_ACTIVEMASK
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_ACTIVEMASK() rocready_ballot(true)
#else
#define ROCREADY_ACTIVEMASK() __activemask()
#endif
//@ ROCREADY_GENERATION
#ifdef ROCREADY_FOR_AMD
#define ROCREADY_GENERATION(asked) ((void)(asked), 80)  // the tests of `__CUDA_ARCH__` take this generation's branches
#else
#define ROCREADY_GENERATION(asked) (asked)
#endif
//@ ROCREADY_SHIFT_LEFT
#if defined(ROCREADY_FOR_AMD) && defined(__HIP__)
template <class T> __host__ __device__ constexpr auto rocready_shift_left(T value, unsigned count) -> decltype(+value) {
  return count < 8 * sizeof(+value) ? value << count : 0;
}
#define ROCREADY_SHIFT_LEFT(value, count) rocready_shift_left(value, count)
#else
#define ROCREADY_SHIFT_LEFT(value, count) ((value) << (count))
#endif
//@ ROCREADY_SHIFT_RIGHT
#if defined(ROCREADY_FOR_AMD) && defined(__HIP__)
template <class T> __host__ __device__ constexpr auto rocready_shift_right(T value, unsigned count) -> decltype(+value) {
  return count < 8 * sizeof(+value) ? value >> count : value < 0 ? -1 : 0;
}
#define ROCREADY_SHIFT_RIGHT(value, count) rocready_shift_right(value, count)
#else
#define ROCREADY_SHIFT_RIGHT(value, count) ((value) >> (count))
#endif
