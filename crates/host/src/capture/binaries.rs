//! Reads the GPU code of the files and folders that the user names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rocready_codeobj::{CodeObject, Error, Image, demangled, survey};

use super::CaptureError;
use crate::snapshot::{Binary, Code, CodeFile};

/// How many of a file's hostcall kernels are named, for each target.
const MAX_NAMES: usize = 100;
const MAX_NAME_CHARACTERS: usize = 300;
/// Larger files are read one at a time, since each may need its size in memory.
const MAX_PARALLEL_BYTES: u64 = 64 << 20;

pub fn read(path: &Path) -> Result<Binary, CaptureError> {
    let refused = |cause: String| CaptureError::Binary { path: path.to_owned(), cause };
    let metadata = fs::metadata(path).map_err(|error| refused(error.to_string()))?;
    let files = if metadata.is_dir() {
        folder(path).map_err(|error| refused(error.to_string()))?
    } else if metadata.is_file() {
        let file = File::open(path).map_err(|error| refused(error.to_string()))?;
        match code_in(path, file) {
            Ok(code) => Vec::from_iter(code),
            Err(Error::UnknownFormat) => return Err(refused(format!("{}; {}", Error::UnknownFormat, way_out(path)))),
            Err(error) => return Err(refused(error.to_string())),
        }
    } else {
        return Err(refused("it is neither a plain file nor a folder".into()));
    };
    Ok(Binary { path: path.to_string_lossy().into_owned(), is_folder: metadata.is_dir(), files })
}

fn way_out(path: &Path) -> &'static str {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
    match start[..] {
        [] => "it is empty",
        [b'P', b'K', ..] | [0x1f, 0x8b, ..] | [0xfd, b'7', b'z', ..] => "unpack it, and give the folder",
        [b'{', ..] => "if it is a snapshot, give it to --snapshot",
        [b'#', b'!', ..] => "give the program that this script starts, or its package's folder",
        [b'M', b'Z', ..] => "Windows programs are not read",
        _ => "give a program, a library or a package's folder",
    }
}

/// One bad file in a folder is noted, and the rest are read.
fn folder(top: &Path) -> io::Result<Vec<CodeFile>> {
    let unread = |path: &Path, cause: String| CodeFile {
        path: path.to_string_lossy().into_owned(),
        unread: Some(cause),
        ..CodeFile::default()
    };
    let (mut found, mut files, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries.flatten().filter_map(|entry| Some((entry.file_type().ok()?, entry.path()))),
            Err(error) if folder == top => return Err(error),
            Err(error) => {
                found.push(unread(&folder, error.to_string()));
                continue;
            }
        };
        for (kind, path) in entries {
            // Links to folders are not followed, so there is no loop.
            if kind.is_dir() { pending.push(path) } else { files.push((kind.is_symlink(), path)) }
        }
    }
    // A library has several names, and goes by its own where that is in the folder.
    files.sort();
    let is_new = |path: &PathBuf| path.is_file() && path.canonicalize().is_ok_and(|real| seen.insert(real));
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() <= MAX_PARALLEL_BYTES);
    let (small, large): (Vec<_>, Vec<_>) = files.into_iter().map(|(_, path)| path).filter(is_new).partition(is_small);
    let read = |path: &PathBuf| match File::open(path).map(|file| code_in(path, file)) {
        Ok(Ok(code)) => code,
        Ok(Err(Error::UnknownFormat)) => None,
        Ok(Err(error)) => Some(unread(path, error.to_string())),
        Err(error) => Some(unread(path, error.to_string())),
    };
    found.par_extend(small.par_iter().filter_map(read));
    found.extend(large.iter().filter_map(read));
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// `None` for a file with host code alone.
fn code_in(path: &Path, file: File) -> Result<Option<CodeFile>, Error> {
    let mut tally = Tally::default();
    let found = survey(file, &mut |images| tally.add(images))?;
    if let Some(error) = tally.error {
        return Err(error);
    }
    let unread = match () {
        () if found.has_kpack_code => Some("its GPU code is in .kpack archives, which are not read"),
        () if tally.has_unknown_target => Some("it has code for a GPU that this rocready does not know"),
        () => None,
    };
    let file = CodeFile {
        path: path.to_string_lossy().into_owned(),
        is_loose: found.is_loose,
        bundles: tally.bundles,
        targets: tally.targets.into_values().map(|(code, symbols)| with_names(code, &symbols)).collect(),
        has_cuda_code: found.has_cuda_code,
        compiles_at_run_time: found.compiles_at_run_time,
        unread: unread.map(str::to_owned),
    };
    let has_code = !file.targets.is_empty() || file.has_cuda_code || file.compiles_at_run_time;
    Ok((has_code || file.unread.is_some()).then_some(file))
}

fn with_names(code: Code, symbols: &BTreeSet<String>) -> Code {
    let names =
        symbols.iter().take(MAX_NAMES).map(|symbol| demangled(symbol).chars().take(MAX_NAME_CHARACTERS).collect());
    Code { hostcall_kernels: symbols.len() as u64, hostcall_names: names.collect(), ..code }
}

#[derive(Default)]
struct Tally {
    bundles: u64,
    /// With the symbols of the kernels that need hostcall.
    targets: BTreeMap<String, (Code, BTreeSet<String>)>,
    has_unknown_target: bool,
    error: Option<Error>,
}

impl Tally {
    fn add(&mut self, images: &[Image]) {
        self.bundles += u64::from(images.iter().any(|image| image.target().is_some()));
        for image in images {
            let Some(target) = image.target().map(|target| target.to_string()) else {
                self.has_unknown_target |= image.id.is_empty();
                continue;
            };
            let new = || (Code { target: target.clone(), kernels: Some(0), ..Code::default() }, BTreeSet::new());
            let (code, symbols) = self.targets.entry(target.clone()).or_insert_with(new);
            code.bundles += 1;
            match image.bytes.starts_with(b"\x7fELF").then(|| CodeObject::parse(&image.bytes)) {
                Some(Ok(object)) => {
                    code.kernels = code.kernels.map(|count| count + object.kernels.len() as u64);
                    symbols.extend(
                        object.kernels.into_iter().filter(|kernel| kernel.uses_hostcall()).map(|kernel| kernel.name),
                    );
                }
                None | Some(Err(Error::NoMetadata | Error::NotAmdGpu)) => code.kernels = None,
                Some(Err(error)) => self.error = Some(error),
            }
        }
    }
}
