//! The table of overloads, held against the real headers of CUDA and HIP.

use std::fmt::Write;
use std::process::Command;

use rocready_knowledge::api::{Overload, Use, overloads};
use serde_json::Value;

use crate::ported::Ported;
use crate::toolchain::tool;

const CUDA_HEAD: &str = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n";
const HIP_HEAD: &str = "#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n";
const FIRST_LINE: usize = 3;

/// A kernel for each row, one to a line.
fn program<'r>(head: &str, rows: impl Iterator<Item = &'r Overload>) -> String {
    rows.enumerate().fold(head.to_owned(), |mut text, (index, Overload { of, example, .. })| {
        let kernel = format!("__global__ void k{index}(T* p, T v, long long n) {{ {example}; }}");
        writeln!(text, "template <class T> {kernel} void run{index}({of}* p) {{ k{index}<<<1, 1>>>(p, *p, 1); }}")
            .unwrap();
        text
    })
}

#[test]
fn cuda_takes_every_row_and_hip_none() {
    let folder = tempfile::tempdir().unwrap();
    let compile = |compiler: &str, arguments: &str, text: String| {
        std::fs::write(folder.path().join("a.cu"), text).unwrap();
        let mut command = Command::new(tool(compiler));
        let output =
            command.args(arguments.split(' ')).args(["-std=c++17", "-w", "a.cu"]).current_dir(&folder).output();
        String::from_utf8_lossy(&output.unwrap().stderr).into_owned()
    };
    assert_eq!(compile("bin/nvcc", "-arch=sm_90 -ptx", program(CUDA_HEAD, overloads().iter())), "");
    let for_hip = program(HIP_HEAD, overloads().iter()).replace("__nv_", "__hip_");
    let arguments = "--offload-arch=gfx942 --cuda-device-only -fsyntax-only -ferror-limit=0 -include hip/hip_runtime.h";
    let errors = compile("bin/hipcc", arguments, for_hip);
    for (line, row) in (FIRST_LINE..).zip(overloads()) {
        let is_about_it = |error: &str| error.starts_with(&format!("a.cu:{line}:")) && error.contains(" error: ");
        assert!(errors.lines().any(is_about_it), "{row:?}\n{errors}");
    }
}

#[test]
fn the_scan_finds_every_row() {
    let project = Ported::new(&[("README", "")]);
    project.write("a.cu", &program(CUDA_HEAD, overloads().iter()));
    let report: Value =
        serde_json::from_str(&project.rocready(&["scan", "--format", "json", "--rocm", "7.2"])).unwrap();
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "missing-overload");
    let mut lines: Vec<usize> = findings.map(|it| it["line"].as_u64().unwrap() as usize).collect();
    lines.sort_unstable();
    assert_eq!(lines, Vec::from_iter(FIRST_LINE..FIRST_LINE + overloads().len()));
}

#[test]
fn the_port_has_every_missing_function() {
    let calls = overloads().iter().filter(|row| matches!(row.used, Use::Call(_)));
    let ported = Ported::new(&[("a.cu", &program(CUDA_HEAD, calls))]);
    assert_eq!(ported.left(), [""; 0]);
    ported.build_for_amd("a.cu");
}
