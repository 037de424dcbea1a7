// Each case is wrong on purpose. The tests find lines by their comments.
#include "check.h"

__device__ void put(int* place, int value) { *place = value; }  // the store

__global__ void fill(int count, int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) put(data + i, i);  // the call
}

void overrun() {
  int* data;
  OK(hipMalloc(&data, 1000 * sizeof(int)));  // the allocation
  fill<<<4, 256>>>(1001, data);
  finish();
}

void use_after_free() {
  int* data = device_ints(16);
  OK(hipFree(data));  // the release
  device_ints(16);
  fill<<<1, 16>>>(16, data);
  finish();
}

void managed_after_free() {
  int* data;
  OK(hipMallocManaged(&data, 64));
  fill<<<1, 16>>>(16, data);
  OK(hipFree(data));
  fill<<<1, 16>>>(16, data);
  finish();
}

void host_pointer() {
  std::vector<int> values(16);
  fill<<<1, 16>>>(16, values.data());
  finish();
}

void no_peer_access() {
  int* data = device_ints(16);
  OK(hipSetDevice(1));
  fill<<<1, 16>>>(16, data);
  finish();
}

__global__ void reverse(int* data) {
  __shared__ int fixed[4096];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = fixed[63 - threadIdx.x] + dynamic[63 - threadIdx.x];
}

void shared_overrun() {
  reverse<<<1, 64, 40 * sizeof(int)>>>(device_ints(64));
  finish();
}

// Each part fits, so HIP lets the launch through.
void too_much_shared() {
  reverse<<<1, 64, 60 << 10>>>(device_ints(64));
  finish();
}

__global__ void mystery() { asm volatile(".long 0xBEFF7F00"); }

void unknown_instruction() {
  mystery<<<1, 1>>>();
  finish();
}

__global__ void reduce(int* total) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down(value, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, value);
}

void narrow_warp() {
  int* total = device_ints(1);
  OK(hipMemset(total, 0, sizeof(int)));
  reduce<<<4, 256>>>(total);
  printf("summing\nsum=%d\n", fetch(total, 1)[0]);
}

int main(int, char** arguments) {
  return run_cases(arguments, {CASE(overrun), CASE(use_after_free), CASE(host_pointer), CASE(no_peer_access),
                               CASE(shared_overrun), CASE(too_much_shared), CASE(unknown_instruction), CASE(narrow_warp),
                               CASE(managed_after_free)});
}
