//! After `fix`, device functions give CUDA's values on the mock.

mod definitions;
mod documented;
mod half;

use std::path::Path;
use std::process::Command;

use crate::toolchain::tool;

const HARNESS: &str = include_str!("../programs/values.h");

fn build(folder: &Path, compiler: &str, arguments: &str) {
    let built = Command::new(tool(compiler)).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
}

fn reference_output(folder: &Path) -> String {
    String::from_utf8(Command::new(folder.join("reference")).output().unwrap().stdout).unwrap()
}
