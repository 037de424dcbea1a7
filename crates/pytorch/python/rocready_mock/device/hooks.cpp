// What PyTorch's core asks of a GPU build, and random numbers. Those come from the CPU's generator, so they are not a real GPU's.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/hip/HIPFunctions.h>

#include <map>

#include "device.h"

namespace {

struct Generator final : c10::GeneratorImpl {
  at::Generator host = at::detail::createCPUGenerator(c10::default_rng_seed_val);

  explicit Generator(c10::DeviceIndex device) : GeneratorImpl({c10::kCUDA, device}, c10::DispatchKeySet(c10::DispatchKey::CUDA)) {}

  // The same seed must not give the CPU's numbers, or a test could rest on that.
  static constexpr uint64_t APART = 0x9e3779b9;
  void set_current_seed(uint64_t seed) override { host.set_current_seed(seed ^ APART); }
  uint64_t current_seed() const override { return host.current_seed() ^ APART; }
  uint64_t seed() override { return host.seed() ^ APART; }
  void set_state(const c10::TensorImpl& state) override { host.unsafeGetGeneratorImpl()->set_state(state); }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override { return host.unsafeGetGeneratorImpl()->get_state(); }
  void set_offset(uint64_t) override { get_offset(); }
  uint64_t get_offset() const override { C10_THROW_ERROR(NotImplementedError, "rocready mock's generator has no Philox offset"); }

  Generator* clone_impl() const override {
    auto* copy = new Generator(device().index());
    copy->host = host.clone();
    return copy;
  }
};

// The first generator of each device, which bindings.py makes as PyTorch is imported.
auto& defaults = *new std::map<c10::DeviceIndex, at::Generator>;

c10::DeviceIndex or_current(c10::DeviceIndex device) { return device < 0 ? c10::cuda::current_device() : device; }

hipPointerAttribute_t attributes_of(const void* start) {
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, start) != hipSuccess) (void)hipGetLastError();
  return found;
}

}  // namespace

at::Generator rocready::host_generator(const std::optional<at::Generator>& given, c10::Device device) {
  const at::Generator& chosen = given && given->defined() ? *given : defaults.at(device.index());
  TORCH_CHECK(chosen.device().is_cuda(), "Expected a 'cuda' device type for generator but found '", chosen.device().type(), "'");
  return chosen.get<Generator>()->host;
}

namespace at {
namespace {

struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs) {}

  Generator getNewGenerator(DeviceIndex device) const override {
    Generator made = make_generator<::Generator>(or_current(device));
    made.set_current_seed(c10::default_rng_seed_val);
    defaults.emplace(made.device().index(), made);
    return made;
  }

  const Generator& getDefaultGenerator(DeviceIndex device) const override { return defaults.at(or_current(device)); }
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return hasCUDA(); }
  bool hasCUDA() const override { return deviceCount() > 0; }
  bool hasROCM() const override { return true; }
  bool hasPrimaryContext(DeviceIndex) const override { return true; }
  int getNumGPUs() const override { return deviceCount(); }
  DeviceIndex deviceCount() const override { return c10::cuda::device_count(); }
  DeviceIndex current_device() const override { return c10::cuda::current_device(); }
  DeviceIndex getCurrentDevice() const override { return c10::cuda::current_device(); }
  Device getDeviceFromPtr(void* start) const override { return {kCUDA, DeviceIndex(attributes_of(start).device)}; }
  bool isPinnedPtr(const void* start) const override { return attributes_of(start).type == hipMemoryTypeHost; }
  Allocator* getPinnedMemoryAllocator() const override { return rocready::pinned_allocator(); }
  Allocator* getCUDADeviceAllocator() const override { return rocready::gpu_allocator(); }
  std::string showConfig() const override { return "  - The GPU is rocready's mock, and operators run on the CPU\n"; }
  bool isGPUArch(const std::vector<std::string>& names, DeviceIndex device) const override {
    hipDeviceProp_t properties;
    C10_CUDA_CHECK(hipGetDeviceProperties(&properties, or_current(device)));
    return std::ranges::any_of(names, [&](auto& name) { return std::string_view(properties.gcnArchName).starts_with(name); });
  }
};

REGISTER_CUDA_HOOKS(CUDAHooks);

}  // namespace
}  // namespace at
