//! The inputs of the benchmark.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files::files_below;
use crate::process;

/// The folder of a corpus, which is fetched on first use.
pub fn fetch(cache: &Path, name: &str) -> Result<PathBuf> {
    let folder = cache.join(name);
    if !folder.exists() {
        eprintln!("fetching {name} into {}", folder.display());
        process::stdout(Command::new(crate::root().join("scripts/fetch-corpus")).arg(name).arg(&folder))?;
    }
    Ok(folder)
}

/// The megabytes of the files that end in one of `extensions`.
pub fn megabytes(folder: &Path, extensions: &[&str]) -> f64 {
    let files = files_below(folder).into_iter().filter(|file| has_extension(file, extensions));
    files.filter_map(|file| folder.join(file).metadata().ok()).map(|file| file.len()).sum::<u64>() as f64 / 1e6
}

pub fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// PyTorch's kernels and its compiler: C++ and Python in which many rules fire.
const SCALED_FOLDERS: [&str; 2] = ["aten/src/ATen/native/cuda", "torch/_inductor"];

/// The size of the single file before it is multiplied.
const SCALED_FILE_BYTES: usize = 500_000;

/// Fills `into` with `times` copies of a part of PyTorch.
pub fn many_files(pytorch: &Path, into: &Path, times: usize) -> Result<()> {
    for folder in SCALED_FOLDERS {
        for file in files_below(&pytorch.join(folder)) {
            for copy in 0..times {
                let target = into.join(format!("copy{copy}")).join(folder).join(&file);
                std::fs::create_dir_all(target.parent().unwrap_or(into))?;
                std::fs::copy(pytorch.join(folder).join(&file), &target)
                    .with_context(|| format!("cannot copy {file}"))?;
            }
        }
    }
    Ok(())
}

/// Writes into `into` one file that holds some of PyTorch's kernels `times` over.
pub fn one_file(pytorch: &Path, into: &Path, times: usize) -> Result<()> {
    let folder = pytorch.join(SCALED_FOLDERS[0]);
    let mut text = Vec::new();
    for file in files_below(&folder).iter().filter(|file| has_extension(file, &["cu"])) {
        if text.len() < SCALED_FILE_BYTES {
            text.extend(std::fs::read(folder.join(file))?);
        }
    }
    ensure!(
        text.len() >= SCALED_FILE_BYTES,
        "{} lacks PyTorch's kernels; delete it to fetch it anew",
        pytorch.display()
    );
    Ok(std::fs::write(into.join("kernels.cu"), text.repeat(times))?)
}
