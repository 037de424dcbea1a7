// Shows one call's GPU tensors to a CPU operator as CPU tensors over the same bytes, and turns the results back.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <cstring>

#include "device.h"

namespace rocready {

class Aliases {
 public:
  c10::Storage on_host(const c10::Storage& storage) {
    if (storage.device_type() != c10::kCUDA) return storage;
    for (auto& [gpu, host] : storages_)
      if (gpu.is_alias_of(storage)) return host;
    c10::DataPtr borrowed(const_cast<void*>(storage.data()), c10::kCPU);
    c10::Storage host(c10::Storage::use_byte_size_t(), storage.nbytes(), std::move(borrowed), c10::GetCPUAllocator(), storage.resizable());
    return storages_.emplace_back(storage, host).second;
  }

  at::Tensor on_host(const at::Tensor& tensor, bool is_written) {
    if (!tensor.defined()) return tensor;
    auto known = std::ranges::find_if(tensors_, [&](auto& pair) { return pair.given.is_same(tensor); });
    if (known != tensors_.end()) return known->is_written |= is_written, known->host;
    const at::Tensor host = tensor.is_cuda() ? view_of(on_host(tensor.storage()), tensor, c10::DispatchKey::CPU) : tensor;
    return tensors_.emplace_back(tensor, host, is_written).host;
  }

  // Carries over what the operator did to its arguments besides writing their elements: `resize_`, `set_` and `out=`.
  void write_back() {
    for (auto& [gpu, host] : storages_) {
      if (host.data() == gpu.data()) continue;
      const c10::DeviceGuard guard(gpu.device());
      gpu.set_data_ptr_noswap(copied(host));
      gpu.set_nbytes(host.nbytes());
    }
    for (auto& [given, host, is_written] : tensors_) {
      if (!is_written || !given.is_cuda()) continue;
      auto* inner = given.unsafeGetTensorImpl();
      if (const c10::Storage storage = on_gpu(host.storage()); !storage.is_alias_of(given.storage())) inner->set_storage_keep_dtype(storage);
      if (given.sizes() != host.sizes() || given.strides() != host.strides() || given.storage_offset() != host.storage_offset())
        inner->set_sizes_and_strides(host.sizes(), host.strides(), host.storage_offset());
    }
  }

  // An argument, a view of one, or else a copy on the current GPU.
  at::Tensor result(const at::Tensor& tensor, bool is_for_gpu) {
    if (!tensor.defined()) return tensor;
    for (auto& pair : tensors_)
      if (pair.host.is_same(tensor)) return pair.given;
    if (!is_for_gpu) return tensor;
    TORCH_CHECK_NOT_IMPLEMENTED(tensor.layout() == c10::kStrided && !tensor.is_quantized() && !tensor.is_nested(),
                                "rocready mock has no sparse, nested or quantized tensors on the GPU");
    return view_of(on_gpu(tensor.storage()), tensor, c10::DispatchKey::CUDA);
  }

 private:
  struct Pair {
    at::Tensor given, host;
    bool is_written;
  };
  // Each on the GPU, and on the host.
  std::vector<std::pair<c10::Storage, c10::Storage>> storages_;
  std::vector<Pair> tensors_;

  static c10::DataPtr copied(const c10::Storage& host) {
    c10::DataPtr memory = gpu_allocator()->allocate(host.nbytes());
    if (host.nbytes() > 0) std::memcpy(memory.get(), host.data(), host.nbytes());
    return memory;
  }

  c10::Storage on_gpu(const c10::Storage& storage) {
    for (auto& [gpu, host] : storages_)
      if (host.is_alias_of(storage)) return gpu;
    c10::Storage gpu(c10::Storage::use_byte_size_t(), storage.nbytes(), copied(storage), gpu_allocator(), true);
    return storages_.emplace_back(gpu, storage).first;
  }

  static at::Tensor view_of(c10::Storage storage, const at::Tensor& like, c10::DispatchKey backend) {
    at::Tensor view = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(backend), like.dtype());
    view.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
    view._set_conj(like.is_conj());
    view._set_neg(like.is_neg());
    return view;
  }
};

// Replaces each tensor in an argument or a result, which may be a list of them.
template <class Change> void map_tensors(c10::IValue& value, Change change) {
  if (value.isTensor()) {
    value = change(value.toTensor());
  } else if (value.isList() && std::ranges::any_of(value.toListRef(), &c10::IValue::isTensor)) {
    // Known by its items, since TorchScript gives its lists types of their own.
    c10::impl::GenericList list = value.toList().copy();
    for (size_t index = 0; index < list.size(); index++)
      if (c10::IValue item = list.get(index); item.isTensor()) list.set(index, change(item.toTensor()));
    value = list;
  }
}

}  // namespace rocready
