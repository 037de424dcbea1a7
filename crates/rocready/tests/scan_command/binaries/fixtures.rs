//! Libraries from real compilers, and wheels that hold them.

use std::io::{Cursor, Write};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use zip::write::SimpleFileOptions;

use super::toolchain::tool;
use crate::project::Project;

/// Without HIP's headers, which take seconds to compile.
const HIP_KERNEL: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
__attribute__((global)) void scale(float* v) { v[0] *= 2; }
"#;
pub const KERNEL: &str = "__global__ void scale(float* v) { v[0] *= 2; }\n";

pub static NVIDIA: LazyLock<Vec<u8>> =
    LazyLock::new(|| build("nvcc -Xcompiler -fPIC -c k.cu -o k.o && cc -shared k.o -o out"));
pub static MI300: LazyLock<Vec<u8>> = LazyLock::new(|| for_amd("--offload-arch=gfx942"));
pub static PLAIN: LazyLock<Vec<u8>> = LazyLock::new(|| build("cc -shared -fPIC c.c -o out"));

pub type Files<'a> = &'a [(&'a str, &'a [u8])];

pub fn shell(folder: &Project, script: &str) {
    let path = format!("{}:{}", tool("bin").display(), std::env::var("PATH").unwrap());
    let ran = Command::new("sh").args(["-ec", script]).current_dir(folder.path("")).env("PATH", path).output().unwrap();
    assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
}

/// The file `out` that a script makes.
pub fn build(script: &str) -> Vec<u8> {
    let folder = Project::with(&[("k.cu", KERNEL), ("k.hip", HIP_KERNEL), ("c.c", "int one(void) { return 1; }\n")]);
    shell(&folder, script);
    std::fs::read(folder.path("out")).unwrap()
}

pub fn for_amd(flags: &str) -> Vec<u8> {
    build(&format!("hipcc -nogpuinc -nogpulib -fPIC -c k.hip -o k.o {flags} && cc -shared k.o -o out"))
}

/// A library with no GPU code that needs another.
pub fn linked_to(name: &str) -> Vec<u8> {
    build(&format!(
        "cc -shared -fPIC c.c -Wl,-soname,{name} -o l.so && cc -shared -fPIC c.c -Wl,--no-as-needed l.so -o out"
    ))
}

pub fn archive(files: Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// `requires` are the values of its `Requires-Dist` lines, the first of which is line 3.
pub fn metadata(name: &str, requires: &[&str]) -> String {
    requires.iter().fold(format!("Name: {name}\nVersion: 1.0\n"), |text, it| text + "Requires-Dist: " + it + "\n")
}

/// A folder that holds `a.whl`.
pub fn wheel(name: &str, requires: &[&str], files: Files) -> Project {
    let (folder, metadata) = (Project::with(&[]), metadata(name, requires));
    folder.write("a.whl", archive(&[files, &[("a-1.0.dist-info/METADATA", metadata.as_bytes())]].concat()));
    folder
}

/// Each fault as `path:line rule verdict reach`.
pub fn graded(report: &Value) -> Vec<String> {
    let faults = report["findings"].as_array().unwrap().iter().filter(|finding| finding["verdict"] != "works");
    let words = |it: &Value| format!("{}:{} {} {} {}", it["path"], it["line"], it["rule"], it["verdict"], it["reach"]);
    faults.map(|finding| words(finding).replace('"', "")).collect()
}

/// Each gap as `kind subject`.
pub fn gaps(report: &Value) -> Vec<String> {
    let all = report["gaps"].as_array().unwrap().iter();
    all.map(|gap| format!("{} {}", gap["kind"], gap["subject"]).replace('"', "")).collect()
}
