// A "cuda" device for a CPU build of PyTorch. Its memory is the mock GPU's, which the host can touch too.
#pragma once

#include <ATen/core/Generator.h>
#include <c10/core/Allocator.h>
#include <c10/core/Device.h>

namespace rocready {

// Gives memory on the current GPU.
c10::Allocator* gpu_allocator();
c10::Allocator* pinned_allocator();

// Waits for the current GPU, and throws the fault of any kernel that ran since the last look.
void settle();

// The generator for the CPU that does the work of this one, or of the device's default one.
at::Generator host_generator(const std::optional<at::Generator>& given, c10::Device device);

}  // namespace rocready
