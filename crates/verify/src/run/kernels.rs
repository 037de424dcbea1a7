//! The kernels that a run built, and those that it launched.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use rocready_codeobj::{CodeObject, HEAD_BYTES, demangled, images, is_binary};

use crate::Sources;

/// The names, as C++ spells them, of the kernels that the mock's trace shows. HIP's own for fills and copies are left out.
pub fn dispatched(trace: &Path) -> BTreeSet<String> {
    let lines = File::open(trace).into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    let symbol = |line: String| {
        let event: serde_json::Value = serde_json::from_str(&line).ok()?;
        Some(event["symbol"].as_str()?.trim_end_matches(".kd").to_owned())
    };
    let symbols: BTreeSet<String> = lines.filter(|line| line.starts_with("{\"dispatch\"")).filter_map(symbol).collect();
    symbols.iter().filter(|symbol| !symbol.starts_with("__amd_rocclr_")).map(|symbol| demangled(symbol)).collect()
}

/// The kernels for one GPU in every binary that the command has left in the copy.
pub fn built(sources: &Sources, folder: &Path, gfx: &str) -> BTreeSet<String> {
    let copied: HashSet<_> = sources.paths.iter().map(|path| folder.join(path)).collect();
    let (mut kernels, mut pending) = (BTreeSet::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                // CMake keeps only its trial programs there, and objects that are linked elsewhere.
                Ok(kind) if kind.is_dir() && entry.file_name() != "CMakeFiles" => pending.push(entry.path()),
                Ok(kind) if kind.is_file() && !copied.contains(&entry.path()) => {
                    kernels.extend(kernels_in(&entry.path(), gfx).unwrap_or_default());
                }
                _ => {}
            }
        }
    }
    kernels
}

/// These libraries build hundreds of variants, for every GPU and size, of which one runs.
pub fn is_of_a_library(kernel: &str) -> bool {
    ["rocprim::", "hipcub::", "thrust::"].iter().any(|namespace| kernel.starts_with(namespace))
}

fn kernels_in(file: &Path, gfx: &str) -> Option<Vec<String>> {
    let mut head = Vec::new();
    File::open(file).ok()?.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
    let bytes = fs::read(is_binary(&head).then_some(file)?).ok()?;
    let images = images(&bytes).ok()?;
    let objects = images.iter().filter_map(|image| CodeObject::parse(&image.bytes).ok());
    let own = objects.filter(|object| object.gfx() == Some(gfx));
    Some(own.flat_map(|object| object.kernels).map(|kernel| demangled(&kernel.name)).collect())
}
