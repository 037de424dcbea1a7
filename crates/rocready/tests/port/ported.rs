//! A scratch project after `fix`, and the compilers run on it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::toolchain::tool;

pub const HEADER: &str = "rocready_hip.h";

pub struct Ported(TempDir);

impl Ported {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::in_style("portable", files)
    }

    /// Also checks what holds for every port: each fixable finding goes, and a second run has nothing to do.
    pub fn in_style(style: &str, files: &[(&str, &str)]) -> Self {
        let ported = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| ported.write(path, text));
        ported.rocready(&["fix", "--apply", "--style", style]);
        assert_eq!(ported.rocready(&["fix", "--style", style]), "", "a second run changes more");
        let fixable: Vec<Value> = ported.faults().into_iter().filter(|finding| finding["fixable"] == true).collect();
        assert!(fixable.is_empty(), "{fixable:#?}");
        ported
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    pub fn rocready(&self, arguments: &[&str]) -> String {
        self.run(env!("CARGO_BIN_EXE_rocready").into(), arguments)
    }

    fn faults(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.rocready(&["scan", "--format", "json"])).unwrap();
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["verdict"] != "works").cloned().collect()
    }

    /// The rules that still find fault, each once.
    pub fn left(&self) -> Vec<String> {
        let mut rules: Vec<String> =
            self.faults().iter().map(|finding| finding["rule"].as_str().unwrap().into()).collect();
        rules.sort();
        rules.dedup();
        rules
    }

    /// The assembly for one GPU.
    pub fn assembly(&self, gfx: &str, path: &str) -> String {
        let target = format!("--offload-arch={gfx}");
        self.run(tool("bin/hipcc"), &[&target, "-std=c++17", "-O1", "-w", "--cuda-device-only", "-S", path, "-o", "-"])
    }

    pub fn build_for_amd(&self, path: &str) {
        self.run(tool("bin/hipcc"), &["--offload-arch=gfx942", "-std=c++17", "-O1", "-w", "-c", path, "-o", "amd.o"]);
    }

    pub fn ptx(&self, path: &str) -> String {
        self.run(tool("bin/nvcc"), &["-arch=sm_80", "-std=c++17", "-w", "-ptx", path, "-o", "out.ptx"]);
        self.read("out.ptx")
    }

    /// Builds a program for this machine's CPU, and returns what it prints.
    pub fn output_of(&self, compiler: PathBuf, arguments: &[&str]) -> String {
        self.run(compiler, &[arguments, &["-std=c++17", "-w", "-o", "program"]].concat());
        self.run(self.0.path().join("program"), &[])
    }

    fn run(&self, program: PathBuf, arguments: &[&str]) -> String {
        let output = Command::new(&program).args(arguments).current_dir(self.0.path()).output().unwrap();
        let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "{} {arguments:?} failed:\n{out}{errors}", program.display());
        out.into_owned()
    }
}
