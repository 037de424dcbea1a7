#include <cuda_runtime.h>

#include "row_sum.cuh"

extern "C" void launch_row_sum(const float* rows, float* sums, int count, cudaStream_t stream) {
  row_sum<<<count / 4, 128, 0, stream>>>(rows, sums);
}
