// NVML's simple queries, answered by HIP's runtime. Unlike NVML, it counts only the GPUs that this process may use.
//@ nvmlReturn_t nvmlDevice_t nvmlErrorString NVML_SUCCESS NVML_ERROR_UNINITIALIZED NVML_ERROR_INVALID_ARGUMENT NVML_ERROR_NOT_SUPPORTED NVML_ERROR_NOT_FOUND NVML_ERROR_INSUFFICIENT_SIZE NVML_ERROR_UNKNOWN
typedef enum {
  NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT, NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NOT_FOUND = 6, NVML_ERROR_INSUFFICIENT_SIZE, NVML_ERROR_UNKNOWN = 999
} nvmlReturn_t;
typedef struct rocready_gpu* nvmlDevice_t;  // holds the GPU's number plus one
static inline const char* nvmlErrorString(nvmlReturn_t status) { return status == NVML_SUCCESS ? "Success" : "HIP cannot answer this query"; }
//@ rocready_nvml
static inline nvmlReturn_t rocready_nvml(hipError_t error) {
  if (error == hipSuccess) return NVML_SUCCESS;
  (void)hipGetLastError();  // NVML leaves no error behind in the runtime
  return error == hipErrorInvalidValue || error == hipErrorInvalidDevice ? NVML_ERROR_INVALID_ARGUMENT : NVML_ERROR_UNKNOWN;
}
//@ nvmlInit nvmlInit_v2 nvmlShutdown
static inline nvmlReturn_t nvmlInit(void) { return rocready_nvml(hipInit(0)); }
static inline nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }
#define nvmlInit_v2 nvmlInit
//@ nvmlDeviceGetCount nvmlDeviceGetCount_v2
static inline nvmlReturn_t nvmlDeviceGetCount(unsigned* count) { return rocready_nvml(hipGetDeviceCount((int*)count)); }
#define nvmlDeviceGetCount_v2 nvmlDeviceGetCount
//@ nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2
static inline nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* gpu) {
  hipDevice_t found;
  *gpu = (nvmlDevice_t)((uintptr_t)index + 1);
  return rocready_nvml(hipDeviceGet(&found, (int)index));
}
#define nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex
//@ nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2
static inline nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* id, nvmlDevice_t* gpu) {
  int index;
  if (rocready_nvml(hipDeviceGetByPCIBusId(&index, id)) != NVML_SUCCESS) return NVML_ERROR_NOT_FOUND;
  return nvmlDeviceGetHandleByIndex((unsigned)index, gpu);
}
#define nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetHandleByPciBusId
//@ nvmlDeviceGetIndex
static inline nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t gpu, unsigned* index) { return *index = (unsigned)(uintptr_t)gpu - 1, NVML_SUCCESS; }
//@ nvmlDeviceGetName NVML_DEVICE_NAME_BUFFER_SIZE NVML_DEVICE_NAME_V2_BUFFER_SIZE
enum { NVML_DEVICE_NAME_BUFFER_SIZE = 64, NVML_DEVICE_NAME_V2_BUFFER_SIZE = 96 };
static inline nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t gpu, char* name, unsigned bytes) {
  return rocready_nvml(hipDeviceGetName(name, (int)bytes, (int)(uintptr_t)gpu - 1));
}
//@ nvmlDeviceGetMemoryInfo nvmlMemory_t
typedef struct { unsigned long long total, free, used; } nvmlMemory_t;
static inline nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t gpu, nvmlMemory_t* memory) {
  size_t unused = 0, total = 0;
  int current = 0;
  hipError_t error = hipGetDevice(&current);
  if (error == hipSuccess) error = hipSetDevice((int)(uintptr_t)gpu - 1);
  if (error == hipSuccess) error = hipMemGetInfo(&unused, &total);
  (void)hipSetDevice(current);
  memory->total = total, memory->free = unused, memory->used = total - unused;
  return rocready_nvml(error);
}
