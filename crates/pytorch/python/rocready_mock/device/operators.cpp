// Runs PyTorch's own operators for GPU tensors on the CPU. Only `aten` is covered, so a project's operator never falls back.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/hip/HIPFunctions.h>
#include <c10/util/ScopeExit.h>
#include <torch/library.h>

#include "aliases.h"

namespace rocready {
namespace {

using c10::DispatchKey;
using c10::IValue;
using Names = std::vector<std::string_view>;

// These take some tensors from the CPU on a real GPU too.
const Names MAY_MIX = {"copy_", "copy", "_foreach_copy_", "_to_copy", "index", "_unsafe_index", "index_put", "index_put_", "_index_put_impl_",
                           "_unsafe_index_put", "_ctc_loss", "_ctc_loss_backward", "_fused_adam_", "_fused_adamw_"};
// A GPU sums these in float, where the CPU may round each step to 16 bits or be very slow.
const Names SUMMED_IN_FLOAT = {"mm", "bmm", "addmm", "addmm_", "baddbmm", "baddbmm_", "addbmm", "mv", "addmv", "dot", "convolution",
    "convolution_backward", "native_layer_norm", "native_layer_norm_backward", "native_group_norm", "native_group_norm_backward",
    "_softmax", "_log_softmax", "_softmax_backward_data", "_log_softmax_backward_data", "nll_loss_forward", "nll_loss2d_forward",
    "embedding_dense_backward", "native_batch_norm", "_native_batch_norm_legit", "native_batch_norm_backward"};
// The starts of the names of those whose generic code is right as it stands.
const Names LEFT_ALONE = {"empty", "new_empty", "_efficientzerotensor", "_assert_tensor_metadata", "_pack_padded_sequence", "_pin_memory",
                              "is_pinned", "_lazy_clone", "sym_", "_nested", "_sparse", "_make_dual", "_fw_primal"};

std::string_view name_of(const c10::OperatorName& name) { return std::string_view(name.name).substr(std::strlen("aten::")); }
bool lists(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }
bool is_written(const c10::Argument& argument) { return argument.alias_info() && argument.alias_info()->isWrite(); }
bool is_narrow(at::ScalarType type) { return type == at::kHalf || type == at::kBFloat16; }

template <class Type> bool is_optional(const c10::Argument& argument) {
  const auto* optional = argument.type()->castRaw<c10::OptionalType>();
  return (optional ? optional->getElementType() : argument.type())->kind() == Type::Kind;
}

void call_on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) { op.redispatchBoxed(c10::DispatchKeySet(DispatchKey::CPU), stack); }

// The 16-bit type that a call computes for, unless its types are mixed in a way that the operator must refuse.
std::optional<at::ScalarType> narrow_type(std::string_view name, c10::ArrayRef<IValue> arguments) {
  const at::ScalarType type = name.ends_with("backward_data") ? arguments[3].toScalarType() : arguments[0].toTensor().scalar_type();
  const auto differs = [&](const IValue& value) {
    return value.isTensor() && value.toTensor().defined() && value.toTensor().is_floating_point() && value.toTensor().scalar_type() != type;
  };
  const bool is_mixed = name.find("backward") == name.npos && std::ranges::any_of(arguments, differs);
  return is_narrow(type) && !is_mixed ? std::optional(type) : std::nullopt;
}

void call_in_float(const c10::OperatorHandle& op, torch::jit::Stack* stack, size_t first, at::ScalarType narrow) {
  const std::string_view name = name_of(op.operator_name());
  std::vector<std::pair<at::Tensor, at::Tensor>> written;
  bool gives_float = false;
  for (size_t index = first; index < stack->size(); index++) {
    const c10::Argument& argument = op.schema().arguments()[index - first];
    IValue& value = (*stack)[index];
    if (argument.name() == "half_to_float") gives_float = value.toBool(), value = false;
    if (argument.name() == "input_dtype") value = at::kFloat;
    if (!value.isTensor() || !value.toTensor().defined() || !is_narrow(value.toTensor().scalar_type())) continue;
    const at::Tensor given = value.toTensor();
    value = given.to(at::kFloat);
    // A batch norm writes its running statistics, though its schema does not say so.
    if (is_written(argument) || (name == "native_batch_norm" && argument.name().starts_with("running_"))) written.emplace_back(given, value.toTensor());
  }
  call_on_host(op, stack);
  for (size_t index = first; index < stack->size(); index++) {
    if (!(*stack)[index].isTensor()) continue;
    const at::Tensor wide = (*stack)[index].toTensor();
    const auto given = std::ranges::find_if(written, [&](auto& pair) { return pair.second.is_same(wide); });
    // A norm's mean and deviation stay in float, as do the gradients of a batch norm's weights.
    const bool is_statistic = index > first && (name == "native_layer_norm" || name.find("batch_norm") != name.npos);
    const bool stays = gives_float || !wide.defined() || wide.scalar_type() != at::kFloat || is_statistic;
    if (given != written.end()) (*stack)[index] = (given->first.sizes() == wide.sizes() ? given->first : given->first.resize_(wide.sizes())).copy_(wide);
    else if (!stays) (*stack)[index] = wide.to(narrow);
  }
  for (auto& [given, wide] : written) given.copy_(wide);
}

// The CPU lacks some operators for the 16-bit types that a GPU has. Both lack linear algebra.
void call_in_own_type(const c10::OperatorHandle& op, torch::jit::Stack* stack, size_t first) {
  const auto narrow = std::find_if(stack->begin() + first, stack->end(), [](const IValue& value) {
    return value.isTensor() && value.toTensor().defined() && is_narrow(value.toTensor().scalar_type());
  });
  if (narrow == stack->end()) return call_on_host(op, stack);
  const at::ScalarType type = narrow->toTensor().scalar_type();
  const torch::jit::Stack given = *stack;
  try {
    call_on_host(op, stack);
  } catch (const c10::Error& error) {
    if (error.msg().find(c10::str("not implemented for '", type, "'")) == std::string::npos || name_of(op.operator_name()).find("linalg") != std::string::npos) throw;
    *stack = given;
    call_in_float(op, stack, first, type);
  }
}

// The device of the results. It fails where a real GPU would, on tensors from two devices.
c10::Device device_of(const c10::OperatorHandle& op, c10::ArrayRef<IValue> arguments) {
  std::optional<c10::Device> gpu, other, asked;
  for (size_t index = 0; index < arguments.size(); index++) {
    IValue value = arguments[index];
    if (value.isDevice()) asked = value.toDevice();
    if (value.isStorage() && !gpu) gpu = value.toStorage().device();
    map_tensors(value, [&](const at::Tensor& tensor) {
      const bool is_scalar = tensor.defined() && tensor.is_cpu() && tensor.dim() == 0 && !is_written(op.schema().arguments()[index]);
      if (!tensor.defined() || is_scalar) return tensor;
      if (tensor.is_cuda() && !gpu) gpu = tensor.device();
      if (tensor.device() != gpu) other = tensor.device();
      return tensor;
    });
  }
  TORCH_CHECK(!gpu || !other || asked || lists(MAY_MIX, name_of(op.operator_name())),
              "Expected all tensors to be on the same device, but found at least two devices, ", *gpu, " and ", *other, "! (in ",
              op.operator_name(), ")");
  const c10::Device device = asked.value_or(gpu.value_or(c10::kCUDA));
  return device.is_cuda() && !device.has_index() ? c10::Device(c10::kCUDA, c10::cuda::current_device()) : device;
}

void swap_states(at::Generator a, at::Generator b) {
  const at::Tensor state = a.get_state();
  a.set_state(b.get_state());
  b.set_state(state);
}

void run(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const auto& declared = op.schema().arguments();
  const size_t first = stack->size() - declared.size();
  const auto arguments = [&] { return torch::jit::last(*stack, declared.size()); };
  const c10::Device device = device_of(op, arguments());
  const c10::impl::ExcludeDispatchKeyGuard plain(c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset);

  Aliases aliases;
  bool draws_from_default = op.hasTag(at::Tag::nondeterministic_seeded) && device.is_cuda();
  std::optional<c10::Device> settled;
  for (size_t index = 0; index < declared.size(); index++) {
    IValue& value = (*stack)[first + index];
    if (value.isDevice() && value.toDevice().is_cuda()) value = c10::Device(c10::kCPU);
    if (value.isStorage()) value = aliases.on_host(value.toStorage());
    if (is_optional<c10::GeneratorType>(declared[index]) && device.is_cuda())
      value = host_generator(value.toOptional<at::Generator>(), device), draws_from_default = false;
    map_tensors(value, [&](const at::Tensor& tensor) {
      if (tensor.defined() && tensor.is_cuda() && std::exchange(settled, tensor.device()) != tensor.device()) {
        const c10::DeviceGuard guard(tensor.device());
        settle();
      }
      return aliases.on_host(tensor, is_written(declared[index]));
    });
  }

  {
    // An operator that takes no generator uses the CPU's, which gets the GPU's state for the time.
    const auto swap = [&] {
      if (draws_from_default) swap_states(at::detail::getDefaultCPUGenerator(), host_generator({}, device));
    };
    swap();
    const auto swap_back = c10::make_scope_exit(swap);
    const std::string_view name = name_of(op.operator_name());
    const auto narrow = lists(SUMMED_IN_FLOAT, name) ? narrow_type(name, arguments()) : std::nullopt;
    narrow ? call_in_float(op, stack, first, *narrow) : call_in_own_type(op, stack, first);
  }

  const c10::OptionalDeviceGuard guard(device.is_cuda() ? std::optional(device) : std::nullopt);
  aliases.write_back();
  for (size_t index = first; index < stack->size(); index++)
    map_tensors((*stack)[index], [&](const at::Tensor& tensor) { return aliases.result(tensor, device.is_cuda()); });
}

template <class Make> at::Tensor on_device(std::optional<c10::Device> device, Make make) {
  const c10::DeviceGuard guard(device.value_or(c10::kCUDA));
  return make(gpu_allocator(), c10::DispatchKeySet(DispatchKey::CUDA));
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout>, std::optional<c10::Device> device,
                 std::optional<bool>, std::optional<at::MemoryFormat> format) {
  return on_device(device, [&](auto* allocator, auto keys) {
    return at::detail::empty_generic(sizes, allocator, keys, c10::dtype_or_default(type), format);
  });
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> type, std::optional<at::Layout>,
                         std::optional<c10::Device> device, std::optional<bool>) {
  return on_device(device, [&](auto* allocator, auto keys) {
    return at::detail::empty_strided_generic(sizes, strides, allocator, keys, c10::dtype_or_default(type));
  });
}

// Those with code for the CPU, and those whose generic code might ask for a GPU's kernel. Views need neither.
bool runs_on_host(const c10::OperatorHandle& op) {
  const std::string_view name = name_of(op.operator_name());
  if (!op.hasSchema() || std::ranges::any_of(LEFT_ALONE, [&](auto start) { return name.starts_with(start); })) return false;
  const auto& results = op.schema().returns();
  const bool is_view = !results.empty() && results[0].alias_info() && !is_written(results[0]);
  const bool is_generic = op.hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutograd) ||
                          op.hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutogradNonFunctional);
  return op.hasKernelForDispatchKey(DispatchKey::CPU) || (is_generic && !is_view && !op.hasTag(at::Tag::inplace_view));
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  auto& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames())
    if (name.name.starts_with("aten::") && runs_on_host(*dispatcher.findOp(name)))
      library.impl(c10::toString(name).c_str(), torch::CppFunction::makeFromBoxedFunction<&run>());
}

}  // namespace
}  // namespace rocready
