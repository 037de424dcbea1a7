// Parts of CUDA's runtime that HIP lacks, or declares with other parameters.
//@ __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__  // the project tests it to learn whether the runtime is included
//@ __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__  // the project tests it to learn whether the runtime is included
//@ __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__  // the project tests it to learn whether the runtime is included
//@ __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__  // the project tests it to learn whether the runtime is included
//@ each
#define cudaGraphicsResource _hipGraphicsResource  // the struct itself, since code writes `struct` before it
#define cudaGraphicsMapFlagsNone hipGraphicsRegisterFlagsNone
#define cudaGraphicsMapFlagsReadOnly hipGraphicsRegisterFlagsReadOnly
#define cudaGraphicsMapFlagsWriteDiscard hipGraphicsRegisterFlagsWriteDiscard
#define cudaProfilerStart() hipSuccess  // HIP's twin always fails; choose what to record in rocprofv3
#define cudaProfilerStop() hipSuccess  // HIP's twin always fails
#define cuProfilerStart() hipSuccess  // HIP's twin always fails; choose what to record in rocprofv3
#define cuProfilerStop() hipSuccess  // HIP's twin always fails
#define CUDART_CB
#define CUDA_CB
#define CUDAAPI
#define CUDARTAPI
#define CUDARTAPI_CDECL
#define CUBLASWINAPI
#define CUFFTAPI
#define CURANDAPI
#define CUSOLVERAPI
#define __grid_constant__
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
//@ cudaMemcpyToSymbolAsync hipMemcpyToSymbolAsync
#ifdef __cplusplus
template <class T> hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0) {
  return hipMemcpyToSymbolAsync(symbol, from, bytes, offset, hipMemcpyHostToDevice, 0);
}
#endif
//@ cudaMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync
#ifdef __cplusplus
template <class T> hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, hipMemcpyDeviceToHost, 0);
}
#endif
//@ rocready_half_for_c
#ifndef __cplusplus
typedef struct { unsigned short bits; } __half;  // rocRAND's header names it, and HIP has it only for C++
#endif
//@ cudaEventCreate hipEventCreate
#ifdef __cplusplus
template <int = 0> hipError_t hipEventCreate(hipEvent_t* event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags);
}
#endif
//@ cudaGraphInstantiate cuGraphInstantiate hipGraphInstantiate
#ifdef __cplusplus
template <int = 0> hipError_t hipGraphInstantiate(hipGraphExec_t* made, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(made, graph, flags);
}
#endif
//@ cudaMalloc3DArray hipMalloc3DArray
#ifdef __cplusplus
template <int = 0> hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent) {
  return hipMalloc3DArray(array, format, extent, 0);
}
#endif
//@ cudaHostGetDevicePointer hipHostGetDevicePointer
#ifdef __cplusplus
template <class T> hipError_t hipHostGetDevicePointer(T** device, void* host, unsigned flags) {
  return hipHostGetDevicePointer(reinterpret_cast<void**>(device), host, flags);
}
#endif
//@ cudaStreamAttachMemAsync hipStreamAttachMemAsync
#ifdef __cplusplus
template <class T> hipError_t hipStreamAttachMemAsync(hipStream_t stream, T* memory) {
  return hipStreamAttachMemAsync(stream, static_cast<void*>(memory), 0, hipMemAttachSingle);
}
#endif
//@ cudaLaunchCooperativeKernel hipLaunchCooperativeKernel
#ifdef __cplusplus
template <class T> hipError_t hipLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, (unsigned)shared, (hipStream_t)0);
}
#endif
//@ cudaGraphInstantiateWithFlags hipGraphInstantiateWithFlags
#ifdef __cplusplus
template <int = 0> hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* made, hipGraph_t graph) {
  return hipGraphInstantiateWithFlags(made, graph, 0);
}
#endif
//@ cudaStreamGetCaptureInfo hipStreamGetCaptureInfo
#ifdef __cplusplus
template <int = 0> hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status) {
  unsigned long long id;
  return hipStreamGetCaptureInfo(stream, status, &id);
}
#endif
//@ cudaMemcpy2DArrayToArray hipMemcpy2DArrayToArray
#ifdef __cplusplus
template <int = 0>
hipError_t hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t x, size_t y, size_t width, size_t height) {
  return hipMemcpy2DArrayToArray(to, to_x, to_y, from, x, y, width, height, hipMemcpyDeviceToDevice);
}
#endif
//@ cudaSignalExternalSemaphoresAsync hipSignalExternalSemaphoresAsync
#ifdef __cplusplus
template <class T> hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores, T* parameters, unsigned count) {
  return hipSignalExternalSemaphoresAsync(semaphores, parameters, count, 0);
}
#endif
//@ cudaWaitExternalSemaphoresAsync hipWaitExternalSemaphoresAsync
#ifdef __cplusplus
template <class T> hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores, T* parameters, unsigned count) {
  return hipWaitExternalSemaphoresAsync(semaphores, parameters, count, 0);
}
#endif
//@ cudaMemPrefetchAsync hipMemPrefetchAsync
#if defined(__cplusplus) && HIP_VERSION >= 70200000
// CUDA 13 takes a location and flags.
template <int = 0> hipError_t hipMemPrefetchAsync(const void* memory, size_t bytes, hipMemLocation place, unsigned flags, hipStream_t stream = 0) {
  return hipMemPrefetchAsync_v2(memory, bytes, place, flags, stream);
}
#endif
//@ cudaSharedCarveout cudaSharedmemCarveoutDefault cudaSharedmemCarveoutMaxL1 cudaSharedmemCarveoutMaxShared
// Percentages of the cache, which are only a hint on CUDA too.
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0, cudaSharedmemCarveoutMaxShared = 100 };
//@ cudaMemAdvise hipMemAdvise
#if defined(__cplusplus) && HIP_VERSION >= 70200000
// CUDA 12 takes a device and CUDA 13 a location. Which of them HIP takes depends on its release.
template <int = 0> hipError_t hipMemAdvise(const void* memory, size_t bytes, hipMemoryAdvise advice, hipMemLocation place) {
  return hipMemAdvise_v2(memory, bytes, advice, place);
}
template <int = 0> hipError_t hipMemAdvise(const void* memory, size_t bytes, hipMemoryAdvise advice, int device) {
  hipMemLocation place = {device == hipCpuDeviceId ? hipMemLocationTypeHost : hipMemLocationTypeDevice, device};
  return hipMemAdvise_v2(memory, bytes, advice, place);
}
#endif
//@ cudaGraphExecUpdateResultInfo
typedef struct {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  hipGraphNode_t errorFromNode;  // HIP does not report it
} cudaGraphExecUpdateResultInfo;
#ifdef __cplusplus
inline hipError_t hipGraphExecUpdate(hipGraphExec_t made, hipGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  info->errorFromNode = nullptr;
  return hipGraphExecUpdate(made, graph, &info->errorNode, &info->result);
}
#endif
//@ cudaCtxResetPersistingL2Cache
#define cudaCtxResetPersistingL2Cache() hipSuccess  // it only tunes the cache
