//! A scan of one file takes in all that the file imports, includes and builds.

use crate::project::{BLOCKED, Project, faults};

const PTX: &str = "__device__ void f() { asm volatile(\"cp.async.wait_all;\"); }\n";

#[test]
fn a_script_is_judged_with_its_imports_and_nothing_else() {
    let project = Project::with(&[
        ("pyproject.toml", "[project]\nname = 'shapes'\n"),
        ("examples/demo.py", "from shapes.mesh import load\n"),
        ("examples/other.py", BLOCKED),
        ("src/shapes/__init__.py", ""),
        ("src/shapes/mesh.py", "from . import fast\n"),
        ("src/shapes/fast.py", BLOCKED),
        ("src/shapes/unused.py", BLOCKED),
    ]);
    let report = project.report("examples/demo.py");
    assert_eq!((faults(&report), &report["status"]), (vec!["../src/shapes/fast.py:1".to_owned()], &"not-ready".into()));
    assert_eq!(report["findings"][0]["import_chain"], serde_json::json!(["demo.py:1", "../src/shapes/mesh.py:1"]));
}

#[test]
fn a_script_needs_the_kernels_of_the_extension_that_it_imports() {
    let setup = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('fast_ops', ['csrc/k.cu'])\n";
    let project = Project::with(&[
        ("setup.py", setup),
        ("csrc/k.cu", PTX),
        ("a.py", "import fast_ops\n"),
        ("b.py", "import os\n"),
    ]);
    assert_eq!(faults(&project.report("a.py")), ["csrc/k.cu:1"]);
    assert_eq!(project.report("b.py")["status"], "ready");
}

#[test]
fn a_source_or_a_list_of_requirements_is_judged_with_what_it_includes() {
    let project = Project::with(&[
        ("a.cu", "#include <lib/k.cuh>\n"),
        ("include/lib/k.cuh", PTX),
        ("b.cu", PTX),
        ("requirements.txt", "-r requirements-gpu.txt\n"),
        ("requirements-gpu.txt", "tensorrt\n"),
    ]);
    assert_eq!(faults(&project.report("a.cu")), ["include/lib/k.cuh:1"]);
    assert_eq!(faults(&project.report("requirements.txt")), ["requirements-gpu.txt:1"]);
}

#[test]
fn since_follows_the_imports_of_both_revisions() {
    let project = Project::committed(&[("tools/run.py", "import lib\n"), ("lib.py", BLOCKED)]);
    let gate = "scan tools/run.py --since HEAD --fail-on blocker";
    assert_eq!(project.run(gate).code, 0);
    project.write("lib.py", "import tensorrt\nimport cutlass\n");
    assert_eq!(project.run(gate).code, 1);
    assert!(project.run("scan tools/run.py --format github").out.contains("file=lib.py,"));
}
