// Built as a bare code object.
extern "C" __attribute__((amdgpu_kernel, visibility("protected"))) void twice(int* data) {
  data[__builtin_amdgcn_workitem_id_x()] *= 2;
}
