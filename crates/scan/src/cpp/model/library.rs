//! The names that CUDA, HIP, CUB and PyTorch give a meaning to. No name that a project chooses is listed here.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::facts::Direction;

/// A file that defines this gets the overloads that `fix` writes, for which a warp has 32 lanes on every GPU.
pub const WARPS_OF_32: &str = "ROCREADY_WARP_32";

pub const SHUFFLES: &str =
    "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __shfl __shfl_up __shfl_down __shfl_xor";
/// These return a bit for each lane.
pub const BALLOTS: &str = "__ballot_sync __ballot __activemask __match_any_sync __match_any __match_all_sync";
pub const VOTES: &str = "__any_sync __all_sync __any __all __reduce_add_sync __reduce_min_sync __reduce_max_sync \
    __reduce_and_sync __reduce_or_sync __reduce_xor_sync";
/// These take a lane mask first.
pub const MASKED: &str = "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync __all_sync \
    __match_any_sync __match_all_sync __reduce_add_sync __reduce_min_sync __reduce_max_sync __reduce_and_sync \
    __reduce_or_sync __reduce_xor_sync __syncwarp";
pub const ON_32_BITS: &str =
    "__popc __ffs __clz __brev __fns __builtin_popcount __builtin_ctz __builtin_clz __builtin_ffs";

/// Names of hipCUB, rocPRIM, PyTorch and the compiler for the lanes of a wave.
pub const WAVE_SIZE_NAMES: &str = "C10_WARP_SIZE CUB_PTX_WARP_THREADS HIPCUB_WARP_THREADS HIPCUB_DEVICE_WARP_THREADS \
    ROCPRIM_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__";
pub const WAVE_SIZE_FUNCTIONS: &str =
    "CUB_WARP_THREADS __builtin_amdgcn_wavefrontsize warp_size device_warp_size host_warp_size";
pub const WAVE_SIZE_ATTRIBUTES: &str = "cudaDevAttrWarpSize hipDeviceAttributeWarpSize CU_DEVICE_ATTRIBUTE_WARP_SIZE";
/// These count up to the hardware's last lane.
pub const LANE_FUNCTIONS: &str = "__lane_id LaneId";

/// Names of libraries and compilers that go by the hardware's width, whatever a port does to the code around them.
pub const SEE_THE_WAVE: &str = "C10_WARP_SIZE WARP_SHFL WARP_SHFL_XOR WARP_SHFL_UP WARP_SHFL_DOWN WARP_BALLOT \
    BlockReduceSum BlockReduceMax WarpReduceSum WarpReduceMax CUB_PTX_WARP_THREADS CUB_WARP_THREADS HIPCUB_WARP_THREADS \
    HIPCUB_DEVICE_WARP_THREADS ROCPRIM_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__ \
    __builtin_amdgcn_wavefrontsize __lane_id LaneId";

pub const WARP_COLLECTIVES: &str = "WarpReduce WarpScan WarpExchange WarpMergeSort WarpLoad WarpStore";
/// Each takes the block's threads as its second template argument.
pub const BLOCK_COLLECTIVES: &str =
    "BlockLoad BlockStore BlockReduce BlockScan BlockRadixSort BlockExchange BlockMergeSort BlockHistogram";
pub const SHARED_OPT_IN: &str = "cudaFuncAttributeMaxDynamicSharedMemorySize hipFuncAttributeMaxDynamicSharedMemorySize \
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

/// The routines of cuBLAS whose hipBLAS equivalents take `hipblasHalf`.
pub const HALF_BLAS: &str = "cublasHgemm cublasHgemm_64 cublasHgemmBatched cublasHgemmBatched_64 cublasHgemmStridedBatched \
    cublasHgemmStridedBatched_64";

/// What a `__syncwarp` that the project defines as nothing is read as.
pub(super) const EMPTY_WARP_BARRIER: &str = "__rocready_empty_syncwarp";

/// Words that make any function worth following.
pub(super) const NOTABLE: [&str; 14] = [
    HALF_BLAS,
    SHUFFLES,
    BALLOTS,
    VOTES,
    WAVE_SIZE_NAMES,
    WAVE_SIZE_FUNCTIONS,
    WAVE_SIZE_ATTRIBUTES,
    LANE_FUNCTIONS,
    WARP_COLLECTIVES,
    BLOCK_COLLECTIVES,
    SHARED_OPT_IN,
    "warpSize WARP_BALLOT __syncwarp __syncthreads __syncthreads_and __syncthreads_or __syncthreads_count __shared__",
    "this_thread_block atomicCAS atomicCAS_block atomicCAS_system atomicExch atomicExch_block atomicExch_system",
    "cuLaunchKernel hipModuleLaunchKernel cudaLaunchKernel hipLaunchKernel hipLaunchKernelGGL cudaHostRegister \
     hipHostRegister cuMemHostRegister ptxVersion binaryVersion DeviceRadixSort",
];

/// The word as the list spells it.
pub fn find(list: &'static str, word: &str) -> Option<&'static str> {
    list.split_ascii_whitespace().find(|listed| *listed == word)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intrinsic {
    Shuffle(Direction),
    Ballot,
    Vote,
    WarpBarrier,
}

/// A function that works across lanes.
pub fn intrinsic(word: &str) -> Option<(&'static str, Intrinsic)> {
    let of_kind = |list, kind| Some((find(list, word)?, kind));
    match word.strip_prefix("__")?.get(..3)? {
        "shf" if word.contains("_up") => of_kind(SHUFFLES, Intrinsic::Shuffle(Direction::Up)),
        "shf" if word.contains("_down") => of_kind(SHUFFLES, Intrinsic::Shuffle(Direction::Down)),
        "shf" if word.contains("_xor") => of_kind(SHUFFLES, Intrinsic::Shuffle(Direction::Butterfly)),
        "shf" => of_kind(SHUFFLES, Intrinsic::Shuffle(Direction::Indexed)),
        "bal" | "act" | "mat" => of_kind(BALLOTS, Intrinsic::Ballot),
        "any" | "all" | "red" => of_kind(VOTES, Intrinsic::Vote),
        "syn" => of_kind("__syncwarp", Intrinsic::WarpBarrier),
        _ => None,
    }
}

/// The index of the template argument that gives a warp collective its width.
pub fn width_argument(collective: &str) -> usize {
    match collective {
        "WarpReduce" | "WarpScan" => 1,
        "WarpExchange" | "WarpMergeSort" => 2,
        _ => 3,
    }
}

/// Macros that are known by name, and are not expanded even in the project that defines them. PyTorch's would repeat
/// their arguments for every type.
pub(super) fn is_opaque_macro(name: &str) -> bool {
    ["AT_DISPATCH", "TORCH_", "C10_CUDA_", "CUDA_KERNEL_ASSERT", "ROCREADY_", "C10_WARP_SIZE"]
        .iter()
        .any(|start| name.starts_with(start))
        || matches!(name, "__device__" | "__global__" | "__shared__" | "assert" | "GPU_LAMBDA")
}

/// Whether a member or an attribute is the device's limit on shared memory for a block.
pub(super) fn is_shared_limit(name: &str) -> bool {
    name.len() > 16
        && ["haredMemPerBlock", "SharedMemoryPerBlock", "SharedMemPerBlock", "SHARED_MEMORY_PER_BLOCK"]
            .iter()
            .any(|part| name.contains(part))
}

/// Whether a text has a word of device code, of a launch, or of a runtime call that bears on one.
pub fn has_gpu_words(text: &str) -> bool {
    const WORDS: &str = "__global__ __device__ __shared__ _DEVICE __shfl __syncthreads __syncwarp __ballot threadIdx ThreadIdx_ \
        <<< arpSize WARP_SIZE LaunchKernel LaunchCooperativeKernel FuncSetAttribute KernelSetAttribute HostRegister \
        ptxVersion binaryVersion DeviceRadixSort atomicCAS atomicExch cub:: blasHgemm GPU_LAMBDA __GFX __gfx";
    static SEARCH: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(WORDS.split_whitespace()).expect("the words are few and short"));
    SEARCH.is_match(text)
}

/// Whether inline assembly is a barrier for the whole block.
pub(super) fn is_barrier(assembly: &str) -> bool {
    assembly.contains("bar.sync 0") || assembly.contains("s_barrier")
}

/// The type that a conversion to half or bfloat16 gives, such as `__float2half_rn` or `__floats2bfloat162_rn`.
pub(super) fn result_type(function: &str) -> Option<&'static str> {
    let conversion = function.strip_prefix("__")?.split('_').next()?;
    let types =
        [("2bfloat162", "__nv_bfloat162"), ("2bfloat16", "__nv_bfloat16"), ("2half2", "__half2"), ("2half", "__half")];
    types.into_iter().find(|(ending, _)| conversion.ends_with(ending)).map(|(_, name)| name)
}
