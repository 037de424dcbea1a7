//! PyTorch projects' own tests, on the mock. The tutorial's test builds an extension.

use std::fs;

use tempfile::TempDir;

use crate::run::{Ran, WAVE32, finish, mock, rocready};
use crate::toolchain::tool;

const PYTHON: &str = "python/bin/python";
const TRITON_TESTS: &str = include_str!("test_triton.py");

fn project(tests: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("test_it.py"), tests).unwrap();
    folder
}

fn pytest(options: &str, python: &str, tests: &str) -> Ran {
    finish(mock(options, tool(python), "-m pytest -q").current_dir(project(tests).path()).env("PYTHONPATH", "own"))
}

#[test]
fn two_releases_of_pytorch_get_a_gpu() {
    for python in [PYTHON, "mock/torch-2.13/bin/python"] {
        pytest("--count 2", python, include_str!("test_device.py")).ends(0, &["21 passed", "operators ran on the CPU"]);
    }
}

#[test]
fn a_bad_access_fails_one_test_and_the_summary_says_what_never_ran() {
    let parts = [
        "FAILED test_it.py::test_overrun",
        "test_it.py:12",
        "1 failed, 2 passed, 1 skipped",
        "no test launched: 1\n  idle (test_it.py:23)",
        "on ROCm: 1\n  test_it.py::test_idle: not yet",
        "refused: 1\n  product (num_warps: 64",
    ];
    pytest(&format!("--target {WAVE32}"), PYTHON, TRITON_TESTS).ends(1, &parts);
}

#[test]
fn verify_gives_the_same_for_a_port() {
    let folder = project(TRITON_TESTS);
    let arguments = ["verify", "--format", "json", "--run", "$ROCREADY_PYTHON -m pytest -k 'not compile'"];
    let ran = finish(rocready().args(arguments).current_dir(&folder));
    let run = &serde_json::from_str::<serde_json::Value>(&ran.ends(1, &[]).out).unwrap()["runs"][0];
    assert_eq!(run["kernels_run"], serde_json::json!(["product", "unmasked"]), "{run:#}");
    assert_eq!(run["kernels_not_run"], serde_json::json!(["idle"]));
    assert_eq!(run["tests_skipped"][0], "test_it.py::test_idle: not yet");
    assert_eq!(run["failure"]["error"]["line"], 12, "{run:#}");
    finish(rocready().arg("scan").current_dir(&folder)).ends(0, &["`rocready verify --run 'pytest'`"]);
}

#[test]
fn a_cuda_build_gets_the_install_command_and_a_rocm_build_is_left_alone() {
    let import = |version: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("torch")).unwrap();
        let version = format!("__version__ = '2.14.0'\n{version}\n");
        for (name, text) in [("__init__.py", "from . import _C"), ("_C.py", ""), ("version.py", &version)] {
            fs::write(folder.path().join("torch").join(name), text).unwrap();
        }
        finish(mock("", tool(PYTHON), "-c").arg("import torch").current_dir(&folder))
    };
    import("cuda = '13.0'\nhip = None").ends(1, &["pip install --force-reinstall 'torch==2.14.0' --index-url"]);
    import("cuda = None\nhip = '7.2'").ends(0, &[]).lacks("PyTorch");
}

#[test]
fn doctor_sees_the_cpu_build_for_what_it_is() {
    let mut doctor = mock("", env!("CARGO_BIN_EXE_rocready"), "doctor --format json --python");
    let ran = finish(doctor.arg(tool(PYTHON)));
    assert!(ran.out.contains("CPU"), "{ran:?}");
    ran.lacks("operators run on the CPU");
}

#[test]
fn an_uninitialized_value_fails_its_test_under_verify() {
    let tests = "import torch, triton, triton.language as tl
@triton.jit
def bump(x):
    tl.store(x, tl.load(x) + 1)
def test_cleared():
    bump[(1,)](torch.zeros(1, device='cuda'))
def test_empty():
    bump[(1,)](torch.empty(1, device='cuda'))
";
    let arguments = ["verify", "--check", "all", "--run", "$ROCREADY_PYTHON -m pytest"];
    finish(rocready().args(arguments).current_dir(project(tests).path()))
        .ends(1, &["uninitialized value", "test_it.py:4"]);
    pytest("--check all", PYTHON, tests).ends(1, &["FAILED test_it.py::test_empty", "1 failed, 1 passed"]);
}
