//! Binaries from the real compilers of `scripts/install-test-tools`.

use std::fs;

use crate::machine::Machine;
use crate::toolchain;

const NONE: [&str; 0] = [];
/// Without HIP's headers, which take seconds to compile. With no optimisation, every kernel asks for hostcall.
const KERNEL: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
__attribute__((global)) void scale(float* v) { v[0] *= 2; }
extern "C" __attribute__((global)) void __omp_offloading_main() {}
"#;

fn tool(machine: &Machine, name: &str, arguments: &str) {
    let program = toolchain::tool(&format!("bin/{name}"));
    let output = machine.command(program).args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn compile(machine: &Machine, flags: &str) {
    machine.write("a.hip", KERNEL);
    tool(machine, "hipcc", &format!("-nogpuinc -nogpulib -fPIC -c a.hip {flags}"));
}

fn system(machine: &Machine, line: &str) {
    assert!(machine.command("sh").args(["-c", line]).status().unwrap().success(), "{line}");
}

#[test]
fn knows_whether_a_file_has_code_for_this_gpu() {
    let machine = Machine::with(&[(110501, 1)]);
    for (flags, has_code) in [
        ("--offload-arch=gfx90a,gfx1151", true),
        ("--offload-arch=gfx1100 --offload-compress", false),
        ("--offload-arch=gfx11-generic --offload-compress", true),
        ("--offload-arch=gfx1151 --offload-device-only --no-gpu-bundle-output", true),
        ("--offload-arch=gfx1150 --offload-device-only --no-gpu-bundle-output", false),
        ("--offload-arch=gfx1151 -fgpu-rdc --no-offload-new-driver", true),
        ("--offload-arch=gfx1151,gfx942 -fgpu-rdc --offload-new-driver", true),
        ("--offload-arch=gfx942 -fgpu-rdc --offload-new-driver", false),
    ] {
        compile(&machine, &format!("{flags} -o a.o"));
        machine.report("a.o --root root").has("binary-arch", if has_code { "ok" } else { "critical" }, &["gfx1151"]);
    }
    machine.write("a.cu", "__global__ void f() {}");
    tool(&machine, "nvcc", "-c a.cu -o cuda.o");
    machine.report("cuda.o --root root").has("binary-arch", "critical", &["NVIDIA"]);
    machine.report("/bin/true --root root").has("binary-arch", "info", &["No GPU code"]);
}

#[test]
fn names_the_kernels_that_need_atomics_also_against_a_saved_machine() {
    let machine = Machine::with(&[(100300, 13)]);
    compile(&machine, "--offload-arch=gfx1030 -O0 --offload-compress -o debug.o");
    compile(&machine, "--offload-arch=gfx1030 -O2 -o release.o");
    system(&machine, "ar rc lib.a a.hip debug.o");
    machine.report("release.o --root root --save saved").has("binary-hostcall", "ok", &[]);
    machine.report("lib.a --snapshot saved").has(
        "binary-hostcall",
        "critical",
        &["1 kernel needs", "lib.a: scale(float*)"],
    );
    let healthy = Machine::with(&[(100300, 1)]);
    assert_eq!(healthy.report(&format!("{} --root root", machine.path("debug.o").display())).alarms(""), NONE);

    machine.write("rtc.c", "void hiprtcCompileProgram(void); void plan(void) { hiprtcCompileProgram(); }");
    system(&machine, "cc -shared -fPIC rtc.c -o rtc.so");
    machine.report("rtc.so --root root").has("binary-hostcall", "unknown", &["rtc.so calls hipRTC"]);
}

#[test]
fn reads_a_package_past_its_bad_files() {
    let machine = Machine::with(&[(90402, 1)]);
    machine.write("package/__init__.py", "");
    for (gpu, name) in [("gfx942", "a"), ("gfx950", "b")] {
        compile(&machine, &format!("--offload-arch={gpu} --offload-device-only -o package/{name}.hsaco"));
        compile(&machine, &format!("--offload-arch={gpu} -o {name}.o"));
    }
    machine.write("package/cut.so", &fs::read(machine.path("a.o")).unwrap()[..2000]);
    machine.link("package/loop", ".");
    machine.link("package/same.hsaco", "a.hsaco");
    let report = machine.report("package --root root");
    assert_eq!((report.alarms(""), report.0["binaries"].as_array().unwrap().len()), (vec![], 3));
    report.has("binary-unread", "unknown", &["package/cut.so", "cut short"]);
    system(&machine, "cp b.o package/_C.so && ar rc both.a a.o b.o");
    machine.report("package --root root").has("binary-arch", "warning", &["package/_C.so has no code for gfx942"]);
    machine.report("both.a --root root").has("binary-arch", "warning", &["from 1 of its 2 GPU sources"]);
}

#[test]
fn a_named_file_that_cannot_be_read_is_refused() {
    let machine = Machine::with(&[(90402, 1)]);
    compile(&machine, "--offload-arch=gfx942 -o a.o");
    system(&machine, "ar rc whole.a a.o && head -c 3000 whole.a >cut.a && head -c 3000 a.o >cut.o");
    machine.write("bomb", [&b"CCOB\x01\0\x01\0"[..], &u32::MAX.to_le_bytes(), &[0; 64]].concat());
    machine.write("a.whl", "PK\x03\x04");
    machine.write("empty", "");
    for (file, cause) in [
        ("cut.o", "cut short"),
        ("cut.a", "its archive is damaged"),
        ("bomb", "would expand to 4095 MiB"),
        ("a.whl", "unpack it"),
        ("empty", "it is empty"),
        ("gone", "cannot read gone: No such file"),
        ("/dev/zero", "neither a plain file nor a folder"),
    ] {
        machine.refuses(&format!("{file} --root root"), cause);
    }
}
