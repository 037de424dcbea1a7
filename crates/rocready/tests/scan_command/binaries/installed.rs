use serde_json::Value;

use super::fixtures::*;
use crate::project::Project;

const NONE: [&str; 0] = [];

/// A project in `app`, and a virtual environment beside it.
struct Setup {
    folder: Project,
    site: String,
}

impl Setup {
    fn new(app: &[(&str, &str)]) -> Self {
        let folder = Project::with(&[]);
        app.iter().for_each(|(path, text)| folder.write(&format!("app/{path}"), text));
        shell(&folder, "python3 -m venv --without-pip venv; printf %s venv/lib/python3*/site-packages > site");
        Self { site: std::fs::read_to_string(folder.path("site")).unwrap(), folder }
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.folder.write(&format!("{}/{path}", self.site), bytes);
    }

    fn install(&self, name: &str, requires: &[&str], files: Files) {
        files.iter().for_each(|(path, bytes)| self.write(path, bytes));
        self.write(&format!("{name}-1.0.dist-info/METADATA"), metadata(name, requires));
        let record: String = files.iter().flat_map(|(path, _)| [path, ",,\n"]).collect();
        self.write(&format!("{name}-1.0.dist-info/RECORD"), record);
    }

    fn install_editable(&self, name: &str, source: &str) {
        let source = self.folder.path(source).display().to_string();
        self.install(name, &[], &[(&format!("{name}.pth"), source.as_bytes())]);
        let origin = serde_json::json!({"url": format!("file://{source}"), "dir_info": {"editable": true}});
        self.write(&format!("{name}-1.0.dist-info/direct_url.json"), origin.to_string());
    }

    fn report(&self, flags: &str) -> Value {
        self.folder.report(&format!("app --python venv/bin/python {flags}"))
    }
}

#[test]
fn evidence_answers_for_unknown_packages() {
    let code = "import plain, tuned, absent, sources\ndef f():\n    from fast.ops import run\n";
    let setup = Setup::new(&[("main.py", code), ("requirements.txt", "acme-plain\n")]);
    setup.install("acme-plain", &[], &[("plain/__init__.py", b""), ("plain/c.so", &PLAIN)]);
    setup.install("acme-tuned", &[], &[("tuned.abi3.so", &MI300)]);
    setup.install("acme-fast", &[], &[("fast/ops.so", &NVIDIA)]);
    setup.install("acme-sources", &[], &[("sources/__init__.py", b""), ("sources/k.cu", KERNEL.as_bytes())]);
    setup.install("acme-unused", &[], &[("unused.so", &NVIDIA)]);

    assert_eq!(gaps(&setup.folder.report("app")).len(), 6);
    let report = setup.report("");
    assert_eq!(graded(&report), ["main.py:3 cuda-binary blocker optional"]);
    assert_eq!(gaps(&report), ["dependency absent", "dependency sources"]);
    assert_eq!(graded(&setup.report("--target gfx1100"))[0], "main.py:1 binary-arch mechanical required");
    assert_eq!(graded(&setup.folder.report("app/main.py --python venv/bin/python")), graded(&report));
}

#[test]
fn requirements_are_followed_by_their_markers_and_extras() {
    let setup = Setup::new(&[("requirements.txt", "acme-front\n")]);
    let requires = ["acme-front", "acme-middle; extra == 'all'", "acme-back; python_version < '3'"];
    setup.install("acme-front", &requires, &[("front.py", b"")]);
    setup.install("acme-middle", &["Acme_Back>=1", "acme-lost"], &[("middle.py", b"")]);
    setup.install("acme-back", &[], &[("back.so", &NVIDIA)]);
    assert_eq!(setup.report("")["status"], "ready");

    setup.folder.write("app/requirements.txt", "acme-front[all]\n");
    let report = setup.report("");
    assert_eq!(graded(&report), ["requirements.txt:1 cuda-binary blocker required"]);
    assert!(report["findings"][0]["message"].as_str().unwrap().ends_with("It comes with acme-front > acme-middle."));
    assert_eq!(gaps(&report), ["dependency acme-lost"]);
}

#[test]
fn a_cuda_build_of_a_portable_package_is_one_mechanical_finding() {
    let setup = Setup::new(&[("a.py", "import torch\nimport jax\nimport cupy\n"), ("b.py", "import torch\n")]);
    setup.install("torch", &["nvidia-new-cu12", "triton"], &[("torch/__init__.py", b""), ("torch/lib/k.so", &NVIDIA)]);
    setup.install("nvidia-new-cu12", &[], &[("nvidia/new/libnew.so.12", &NVIDIA)]);
    setup.install(
        "triton",
        &[],
        &[("triton/backends/nvidia/lib/k.so", &NVIDIA), ("triton/backends/amd/driver.py", b"")],
    );
    setup.install("jax", &[], &[("jax/__init__.py", b"")]);
    setup.install("jax-cuda12-pjrt", &[], &[("jax_plugins/xla_cuda12/plugin.so", &NVIDIA)]);
    setup.install("cupy-cuda12x", &[], &[("cupy/__init__.py", b""), ("cupy/k.so", &NVIDIA)]);
    let expected = [
        "a.py:1 cuda-binary mechanical required",
        "a.py:2 cuda-binary mechanical required",
        "a.py:3 cuda-package mechanical required",
    ];
    assert_eq!(graded(&setup.report("")), expected);
}

#[test]
fn an_installed_rocm_build_settles_the_tables_finding() {
    let setup = Setup::new(&[("main.py", "import flash_attn\n")]);
    setup.install("flash_attn", &[], &[("flash_attn/__init__.py", b""), ("flash_attn_2_cuda.so", &MI300)]);
    assert_eq!(setup.folder.report("app")["status"], "needs-porting");
    assert_eq!(graded(&setup.report("")), NONE);
    assert_eq!(setup.report("--target gfx90a")["status"], "needs-porting");
}

#[test]
fn editable_installs_are_followed_and_the_projects_own_is_not_judged() {
    let setup = Setup::new(&[("main.py", "import mine\nimport theirs\n")]);
    setup.folder.write("app/build/mine.so", &*NVIDIA);
    setup.folder.write("other/src/theirs/k.so", &*NVIDIA);
    setup.install_editable("mine", "app");
    setup.install_editable("theirs", "other");
    assert_eq!(graded(&setup.report("")), ["main.py:2 cuda-binary blocker required"]);
}

#[test]
fn a_damaged_library_of_a_needed_package_is_a_gap() {
    let setup = Setup::new(&[("main.py", "import broken\n")]);
    setup.install("broken", &[], &[("broken.so", &MI300[..100])]);
    let report = setup.report("");
    assert_eq!((report["status"].as_str(), gaps(&report)), (Some("unknown"), vec!["unread broken.so".to_owned()]));
}

#[test]
fn nothing_of_the_environment_or_the_project_runs() {
    let setup = Setup::new(&[("main.py", "import acme\n")]);
    let mark = setup.folder.path("ran");
    let code = format!("import os; open({mark:?}, 'w')\n");
    setup.install("acme", &[], &[("acme.py", code.as_bytes())]);
    ["start.pth", "sitecustomize.py"].iter().for_each(|file| setup.write(file, &code));
    ["json.py", "app/json.py"].iter().for_each(|file| setup.folder.write(file, &code));
    assert_eq!(gaps(&setup.report("")), NONE);
    assert!(!mark.exists());
    shell(&setup.folder, "venv/bin/python -c pass");
    assert!(mark.exists());
}

#[test]
fn only_a_flag_names_the_interpreter_and_it_must_be_one() {
    let folder = Project::with(&[("main.py", "")]);
    for (python, cause) in [("no-such-python", "no such program"), ("false", "it failed"), ("true", "does not answer")]
    {
        let run = folder.run(&format!("scan --python {python}"));
        assert!(run.code == 2 && run.err.contains(cause), "{python}: {}", run.err);
    }
    folder.write("rocready.toml", "python = 'python3'\n");
    assert_eq!(folder.run("scan").code, 2);
}
