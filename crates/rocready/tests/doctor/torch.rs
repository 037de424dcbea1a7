//! With the real CPU build of PyTorch from `scripts/install-test-tools`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::machine::Machine;

fn python() -> PathBuf {
    crate::toolchain::tool("mock/torch-2.13/bin/python")
}

fn output_of(machine: &Machine, python: &Path, program: &str) -> String {
    let output = machine.command(python).args(["-B", "-c", program]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn a_stock_install_raises_no_alarm_and_nothing_is_left_behind() {
    let mut machine = Machine::with(&[]);
    for (name, folder) in [("HOME", "home"), ("TMPDIR", "tmp")] {
        fs::create_dir(machine.path(folder)).unwrap();
        machine.set(name, &format!("@/{folder}"));
    }
    // The working folder is not on the interpreter's path.
    machine.write("torch/__init__.py", "raise SystemExit('the project was run')");
    let report = machine.report(&format!("--root root --python {}", python().display()));
    assert_eq!(report.alarms(""), [""; 0]);
    let settings = report.0["checks"].as_array().unwrap().iter().filter(|check| check["area"] == "settings");
    assert_eq!(settings.filter(|check| check["severity"] == "ok").count(), 12);
    report.has("torch-build", "info", &["CPU build"]);
    assert_eq!(["home", "tmp"].map(|folder| fs::read_dir(machine.path(folder)).unwrap().count()), [0, 0]);
}

/// An environment that has the real PyTorch through links, but for an edited copy of one file. Gives its site folder.
fn edited_environment(machine: &Machine) -> String {
    let real = PathBuf::from(output_of(machine, &python(), "import site; print(site.getsitepackages()[0])"));
    output_of(machine, &python(), "import venv; venv.create('venv', symlinks=True)");
    let site = output_of(machine, &machine.path("venv/bin/python"), "import site; print(site.getsitepackages()[0])");
    for (folder, own) in [("", "torch"), ("torch", "_inductor"), ("torch/_inductor", "config.py")] {
        for entry in
            fs::read_dir(real.join(folder)).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != own)
        {
            machine.link(&format!("{site}/{folder}/{}", entry.file_name().display()), entry.path());
        }
    }
    let config = fs::read_to_string(real.join("torch/_inductor/config.py")).unwrap();
    machine.write(
        &format!("{site}/torch/_inductor/config.py"),
        config.replace("\nmax_autotune = ", "\nmax_autotune = True or "),
    );
    site
}

#[test]
fn each_override_is_traced_to_its_origin_and_the_fix_undoes_it() {
    let mut machine = Machine::with(&[(90402, 1)]);
    let site = edited_environment(&machine);
    machine.write(&format!("{site}/image.pth"), "import image_defaults\n");
    machine
        .write(&format!("{site}/image_defaults.py"), "import os\nos.environ['TORCHINDUCTOR_MEMORY_PLANNING'] = '1'\n");
    let customize = "import torch._dynamo.config as c, torch\nprint('noise')\nc.cache_size_limit = \
         2\ntorch.backends.cudnn.benchmark = True\n";
    machine.write(&format!("{site}/sitecustomize.py"), customize);
    machine.set("TORCHINDUCTOR_CUDAGRAPHS", "1");
    machine.set("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", "1");
    machine.set("TORCHINDUCTOR_MAX_AUTOTUNE_GEMM", "true");

    let report = machine.report("--root root --python venv --save saved");
    report.has("inductor-max-autotune", "warning", &["edited after it was installed", "_inductor/config.py:"]);
    report.has("inductor-memory-planning", "warning", &["image.pth imports", "image_defaults.py:2"]);
    report.has("dynamo-recompile-limit", "warning", &["sitecustomize.py:3"]);
    report.has("cudnn-benchmark", "warning", &["sitecustomize.py:4"]);
    report.has("inductor-cudagraphs", "warning", &["variable TORCHINDUCTOR_CUDAGRAPHS=1"]);
    report.has("tf32", "warning", &["variable TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1"]);
    report.has("inductor-max-autotune-gemm", "ok", &[]);
    report.has("torchinductor-variables", "warning", &["only 1 turns it on"]);
    report.has("torch-build", "critical", &["+rocm10.2.0"]);

    let fix = machine.run("--snapshot saved --emit-fix python --profile conservative").out;
    let shown = "c = torch._inductor.config\nprint(c.max_autotune, c.memory_planning, c.triton.cudagraphs, \
                 c.triton.cudagraph_trees, c.max_autotune_gemm_backends, torch._dynamo.config.cache_size_limit, \
                 torch.backends.cudnn.benchmark)";
    let values = output_of(&machine, &machine.path("venv/bin/python"), &format!("{fix}{shown}"));
    assert_eq!(values, "noise\nFalse False False False ATEN 128 False");
}
