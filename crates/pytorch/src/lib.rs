//! The Python and C++ that give a CPU build of PyTorch a "cuda" device on the mock GPU. See docs/pytorch.md.
//!
//! They run in the user's Python, so the program carries them as text. The C++ is compiled there, against the PyTorch at hand.

use std::path::Path;
use std::{fs, io};

macro_rules! embedded {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../python/", $path))),)*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "rocready_mock/__init__.py",
    "rocready_mock/backend.py",
    "rocready_mock/bindings.py",
    "rocready_mock/build.py",
    "rocready_mock/comm.py",
    "rocready_mock/compilers.py",
    "rocready_mock/device/aliases.h",
    "rocready_mock/device/device.h",
    "rocready_mock/device/hooks.cpp",
    "rocready_mock/device/memory.cpp",
    "rocready_mock/device/operators.cpp",
    "rocready_mock/device/runtime.cpp",
    "rocready_mock/extensions.py",
    "rocready_mock/headers.py",
    "rocready_mock/installation.py",
    "rocready_mock/kernels.py",
    "rocready_mock/lines.py",
    "rocready_mock/operators.py",
    "rocready_mock/pytest_plugin.py",
    "rocready_mock/run.py",
    "rocready_mock/streams.py",
    "rocready_mock/tensor_types.py",
];

/// Writes the package `rocready_mock` into a folder.
pub fn write_package(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join("rocready_mock/device"))?;
    FILES.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
}

/// Also writes the module through which a Python with this folder on its path starts the package.
pub fn write_for_start(folder: &Path) -> io::Result<()> {
    write_package(folder)?;
    fs::write(folder.join("sitecustomize.py"), include_str!("../python/sitecustomize.py"))
}
