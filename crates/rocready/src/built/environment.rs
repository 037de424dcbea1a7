//! The packages that are installed for an interpreter, read from the disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rocready_scan::{Binary, Environment, Installed};

use super::interpreter::Interpreter;
use super::record::{self, Files};
use super::sniff::{self, Kind};
use crate::input;
use crate::output::note;

pub struct Packages {
    installed: Vec<Installed>,
    files: Vec<Files>,
    markers: BTreeMap<String, String>,
}

impl Packages {
    /// `project` is the canonical folder that is scanned, if there is one.
    pub fn of(python: &Path, project: Option<&Path>) -> Result<Self> {
        let Interpreter { folders, markers } =
            Interpreter::ask(python).with_context(|| format!("cannot use --python {}", python.display()))?;
        let mut searched: Vec<PathBuf> = Vec::new();
        for folder in folders.iter().flat_map(|site| [site.clone()].into_iter().chain(added_by_pth_files(site))) {
            searched.extend(folder.canonicalize().ok().filter(|folder| !searched.contains(folder)));
        }
        let records: Vec<PathBuf> = searched.iter().flat_map(|it| entries(it, &["dist-info", "egg-info"])).collect();
        let (installed, files): (Vec<_>, Vec<_>) =
            records.par_iter().filter_map(|it| record::read(it, project)).unzip();
        if installed.is_empty() {
            note(format_args!("warning: no package is installed for {}", python.display()));
        }
        Ok(Self { installed, files, markers })
    }
}

/// What a folder holds with one of these extensions, sorted.
fn entries(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> =
        all.filter(|it| it.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))).collect();
    found.sort();
    found
}

/// The folders that `.pth` files name. Their lines of code are not run.
fn added_by_pth_files(site: &Path) -> Vec<PathBuf> {
    let texts = entries(site, &["pth"]).into_iter().filter(|it| it.is_file()).filter_map(|it| input::text(&it).ok());
    let is_folder =
        |line: &&str| !line.is_empty() && !["#", "import ", "import\t"].iter().any(|it| line.starts_with(it));
    texts
        .flat_map(|text| text.lines().map(str::trim_end).filter(is_folder).map(|it| site.join(it)).collect::<Vec<_>>())
        .collect()
}

fn binary(name: &str, file: &Path) -> Option<Binary> {
    // Opening a pipe would wait for its writer.
    let head = fs::metadata(file).and_then(|found| found.is_file().then(|| sniff::head(File::open(file)?)).transpose());
    match head.map(|head| head.map_or(Kind::Other, |head| sniff::kind(name, &head))) {
        Ok(Kind::Readable) => Some(sniff::read(name, file)),
        Ok(Kind::Unknown) => Some(sniff::unknown(name)),
        Err(error) if sniff::is_named_as_binary(name) => {
            Some(Binary { path: name.to_owned(), contents: Err(error.kind().to_string()) })
        }
        Ok(Kind::Other) | Err(_) => None,
    }
}

impl Environment for Packages {
    fn packages(&self) -> &[Installed] {
        &self.installed
    }

    fn binaries(&self, package: usize) -> Vec<Binary> {
        // The interpreter loads no library of another system, though debuggers and installers ship some.
        let is_linux = self.marker("sys_platform").is_some_and(|platform| platform == "linux");
        let is_wanted = |name: &str| sniff::may_be_binary(name) && !(is_linux && sniff::is_for_other_system(name));
        // One at a time, since each may need its size in memory.
        self.files[package]
            .iter()
            .filter(|(name, _)| is_wanted(name))
            .filter_map(|(name, it)| binary(name, it))
            .collect()
    }

    fn marker(&self, name: &str) -> Option<String> {
        self.markers.get(name).cloned()
    }
}
