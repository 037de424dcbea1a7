use std::path::PathBuf;

/// A file of the folder that `scripts/install-test-tools` fills.
pub fn tool(path: &str) -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/rocready/toolchain");
    let file = std::env::var_os("ROCREADY_TOOLCHAIN").map_or_else(default, PathBuf::from).join(path);
    assert!(file.exists(), "{} is missing; run `scripts/install-test-tools`", file.display());
    file
}
