//! Builds the mock's HSA library, which the program embeds: `cargo install` and wheels carry only programs.

use std::env;
use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The crates of this workspace that go into the library.
const CRATES: [&str; 4] = ["mock", "isa", "codeobj", "machine"];

fn main() -> Result<()> {
    println!("cargo::rustc-check-cfg=cfg(has_mock)");
    println!("cargo::rerun-if-changed=build.rs");
    // It is loaded into ROCm programs, which exist only for 64-bit Linux with the GNU C library.
    let needs = [("OS", "linux"), ("ENV", "gnu"), ("POINTER_WIDTH", "64")];
    if !needs.iter().all(|(key, value)| env::var(format!("CARGO_CFG_TARGET_{key}")).is_ok_and(|found| found == *value))
    {
        return Ok(());
    }
    for name in CRATES {
        println!("cargo::rerun-if-changed=../{name}/src");
        println!("cargo::rerun-if-changed=../{name}/Cargo.toml");
    }
    println!("cargo::rerun-if-changed=../mock/exports.map");
    println!("cargo::rerun-if-changed=../../Cargo.lock");

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let library = out.join("libhsa-runtime64.so.1");
    link(&compile(&out)?, &library)?;
    let mut hasher = DefaultHasher::new();
    hasher.write(&std::fs::read(&library)?);
    println!("cargo::rustc-env=MOCK_LIBRARY={}", library.display());
    println!("cargo::rustc-env=MOCK_LIBRARY_HASH={:016x}", hasher.finish());
    println!("cargo::rustc-cfg=has_mock");
    Ok(())
}

/// Always optimised, as the interpreter is of no use otherwise.
fn compile(out: &Path) -> Result<PathBuf> {
    let target = env::var("TARGET")?;
    // From `target/debug/build/rocready-HASH/out`. Debug builds, release builds and clippy then share one library.
    let shared =
        out.ancestors().nth(2).filter(|build| build.ends_with("build")).and_then(|build| build.ancestors().nth(2));
    let folder = shared.unwrap_or(out).join("mock-library");
    run(Command::new(env::var("CARGO")?)
        .args(["rustc", "--package", "rocready-mock", "--crate-type", "staticlib", "--release", "--locked"])
        .args(["--target", &target, "--target-dir"])
        .arg(&folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .env_remove("RUSTC_WORKSPACE_WRAPPER"))?;
    Ok(folder.join(target).join("release/librocready_mock.a"))
}

/// rustc cannot give a `cdylib`'s symbols a version, and clients ask for one.
fn link(archive: &Path, library: &Path) -> Result<()> {
    run(Command::new(env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into()))
        .args(["-shared", "-Wl,-soname,libhsa-runtime64.so.1", "-Wl,--version-script=../mock/exports.map"])
        .args(["-Wl,--gc-sections,--strip-debug,-z,nodelete", "-Wl,--whole-archive"])
        .arg(archive)
        .args(["-Wl,--no-whole-archive", "-lgcc_s", "-lpthread", "-ldl", "-lm", "-o"])
        .arg(library))
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
