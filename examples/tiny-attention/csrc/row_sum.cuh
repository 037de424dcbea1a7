#pragma once

// One warp adds up each row of 32 values.
__global__ void row_sum(const float* rows, float* sums) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  float value = rows[thread];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(0xffffffffu, value, step);
  if (threadIdx.x % warpSize == 0) sums[thread / warpSize] = value;
}
