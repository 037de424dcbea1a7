// Prints the CPU seconds of a tiled matrix product on the GPU, those of a plain loop for the same product, and the
// wall time of the first.
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <ctime>

#define CHECK(call) \
  if (hipError_t error = (call)) return fprintf(stderr, "%s: %s\n", #call, hipGetErrorName(error)), 1

constexpr int N = 512, TILE = 16;

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int base = 0; base < n; base += TILE) {
    tile_a[y][x] = a[row * n + base + x];
    tile_b[y][x] = b[(base + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__attribute__((noinline)) void plain(const float* a, const float* b, float* c, int n) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
}

// Of all threads, so it counts the mock's and the runtime's.
double cpu_seconds() { return double(clock()) / CLOCKS_PER_SEC; }

int main() {
  // Small integers keep the floats exact.
  static float a[N * N], b[N * N], from_gpu[N * N], from_host[N * N];
  for (int i = 0; i < N * N; i++) a[i] = i * 7 % 13 - 5, b[i] = i * 5 % 11 - 4;
  float* device;
  CHECK(hipMalloc(&device, 3 * sizeof a));
  CHECK(hipMemcpy(device, a, sizeof a, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(device + N * N, b, sizeof b, hipMemcpyHostToDevice));

  auto launched = std::chrono::steady_clock::now();
  double start = cpu_seconds();
  tiled<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(device, device + N * N, device + 2 * N * N, N);
  CHECK(hipGetLastError());
  CHECK(hipDeviceSynchronize());
  double middle = cpu_seconds();
  std::chrono::duration<double> wall = std::chrono::steady_clock::now() - launched;
  plain(a, b, from_host, N);
  double end = cpu_seconds();

  CHECK(hipMemcpy(from_gpu, device + 2 * N * N, sizeof from_gpu, hipMemcpyDeviceToHost));
  if (memcmp(from_gpu, from_host, sizeof from_gpu)) return fputs("the products differ\n", stderr), 1;
  printf("%f %f %f\n", middle - start, end - middle, wall.count());
}
