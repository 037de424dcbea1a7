//! What a scan did not judge is named, and never makes a project ready.

use serde_json::{Value, json};

use crate::project::{BLOCKED, Project, faults};

const PLAIN: (&str, &str) = ("main.py", "import os\n");
const PTX: &str = "__global__ void k() { asm volatile(\"cp.async.wait_all;\"); }\n";

/// The status, and each gap as its kind, subject and reach.
fn standing(report: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let gaps = report["gaps"].as_array().unwrap().iter();
    let gaps = gaps.map(|gap| ["kind", "subject", "reach"].map(|field| word(&gap[field])).join(" "));
    [word(&report["status"])].into_iter().chain(gaps).collect()
}

fn with_submodule(folder: &str) -> Project {
    let (inner, outer) = (Project::committed(&[("k.cu", PTX)]), Project::committed(&[PLAIN]));
    outer.git(&format!("submodule -q add {} {folder}", inner.url()));
    outer.commit();
    outer.git(&format!("submodule -q deinit -f {folder}"));
    outer
}

#[test]
fn an_ordinary_project_is_ready_and_has_no_gaps() {
    let project = Project::with(&[
        ("requirements.txt", "torch\nPillow\nscikit_learn\n"),
        ("train.py", "import json, torch, sklearn\nfrom PIL import Image\nimport helper\n"),
        ("lib/helper.py", ""),
        ("site/menu.js", "// require('cuda')\nconsole.log('CUDA');\n"),
    ]);
    assert_eq!(standing(&project.report("")), ["ready"]);
    assert_eq!(project.run("scan --min-score 100 --fail-on problem").code, 0);
}

#[test]
fn a_tree_with_no_code_to_judge_has_no_score_and_fails_every_gate() {
    let other_language = [("Main.hs", "main = print 1\n"), ("build.sh", "ghc Main.hs\n")];
    for files in [&[][..], &[("mkdocs.yml", "site_name: a\n")], &other_language] {
        let project = Project::with(files);
        let report = project.report("");
        assert_eq!(standing(&report), ["unknown", "unread . required"]);
        assert_eq!((&report["score"], &report["scores"]), (&Value::Null, &json!({})));
        let codes = ["", "--min-score 0", "--fail-on blocker"].map(|gate| project.run(&format!("scan {gate}")).code);
        assert_eq!(codes, [0, 1, 1]);
    }
}

#[test]
fn a_missing_submodule_is_a_gap_in_a_clone_by_url_and_in_an_archive() {
    let project = with_submodule("kernels");
    let expected = ["unknown", "submodule kernels required"];
    assert_eq!(standing(&project.report("")), expected);
    assert_eq!(standing(&project.report(&project.url())), expected);
    assert_eq!(standing(&project.report("--exclude kernels")), ["ready"]);
    assert_eq!(standing(&project.report(&format!("{} --exclude kernels", project.url()))), ["ready"]);
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    assert_eq!(standing(&project.report("")), expected);
}

#[test]
fn a_submodule_of_docs_or_of_a_cpu_library_changes_no_status() {
    for folder in ["docs/theme", "extern/pybind11"] {
        assert_eq!(
            standing(&with_submodule(folder).report("")),
            ["ready".to_owned(), format!("submodule {folder} test")]
        );
    }
}

#[test]
fn a_gap_fails_the_gates_beside_any_status_unless_it_is_old() {
    let project = with_submodule("kernels");
    project.write("requirements.txt", "cupy-cuda12x\n");
    assert_eq!(project.report("")["status"], "needs-porting");
    let run = project.run("scan --fail-on blocker");
    assert!(run.code == 1 && run.err.contains("the submodule kernels"), "{}", run.err);
    assert_eq!(project.run("scan --fail-on blocker --since HEAD").code, 0);
    assert_eq!(project.run("scan --fail-on blocker --since HEAD~1").code, 1);
    project.run("scan --format json -o baseline.json");
    assert_eq!(project.run("scan --fail-on blocker --baseline baseline.json").code, 0);
    project.write("run.jl", "using CUDA\n");
    assert_eq!(project.run("scan --fail-on blocker --baseline baseline.json").code, 1);
}

#[test]
fn a_sparse_checkout_is_unknown_only_if_it_lacks_code() {
    let project = Project::committed(&[PLAIN, ("gpu/a/k.cu", PTX), ("images/a.svg", "")]);
    project.git("sparse-checkout set gpu");
    assert_eq!(standing(&project.report("")), ["not-ready", "sparse images test"]);
    project.git("sparse-checkout set images");
    assert_eq!(standing(&project.report("")), ["unknown", "sparse gpu required"]);
}

#[test]
fn cuda_in_another_language_is_known_by_its_imports() {
    for (file, text, language) in [
        ("k.cuf", "", "Fortran"),
        ("k.F90", "  USE CudaFor\n", "Fortran"),
        ("src/main.rs", "fn main() { cust::quick_init(); }\n", "Rust"),
        ("run.jl", "using LinearAlgebra, CUDA\n", "Julia"),
        ("main.go", "// #cgo LDFLAGS: -lcudart\nimport \"C\"\n", "Go"),
        ("A.java", "import static jcuda.driver.JCudaDriver.*;\n", "JVM languages"),
        ("a.pyx", "cdef extern from \"cuda_runtime.h\":\n", "Cython"),
        ("a.nim", "import nimcuda/cuda_runtime_api\n", "Nim"),
    ] {
        let report = Project::with(&[PLAIN, (file, text)]).report("");
        assert_eq!(standing(&report), ["unknown".to_owned(), format!("language {language} required")]);
    }
}

#[test]
fn an_optional_cuda_back_end_in_another_language_is_optional() {
    let manifest = "[dependencies]\ncudarc = { version = \"0.17\", optional = true }\n";
    let project = Project::with(&[PLAIN, ("Cargo.toml", manifest), ("src/gpu.rs", "use cudarc::driver;\n")]);
    assert_eq!(standing(&project.report("")), ["mostly-ready", "language Rust optional"]);
    assert_eq!(faults(&project.report("")), ["Cargo.toml:2"]);
}

#[test]
fn a_file_that_cannot_be_read_is_unknown_only_if_it_may_hold_required_gpu_code() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\n";
    for (file, text, status) in [
        ("k.cu", pointer, "unknown"),
        ("tests/k.cu", pointer, "ready"),
        ("cut.py", "text = \"\"\"\nimport tensorrt\n", "unknown"),
        ("old.py", "print 'done'\n", "ready"),
    ] {
        let report = Project::with(&[PLAIN, (file, text)]).report("");
        assert_eq!((&report["status"], &report["gaps"][0]["subject"]), (&json!(status), &json!(file)));
    }
}

#[test]
fn unknown_dependencies_are_named_once_in_the_verdict() {
    let project = Project::with(&[
        ("requirements.txt", "Acme_Voxelizer>=2\n"),
        ("main.py", "import acme_voxelizer\ndef mesh():\n    import meshfast\n"),
        ("tests/test_a.py", "import fixtures_inc\n"),
    ]);
    let report = project.report("");
    assert_eq!(standing(&report), ["ready", "dependency acme-voxelizer required", "dependency meshfast optional"]);
    assert!(report["summary"].as_str().unwrap().ends_with("does not know 1 required package: acme-voxelizer."));
}

#[test]
fn every_format_names_the_gap() {
    let project = with_submodule("kernels");
    for format in ["text", "json", "html", "sarif", "markdown", "github"] {
        let out = project.run(&format!("scan --format {format}")).out;
        assert!(out.contains("kernels") && out.to_lowercase().contains("unknown") && !out.contains("100/100"), "{out}");
    }
}

#[test]
fn what_git_tracks_is_read_whatever_gitignore_says() {
    let project = Project::committed(&[PLAIN, ("k.cuh", PTX), ("build/op.py", BLOCKED)]);
    project.write(".gitignore", "*.cuh\nbuild/\n");
    project.write("made.cuh", PTX);
    project.write("build/made.py", BLOCKED);
    assert_eq!(faults(&project.report("")), ["build/op.py:1", "k.cuh:1"]);
    // An archive does not say what was tracked, so only the folders of builds are left out.
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    assert_eq!(faults(&project.report("")), ["k.cuh:1", "made.cuh:1"]);
}

#[test]
fn a_submodule_that_a_pure_python_package_never_names_is_optional() {
    let project = with_submodule("recipes");
    project.write("pyproject.toml", "[project]\nname = 'painter'\n");
    project.write("painter/__init__.py", "from . import brush\n");
    project.write("painter/brush.py", "");
    assert_eq!(standing(&project.report("")), ["ready", "submodule recipes optional"]);
    project.write("painter/brush.py", "import recipes\n");
    assert_eq!(project.report("")["status"], "unknown");
}
