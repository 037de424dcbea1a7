//! With a stand-in for a CUDA wheel of torch, since the real one is a download of 500 MB.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Project, kernels, statuses};

const HIPIFY: &str = r#"
from pathlib import Path

HIPIFY_C_BREADCRUMB = "// generated\n"

def get_hip_file_path(path: str, is_pytorch_extension: bool) -> str:
    return path.replace("cuda", "hip").replace("CUDA", "HIP")

def hipify(extra_files: list[str], **_: object) -> dict[str, dict[str, str]]:
    for file in map(Path, extra_files):
        text = get_hip_file_path(file.read_text(), True)
        file.write_text(HIPIFY_C_BREADCRUMB + '#include "hip/hip_runtime.h"\n' + text)
    return {file: {"hipified_path": file} for file in extra_files}
"#;

const TORCH: &[(&str, &str)] = &[
    ("__init__.py", "raise SystemExit('torch was imported')"),
    ("version.py", "__version__ = '2.9.0+cu128'"),
    ("utils/cpp_extension.py", "COMMON_HIP_FLAGS = ['-fPIC', '-DUSE_ROCM=1']\nflags = ['-std=c++20']"),
    ("utils/hipify/hipify_python.py", HIPIFY),
    ("include/c10/cuda/CUDAStream.h", "cudaStream_t current_stream();\n"),
    ("include/c10/cuda/impl/cuda_cmake_macros.h", ""),
];

/// Gives the project a Python with no packages, and returns where torch would be.
fn add_environment(project: &mut Project) -> PathBuf {
    let environment = project.sources.root.with_file_name("environment");
    assert!(
        Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&environment).status().unwrap().success()
    );
    project.options.python = Some(environment.join("bin/python"));
    environment.join("lib").read_dir().unwrap().next().unwrap().unwrap().path().join("site-packages/torch")
}

fn install(torch: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        let file = torch.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
}

#[test]
fn an_extension_is_translated_and_checked_against_the_headers_of_a_cuda_build() {
    let source = "#include <c10/cuda/CUDAStream.h>\nstatic_assert(USE_ROCM && __cplusplus >= 202002);\n\
                  __global__ void k(int* v) { *v = 1; }\nvoid run() { cudaStreamSynchronize(current_stream()); }\n";
    let mut project = Project::new(&[
        ("good.cu", source),
        ("no_torch_header.cu", "cudaError_t fine;\nint wrong = undeclared;\n"),
        ("setup.py", "CUDAExtension('x', ['good.cu', 'no_torch_header.cu'])"),
    ]);
    let torch = add_environment(&mut project);
    assert!(format!("{:#}", project.try_verify().unwrap_err()).contains("it has no torch"));

    install(&torch, TORCH);
    let result = project.verify();
    assert_eq!(statuses(&result), ["good.cu ok", "no_torch_header.cu failed"], "{:?}", result.causes);
    assert_eq!((kernels(&result.units[0]), result.torch.as_deref()), (vec!["k(int*)"], Some("2.9.0+cu128")));
    assert_eq!(result.units[1].errors[0].place.as_ref().unwrap().line, 2);
}

#[test]
fn half_conversions_are_on_where_pytorch_renames_the_flag_that_turns_them_on() {
    let mut project = Project::new(&[
        ("widen.cu", "#include <hip/hip_fp16.h>\n__global__ void widen(float* to, __half* from) { *to = *from; }\n"),
        (
            "setup.py",
            "CUDAExtension('x', ['widen.cu'], extra_compile_args={'nvcc': ['-U__CUDA_NO_HALF_CONVERSIONS__']})",
        ),
    ]);
    let torch = add_environment(&mut project);
    install(&torch, TORCH);
    let older = "COMMON_HIPCC_FLAGS = ['-D__HIP_NO_HALF_CONVERSIONS__=1']\n";
    for (script, status) in
        [(older, "widen.cu failed"), (&format!("{older}def _hipify_compile_flags(): ..."), "widen.cu ok")]
    {
        install(&torch, &[("utils/cpp_extension.py", script)]);
        assert_eq!(statuses(&project.verify()), [status]);
    }
}
