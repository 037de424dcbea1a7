//! The port builds for AMD, and nvcc makes the same code of it as before.

use crate::ported::{HEADER, Ported};
use crate::toolchain::tool;

const MIXED: &str = include_str!("programs/mixed.cu");

#[test]
fn a_port_builds_for_both_vendors_and_cuda_gets_the_same_code() {
    let ported = Ported::new(&[("src/mixed.cu", MIXED)]);
    assert_eq!(ported.left(), [""; 0]);
    ported.build_for_amd("src/mixed.cu");
    assert!(ported.assembly("gfx1100", "src/mixed.cu").contains("only_on_ampere"));
    let after = ported.ptx("src/mixed.cu");
    ported.write("src/mixed.cu", MIXED);
    assert_eq!(ported.ptx("src/mixed.cu"), after);
}

#[test]
fn the_hip_style_renames_and_builds() {
    let ported = Ported::in_style("hip", &[("mixed.cu", MIXED)]);
    let source = ported.read("mixed.cu");
    assert!(source.contains("hipMalloc(") && !source.contains("cudaMalloc(") && !source.contains("cuda_runtime.h"));
    assert!(source.contains("\"cudaMalloc failed\""));
    ported.build_for_amd("mixed.cu");
}

#[test]
fn every_shim_compiles() {
    let shims = concat!(env!("CARGO_MANIFEST_DIR"), "/../port/src/shims");
    let read = |name: &str| std::fs::read_to_string(format!("{shims}/{name}.h")).unwrap();
    let families = ["runtime", "device", "packed", "half", "fp8", "warp"].map(read).concat();
    // A use of each plain template makes the compiler check its body.
    let uses = families.lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("template <int = 0> __device__ ")?.split_once('(')?;
        let count = rest.split(')').next()?.split(',').filter(|parameter| !parameter.is_empty()).count();
        let name = name.rsplit(' ').next().filter(|name| families.matches(&format!(" {name}(")).count() == 1)?;
        Some(format!("{name}({});\n", vec!["{}"; count].join(", ")))
    });
    let headers =
        "#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n#include <limits>\n";
    let source = format!("{headers}{families}__global__ void all() {{\n{}}}\n", uses.collect::<String>());
    let ported = Ported::new(&[]);
    ported.write("all.cu", &source);
    assert!(ported.assembly("gfx942", "all.cu").contains("_Z3allv"));
}

#[test]
fn fp8_converts_as_nvidias_own_header_does() {
    let ported = Ported::new(&[("fp8.cu", include_str!("programs/fp8.cu"))]);
    assert_eq!(ported.left(), ["fp8-kernel-type"]);
    let on_amd =
        ported.output_of(tool("bin/hipcc"), &["--offload-arch=gfx942", "--cuda-host-only", "-no-hip-rt", "fp8.cu"]);
    ported.write("fp8.cpp", include_str!("programs/fp8.cu"));
    assert_eq!(on_amd.lines().count(), 2);
    assert_eq!(on_amd, ported.output_of(tool("bin/nvcc"), &["-cudart=none", "--cudadevrt=none", "fp8.cpp"]));
}

#[test]
fn the_helpers_compute_what_cuda_documents_on_waves_of_32_and_64() {
    let uses = "__global__ void k(int* v) { __shfl_sync(~0u, 0, 0); __shfl_up_sync(~0u, 0, 1); __shfl_down_sync(~0u, 0, 1);
        __shfl_xor_sync(~0u, 0, 1); __ballot_sync(~0u, 1); __any_sync(~0u, 1); __all_sync(~0u, 1); __activemask();
        __match_any_sync(~0u, 0); __match_all_sync(~0u, 0, v); __reduce_add_sync(~0u, 0); __reduce_min_sync(~0u, 0);
        __vsubss4(0, 0); __vavgs2(0, 0); __vcmpgtu4(0, 0); __vsads4(0, 0); __vabsss2(0); __dp4a(0, 0, 0); __dp2a_hi(0, 0, 0); }";
    let ported = Ported::new(&[("k.cu", uses)]);
    assert!(!ported.read(HEADER).contains("__vadd2"), "the header holds what nothing uses");
    ported.write("hip/hip_runtime.h", include_str!("programs/wave_model.h"));
    ported.write("hip/hip_runtime_api.h", "");
    ported.write("check.cpp", include_str!("programs/wave_check.cpp"));
    assert_eq!(ported.output_of("c++".into(), &["-I.", "-D__HIP__", "check.cpp"]), "all right\n");
}
