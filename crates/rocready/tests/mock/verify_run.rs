//! `toolchain` and `verify --run`, from a CUDA project to its own test on the mock.

use std::fs;

use serde_json::Value;

use crate::run::{Ran, finish, rocready};

const MAKEFILE: &str = "app: main.cu count.c\n\tnvcc -c count.c\n\tnvcc -Xcompiler -fopenmp main.cu count.o -o app\n";
const PROGRAM: &str = r#"#include <cuda_bf16.h>
#include <omp.h>
extern "C" int count(void);
__global__ void used(int* v, __nv_bfloat16 x) { *v = VALUE + float(x); }
__global__ void idle(int* v) { *v = 0; }
int main(int argc, char**) {
  int *d, h = 0;
  cudaMalloc(&d, 4);
  if (argc > 1) idle<<<1, 1>>>(d); else used<<<1, 1>>>(d, __float2bfloat16(argc * count()));
  cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost);
  return h != 33 || omp_get_max_threads() < 1;
}
"#;
const BUILD_AND_RUN: &str = "make USE_HIP=1 && ./app";

/// The exit code, and the runs.
fn verify(program: &str, targets: &str, command: &str) -> (i32, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let in_c = "#include <stdlib.h>\nint count(void) { int* new = calloc(1, 4); return *new + 1; }\n";
    for (name, text) in [("Makefile", MAKEFILE), ("main.cu", program), ("count.c", in_c)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let arguments = ["verify", "--format", "json", "--target", targets, "--run", command];
    let Ran { code, out, errors } = finish(rocready().args(arguments).current_dir(&folder));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "the project has new files");
    let report: Value = serde_json::from_str(&out).unwrap_or_else(|_| panic!("{errors}"));
    (code, report["runs"].as_array().unwrap().clone())
}

#[test]
fn each_gpu_gets_a_verdict_and_its_kernels_are_counted() {
    let program = PROGRAM.replace("VALUE", "__builtin_amdgcn_wavefrontsize()");
    let (code, runs) = verify(&program, "gfx942,gfx1100", BUILD_AND_RUN);
    let status = |gfx: &str| runs.iter().find(|run| run["target"] == gfx).unwrap()["status"].clone();
    assert_eq!((code, status("gfx942"), status("gfx1100")), (1, "failed".into(), "passed".into()), "{runs:#?}");
    assert_eq!(runs[0]["kernels_run"], serde_json::json!(["used(int*, __hip_bfloat16)"]));
    assert_eq!(runs[0]["kernels_not_run"], serde_json::json!(["idle(int*)"]));
}

#[test]
fn a_failure_has_its_kind_and_the_users_line() {
    let failure = |value: &str, command: &str| {
        let (code, runs) = verify(&PROGRAM.replace("VALUE", value), "gfx942", command);
        assert_eq!(code, 1);
        runs[0]["failure"].clone()
    };
    assert_eq!(failure("32", "true")["cause"], "The command launched no kernel");
    assert_eq!(failure("32", "no-such-tool")["kind"], "missing-dependency");
    let error = &failure("nowhere", BUILD_AND_RUN)["error"];
    assert_eq!((&error["path"], &error["line"]), (&"main.cu".into(), &4.into()), "{error}");
}

#[test]
fn the_users_own_rocm_comes_before_the_toolchain() {
    let folder = tempfile::tempdir().unwrap();
    let settings = || finish(rocready().args(["toolchain", "env"]).env("ROCM_PATH", folder.path())).out;
    let names_it = format!("export ROCM_PATH={}\n", folder.path().display());
    assert!(settings().contains("export HIPCXX=") && !settings().contains(&names_it));
    fs::create_dir(folder.path().join("bin")).unwrap();
    fs::write(folder.path().join("bin/hipcc"), "").unwrap();
    assert!(settings().contains(&names_it));
}

#[test]
fn the_toolchain_is_not_installed_among_other_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes"), "mine").unwrap();
    let mut install = rocready();
    finish(install.args(["toolchain", "install"]).env("ROCREADY_TOOLCHAIN", folder.path()))
        .ends(2, &["did not install"]);
    finish(rocready().args(["toolchain", "install"])).ends(0, &["rocready toolchain env"]);
}

#[test]
fn without_a_run_the_builds_own_flags_and_its_c_files_are_compiled() {
    let builds = [
        ("Makefile", "FLAGS = -DWIDTH=4 -std=c++20\napp: main.cu host.c\n\tnvcc $(FLAGS) main.cu host.c -o app\n"),
        (
            "CMakeLists.txt",
            "project(app C CUDA)\nset(CMAKE_CUDA_STANDARD 20)\nadd_executable(app main.cu host.c)\n\
             target_compile_definitions(app PRIVATE WIDTH=4)\n",
        ),
    ];
    for build in builds {
        let folder = tempfile::tempdir().unwrap();
        let kernel = "consteval int width() { return WIDTH; }\n__global__ void set(int* v) { *v = width(); }\n";
        let in_c = "#include <cuda_runtime.h>\nint get(void) { void* new; return cudaMalloc(&new, 4); }\n";
        for (name, text) in [build, ("main.cu", kernel), ("host.c", in_c)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        finish(rocready().arg("verify").current_dir(&folder)).ends(0, &["Compiles", "host.c", "main.cu"]);
    }
}

#[test]
fn the_action_runs_the_tests_and_fails_with_them() {
    let (folder, runner) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut action = assert_cmd::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/action"));
    action.arg("tests").env("INPUT_PATH", folder.path()).env("INPUT_PROGRAM", env!("CARGO_BIN_EXE_rocready"));
    action.envs([("INPUT_TARGET", "gfx1100"), ("INPUT_TESTS", "exit 3"), ("INPUT_TOOLCHAIN", "python")]);
    let summary = runner.path().join("summary");
    finish(action.env("RUNNER_TEMP", runner.path()).env("GITHUB_STEP_SUMMARY", &summary)).ends(1, &["exit code 3"]);
    assert!(fs::read_to_string(summary).unwrap().contains("\n    Run on gfx1100: failed"));
}
