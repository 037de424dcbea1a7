//! Runs the LLVM tools that `scripts/install-test-tools` installs.

use std::path::{Path, PathBuf};
use std::process::Command;

use rocready_isa::Target;

pub fn toolchain() -> PathBuf {
    let cached = || std::env::home_dir().unwrap().join(".cache/rocready/toolchain");
    let dir = std::env::var_os("ROCREADY_TOOLCHAIN").map_or_else(cached, PathBuf::from);
    assert!(dir.join("bin/hipcc").exists(), "{} has no compiler; run `scripts/install-test-tools`", dir.display());
    dir
}

pub fn llvm(tool: &str) -> Command {
    let dir = toolchain();
    let libraries = std::env::join_paths([dir.join("usr/lib/x86_64-linux-gnu"), dir.join("usr/lib/llvm-22/lib")]);
    let mut command = Command::new(dir.join("usr/lib/llvm-22/bin").join(tool));
    command.env("LD_LIBRARY_PATH", libraries.unwrap());
    command
}

pub fn stdout(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

pub fn wave_size(target: Target) -> u32 {
    if matches!(target, Target::Gfx1100 | Target::Gfx1201) { 32 } else { 64 }
}

/// A number from the environment, for a longer run than the usual one.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// The text and the dwords of a line of llvm-objdump's, such as `s_endpgm // 000000001604: BF810000`.
pub fn instruction_in(line: &str) -> Option<(&str, Vec<u32>)> {
    let (text, comment) = line.split_once("//")?;
    let words = comment.split_whitespace().skip(1).map_while(|word| u32::from_str_radix(word, 16).ok());
    Some((text.trim(), words.collect()))
}

/// What llvm-mc makes of the instruction at the start of each encoding.
pub fn disassemble_each(target: Target, encodings: &[[u32; 3]]) -> Vec<Option<String>> {
    const SEPARATOR: (u32, &str) = (0xbf80_1234, "s_nop 0x1234\n");
    // After an invalid instruction, llvm-mc skips to the closing bracket.
    let line = |words: &[u32]| format!("{:?}\n", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, encodings.iter().map(|words| line(words) + &line(&[SEPARATOR.0])).collect::<String>())
        .unwrap();
    let mut mc = llvm("llvm-mc");
    mc.args(["--disassemble", "--triple=amdgcn-amd-amdhsa", "--mcpu", target.name()]);
    let output = mc.arg(input.path()).output().unwrap();
    let first = |listing: &str| {
        Some(listing.lines().map(str::trim).find(|line| line.starts_with(char::is_alphabetic))?.to_owned())
    };
    let mut found: Vec<_> = String::from_utf8_lossy(&output.stdout).split(SEPARATOR.1).map(first).collect();
    found.pop();
    // Its exit status is 1 whenever an encoding is invalid.
    assert_eq!(found.len(), encodings.len(), "llvm-mc stopped at {:08x?}", encodings.get(found.len()));
    found
}

/// The text and dwords of each line that llvm-mc accepts.
pub fn assemble_each(target: Target, lines: &[String]) -> Vec<(String, Vec<u32>)> {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, lines.join("\n")).unwrap();
    let mut mc = llvm("llvm-mc");
    mc.args(["--show-encoding", "--triple=amdgcn-amd-amdhsa", "--mcpu", target.name()]);
    let output = mc.arg(input.path()).output().unwrap();
    assert!(output.status.code().is_some(), "llvm-mc crashed");
    let instruction = |line: &str| {
        let (text, bytes) = line.strip_suffix(']')?.split_once("; encoding: [0x")?;
        let bytes: Vec<u8> = bytes.split(",0x").map(|byte| u8::from_str_radix(byte, 16).ok()).collect::<Option<_>>()?;
        Some((text.trim().to_owned(), bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()))
    };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(instruction).collect()
}
