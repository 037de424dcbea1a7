__global__ void spread(float* values) { *values = __shfl_sync(0xffffffff, *values, 0); }
