//! Builds small projects for both vendors after `fix`, with CMake, Make and the compilers of `scripts/install-test-tools`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::toolchain::tool;

const TOP: &str = r#"cmake_minimum_required(VERSION 3.18)
project(scale LANGUAGES CXX CUDA)
set(CMAKE_CUDA_STANDARD 14)
set(CMAKE_CUDA_ARCHITECTURES 80)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -Xptxas -O2 -DFROM_VARIABLE")
find_package(CUDAToolkit REQUIRED)
add_subdirectory(kernels)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels CUDA::cudart)
"#;
const KERNELS: &str = "add_library(kernels STATIC scale.cu twice.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math --maxrregcount=64 -DFROM_TARGET>)
";
const MAKEFILE: &str = "NVCC ?= nvcc
NVCCFLAGS = -std=c++14 -gencode arch=compute_80,code=sm_80 -DFROM_VARIABLE -Xcompiler -Wall,-DFROM_TARGET

scale.o: kernels/scale.cu
\t$(NVCC) $(NVCCFLAGS) -dc -o $@ $<
";
const SCALE: &str = "#include <cuda_runtime.h>
#if !defined(FROM_VARIABLE) || !defined(FROM_TARGET) || __cplusplus != 201402L
#error an option was lost
#endif
__device__ float twice(float x);
__global__ void scale(float* v) { v[threadIdx.x] = twice(v[threadIdx.x]); }
void launch(float* v) { scale<<<1, 32>>>(v); }
";
const TWICE: &str = "#include <cuda_runtime.h>\n__device__ float twice(float x) { return 2 * x; }\n";
const MAIN: &str = "#include <cuda_runtime.h>
void launch(float* v);
int main() { void* v; if (cudaMalloc(&v, 128) != cudaSuccess) return 1; launch(static_cast<float*>(v)); }
";

fn toolchain(part: &str) -> String {
    tool(part).display().to_string()
}

fn run(folder: &Path, program: &str, arguments: &[&str]) {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{program} did not start ({error}); `scripts/test` installs it"));
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{program} {arguments:?}\n{}", String::from_utf8_lossy(&printed));
}

/// The project lies one folder below the one that is fixed.
fn fixed(build_files: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    fs::create_dir_all(project.join("kernels")).unwrap();
    for (path, text) in
        [("kernels/scale.cu", SCALE), ("kernels/twice.cu", TWICE), ("main.cpp", MAIN)].iter().chain(build_files)
    {
        fs::write(project.join(path), text).unwrap();
    }
    run(folder.path(), env!("CARGO_BIN_EXE_rocready"), &["fix", "--apply"]);
    run(folder.path(), env!("CARGO_BIN_EXE_rocready"), &["scan", "--fail-on", "mechanical"]);
    (folder, project)
}

fn holds(file: &Path, text: &str) -> bool {
    fs::read(file).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

fn built_with_cmake(options: &[&str], mark: &str) -> bool {
    let (_folder, project) = fixed(&[("CMakeLists.txt", TOP), ("kernels/CMakeLists.txt", KERNELS)]);
    run(&project, "cmake", &[&["-B", "build"], options].concat());
    run(&project, "cmake", &["--build", "build"]);
    holds(&project.join("build/app"), mark)
}

#[test]
fn cmake_still_builds_for_cuda_by_default() {
    assert!(built_with_cmake(
        &[&format!("-DCMAKE_CUDA_COMPILER={}", toolchain("cuda/nvidia/cu13/bin/nvcc"))],
        ".nv_fatbin"
    ));
}

#[test]
fn cmake_builds_for_amd_with_use_hip() {
    assert!(built_with_cmake(
        &["-DUSE_HIP=ON", &format!("-DCMAKE_HIP_COMPILER={}", toolchain("bin/amdclang++"))],
        "gfx942"
    ));
}

#[test]
fn make_builds_for_either_vendor() {
    let (_folder, project) = fixed(&[("Makefile", MAKEFILE)]);
    run(&project, "make", &[&format!("NVCC={}", toolchain("bin/nvcc"))]);
    assert!(holds(&project.join("scale.o"), "__nv_relfatbin"));
    run(&project, "make", &["--always-make", "USE_HIP=1", &format!("ROCM_PATH={}", toolchain(""))]);
    assert!(holds(&project.join("scale.o"), "gfx942"));
}

#[test]
fn a_project_on_find_cuda_builds_for_amd() {
    let top = "cmake_minimum_required(VERSION 3.10)\nproject(scale CXX)\nfind_package(CUDA 9.0 REQUIRED)\n\
               set(CUDA_NVCC_FLAGS \"${CUDA_NVCC_FLAGS} -std=c++11 -arch=sm_80 -DFROM_VARIABLE\")\nset(CUDA_SEPARABLE_COMPILATION ON)\n\
               if(CUDA_FOUND)\n  CUDA_ADD_LIBRARY(kernels STATIC kernels/scale.cu kernels/twice.cu OPTIONS -lineinfo -DFROM_TARGET)\nendif()\n\
               add_executable(app main.cpp)\ntarget_link_libraries(app kernels ${CUDA_LIBRARIES})\n";
    let (_folder, project) = fixed(&[("CMakeLists.txt", top)]);
    run(
        &project,
        "cmake",
        &["-B", "build", "-DUSE_HIP=ON", &format!("-DCMAKE_HIP_COMPILER={}", toolchain("bin/amdclang++"))],
    );
    run(&project, "cmake", &["--build", "build"]);
    assert!(holds(&project.join("build/app"), "gfx942"));
}

#[test]
fn make_links_device_code_that_a_switch_turns_on() {
    let makefile = "USE_CUDA ?= 0\nifeq ($(USE_CUDA),1)\nOBJECTS = kernels/scale.o kernels/twice.o\nLINKED = link.o\nendif\n\
                    app: main.cpp $(OBJECTS) $(LINKED)\n\tg++ -I/usr/local/cuda/include $^ -o $@ -lcudart\n\
                    link.o: $(OBJECTS)\n\tnvcc -dlink $^ -o $@\n%.o: %.cu\n\tnvcc -std=c++14 -DFROM_VARIABLE -DFROM_TARGET -dc $< -o $@\n";
    let (_folder, project) = fixed(&[("Makefile", makefile)]);
    run(&project, "make", &["USE_HIP=1", &format!("ROCM_PATH={}", toolchain(""))]);
    assert!(holds(&project.join("app"), "gfx942"));
}
