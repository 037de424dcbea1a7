// rocThrust calls its CUDA system `hip`.
//! device
//! switch ROCREADY_THRUST
//! include thrust/system/hip/execution_policy.h
//@ ROCREADY_THRUST
namespace thrust {
namespace cuda = hip;
namespace cuda_cub = hip;
}
