//! Known faults of the math libraries.

mod aiter_gemm_kernels;
mod aiter_gemm_start;
mod aiter_signatures;
mod fp8_flash_attention;
mod hipblaslt_kernels;
mod hipblaslt_start;
mod rocblas_kernels;
mod rocblas_start;

checks![
    rocblas_kernels,
    rocblas_start,
    hipblaslt_kernels,
    hipblaslt_start,
    fp8_flash_attention,
    aiter_gemm_kernels,
    aiter_gemm_start,
    aiter_signatures
];
