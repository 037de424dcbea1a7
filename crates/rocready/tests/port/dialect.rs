//! Code and Makefiles that nvcc takes as they are, and that build for both vendors after `fix`.

use crate::ported::Ported;

#[test]
fn what_only_nvcc_takes_is_respelled_for_both() {
    let source = "#include <cuda_runtime.h>
#ifdef __CUDA_ARCH__
# define BOTH __host__ __device__
# define UNROLL #pragma unroll
#else
#define BOTH
#define UNROLL
#endif
#define GPU(call) (cuda##call == cudaSuccess)
__constant__ unsigned table[2];
inline BOTH unsigned square(unsigned x) { return x * x; }
template <class T> __host__ __device__ unsigned weight(T) { return 1; }
template <> __device__ unsigned weight<int>(int x) { return x; }
#define EITHER __host__ __device__
template <class T> inline EITHER float real(T);
template <> inline __device__ float real(int x) { return __int2float_rz(x); }
template <int N> struct Base { __device__ int count() const { return N; } };
template <int N> struct List : Base<N> { __device__ int twice() const; };
template <int N> __device__ int List<N>::twice() const { return 2 * count(); }
__global__ void k(unsigned* out, float x) {
  out[33] = real(List<3>().twice());
  UNROLL
  for (int n = 0; n <= 32; n++) out[n] = (1u << n) + square(weight(n)) + __fmul_rz(x, x);
}
bool run(unsigned* out) { k<<<1, 1>>>(out, rsqrtf(4)); return GPU(MemcpyToSymbolAsync(table, out, 8)); }
";
    let ported = Ported::new(&[("k.cu", source)]);
    assert_eq!(ported.left(), [""; 0]);
    assert!(ported.read("k.cu").contains("(ROCREADY_SHIFT_LEFT(1u, n))"));
    ported.build_for_amd("k.cu");
    assert!(ported.ptx("k.cu").contains(".entry"));
}

#[test]
fn a_default_argument_moves_into_its_class() {
    let header = "template <class T, int N> struct Box;\ntemplate <class T> struct Box<T, 1> { int get(int x); };\n\
                  template <class T> struct Box<T, 2> { int get(int x); };\n";
    let source = "#include \"box.h\"\ntemplate <class T> int Box<T, 2>::get(int x = 7) { return x; }\n\
                  int seven() { return Box<int, 2>().get(); }\n__global__ void k() {}\n";
    let ported = Ported::new(&[("box.h", header), ("k.cu", source)]);
    assert_eq!(ported.left(), [""; 0]);
    assert!(ported.read("box.h").contains("Box<T, 2> { int get(int x = 7); }"));
    ported.build_for_amd("k.cu");
}

#[test]
fn a_fallback_that_is_itself_gated_is_no_fallback() {
    let source = "#if __CUDACC_VER_MAJOR__ >= 9\n#define HAS_SYNC\n#endif
__device__ unsigned vote(int yes) {
  unsigned all = 0;
#ifdef HAS_SYNC
  all = __ballot_sync(0xffffffff, yes);
#else
#if __CUDA_ARCH__ >= 300
  all = __ballot(yes);
#endif
#endif
  return all;
}
__global__ void k(unsigned* out) { *out = vote(threadIdx.x & 1); }
";
    let ported = Ported::new(&[("k.cu", source)]);
    assert!(ported.assembly("gfx942", "k.cu").contains("v_cmp"), "{}", ported.read("k.cu"));
}

#[test]
fn makefiles_of_other_shapes_get_the_switch() {
    let source = "#include <thrust/sort.h>\n__global__ void k() {}\n";
    for (makefile, twin) in [
        ("CXX = nvc++\napp: k.cu\n\t$(CXX) -cuda -gpu=cc80 k.cu -o app\n", "\t$(CXX) k.cu -o app\n"),
        ("GPU = nvidia\nifeq ($(GPU),nvidia)\n  CC = nvcc\nendif\napp: k.cu\n\t$(CC) k.cu\n", "CC = $(HIP_COMMAND)"),
        ("SDK = /opt/cuda\napp: k.cu\n\tcc -I$(SDK)/include -c a.c\n\tnvcc k.cu\n", "cc -I$(ROCM_PATH)/include"),
        ("app: k.cu\n\tnvcc -std=c++14 k.cu\n", "$(HIP_COMMAND) -std=c++17 k.cu"),
    ] {
        let ported = Ported::new(&[
            ("k.cu", source),
            ("Makefile", makefile),
            ("Makefile_nvidia", "FILES := k.cu\ninclude ../x.mk\n"),
        ]);
        assert_eq!(ported.left(), [""; 0], "{makefile}");
        assert!(ported.read("Makefile").contains(twin), "{}", ported.read("Makefile"));
    }
}
