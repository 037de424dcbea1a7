// What every HIP release can do.
#include <cassert>

#include "check.h"

__global__ void add_index(int* data, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] += i;
}

// The sizes take different paths through the runtime: staging, pinning and its own kernels.
void copies() {
  for (int count : {4, 1000, 5000, 1 << 16, 1 << 20}) {
    int *first = device_ints(count), *second = device_ints(count);
    std::vector<int> values(count, 7);
    OK(hipMemcpy(first, values.data(), count * sizeof(int), hipMemcpyHostToDevice));
    add_index<<<(count + 255) / 256, 256>>>(first, count);
    OK(hipGetLastError());
    OK(hipMemcpy(second, first, count * sizeof(int), hipMemcpyDeviceToDevice));
    OK(hipMemset(second, 1, 2 * sizeof(int)));
    values = fetch(second, count);
    for (int i = 0; i < count; i++) EXPECT(values[i] == (i < 2 ? 0x01010101 : 7 + i));
    OK(hipFree(first));
    OK(hipFree(second));
  }
}

__constant__ int factor;
__device__ int table[3] = {5, 6, 7};
__device__ int* middle = &table[1];
__global__ void scale() { *middle *= factor; }

void variables() {
  int value = 7, got[3];
  OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &value, sizeof value));
  scale<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(got, HIP_SYMBOL(table), sizeof got));
  EXPECT(got[0] == 5 && got[1] == 42 && got[2] == 7);
}

__global__ void greet() { if (threadIdx.x == 33) printf("block %d says %s %.1f\n", int(blockIdx.x), "hello", 2.5); }

void print() {
  greet<<<2, 64>>>();
  finish();
}

__global__ void insist(int limit) { assert(threadIdx.x < limit); }

void assertion() {
  insist<<<1, 8>>>(7);
  finish();
}

// The shape of an FFT library's callbacks. Such a kernel asks for a hostcall buffer.
using Callback = int (*)(int);
__device__ int twice(int value) { return 2 * value; }
__device__ Callback twice_pointer = twice;
__global__ void apply(int* data, Callback callback) { *data = callback(21); }

void callback() {
  Callback pointer;
  OK(hipMemcpyFromSymbol(&pointer, HIP_SYMBOL(twice_pointer), sizeof pointer));
  int* data = device_ints(1);
  apply<<<1, 1>>>(data, pointer);
  finish();
  EXPECT(fetch(data, 1)[0] == 42);
}

void three_launches() {
  for (int launch = 1; launch <= 3; launch++) {
    add_index<<<1, 4>>>(device_ints(4), 4);
    finish();
    printf("launch %d is done\n", launch);
    fflush(stdout);
  }
}

void gigabyte() { device_ints(1 << 28); }

int main(int, char** arguments) {
  return run_cases(arguments, {CASE(copies), CASE(variables), CASE(print), CASE(assertion), CASE(callback),
                               CASE(three_launches), CASE(gigabyte)});
}
