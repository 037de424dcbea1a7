//! Builds as people write them, which must pass their own check on the mock after `fix`.

use std::fs;

use crate::run::{WAVE64, finish, rocready};

const SOURCES: [(&str, &str); 4] = [
    (
        "kernel.cu",
        "#ifdef WHOLE\n#include \"twice.cu\"\n#endif\n__device__ int twice(int);
__global__ void k(int* v) { *v = twice(4); }
extern \"C\" int run() { int* v; cudaMallocManaged(&v, 4); k<<<1, 1>>>(v); cudaDeviceSynchronize(); return *v; }\n",
    ),
    ("twice.cu", "__device__ int twice(int x) { return 2 * x; }\n"),
    ("main.c", "int run(void);\nint main(void) { return run() != 8; }\n"),
    ("without_gpu.c", "int run(void) { return 0; }\n"),
];

const CMAKE: &str = "cmake -B build -DUSE_HIP=ON && cmake --build build && build/app";

fn passes(file: &str, text: &str, command: &str) {
    all_pass(&[&SOURCES[..], &[(file, text)]].concat(), command);
}

fn all_pass(files: &[(&str, &str)], command: &str) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    finish(rocready().args(["verify", "--target", WAVE64, "--run", command]).current_dir(&folder)).ends(0, &[]);
}

fn make_passes(makefile: &str) {
    passes("Makefile", makefile, "make USE_HIP=1 && ./app");
}

#[test]
fn a_device_link_of_objects_alone() {
    make_passes(
        "app: main.o kernel.o twice.o link.o\n\tg++ $^ -o app -lcudadevrt -lcudart
link.o: kernel.o twice.o\n\tnvcc -dlink $^ -o link.o\n%.o: %.cu\n\tnvcc -dc $< -o $@\n",
    );
}

#[test]
fn a_host_compiler_links_the_projects_shared_library() {
    make_passes(
        "app: main.c libk.so\n\tgcc main.c -L. -lk -Wl,-rpath,. -o app
libk.so: kernel.cu\n\tnvcc -DWHOLE -shared -Xcompiler=-fPIC -o $@ $<\n",
    );
}

#[test]
fn nvcc_and_its_architectures_come_from_anywhere() {
    make_passes(
        "NVCC := $(shell which nvcc 2>/dev/null)\nGPUC = nvcc -arch=native
SM := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d .)
$(foreach sm,70 80,$(eval GENCODE += -gencode arch=compute_$(sm),code=sm_$(sm)))
app: main.o kernel.o\n\t$(GPUC) $^ -o app\nkernel.o: kernel.cu\n\t$(NVCC) $(GENCODE) -arch=sm_$(SM) -DWHOLE -c $<\n",
    );
}

#[test]
fn a_switch_for_cuda_drops_the_sources_for_its_absence() {
    let cmake =
        "cmake_minimum_required(VERSION 3.21)\nproject(p C)\noption(WITH_CUDA \"\" OFF)\nadd_definitions(-DWHOLE)
if(WITH_CUDA)\n  enable_language(CUDA)\n  add_executable(app main.c kernel.cu)
else()\n  add_executable(app main.c without_gpu.c)\nendif()\n";
    passes("CMakeLists.txt", cmake, CMAKE);
}

#[test]
fn long_options_and_a_toolkit_that_only_nvccs_path_names() {
    let makefile = "TOOLS ?= $(HOME)/sdk\nCPPFLAGS += -isystem $(TOOLS)/include\nSTD = c++11
app: main.o kernel.o host.o\n\t$(TOOLS)/bin/nvcc -link $^ --output-file $@ -Xlinker -z,now
kernel.o: kernel.cu\n\t$(TOOLS)/bin/nvcc --std=$(STD) --define-macro A,WHOLE --optimize 3 --machine 64 --compile $<\n";
    let files = [
        ("Makefile", makefile),
        ("Makefile.old", "RELEASE = $(shell nvcc --version)\n"),
        ("host.cpp", "#include <cuda_runtime_api.h>\nint count() { int n; cudaGetDeviceCount(&n); return n; }\n"),
    ];
    all_pass(&[&SOURCES[..], &files].concat(), "make USE_HIP=1 && ./app");
}

const SUM: &str = "#include <thrust/device_vector.h>\n#include <thrust/reduce.h>
int main() { thrust::device_vector<int> v(10, 3); return thrust::reduce(v.begin(), v.end()) != 30; }\n";

#[test]
fn a_targets_old_standard_is_raised_for_thrust() {
    let cmake = "cmake_minimum_required(VERSION 3.21)\nproject(p CUDA)\nadd_executable(app sum.cu)
set_property(TARGET app PROPERTY CUDA_STANDARD 11)\n";
    all_pass(&[("CMakeLists.txt", cmake), ("sum.cu", SUM)], CMAKE);
}

#[test]
fn objects_from_cuda_compile() {
    let cmake = "cmake_minimum_required(VERSION 3.21)\nproject(p)\nfind_package(CUDA REQUIRED)
CUDA_COMPILE(OBJECTS kernel.cu OPTIONS -DWHOLE -lineinfo)\nadd_executable(app main.c ${OBJECTS})
target_link_libraries(app ${CUDA_CUDART_LIBRARY})\n";
    passes("CMakeLists.txt", cmake, CMAKE);
}

#[test]
fn openmp_has_one_runtime_in_a_cmake_build() {
    let cmake = "cmake_minimum_required(VERSION 3.21)\nproject(p CXX CUDA)\nfind_package(OpenMP REQUIRED)
add_executable(app threads.cu)\ntarget_compile_options(app PRIVATE -Xcompiler=${OpenMP_CXX_FLAGS})
target_link_libraries(app OpenMP::OpenMP_CXX)\n";
    let source = "#include <omp.h>\n__global__ void k() {}\nint main() {\n  int sum = 0;
#pragma omp parallel reduction(+ : sum) num_threads(2)\n  sum += 1 + omp_get_thread_num();
  k<<<1, 1>>>();\n  return cudaDeviceSynchronize() || sum != 3;\n}\n";
    all_pass(&[("CMakeLists.txt", cmake), ("threads.cu", source)], CMAKE);
}
