// The size of a warp and its running lanes. HIP's own count the whole wave, which may have 64 lanes.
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
