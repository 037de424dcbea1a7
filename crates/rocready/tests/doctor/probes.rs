//! The probes of the GPU, against stand-ins for a ROCm build of PyTorch and for AITER, which need an AMD GPU.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::machine::Machine;

const PROBES: [&str; 5] = ["torch-gpu", "rocblas-start", "hipblaslt-start", "fp8-flash-attention", "aiter-gemm-start"];

fn with_stand_ins(faults: &str) -> Machine {
    let mut machine = Machine::with(&[(90402, 1)]);
    let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/doctor/stand_in");
    assert!(machine.command("cp").arg("-r").arg(stand_in).arg("site").status().unwrap().success());
    for file in [
        "aiter/jit/module_aiter_core.so",
        "aiter_meta/hsa/gfx942/i8gemm/a.co",
        "triton/__init__.py",
        "triton/backends/amd/compiler.py",
    ] {
        machine.write(&format!("site/{file}"), if file.ends_with(".py") { "" } else { "\x7fELF" });
    }
    machine.write("site/triton_rocm-3.5.1.dist-info/METADATA", "");
    [("PYTHONPATH", "@/site"), ("FAULTS", faults), ("HUNG", "@/hung")]
        .iter()
        .for_each(|(name, value)| machine.set(name, value));
    machine
}

fn wait_until(what: &str, is_done: impl Fn() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(50));
    assert!((0..1200).any(|_| is_done() || (pause(), false).1), "{what}");
}

fn wait_for_the_end_of_the_hung(machine: &Machine) {
    let status = format!("/proc/{}/status", fs::read_to_string(machine.path("hung")).unwrap());
    wait_until("the probe lives on", || fs::read_to_string(&status).map_or(true, |status| status.contains("zombie")));
}

#[test]
fn a_working_gpu_passes_every_probe() {
    let machine = with_stand_ins("");
    let report = machine.report("--root root --python python3");
    assert_eq!(report.alarms(""), [""; 0]);
    PROBES.iter().chain(&["torch-arch", "triton", "aiter-gemm-kernels"]).for_each(|id| report.has(id, "ok", &[]));
    machine.report("--root root --python python3 --no-probes").has("torch-gpu", "unknown", &["--no-probes"]);
    assert!(!machine.path("site/torch/__pycache__").exists());
}

#[test]
fn a_crash_an_error_a_wrong_answer_and_a_hang_are_each_a_finding() {
    let machine = with_stand_ins("cublas=abort cublaslt=raise attention=wrong gemm=hang");
    let report = machine.report("--root root --python python3 --timeout 10");
    report.has("rocblas-start", "critical", &["crashes", "SIGABRT; rocBLAS error: Cannot read"]);
    report.has("hipblaslt-start", "critical", &["HIPBLAS_STATUS_NOT_INITIALIZED", "TORCH_BLAS_PREFER_HIPBLASLT=0"]);
    report.has("fp8-flash-attention", "warning", &["off by 7"]);
    report.has("aiter-gemm-start", "warning", &["hangs", "stopped after 10 s"]);
    wait_for_the_end_of_the_hung(&machine);
    with_stand_ins("import=abort").report("--root root --python python3").has("torch-import", "critical", &["SIGABRT"]);
}

#[test]
fn killing_doctor_leaves_no_process_and_no_file() {
    let mut machine = with_stand_ins("import=hang");
    fs::create_dir(machine.path("tmp")).unwrap();
    machine.set("TMPDIR", "@/tmp");
    let mut doctor = machine.command(env!("CARGO_BIN_EXE_rocready")).arg("doctor").spawn().unwrap();
    wait_until("no probe started", || fs::read(machine.path("hung")).is_ok_and(|id| !id.is_empty()));
    doctor.kill().and_then(|()| doctor.wait()).unwrap();
    wait_for_the_end_of_the_hung(&machine);
    wait_until("files are left", || fs::read_dir(machine.path("tmp")).unwrap().count() == 0);
}

#[test]
fn aiter_is_held_against_its_callers_and_never_made_to_compile() {
    let mut machine = with_stand_ins("");
    machine.set("NOT_COMPILED", "1");
    machine.write("site/aiter_meta/hsa/gfx942/i8gemm/a.co", "version https://git-lfs.github.com/spec/v1");
    let calls = "import aiter as a\nfrom aiter.ops import flash_attn_fp8_pertensor_func as attend\n\
                 attend(1, 2, 3)\nattend(*all, window=1)\na.gemm_a8w8_ASM(1, 2, 3, 4, 5, 6)\n\
                 attend(1, 2, 3, **scales)\na.gemm_a8w8_ASM(1, 2, 3, 4, bias=5)\n\
                 try: attend()\nexcept TypeError: pass\n";
    machine.write("site/vllm/__init__.py", calls);
    let report = machine.report("--root root --python python3");
    let faults =
        ["3 of 5 calls", "vllm/__init__.py:3", "needs the argument q_descale", "no argument window", "is given 6"];
    report.has("aiter-signatures", "warning", &faults);
    report.has("aiter-gemm-kernels", "warning", &["gfx942"]);
    report.has("aiter-gemm-start", "unknown", &["would have to compile"]);
}

#[test]
fn reads_the_libraries_that_come_with_pytorch() {
    let machine = with_stand_ins("");
    for file in ["librocblas.so", "rocblas/library/TensileLibrary_lazy_gfx942.dat", "libhipblaslt.so"] {
        machine.write(&format!("site/torch/lib/{file}"), "");
    }
    machine.write("site/flash_attn-2.8.3.dist-info/METADATA", "");
    machine.write("site/flash_attn_2_cuda.so", "\x7fELF\0libcudart.so.12\0");
    let report = machine.report("--root root --python python3 --no-probes");
    assert_eq!(report.alarms(""), ["warning flash-attn", "warning hipblaslt-kernels"]);
    report.has("rocblas-kernels", "ok", &["PyTorch's copy has gfx942"]);
}

#[test]
fn the_profiler_works_only_if_it_records_a_kernel() {
    let mut machine = with_stand_ins("");
    let profiler = r#"out=$2
        while [ "$1" != -- ]; do shift; done; shift; "$@"
        [ -z "$RECORDS" ] || { mkdir "$out"; echo >"$out/probe_kernel_trace.csv"; }"#;
    machine.write("bin/rocprofv3.sh", format!("#!/bin/sh\n{profiler}\n"));
    // Copied by another process, since a file that this one had open may still be open in a child of another test.
    assert!(machine.command("install").args(["bin/rocprofv3.sh", "bin/rocprofv3"]).status().unwrap().success());
    machine.set("PATH", "@/bin:/usr/bin:/bin");
    machine.report("").has("rocprofv3", "warning", &["recorded none"]);
    machine.set("RECORDS", "1");
    machine.report("").has("rocprofv3", "ok", &[]);
}
