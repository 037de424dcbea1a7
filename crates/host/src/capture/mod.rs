//! Takes the snapshot. This is the only part of the crate that looks at a machine, and it changes nothing there.

mod binaries;
mod devices;
mod libraries;
mod pci;
mod privacy;
mod probes;
mod python;
mod rocm;
mod root;
mod system;
mod topology;
mod variables;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use self::privacy::Redactor;
use self::root::Root;
use crate::Snapshot;
use crate::snapshot::Binary;

/// All of a process's variables.
type Environment = BTreeMap<String, String>;

pub enum Interpreter {
    None,
    /// The one that the shell would run, if there is one. With a root there is none: it would be another machine's.
    Default,
    Named(PathBuf),
}

pub struct Options {
    /// A folder that stands for `/`.
    pub root: Option<PathBuf>,
    pub python: Interpreter,
    /// Whether work may be run on the GPUs.
    pub probes: bool,
    /// For each process that is started.
    pub time_limit: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("--root {}: {cause}", path.display())]
    Root { path: PathBuf, cause: String },
    #[error("--python {}: {cause}", path.display())]
    Python { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}", path.display())]
    Binary { path: PathBuf, cause: String },
    #[error("cannot prepare the probes: {0}")]
    Scratch(io::Error),
    #[error("cannot take user names out of the snapshot: {0}")]
    Redaction(#[from] serde_json::Error),
}

/// `progress` is told of each slow step as it starts.
pub fn capture(options: &Options, progress: &dyn Fn(&str)) -> Result<Snapshot, CaptureError> {
    let (root, environment) = (Root::new(options.root.as_deref())?, environment());
    let mut snapshot = Snapshot { from_root: !root.is_live(), ..Snapshot::default() };
    // Paths in this shell's variables say nothing of the folders under a root.
    let paths = if root.is_live() { &environment } else { &Environment::new() };
    snapshot.variables = variables::relevant(&environment, root.is_live());
    snapshot.pci = pci::devices(&root);
    snapshot.system = system::read(&root, paths, &snapshot.pci);
    topology::read(&root, &mut snapshot);
    devices::read_driver(&root, &mut snapshot.driver);
    snapshot.rocm = rocm::read(&root, paths);
    python::examine(options, &environment, &mut snapshot, progress)?;
    Ok(Redactor::new(&environment, &root).apply(&snapshot)?)
}

/// A saved snapshot with no more in it than [`capture`] would keep.
pub fn made_private(mut snapshot: Snapshot) -> Result<Snapshot, CaptureError> {
    let mut environment = environment();
    environment.extend(snapshot.variables.clone());
    snapshot.variables = variables::relevant(&snapshot.variables, true);
    Ok(Redactor::new(&environment, &Root::LIVE).apply(&snapshot)?)
}

/// The GPU code of files and folders on this machine, which can be added to a snapshot of any machine.
pub fn binaries(paths: &[PathBuf], progress: &dyn Fn(&str)) -> Result<Vec<Binary>, CaptureError> {
    let mut found: Vec<Binary> = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        if !paths[..index].contains(path) {
            progress("Reading GPU code");
            found.push(binaries::read(path)?);
        }
    }
    Ok(if found.is_empty() { found } else { Redactor::new(&environment(), &Root::LIVE).apply(&found)? })
}

fn environment() -> Environment {
    std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into())).collect()
}
