// Checks the kernel against the CPU, without PyTorch.
#include <cstdio>

#include "../csrc/row_sum.cuh"

int main() {
  const int count = 8, width = 32;
  float *rows, *sums;
  if (cudaMallocManaged(&rows, count * width * sizeof(float)) != cudaSuccess) return 2;
  if (cudaMallocManaged(&sums, count * sizeof(float)) != cudaSuccess) return 2;
  for (int i = 0; i < count * width; i++) rows[i] = i;

  row_sum<<<count / 4, 128>>>(rows, sums);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;

  int right = 0;
  for (int row = 0; row < count; row++) {
    float expected = 0;
    for (int i = 0; i < width; i++) expected += rows[row * width + i];
    right += sums[row] == expected;
  }
  std::printf("%d of %d rows are right\n", right, count);
  return right != count;
}
