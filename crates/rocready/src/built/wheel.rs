//! A wheel, as a tree to scan. No name in the archive ever becomes a path on disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use ignore::gitignore::Gitignore;
use rocready_core::{MAX_FILE_BYTES, read_bytes};
use rocready_process::Scratch;
use rocready_scan::{Binary, Problem, Skipped, Tree, metadata_file};
use rocready_syntax::build::Metadata;
use zip::ZipArchive;

use super::sniff::{self, Kind};

const MAX_FILES: usize = 1_000_000;
const MAX_UNPACKED_BYTES: u64 = 64 << 30;
/// A wheel may unpack to this much, and to [`MAX_RATIO`] times its size on top.
const FREE_BYTES: u64 = 1 << 30;
const MAX_RATIO: u64 = 100;
const DAMAGED: &str = "it is damaged or cut short; download or build it again";

type Archive = ZipArchive<BufReader<File>>;

pub struct Wheel {
    archive: Mutex<Archive>,
    paths: Vec<String>,
    /// Each file's index in the archive.
    entries: BTreeMap<String, usize>,
    skipped: Vec<Skipped>,
    pub binaries: Vec<Binary>,
}

pub fn is_wheel(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("whl")) && path.is_file()
}

impl Wheel {
    /// Checks the whole archive, and reads its binaries.
    pub fn open(path: &Path, excludes: &Gitignore) -> Result<Self> {
        let file = File::open(path)?;
        let most_bytes = file.metadata()?.len().saturating_mul(MAX_RATIO).saturating_add(FREE_BYTES);
        let mut archive = ZipArchive::new(BufReader::new(file)).context(DAMAGED)?;
        let mut entries = list(&archive, most_bytes.min(MAX_UNPACKED_BYTES))?;
        let paths: Vec<String> = entries.keys().cloned().collect();
        let metadata = metadata_file(&paths).context("it is not a wheel, since it has no *.dist-info/METADATA")?;

        let is_excluded =
            |file: &str| file != metadata && excludes.matched_path_or_any_parents(file, false).is_ignore();
        let excluded = entries.extract_if(.., |file, _| is_excluded(file));
        let skipped = excluded.map(|(path, _)| Skipped { path, reason: "excluded" }).collect();
        let scratch = Scratch::new("wheel")?;
        let mut binaries = Vec::new();
        for (file, &index) in &entries {
            binaries.extend(check(&mut archive, index, file, &scratch.path().join("binary"))?);
        }
        sniff::drop_other_systems(&mut binaries);

        let wheel =
            Self { archive: archive.into(), paths: entries.keys().cloned().collect(), entries, skipped, binaries };
        let text = wheel.read(metadata).map_err(|cause| anyhow!("its METADATA cannot be read: {cause}"))?;
        ensure!(Metadata::parse(text.text()).is_some(), "it is not a wheel, since its METADATA names no package");
        Ok(wheel)
    }
}

fn list(archive: &Archive, most_bytes: u64) -> Result<BTreeMap<String, usize>> {
    ensure!(archive.len() <= MAX_FILES, "it has more files than the limit of {MAX_FILES}");
    // Installers differ in which of the two they keep.
    ensure!(!archive.has_duplicate_names(), "it has two files of one name");
    let (mut entries, mut bytes) = (BTreeMap::new(), 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).context(DAMAGED)?;
        let name = entry.name().context(DAMAGED)?;
        bytes = bytes.saturating_add(entry.size());
        let plain = rocready_core::path::join("", &name).filter(|_| name.split(['/', '\\']).all(|part| part != ".."));
        let plain = plain.with_context(|| format!("its file {name:?} leads out of the archive; do not install it"))?;
        if !entry.is_dir() && !plain.is_empty() {
            ensure!(entries.insert(plain, index).is_none(), "it has two files named {name:?}");
        }
    }
    ensure!(bytes <= most_bytes, "it would unpack to {} MiB, past its limit of {} MiB", bytes >> 20, most_bytes >> 20);
    Ok(entries)
}

/// Reads a file to its end, which checks its sum. A binary is read from a copy at `copy`, since that needs seeking.
fn check(archive: &mut Archive, index: usize, file: &str, copy: &Path) -> Result<Option<Binary>> {
    let damaged = || format!("{DAMAGED} ({file:?})");
    let entry = archive.by_index(index).with_context(damaged)?;
    let size = entry.size();
    let mut entry = entry.take(size + 1);
    let head = sniff::head(&mut entry).with_context(damaged)?;
    let kind = sniff::kind(file, &head);
    let mut unpack = |out: &mut dyn Write| io::copy(&mut head.as_slice().chain(&mut entry), out);
    let unpacked = match kind {
        Kind::Readable => File::create(copy).and_then(|mut out| unpack(&mut out)),
        Kind::Unknown | Kind::Other => unpack(&mut io::sink()),
    };
    let is_full = unpacked.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::StorageFull);
    ensure!(!is_full, "there is no room to unpack {file:?}; set TMPDIR to a folder that has some");
    ensure!(unpacked.with_context(damaged)? == size, damaged());
    Ok(match kind {
        Kind::Readable => Some(sniff::read(file, copy)),
        Kind::Unknown => Some(sniff::unknown(file)),
        Kind::Other => None,
    })
}

impl Wheel {
    fn with_entry<T>(&self, path: &str, read: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Result<T, String> {
        let index = *self.entries.get(path).ok_or("there is no such file")?;
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let mut entry = archive.by_index(index).map_err(|error| error.to_string())?;
        read(&mut entry).map_err(|error| error.to_string())
    }
}

impl Tree for Wheel {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        if self.binaries.binary_search_by_key(&path, |binary| &binary.path).is_ok() {
            return Err("it holds binary data, not text".to_owned());
        }
        self.with_entry(path, |entry| read_bytes(entry, MAX_FILE_BYTES))
    }

    fn first_line(&self, path: &str) -> Option<String> {
        let head = self.with_entry(path, |entry| sniff::head(entry)).ok()?;
        Some(String::from_utf8_lossy(&head).lines().next()?.to_owned())
    }

    fn left_out(&self) -> (&[Skipped], &[Problem]) {
        (&self.skipped, &[])
    }
}
