//! What is edited, what is left, and what the header holds.

use crate::ported::{HEADER, Ported};

const MMA: &str =
    "asm volatile(\"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];\" : \"=r\"(v[0]) : \"r\"(v[1]));";

#[test]
fn a_gate_opens_only_on_portable_code() {
    let gated = |body: &str| format!("__global__ void k(int* v) {{\n#if __CUDA_ARCH__ >= 800\n{body}\n#endif\n}}\n");
    let helper = format!("#if __CUDA_ARCH__ >= 800\n__device__ void load(int* v) {{ {MMA} }}\n#endif\n");
    for (before, body, opens) in [
        ("", "v[0] = 1;", true),
        ("", MMA, false),
        ("", &format!("#if __CUDA_ARCH__ >= 900\nv[0] = 1;\n#else\n{MMA}\n#endif"), false),
        ("", "__pipeline_commit();", false),
        ("", "v[0] = __CUDA_ARCH__ >= 900;", false),
        ("#include \"load.cuh\"\n", "load(v);", false),
    ] {
        let ported = Ported::new(&[("k.cu", &(before.to_owned() + &gated(body))), ("load.cuh", &helper)]);
        assert_eq!(ported.read("k.cu").contains("800 || defined(__HIP__)"), opens, "{body}");
    }
}

#[test]
fn a_gate_keeps_the_projects_switch_and_closes_its_counterpart() {
    let source = "__global__ void k(int* v) {\n#if defined(FAST) && __CUDA_ARCH__ >= 700 // why\nv[0]++;\n#endif\n\
        #if __CUDA_ARCH__ < 700\nv[0] += 1;\n#endif\n}\n";
    let after = Ported::new(&[("k.cu", source)]).read("k.cu");
    assert!(after.contains("#if defined(FAST) && (__CUDA_ARCH__ >= 700 || defined(__HIP__)) // why\n"), "{after}");
    assert!(after.contains("#if __CUDA_ARCH__ < 700 && !defined(__HIP__)\n"), "{after}");
}

#[test]
fn an_operator_that_computes_something_else_stays() {
    for body in
        ["a = make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);", "a.x *= b.x;", "a.x *= 2 * b.x; a.y *= b.y;"]
    {
        let ported =
            Ported::new(&[("k.cu", &format!("__device__ void operator*=(float2& a, float2 b) {{ {body} }}\n"))]);
        assert_eq!(ported.left(), ["vector-operator"], "{body}");
    }
}

#[test]
fn no_style_hides_what_it_cannot_mend() {
    let source =
        "#include <cuda.h>\nCUresult f(CUdeviceptr p) { return cuMemsetD8(p + 1, 0, 1); }\nint v = CUDA_VERSION;\n";
    for style in ["portable", "hip"] {
        assert_eq!(Ported::in_style(style, &[("k.cu", source)]).left(), ["cuda-api-edit", "device-pointer-arithmetic"]);
    }
}

#[test]
fn the_header_follows_the_sources_and_keeps_what_the_user_added() {
    let (first, second) = ("void f(void* p) { cudaFree(p); }\n", "void g() { cudaDeviceSynchronize(); }\n");
    let ported = Ported::new(&[("a.cu", first)]);
    let own = "#define MY_OWN 1\n";
    ported.write(HEADER, &(ported.read(HEADER) + own));
    ported.write("deep/b.cu", second);
    ported.rocready(&["fix", "--apply"]);
    assert_eq!(ported.read(HEADER), Ported::new(&[("a.cu", first), ("deep/b.cu", second)]).read(HEADER) + own);
    assert_eq!(ported.read("deep/b.cu"), format!("#ifdef __HIP__\n#include \"../{HEADER}\"\n#endif\n{second}"));
}

#[test]
fn a_torch_extension_gets_only_what_its_hipify_leaves() {
    let setup = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('e', ['plain.cu', 'trap.cu'])\n";
    let plain = "#include <torch/extension.h>\n#include <cuda_runtime.h>\nvoid f(void* p) { cudaFree(p); }\n";
    let ported = Ported::new(&[
        ("setup.py", setup),
        ("plain.cu", plain),
        ("trap.cu", &format!("{plain}__global__ void k() {{ __trap(); }}\n")),
    ]);
    assert_eq!(ported.read("plain.cu"), plain);
    assert!(ported.read("trap.cu").contains(plain));
    assert!(ported.read(HEADER).contains("__trap") && !ported.read(HEADER).contains("cudaFree"));
}

#[test]
fn a_ported_file_stays_as_it_is() {
    let source = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\nnamespace cuda { namespace std = ::std; }\n#endif\n\
        template <class T> struct Pack {};\n#if __CUDA_ARCH__ >= 800\ntemplate <> struct Pack<int> { int fast; };\n#endif\n\
        __device__ int most() { return cuda::std::numeric_limits<int>::max(); }\n";
    assert_eq!(Ported::new(&[("k.cu", source)]).read("k.cu"), source);
}

#[test]
fn a_fallback_with_fewer_kernels_is_not_enough() {
    let (a, b) = ("__global__ void a(int* v) { v[0] = 1; }\n", "__global__ void b(int* v) { v[0] = 2; }\n");
    let source = format!("#if __CUDA_ARCH__ >= 800\n{a}{b}#else\n{a}#endif\n");
    assert!(Ported::new(&[("k.cu", &source)]).read("k.cu").contains("800 || defined(__HIP__)"));
}

#[test]
fn the_profiler_is_switched_without_an_error() {
    let ported =
        Ported::new(&[("a.cu", "#include <cuda_profiler_api.h>\nint main() { return cudaProfilerStart(); }\n")]);
    assert!(ported.read("rocready_hip.h").contains("#define cudaProfilerStart() hipSuccess"));
}
