//! Code and Makefiles that nvcc takes as they are, and that build for both vendors after `fix`.

use crate::ported::Ported;

#[test]
fn what_only_nvcc_takes_is_respelled_for_both() {
    let source = "#include <cuda_runtime.h>
#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#define UNROLL #pragma unroll
#else
#define BOTH
#define UNROLL
#endif
#define GPU(call) (cuda##call == cudaSuccess)
__constant__ unsigned table[2];
inline BOTH unsigned square(unsigned x) { return x * x; }
template <class T> __host__ __device__ unsigned weight(T) { return 1; }
template <> __device__ unsigned weight<int>(int x) { return x; }
__global__ void k(unsigned* out, float x) {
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
fn a_default_argument_outside_its_class_stays_a_finding() {
    let source = "template <class T> struct Box { int get(int x); };\ntemplate <class T> int Box<T>::get(int x = 0) { return x; }\n";
    assert_eq!(Ported::new(&[("k.cu", source)]).left(), ["nvcc-dialect"]);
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
