// Kernels with a race or an uninitialized value, whose lines end in a mark, and sound ones that come close.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <map>
#include <string>

#define T threadIdx.x
#define B blockIdx.x

__global__ void no_barrier(int* v, int*) {
  __shared__ int tile[256];
  tile[T] = T + 1;            // no_barrier
  v[B * 256 + T] = tile[255 - T];  // no_barrier
}

__global__ void no_second_barrier(int* v, int*) {
  __shared__ int tile[256];
  for (int round = 1; round < v[1023] + 4; round++) {
    tile[T] = T * round;  // no_second_barrier
    __syncthreads();
    if (B == 0) v[T] += tile[255 - T];  // no_second_barrier
  }
}

__global__ void shared_sum(int* v, int*) {
  if (T == 0) v[0] += B + 1;  // shared_sum
}

__global__ void cleared_late(int* v, int*) {
  __shared__ int count;
  if (T == 0) count = 0;  // cleared_late
  atomicAdd(&count, v[T] + 1);  // cleared_late
  __syncthreads();
  v[512 + B] = count;
}

template <bool FENCES> __device__ void last_block_sums(int* v) {
  __shared__ bool is_last;
  if (T == 100) v[1 + B] = B + 1;  // no_fence
  if (FENCES) __threadfence();
  __syncthreads();
  if (T == 0) is_last = atomicAdd(v, 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last && T < gridDim.x) v[100 + T] = v[1 + T];  // no_fence
  if (is_last && T == 0) v[0] = 0;
}
__global__ void no_fence(int* v, int*) { last_block_sums<false>(v); }
__global__ void sound_fence(int* v, int*) { last_block_sums<true>(v); }

__global__ void some_waves(int* v, int*) {
  if (T < 64) {
    v[B * 256 + T] = 1;
    __syncthreads();  // some_waves
  }
  v[B * 256 + T] += 2;
}

__global__ void sound_lock(int* v, int*) {
  if (T % 64 != 0) return;
  while (atomicCAS(v, 0, 1) != 0) {}
  __threadfence();
  v[1] += T + 1;
  __threadfence();
  atomicExch(v, 0);
}

__global__ void sound_flag(int* v, int*) {
  __shared__ int ready, value;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T == 0) value = v[1000] + 7, __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  if (T == 255) {
    while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
    v[B] = value;
  }
}

__global__ void sound_plain_flag(int* v, int*) {
  if (T == 0) while (v[0] < int(B)) __threadfence();
  __syncthreads();
  v[256 * (B + 2) + T] = v[256 * (B + 1) + 255 - T] + 1;
  __threadfence();
  __syncthreads();
  if (T == 0) v[0]++;
}

__global__ void registered(int* host) { host[T] = 1; }

__global__ void sound_same_value_bytes_and_swaps(int* v, int*) {
  v[0] = 1;
  reinterpret_cast<char*>(v + 8)[B * 256 + (T * 37) % 256] = T;
  if (v[1] < int(T)) atomicMax(v + 1, T);
  atomicAdd(reinterpret_cast<double*>(v + 2), 1.0);
}

__global__ void never_cleared(int*, int* fresh) {
  atomicAdd(fresh + T % 4, 1);  // never_cleared
}

__global__ void added_to(int*, int* fresh) {
  reinterpret_cast<float*>(fresh)[B * 256 + T] += 1.5f;  // added_to
}

__global__ void half_a_tile(int* v, int*) {
  __shared__ int tile[256];
  if (T < 200) tile[T] = T;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (T < step) tile[T] += tile[T + step];  // half_a_tile
  }
  if (T == 0) v[B] = tile[0];
}

__global__ void on_the_stack(int* v, int*) {
  int local[200];
  for (int i = 0; i < v[1023] + 10; i++) local[i] = i;
  if (local[v[1022] + T % 20] > 3) v[B * 256 + T] = 0;  // on_the_stack
}

__global__ void past_the_tile(int* v, int*) {
  extern __shared__ int dynamic[];
  dynamic[T] = T;
  __syncthreads();
  v[B * 256 + T] = dynamic[T + 1];  // past_the_tile
}

struct Padded {
  char tag;
  int value;
};

__global__ void sound_copies(int* v, int* fresh) {
  __shared__ Padded tile[256];
  tile[T].tag = T, tile[T].value = T;
  __syncthreads();
  Padded* out = reinterpret_cast<Padded*>(fresh) + B * 256;
  out[T] = tile[255 - T];
  __syncthreads();
  int unused = fresh[4096 + T];
  fresh[8192 + B * 256 + T] = unused;
  // The undefined value is computed with, and then dropped.
  int dropped = 3 * unused + 1;
  asm volatile("" : "+v"(dropped));
  v[B * 256 + T] = v[B * 256 + T] == 5 ? dropped : out[T ^ 1].tag + out[T ^ 1].value;
}

int main(int, char** words) {
#define CASE(name) {#name, name}
  std::map<std::string, void (*)(int*, int*)> cases = {
      CASE(no_barrier), CASE(no_second_barrier), CASE(shared_sum), CASE(cleared_late), CASE(no_fence), CASE(some_waves),
      CASE(never_cleared), CASE(added_to), CASE(half_a_tile), CASE(on_the_stack), CASE(past_the_tile), CASE(sound_fence),
      CASE(sound_lock), CASE(sound_flag), CASE(sound_same_value_bytes_and_swaps), CASE(sound_copies),
      CASE(sound_plain_flag)};
  static int host[64];
  if (std::string(words[1]).find("registered") == 0) {
    int* address = host;
    hipHostRegister(host, sizeof host, hipHostRegisterMapped);
    if (words[1][10]) hipHostGetDevicePointer(reinterpret_cast<void**>(&address), host, 0);
    registered<<<1, 64>>>(address);
    hipDeviceSynchronize();
    return host[63] != 1;
  }
  for (auto [name, kernel] : cases) {
    for (int again = 0; again < 2 && name.find(words[1]) == 0; again++) {
      int *cleared, *fresh;
      hipMalloc(&cleared, 1 << 16), hipMalloc(&fresh, 1 << 16), hipMemset(cleared, 0, 1 << 16);
      kernel<<<3, 256, name == "past_the_tile" ? 1024 : 0>>>(cleared, fresh);
    }
  }
  std::puts(hipGetErrorName(hipDeviceSynchronize()));
}
