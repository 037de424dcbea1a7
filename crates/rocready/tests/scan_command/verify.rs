//! Needs the compiler of `scripts/install-test-tools`, or ROCm's.

use serde_json::{Value, json};

use crate::project::Project;

const SOUND: &str = "#include <hip/hip_runtime.h>\n__global__ void store(float* v) { v[threadIdx.x] = 1; }\n";

#[test]
fn a_missing_dependency_passes_and_a_lost_kernel_fails() {
    let project = Project::with(&[("sound.hip", SOUND), ("mesh.hip", "#include <acme/\u{1b}[2Jmesh.h>\n")]);
    let run = project.run("verify");
    assert_eq!(run.code, 0, "{}", run.err);
    assert!(
        run.out.contains("Compiles as far as checked. 1 of 2 files compiles and 1 lacks a dependency."),
        "{}",
        run.out
    );
    assert!(run.out.contains("store(float*)") && !run.out.contains('\u{1b}') && run.err.contains("[2/2]"));

    let guarded = "#if __CUDA_ARCH__ >= 800\n__global__ void sleep() { asm volatile(\"pmevent 7;\"); }\n#endif\n";
    project.write("sound.hip", format!("{SOUND}{guarded}"));
    let run = project.run("verify sound.hip --format json");
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let unit = &report["units"][0];
    assert_eq!((run.code, &report["schema"], &unit["status"]), (1, &json!("rocready.verify/1"), &json!("ok")));
    assert_eq!((&unit["lost_kernels"], &unit["lost_kernel_details"][0]["line"]), (&json!(["sleep"]), &json!(4)));
}

#[test]
fn checking_no_file_is_no_pass() {
    for file in [("mesh.hip", "#include <acme/mesh.h>\n"), ("main.py", "import os\n")] {
        let run = Project::with(&[file]).run("verify");
        assert!(
            run.code == 1 && run.out.contains("Unknown") && run.err.contains("no file could be checked"),
            "{}",
            run.err
        );
    }
}

#[test]
fn says_why_it_cannot_start() {
    let project = Project::with(&[("a.cu", SOUND), ("moved.json", "[]")]);
    for (arguments, cause) in [
        ("--compiler no-such-hipcc", "rocready toolchain install"),
        ("--compiler true", "wrote no code object"),
        ("-I nowhere", "-I nowhere: there is no such folder"),
        ("--compile-commands moved.json", "moved.json lists none of the files"),
        ("--cuda-arch ampere", "such as 80"),
    ] {
        let run = project.run(&format!("verify {arguments}"));
        assert!(run.code == 2 && run.out.is_empty() && run.err.contains(cause), "{arguments}: {}", run.err);
    }
}

#[test]
fn what_fix_would_ignore_is_not_mended() {
    let project = Project::with(&[("a.hip", SOUND), ("env.py", "import torch\nMAJOR = torch.version.cuda[:2]\n")]);
    let out = project.run("verify --ignore torch-cuda-none").out;
    assert!(out.contains("would not change") && out.contains("`rocready scan --ignore torch-cuda-none`"), "{out}");
}

#[test]
fn ports_for_the_release_of_its_compiler() {
    let older = "#include <hip/hip_runtime.h>\n#if HIP_VERSION < 71300000\nvoid f() { cudaFree(0); }\n#endif\n";
    let project = Project::with(&[("a.hip", older)]);
    let run = project.run("verify");
    assert_eq!(run.code, 0, "{}", run.out);
    let run = project.run("verify --rocm 10.2");
    assert!(run.code == 1 && run.err.contains("the port is for ROCm 10.2, but the compiler"), "{}", run.err);
}
