#include <ATen/cuda/CUDAContext.h>
#include <torch/library.h>

#include "row_sum.cuh"

at::Tensor sum_rows(const at::Tensor& rows) {
  TORCH_CHECK(rows.is_contiguous() && rows.size(0) % 4 == 0 && rows.size(1) == 32);
  at::Tensor sums = rows.new_empty({rows.size(0)});
  row_sum<<<rows.size(0) / 4, 128, 0, at::cuda::getCurrentCUDAStream()>>>(rows.data_ptr<float>(), sums.data_ptr<float>());
  return sums;
}

TORCH_LIBRARY(tiny_attention, library) { library.def("row_sum", &sum_rows); }
