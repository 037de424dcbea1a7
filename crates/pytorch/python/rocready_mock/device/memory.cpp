// Each tensor's storage is an allocation of exactly its size, so that the mock sees an overrun. Nothing is cached.
#include <c10/hip/HIPCachingAllocator.h>
#include <c10/hip/HIPFunctions.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "device.h"

namespace c10::cuda::CUDACachingAllocator {
namespace {

using CachingDeviceAllocator::DeviceStats;

struct Memory final : CUDAAllocator {
  std::mutex mutex;
  std::map<DeviceIndex, DeviceStats> statistics;
  std::unordered_map<void*, std::pair<DeviceIndex, size_t>> blocks;
  // A forked child must not call HIP.
  pid_t process = 0;

  [[noreturn]] static void unsupported(const char* method) {
    C10_THROW_ERROR(NotImplementedError, c10::str("rocready mock does not support the caching allocator's ", method));
  }
#include "unsupported_methods.h"

  // Calls `change` with each statistic for all pools, and with what one block adds to it.
  template <class Change> void each_statistic(DeviceIndex device, size_t bytes, Change change) {
    auto& all = statistics[device];
    for (auto* count : {&all.allocation, &all.segment, &all.active}) change((*count)[0], 1);
    for (auto* size : {&all.allocated_bytes, &all.reserved_bytes, &all.active_bytes, &all.requested_bytes}) change((*size)[0], bytes);
  }

  void* raw_alloc(size_t bytes) override {
    void* start = nullptr;
    if (bytes == 0) return start;
    if (hipMalloc(&start, bytes) != hipSuccess) {
      (void)hipGetLastError();
      C10_THROW_ERROR(OutOfMemoryError, c10::str("HIP out of memory. Tried to allocate ", bytes, " bytes."));
    }
    const DeviceIndex device = current_device();
    const std::lock_guard lock(mutex);
    blocks[start] = {device, bytes}, process = getpid();
    each_statistic(device, bytes, [](auto& statistic, size_t amount) { statistic.increase(amount); });
    return start;
  }

  void raw_delete(void* start) override {
    if (start == nullptr || process != getpid()) return;
    (void)hipFree(start);
    const std::lock_guard lock(mutex);
    const auto [device, bytes] = blocks.extract(start).mapped();
    each_statistic(device, bytes, [](auto& statistic, size_t amount) { statistic.decrease(amount); });
  }

  DataPtr allocate(size_t bytes) override {
    void* start = raw_alloc(bytes);
    return {start, start, raw_deleter(), Device(kCUDA, current_device())};
  }

  DeleterFnPtr raw_deleter() const override {
    return [](void* start) { allocator.load()->raw_delete(start); };
  }

  DeviceStats getDeviceStats(DeviceIndex device) override {
    const std::lock_guard lock(mutex);
    return statistics[device];
  }

  void resetPeakStats(DeviceIndex device) override {
    const std::lock_guard lock(mutex);
    each_statistic(device, 0, [](auto& statistic, size_t) { statistic.reset_peak(); });
  }

  void resetAccumulatedStats(DeviceIndex device) override {
    const std::lock_guard lock(mutex);
    each_statistic(device, 0, [](auto& statistic, size_t) { statistic.reset_accumulated(); });
  }

  void copy_data(void* to, const void* from, size_t bytes) const override { rocready::settle(), std::memcpy(to, from, bytes); }
  void* raw_alloc_with_stream(size_t bytes, hipStream_t) override { return raw_alloc(bytes); }
  // hipFree waits for every stream.
  void recordStream(const DataPtr&, CUDAStream) override {}
  void emptyCache(MempoolId_t) override {}
  bool initialized() override { return true; }
  std::string name() override { return "rocready"; }
};

struct PinnedMemory final : Allocator {
  DataPtr allocate(size_t bytes) override {
    void* start = nullptr;
    C10_CUDA_CHECK(hipHostMalloc(&start, bytes, hipHostMallocDefault));
    return {start, start, [](void* start) { (void)hipHostFree(start); }, kCPU};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override { std::memcpy(to, from, bytes); }
};

}  // namespace

// Never destroyed, as tensors may outlive this library's statics.
std::atomic<CUDAAllocator*> allocator = new Memory;
REGISTER_ALLOCATOR(kCUDA, allocator.load())

}  // namespace c10::cuda::CUDACachingAllocator

c10::Allocator* rocready::gpu_allocator() { return c10::cuda::CUDACachingAllocator::get(); }

c10::Allocator* rocready::pinned_allocator() {
  static auto* pinned = new c10::cuda::CUDACachingAllocator::PinnedMemory;
  return pinned;
}
