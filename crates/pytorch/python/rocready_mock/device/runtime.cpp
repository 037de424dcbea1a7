// The functions on devices and streams that extensions link, and PyTorch's own device guard on top of them.
#include <ATen/hip/HIPContextLight.h>
#include <c10/hip/HIPGuard.h>
#include <fcntl.h>
#include <torch/headeronly/version.h>
#include <unistd.h>

#include "device.h"

namespace {

int faults = -1;
// A stream's id is HIP's handle, and 0 is the default stream.
thread_local c10::StreamId current_streams[C10_COMPILE_TIME_MAX_GPUS];

c10::DeviceIndex or_current(c10::DeviceIndex device) { return device < 0 ? c10::cuda::current_device() : device; }

std::string new_faults() {
  std::string reports;
  char part[4096];
  for (ssize_t count; faults >= 0 && (count = read(faults, part, sizeof part)) > 0;) reports.append(part, count);
  return reports.empty() ? reports : "rocready mock: " + reports;
}

}  // namespace

void rocready::settle() {
  const hipError_t status = hipDeviceSynchronize();
  if (const std::string reports = new_faults(); !reports.empty()) throw std::runtime_error(reports);
  C10_CUDA_CHECK(status);
}

namespace c10::cuda {

#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 14
void c10_cuda_check_implementation(int32_t status, const char* file, const char* function, uint32_t line, bool) {
#else
CUDAErrorLogCapture::CUDAErrorLogCapture() noexcept = default;
std::string CUDAErrorLogCapture::get_error_log_suffix() noexcept { return ""; }

void c10_cuda_check_implementation(int32_t status, const char* file, const char* function, uint32_t line, bool, CUDAErrorLogCapture*) {
#endif
  if (status == hipSuccess) return;
  (void)hipGetLastError();
  throw AcceleratorError({function, file, line}, status, c10::str("HIP error: ", hipGetErrorString(hipError_t(status))));
}

DeviceIndex device_count() noexcept {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : ((void)hipGetLastError(), 0);
}

hipError_t GetDevice(DeviceIndex* device) {
  int found = 0;
  const hipError_t status = hipGetDevice(&found);
  return *device = found, status;
}

DeviceIndex current_device() {
  DeviceIndex device;
  C10_CUDA_CHECK(GetDevice(&device));
  return device;
}

DeviceIndex ExchangeDevice(DeviceIndex device) {
  const DeviceIndex earlier = current_device();
  if (device != earlier) set_device(device);
  return earlier;
}

hipError_t GetDeviceCount(int* count) { return hipGetDeviceCount(count); }
hipError_t SetDevice(DeviceIndex device, bool) { return hipSetDevice(device); }
hipError_t MaybeSetDevice(DeviceIndex device) { return hipSetDevice(device); }
DeviceIndex MaybeExchangeDevice(DeviceIndex device) { return ExchangeDevice(device); }
void set_device(DeviceIndex device, bool) { C10_CUDA_CHECK(hipSetDevice(device)); }
void device_synchronize() { rocready::settle(); }
void warn_or_error_on_sync() {}
void SetTargetDevice() {}
bool hasPrimaryContext(DeviceIndex) { return true; }

hipStream_t CUDAStream::stream() const { return reinterpret_cast<hipStream_t>(id()); }

bool CUDAStream::query() const {
  const hipError_t status = hipStreamQuery(stream());
  if (status == hipErrorNotReady) return (void)hipGetLastError(), false;
  C10_CUDA_CHECK(status);
  return true;
}

void CUDAStream::synchronize() const { C10_CUDA_CHECK(hipStreamSynchronize(stream())); }

CUDAStream getStreamFromExternal(hipStream_t stream, DeviceIndex device) {
  return CUDAStream::unpack3(reinterpret_cast<StreamId>(stream), or_current(device), kCUDA);
}

// As PyTorch does, it hands out a few streams in turn.
CUDAStream getStreamFromPool(int priority, DeviceIndex device) {
  constexpr unsigned POOL = 32;
  static std::mutex mutex;
  static std::map<std::pair<DeviceIndex, bool>, std::pair<unsigned, std::array<hipStream_t, POOL>>> pools;
  const CUDAGuard guard(or_current(device));
  const std::lock_guard lock(mutex);
  auto& [taken, streams] = pools[{current_device(), priority < 0}];
  hipStream_t& stream = streams[taken++ % POOL];
  if (!stream) C10_CUDA_CHECK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, priority < 0 ? -1 : 0));
  return getStreamFromExternal(stream, current_device());
}

CUDAStream getStreamFromPool(bool is_urgent, DeviceIndex device) { return getStreamFromPool(is_urgent ? -1 : 0, device); }
CUDAStream getDefaultCUDAStream(DeviceIndex device) { return getStreamFromExternal(nullptr, device); }
CUDAStream getCurrentCUDAStream(DeviceIndex device) {
  return CUDAStream::unpack3(current_streams[or_current(device)], or_current(device), kCUDA);
}
void setCurrentCUDAStream(CUDAStream stream) { current_streams[stream.device_index()] = stream.id(); }

C10_REGISTER_GUARD_IMPL(CUDA, impl::CUDAGuardImpl);

}  // namespace c10::cuda

namespace at::cuda {

hipDeviceProp_t* getDeviceProperties(c10::DeviceIndex device) {
  static std::vector<hipDeviceProp_t> all = [] {
    std::vector<hipDeviceProp_t> found(c10::cuda::device_count());
    for (size_t index = 0; index < found.size(); index++) C10_CUDA_CHECK(hipGetDeviceProperties(&found[index], index));
    return found;
  }();
  return &all.at(or_current(device));
}

hipDeviceProp_t* getCurrentDeviceProperties() { return getDeviceProperties(-1); }
int warp_size() { return getCurrentDeviceProperties()->warpSize; }
bool canDeviceAccessPeer(c10::DeviceIndex device, c10::DeviceIndex peer) { return device != peer; }
c10::Allocator* getCUDADeviceAllocator() { return rocready::gpu_allocator(); }

}  // namespace at::cuda

// What backend.py calls. A text stays valid until the thread's next call.
extern "C" {

void rocready_watch(const char* file) { faults = open(file, O_RDONLY | O_CLOEXEC); }

int rocready_device_count() { return c10::cuda::device_count(); }

const char* rocready_settle() {
  thread_local std::string report;
  try {
    return rocready::settle(), nullptr;
  } catch (const std::exception& error) {
    return (report = error.what()).c_str();
  }
}

// As JSON, with the names that `torch.cuda.get_device_properties` has.
const char* rocready_properties(int device) {
  const hipDeviceProp_t& it = *at::cuda::getDeviceProperties(device);
  const std::pair<const char*, size_t> numbers[] = {
      {"major", it.major}, {"minor", it.minor}, {"total_memory", it.totalGlobalMem}, {"warp_size", it.warpSize},
      {"multi_processor_count", it.multiProcessorCount}, {"max_threads_per_multi_processor", it.maxThreadsPerMultiProcessor},
      {"max_threads_per_block", it.maxThreadsPerBlock}, {"regs_per_multiprocessor", it.regsPerMultiprocessor},
      {"shared_memory_per_block", it.sharedMemPerBlock}, {"shared_memory_per_multiprocessor", it.sharedMemPerMultiprocessor},
      {"L2_cache_size", it.l2CacheSize}, {"clock_rate", it.clockRate}, {"memory_clock_rate", it.memoryClockRate},
      {"memory_bus_width", it.memoryBusWidth}, {"is_integrated", it.integrated}, {"is_multi_gpu_board", it.isMultiGpuBoard},
      {"pci_bus_id", it.pciBusID}, {"pci_device_id", it.pciDeviceID}, {"pci_domain_id", it.pciDomainID},
  };
  thread_local std::string json;
  json = c10::str(R"({"name": ")", it.name, R"(", "gcnArchName": ")", it.gcnArchName, R"(", "uuid": ")", std::string(it.uuid.bytes, 16), '"');
  for (const auto& [name, number] : numbers) json += c10::str(", \"", name, "\": ", number);
  return (json += '}').c_str();
}
}
