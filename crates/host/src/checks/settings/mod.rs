//! PyTorch's live settings.

mod cudnn_benchmark;
mod dynamo_recompile_limit;
mod dynamo_suppress_errors;
mod inductor_coordinate_descent;
mod inductor_cudagraph_trees;
mod inductor_cudagraphs;
mod inductor_gemm_backends;
mod inductor_max_autotune;
mod inductor_max_autotune_gemm;
mod inductor_max_autotune_pointwise;
mod inductor_memory_planning;
mod tf32;

checks![
    inductor_max_autotune,
    inductor_max_autotune_gemm,
    inductor_max_autotune_pointwise,
    inductor_coordinate_descent,
    inductor_cudagraphs,
    inductor_memory_planning,
    dynamo_suppress_errors,
    inductor_gemm_backends,
    inductor_cudagraph_trees,
    dynamo_recompile_limit,
    cudnn_benchmark,
    tf32
];
