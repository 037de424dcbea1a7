// Launches the kernel of kernel.cpp, from the code object that the argument names, through LLVM's liboffload.
#include <stdbool.h>  // before the header that needs it

#include <offload/OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

#define OK(call) do { ol_result_t error = (call); if (error) { printf("%s: %s\n", #call, error->Details); exit(1); } } while (0)

static ol_device_handle_t gpu, host;

static bool remember(ol_device_handle_t device, void* unused) {
  ol_device_type_t type;
  OK(olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, sizeof type, &type));
  *(type == OL_DEVICE_TYPE_GPU ? &gpu : &host) = device;
  return true;
}

int main(int count, char** arguments) {
  static char code[1 << 20];
  size_t size = fread(code, 1, sizeof code, fopen(arguments[1], "rb"));
  int values[64];
  for (int i = 0; i < 64; i++) values[i] = i;

  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  ol_queue_handle_t queue;
  void* data;
  ol_kernel_launch_size_args_t shape = {1, {1, 1, 1}, {64, 1, 1}, 0};
  OK(olInit());
  OK(olIterateDevices(remember, NULL));
  OK(olCreateProgram(gpu, code, size, &program));
  OK(olGetSymbol(program, "twice", OL_SYMBOL_KIND_KERNEL, &kernel));
  OK(olCreateQueue(gpu, &queue));
  OK(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, sizeof values, &data));
  OK(olMemcpy(queue, data, gpu, values, host, sizeof values));
  OK(olLaunchKernel(queue, gpu, kernel, &data, sizeof data, &shape));
  OK(olMemcpy(queue, values, host, data, gpu, sizeof values));
  OK(olSyncQueue(queue));
  OK(olMemFree(data));
  OK(olDestroyQueue(queue));
  OK(olShutDown());
  printf("%d\n", values[21]);
}
