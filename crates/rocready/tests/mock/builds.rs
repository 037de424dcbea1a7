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

fn passes(file: &str, text: &str, command: &str) {
    let folder = tempfile::tempdir().unwrap();
    SOURCES.iter().chain(&[(file, text)]).for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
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
        "NVCC := $(shell which nvcc 2>/dev/null)\nGPUC = nvcc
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
    passes("CMakeLists.txt", cmake, "cmake -B build -DUSE_HIP=ON && cmake --build build && build/app");
}
