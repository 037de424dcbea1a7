//! Builds the programs in `programs/`. What is built is kept between runs, as compiling is most of the tests' time.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::toolchain::tool;

pub const ALL_GPUS: [&str; 5] = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];
const BOTH_GPUS: [&str; 2] = ["--offload-arch=gfx942", "--offload-arch=gfx1100"];

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mock/programs").join(name)
}

pub fn build(compiler: &Path, input: &Path, flags: &[&str]) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (compiler, input, flags, [input, &source("check.h"), compiler].map(|file| fs::read(file).ok())).hash(&mut hasher);
    let suffix = if flags.contains(&"-c") { ".o" } else { "" };
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mock-{:016x}{suffix}", hasher.finish()));
    let lock = File::create(output.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !output.exists() {
        let draft = output.with_extension("draft");
        let done = Command::new(compiler).arg("-w").arg(input).args(flags).arg("-o").arg(&draft).output().unwrap();
        assert!(done.status.success(), "{}: {}", input.display(), String::from_utf8_lossy(&done.stderr));
        fs::rename(draft, &output).unwrap();
    }
    output
}

/// For gfx942 and gfx1100, linked by `hipcc` (HIP 7.2) or `hipcc-6.3`.
pub fn hip_with(linker: &str, name: &str) -> PathBuf {
    let flags = ["-c", "-gline-tables-only", BOTH_GPUS[0], BOTH_GPUS[1]];
    let object = build(&tool("bin/hipcc"), &source(&format!("{name}.hip")), &flags);
    build(&tool(&format!("bin/{linker}")), &object, &[])
}

pub fn hip(name: &str) -> PathBuf {
    hip_with("hipcc-6.3", name)
}

/// For every GPU that the mock can be.
pub fn for_all_gpus(name: &str) -> PathBuf {
    let gpus = ALL_GPUS.map(|gfx| format!("--offload-arch={gfx}"));
    let flags: Vec<&str> = gpus.iter().map(String::as_str).chain(["-gline-tables-only"]).collect();
    build(&tool("bin/hipcc"), &source(&format!("{name}.hip")), &flags)
}

pub fn ported(file: &Path) -> PathBuf {
    build(&tool("bin/hipcc"), file, &BOTH_GPUS)
}

/// The first block of docs/mock.md in this language, so that the examples are tested as they are printed.
pub fn from_the_manual(language: &str, file: &str) -> PathBuf {
    let manual = include_str!("../../../../docs/mock.md").replace("\r\n", "\n");
    let block = manual.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```")).unwrap().0;
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    let mut draft = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::io::Write::write_all(&mut draft, block.as_bytes()).unwrap();
    draft.persist(&path).unwrap();
    path
}

/// The manual's OpenMP program, for gfx90a.
pub fn openmp() -> PathBuf {
    build(&tool("bin/ompcc"), &from_the_manual("c", "twice.c"), &["--offload-arch=gfx90a"])
}

pub fn code_object(gfx: &str) -> PathBuf {
    let flags = ["-O2", "--target=amdgcn-amd-amdhsa", "-nogpulib", &format!("-mcpu={gfx}")];
    build(&tool("bin/clang++"), &source("kernel.cpp"), &flags)
}

/// A C program that uses a library and the headers in `include`.
pub fn client(name: &str, include: &str, library: &str) -> PathBuf {
    let (include, library) = (tool(include), tool(library));
    let rpath = format!("-Wl,--allow-shlib-undefined,-rpath,{}", library.parent().unwrap().display());
    let flags = ["-I", include.to_str().unwrap(), library.to_str().unwrap(), &rpath];
    build(Path::new("cc"), &source(name), &flags)
}

pub fn hsa() -> PathBuf {
    client("hsa.c", "usr/include", "usr/lib/x86_64-linux-gnu/libhsa-runtime64.so")
}
