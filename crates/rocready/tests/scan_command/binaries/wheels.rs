use rocready_scan::Rule;

use super::fixtures::*;
use crate::project::Project;

const IMPORTS: (&str, &[u8]) = ("acme/__init__.py", b"from . import _native\n");
const NONE: [&str; 0] = [];

fn with_library(library: &[u8]) -> Project {
    wheel("acme", &[], &[IMPORTS, ("acme/_native.cpython-312-x86_64-linux-gnu.so", library)])
}

#[test]
fn the_examples_on_the_rules_pages_are_true() {
    for rule in ["cuda-binary", "binary-arch"].map(|id| Rule::named(id).unwrap()) {
        let faults = |heading| {
            let folder = Project::with(&[("kernels.cu", KERNEL), ("acme/__init__.py", "")]);
            shell(&folder, rule.section(heading).unwrap().trim_start_matches("```sh").trim_end_matches("```"));
            graded(&with_library(&std::fs::read(folder.path("acme/_native.so")).unwrap()).report("a.whl"))
        };
        assert!(faults("Before")[0].contains(rule.id), "{}", rule.id);
        assert_eq!(faults("After"), NONE);
    }
}

#[test]
fn amd_code_must_fit_the_processor_and_its_modes() {
    for (flags, target, status) in [
        ("--offload-arch=gfx11-generic --offload-compress", "gfx1151", "ready"),
        ("--offload-arch=gfx1100 --offload-compress", "gfx1151", "needs-porting"),
        ("--offload-arch=gfx90a:sramecc+:xnack-", "gfx90a", "ready"),
        ("--offload-arch=gfx90a:xnack+", "gfx90a", "needs-porting"),
        ("--offload-arch=gfx90a:sramecc-", "gfx90a", "needs-porting"),
    ] {
        assert_eq!(
            with_library(&for_amd(flags)).report(&format!("a.whl --target {target}"))["status"],
            status,
            "{flags}"
        );
    }
    let report = with_library(&MI300).report("a.whl --target gfx942,gfx1100");
    assert_eq!(report["findings"][0]["targets"], serde_json::json!(["gfx1100"]));
}

#[test]
fn each_kind_of_nvidia_binary_is_found() {
    for (name, bytes) in [
        ("acme/bin/tool", NVIDIA.clone()),
        ("acme/ops.so", linked_to("libc10_cuda.so")),
        ("acme/k.cubin", build("nvcc -cubin k.cu -o out")),
        ("acme/k.fatbin", build("nvcc -fatbin k.cu -o out")),
    ] {
        let report = wheel("acme", &[], &[("acme/__init__.py", b""), (name, &bytes)]).report("a.whl");
        assert_eq!((graded(&report), gaps(&report)), (vec![format!("{name}:1 cuda-binary blocker required")], vec![]));
    }
    assert_eq!(with_library(&PLAIN).report("a.whl")["status"], "ready");
    let known = wheel("xformers", &[], &[("xformers/_C.so", &NVIDIA), ("xformers/__init__.py", b"import tensorrt\n")])
        .report("a.whl");
    assert_eq!(graded(&known), ["xformers/_C.so:1 cuda-binary mechanical required"]);
}

#[test]
fn a_binary_has_the_reach_of_what_loads_it() {
    let front = linked_to("libkernels.so");
    for (code, expected) in [
        ("from ._native import run\n", Some("required")),
        ("try:\n    import acme._native\nexcept ImportError:\n    pass\n", Some("optional")),
        ("import torch\nif torch.version.hip is None:\n    from . import _native\n", None),
    ] {
        let files: Files =
            &[("acme/__init__.py", code.as_bytes()), ("acme/_native.so", &front), ("acme.libs/libkernels.so", &NVIDIA)];
        let expected = expected.map(|reach| format!("acme.libs/libkernels.so:1 cuda-binary blocker {reach}"));
        assert_eq!(graded(&wheel("acme", &[], files).report("a.whl")), Vec::from_iter(expected), "{code}");
    }
}

#[test]
fn a_sub_package_that_cannot_load_without_its_binary_requires_it() {
    let files: Files = &[
        ("acme/__init__.py", b"from . import version\n"),
        ("acme/version.py", b""),
        ("acme/torch/__init__.py", b"from acme.core.ops import run\n"),
        ("acme/core.so", &NVIDIA),
    ];
    let report = wheel("acme", &[], files).report("a.whl");
    assert_eq!(graded(&report), ["acme/core.so:1 cuda-binary blocker required"]);
    assert_eq!(report["findings"][0]["confidence"], "likely");
}

#[test]
fn builds_side_by_side_are_a_choice_unless_the_cuda_one_is_imported() {
    let older = for_amd("--offload-arch=gfx90a");
    let with_code = |code: &str| {
        let builds: Files =
            &[("acme/k_cuda124.so", &NVIDIA), ("acme/k_rocm57.so", &older), ("acme/k_rocm64.so", &MI300)];
        wheel("acme", &[], &[builds, &[("acme/__init__.py", code.as_bytes())]].concat())
    };
    assert_eq!(with_code("import ctypes\n").report("a.whl")["status"], "ready");
    assert_eq!(with_code("import ctypes\n").report("a.whl --target gfx1100")["status"], "needs-porting");
    assert_eq!(with_code("from . import k_cuda124\n").report("a.whl")["status"], "not-ready");
}

#[test]
fn shipped_sources_count_only_where_they_are_built_at_run_time() {
    let source =
        ("acme/k.cu", &b"__global__ void k() { asm(\"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32;\"); }\n"[..]);
    let builds = ("acme/__init__.py", &b"from torch.utils.cpp_extension import load\nload('k', ['k.cu'])\n"[..]);
    let library = ("acme/_native.so", &MI300[..]);
    let status = |files: Files| wheel("acme", &[], files).report("a.whl")["status"].clone();
    assert_eq!(status(&[IMPORTS, library, source]), "ready");
    assert_eq!(status(&[builds, library, source]), "not-ready");
    assert_eq!(status(&[("acme/__init__.py", b""), source]), "not-ready");
    assert_eq!(status(&[("acme/nvidia/k.cu", source.1), ("acme/amd/driver.py", b"")]), "ready");
}

#[test]
fn requirements_and_commands_come_from_the_metadata() {
    let requires =
        ["flash-attn", "tensorrt; extra == 'fast'", "pycuda; sys_platform == 'win32'", "acme-voxels", "acme[fast]"];
    let files: Files = &[
        ("acme/__init__.py", b"from . import core\n"),
        ("acme/core.py", b""),
        ("acme/cli.py", b"import tensorrt\n"),
        ("acme/requirements.txt", b"tensorrt\n"),
        ("a-1.0.dist-info/entry_points.txt", b"[console_scripts]\nacme = acme.cli:main\n"),
    ];
    let folder = wheel("acme", &requires, files);
    let report = folder.report("a.whl");
    let expected = [
        "a-1.0.dist-info/METADATA:3 cuda-package mechanical required",
        "a-1.0.dist-info/METADATA:4 cuda-package blocker optional",
        "acme/cli.py:1 cuda-package blocker required",
    ];
    assert_eq!(graded(&report), expected);
    assert_eq!(gaps(&report), ["dependency acme-voxels"]);
    assert!(folder.run("scan a.whl --exclude cli.py").out.contains("[fast]"));
}

#[test]
fn every_format_names_the_binary_and_keeps_its_name_inert() {
    let folder = wheel("acme", &[], &[("acme/<img src=x>\x1b[2J/libkernels.so", &NVIDIA)]);
    for format in ["text", "json", "html", "sarif", "markdown", "github"] {
        let run = folder.run(&format!("scan a.whl --format {format} --fail-on blocker"));
        assert!(
            run.code == 1 && run.out.contains("libkernels.so") && !run.out.contains('\x1b'),
            "{format}: {}",
            run.err
        );
        assert!(format != "html" || !run.out.contains("<img src=x>"));
    }
    folder.run("scan a.whl --format json -o old.json");
    assert_eq!(folder.run("scan a.whl --baseline old.json --fail-on blocker").code, 0);
}

#[test]
fn only_scan_takes_a_wheel_and_never_writes_over_it() {
    let folder = with_library(&PLAIN);
    for (command, cause) in [
        ("fix a.whl", "give the folder of its source"),
        ("verify a.whl", "give the folder of its source"),
        ("scan a.whl --since HEAD", "use --baseline"),
        ("scan a.whl -o a.whl", "it is an input"),
    ] {
        let run = folder.run(command);
        assert!(run.code == 2 && run.err.contains(cause), "{command}: {}", run.err);
    }
}
