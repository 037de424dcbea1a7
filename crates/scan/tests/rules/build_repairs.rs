//! What `fix` writes into build files, and beside them.

use std::collections::BTreeMap;

use rocready_scan::Style;

use crate::case::{describe, port_with};

struct Ported {
    /// Each file that was changed or added.
    changes: BTreeMap<String, String>,
    /// `path rule` for each fault that is left.
    left: Vec<String>,
}

/// The port, which must read well, have no fixable finding left, and need no second run.
fn ported_with(files: &[(&str, &str)], style: Style, rocm: Option<&str>) -> Ported {
    let first = port_with(&files.iter().copied().collect(), style, rocm);
    let text = |change: &rocready_core::Change| (change.path.clone(), String::from_utf8(change.after.clone()).unwrap());
    let changes: BTreeMap<String, String> = first.changes.iter().map(text).collect();
    assert_eq!(first.after.problems, first.before.problems, "{changes:#?}");
    let unmended: Vec<String> = first.after.faults().filter(|finding| finding.fix.is_some()).map(describe).collect();
    assert_eq!(unmended, [""; 0], "{changes:#?}");
    assert_eq!(first.before.faults().any(|finding| finding.fix.is_some()), !changes.is_empty());
    let after = files.iter().copied().chain(changes.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    assert_eq!(port_with(&after.collect(), style, rocm).changes, []);
    let left = first.after.faults().map(|finding| format!("{} {}", finding.path, finding.rule.id)).collect();
    // The record at the end of a variant has tests of its own.
    let without_record = |text: &str| text.split("# `rocready fix` finds later").next().unwrap().to_owned();
    Ported { changes: changes.iter().map(|(path, text)| (path.clone(), without_record(text))).collect(), left }
}

fn ported(files: &[(&str, &str)]) -> Ported {
    ported_with(files, Style::Portable, None)
}

fn assert_declined(files: &[(&str, &str)]) {
    let Ported { changes, left } = ported(files);
    assert!(changes.is_empty() && !left.is_empty(), "{changes:#?}");
}

const PROJECT: &str = "project(a LANGUAGES CXX CUDA)\n";
const ENTRY: &str = r#"option(USE_HIP "Build for AMD GPUs, with HIP in place of CUDA" OFF)
if(USE_HIP)
  project(a LANGUAGES CXX)
  include("${CMAKE_CURRENT_LIST_DIR}/UseHIP.cmake")
else()
  project(a LANGUAGES CXX CUDA)
endif()
"#;

#[test]
fn cmake_commands_get_their_twins() {
    let before = r#"
find_package(CUDAToolkit REQUIRED) # for cuBLAS

set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -Xptxas -v")
add_executable(a a.cu)
target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math -DFAST -Xcompiler=-Wall,-Wextra>)
target_link_libraries(a CUDA::cudart_static cublas m)
"#;
    let after = r#"
if(NOT USE_HIP)
  find_package(CUDAToolkit REQUIRED) # for cuBLAS
endif()

set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -Xptxas -v")
add_executable(a a.cu)
if(USE_HIP)
  target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-DFAST -Wall;-Wextra>)
  target_link_libraries(a hip::host roc::hipblas m)
else()
  target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math -DFAST -Xcompiler=-Wall,-Wextra>)
  target_link_libraries(a CUDA::cudart_static cublas m)
endif()
"#;
    let Ported { changes, left } = ported(&[("gpu/CMakeLists.txt", &format!("{PROJECT}{before}"))]);
    assert_eq!(changes["gpu/CMakeLists.txt"], format!("{ENTRY}{after}"));
    assert!(changes["gpu/UseHIP.cmake"].contains("find_package(hipblas REQUIRED)"));
    assert!(changes["gpu/UseHIP.cmake"].contains("\"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..\""));
    assert_eq!(left, [""; 0]);
}

#[test]
fn the_gpu_branch_is_opened_and_its_sources_stay_in_sight() {
    let cmake = "project(a CXX)\noption(WITH_CUDA \"\" OFF)\nif(WITH_CUDA)\n  enable_language(CUDA)\n  \
                 if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)\n    message(FATAL_ERROR old)\n  endif()\n  \
                 add_library(k k.cu)\n  target_link_libraries(k CUDA::nppc)\nendif()\n";
    let kernel = "#include <mma.h>\n__global__ void k() { asm(\"tcgen05.fence::before_thread_sync;\"); }\n";
    let Ported { changes, left } = ported(&[("CMakeLists.txt", cmake), ("k.cu", kernel)]);
    assert!(changes["CMakeLists.txt"].contains("if(WITH_CUDA OR USE_HIP)\n"));
    assert!(changes["CMakeLists.txt"].contains("VERSION_LESS 12 AND NOT USE_HIP)"));
    assert_eq!(left[0], "CMakeLists.txt cuda-toolchain");
    assert!(left[1].starts_with("k.cu "));
}

#[test]
fn a_cmake_build_that_needs_more_than_twins_is_left_alone() {
    for rest in [
        "add_custom_command(OUTPUT k.ptx COMMAND ${CMAKE_CUDA_COMPILER} k.cu)\n",
        "target_link_libraries(a CUDNN::cudnn)\n",
        "find_package(Torch REQUIRED)\n",
        "if(BACKEND STREQUAL \"cuda\")\n  add_library(k k.cu)\nendif()\n",
    ] {
        assert_declined(&[("CMakeLists.txt", &format!("{PROJECT}{rest}"))]);
    }
}

#[test]
fn the_hip_style_makes_rocm_the_default() {
    let files = [("CMakeLists.txt", PROJECT), ("m/Makefile", "a:\n\tnvcc a.cu\n")];
    let changes = ported_with(&files, Style::Hip, None).changes;
    assert!(changes["CMakeLists.txt"].contains("CUDA\" ON)") && changes["m/Makefile"].contains("USE_HIP ?= 1"));
}

#[test]
fn an_ignored_finding_is_no_reason_to_change_a_build() {
    assert!(ported(&[("CMakeLists.txt", "project(a CUDA) # rocready: ignore\n")]).changes.is_empty());
}

#[test]
fn makefile_lines_get_their_twins() {
    let before = "NVCC ?= $(CUDA_HOME)/bin/nvcc\r\nNVCCFLAGS = -O3 -arch=sm_80 -Xcompiler -fopenmp\r\n\r\nNVCCFLAGS += -lineinfo\r\n\r\n\
                  a: a.o\r\n\t$(CXX) -o $@ $^ -L$(CUDA_HOME)/lib64 -lcudart\r\n";
    let after = "ifeq ($(USE_HIP),1)\nNVCC ?= $(HIP_COMMAND)\nNVCCFLAGS = -O3 -fopenmp\nelse\nNVCC ?= $(CUDA_HOME)/bin/nvcc\n\
                 NVCCFLAGS = -O3 -arch=sm_80 -Xcompiler -fopenmp\nendif\n\nifneq ($(USE_HIP),1)\nNVCCFLAGS += -lineinfo\nendif\n\n\
                 a: a.o\nifeq ($(USE_HIP),1)\n\t$(CXX) -o $@ $^ -L$(ROCM_PATH)/lib -lamdhip64\nelse\n\
                 \t$(CXX) -o $@ $^ -L$(CUDA_HOME)/lib64 -lcudart\nendif\n";
    let Ported { changes, left } = ported(&[("Makefile", before)]);
    assert!(changes["Makefile"].starts_with("# `make USE_HIP=1`"));
    assert!(changes["Makefile"].ends_with(&after.replace('\n', "\r\n")), "{}", changes["Makefile"]);
    assert_eq!(left, [""; 0]);
}

#[test]
fn a_makefile_that_needs_more_than_twins_is_left_alone() {
    for text in [
        "k.ptx: k.cu\n\tnvcc -ptx k.cu\n",
        "NVCC = nvcc\nRELEASE := $(shell $(NVCC) --version)\na:\n\t$(NVCC) a.cu\n",
        "define build\n\tnvcc $(1)\nendef\na:\n\t$(call build,a.cu)\n",
    ] {
        assert_declined(&[("Makefile", text)]);
    }
}

#[test]
fn a_variant_keeps_what_it_cannot_mend() {
    let main = "--extra-index-url https://download.pytorch.org/whl/cu128\nTorch==2.11.0+cu128  # why\nflash-attn\n-r deps/more.txt\n";
    let more = "torchvision\ntensorrt\nnvidia-cudnn-cu12==9.1\ncupy-cuda12x>=13\n";
    let files = [
        ("requirements.txt", main),
        ("deps/more.txt", more),
        ("requirements-dev.txt", "-r requirements.txt\npytest\n"),
        ("requirements-tensorrt.txt", "torch-tensorrt\n"),
    ];
    let Ported { changes, left } = ported_with(&files, Style::Portable, Some("7.2"));
    let body = |path: &str| changes[path].split_once('\n').unwrap().1;
    let index = "--extra-index-url https://download.pytorch.org/whl/rocm7.2";
    assert_eq!(
        body("requirements-rocm.txt"),
        format!("{index}\ntorch==2.11.0+rocm7.2  # why\nflash-attn\n-r deps/more-rocm.txt\n")
    );
    assert_eq!(
        body("deps/more-rocm.txt"),
        format!("{index}\ntorchvision==0.26.0+rocm7.2\ntensorrt\ncupy-rocm-7-0>=13\n")
    );
    assert_eq!(body("requirements-dev-rocm.txt"), "-r requirements-rocm.txt\npytest\n");
    assert_eq!(changes.len(), 3);
    assert_eq!(
        left,
        [
            "deps/more-rocm.txt cuda-package",
            "requirements-rocm.txt cuda-package",
            "requirements-tensorrt.txt cuda-package"
        ]
    );
}

#[test]
fn a_pin_keeps_its_version_or_its_finding() {
    let pinned =
        ("requirements.txt", "-f https://download.pytorch.org/whl/cu124/torch_stable.html\ntorch==2.5.1+cu124\n");
    let expected = "--extra-index-url https://download.pytorch.org/whl/rocm6.2\ntorch==2.5.1+rocm6.2\n";
    assert!(ported(&[pinned]).changes["requirements-rocm.txt"].ends_with(expected));
    assert!(ported_with(&[pinned], Style::Portable, Some("6.1")).changes.is_empty());
    // An extension must be compiled with the release that torch was built for.
    assert_declined(&[pinned, ("k.cu", "")]);
    assert_declined(&[("requirements.txt", "torch==1.13.1+cu117\n")]);
    assert_declined(&[("requirements.txt", "torch==2.11.0+cu128 --hash=sha256:00\n")]);
}

#[test]
fn amds_own_wheels_are_asked_for_with_the_targets_code() {
    let files = [("requirements.txt", "torch\ntorchvision\ntorchaudio\nnvidia-cudnn-cu12\n")];
    let expected = "--extra-index-url https://stable.repo.amd.com/rocm/whl-next/\ntorch[device-gfx942]==2.15.0+rocm10.2.0\n\
                    torchvision[device-gfx942]==0.29.2+rocm10.2.0\ntorchaudio==2.11.1+rocm10.2.0\n";
    let Ported { changes, left } = ported(&files);
    assert!(changes["requirements-rocm.txt"].ends_with(expected) && left.is_empty(), "{changes:?}");
    let image = "FROM nvidia/cuda:13.0.0-devel-ubuntu24.04\nRUN pip install torch==2.13.0\n";
    let variant = &ported(&[("Dockerfile", image)]).changes["Dockerfile.rocm"];
    assert!(variant.contains("24.04:10.2.0-full") && variant.contains(r#""torch[device-gfx942]==2.13.0+rocm10.2.0""#));
}

#[test]
fn a_variant_that_is_there_is_never_written_over() {
    let files = [("requirements.txt", "torch==2.11.0+cu128\n"), ("requirements-rocm.txt", "-r requirements.txt\n")];
    assert_declined(&files);
}

#[test]
fn a_dockerfile_starts_from_rocm_and_installs_the_variants() {
    let before = "# syntax=docker/dockerfile:1\nARG CUDA=12.4.1\nFROM nvidia/cuda:${CUDA}-devel-ubuntu22.04 AS app\n\
                  RUN apt-get install \\\n  cuda-nvcc-12-4 \\\n  git\n\
                  RUN pip install \"torch>=2.4\" --index-url https://download.pytorch.org/whl/cu124 && pip install tensorrt\n\
                  COPY requirements.txt /tmp/\nRUN pip install -r /tmp/requirements.txt\n";
    let after = "# syntax=docker/dockerfile:1\n# The ROCm variant of Dockerfile, written by `rocready fix`.\nARG CUDA=12.4.1\n\
                 FROM rocm/dev-ubuntu-22.04:7.1.1-complete AS app\nENV PYTORCH_ROCM_ARCH=\"gfx942\"\n\
                 RUN apt-get install \\\n  git\n\
                 RUN pip install torch==2.10.0+rocm7.1 --index-url https://download.pytorch.org/whl/rocm7.1 && pip install tensorrt\n\
                 COPY requirements-rocm.txt /tmp/\nRUN pip install -r /tmp/requirements-rocm.txt\n";
    let files = [("Dockerfile", before), ("requirements.txt", "torchvision\n")];
    let Ported { changes, left } = ported_with(&files, Style::Portable, Some("7.1"));
    assert_eq!(changes["Dockerfile.rocm"], after);
    assert!(changes["requirements-rocm.txt"].ends_with("torchvision==0.25.0+rocm7.1\n"));
    assert_eq!(left, ["Dockerfile.rocm cuda-package"]);
}

#[test]
fn a_dockerfile_that_would_not_build_gets_no_variant() {
    for text in [
        "FROM nvcr.io/nvidia/tensorrt:24.08-py3\n",
        "FROM pytorch/pytorch:1.12.0-cuda11.3-cudnn8-devel\n",
        "FROM nvidia/cuda:11.8.0-devel-ubuntu20.04\n",
        "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nRUN ln -s /usr/local/cuda/lib64/stubs/libcuda.so /lib\n",
        "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-devel\nRUN conda install ffmpeg\n",
    ] {
        assert_declined(&[("Dockerfile", text)]);
    }
}

#[test]
fn findings_that_share_a_long_edit_do_not_each_hold_a_copy() {
    let appends = "set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS} -lineinfo -DA\")\n".repeat(200);
    let makefile = "NVCCFLAGS += -lineinfo -DA\n".repeat(200) + "a:\n\tnvcc $(NVCCFLAGS) a.cu\n";
    for file in [("CMakeLists.txt", format!("{PROJECT}{appends}")), ("Makefile", makefile)] {
        let port = port_with(&[file].into_iter().collect(), Style::Portable, None);
        let fixes: Vec<_> = port.before.faults().map(|finding| finding.fix.as_ref().unwrap()).collect();
        let held: usize = fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.text.len()).sum();
        assert!(fixes.len() > 200 && held < 10_000 && port.after.faults().next().is_none());
    }
}
