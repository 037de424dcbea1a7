use std::path::PathBuf;

/// A file of the folder that `scripts/install-toolchain` and `scripts/install-mock-clients` fill.
pub fn tool(path: &str) -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/rocready/toolchain");
    let file = std::env::var_os("ROCREADY_TOOLCHAIN").map_or_else(default, PathBuf::from).join(path);
    assert!(file.exists(), "{} is missing; run `scripts/install-mock-clients --all`", file.display());
    file
}
