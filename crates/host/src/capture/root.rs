//! A machine's files: this one's, or those under a folder that stands for `/`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use rocready_core::Source;

use super::CaptureError;

/// More than any file that is read, but for the later processors in `/proc/cpuinfo`, which are slow to list.
const MAX_BYTES: u64 = 4 << 20;
/// As in Linux.
const MAX_LINKS: usize = 40;

pub struct Root(Option<PathBuf>);

impl Root {
    pub const LIVE: Self = Self(None);

    pub fn new(folder: Option<&Path>) -> Result<Self, CaptureError> {
        let Some(folder) = folder else { return Ok(Self::LIVE) };
        let refused = |cause: String| CaptureError::Root { path: folder.to_owned(), cause };
        let real = folder.canonicalize().map_err(|error| refused(error.to_string()))?;
        if !real.is_dir() {
            return Err(refused("it is not a folder; unpack an archive, or give a snapshot to --snapshot".into()));
        }
        if !["sys", "proc", "dev", "etc"].iter().any(|name| real.join(name).is_dir()) {
            return Err(refused("it has none of sys/, proc/, dev/ and etc/; give the folder that holds them".into()));
        }
        Ok(Self(real.parent().is_some().then_some(real)))
    }

    pub fn is_live(&self) -> bool {
        self.0.is_none()
    }

    /// Where an absolute path of the machine's is on this one. No link leads out of the root.
    pub fn locate(&self, path: &str) -> io::Result<PathBuf> {
        match &self.0 {
            None => Ok(path.into()),
            Some(root) => Ok(root.join(resolve(root, Path::new(path))?)),
        }
    }

    /// The machine's own path for it, with no link in it.
    pub fn real_path(&self, path: &str) -> Option<String> {
        let real = match &self.0 {
            None => fs::canonicalize(path),
            Some(root) => resolve(root, Path::new(path)).map(|relative| Path::new("/").join(relative)),
        };
        Some(real.ok()?.to_string_lossy().into_owned())
    }

    pub fn exists(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|path| path.exists())
    }

    pub fn read(&self, path: &str) -> io::Result<String> {
        self.read_start(path, MAX_BYTES)
    }

    pub fn read_start(&self, path: &str, limit: u64) -> io::Result<String> {
        let path = self.locate(path)?;
        // A pipe in a copied tree would never end.
        if !self.is_live() && !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::with_capacity(4096);
        File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        // Archivers pad a sysfs file with zeros, to the size that it claims.
        if bytes.ends_with(&[0, 0]) {
            bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        }
        Ok(Source::decode(bytes).map_err(io::Error::other)?.text().to_owned())
    }

    /// A file's text without the blanks around it, if it has any.
    pub fn line(&self, path: &str) -> Option<String> {
        Some(self.read(path).ok()?.trim().to_owned()).filter(|line| !line.is_empty())
    }

    /// The sorted names in a folder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.locate(folder).and_then(fs::read_dir).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// The last name in a link's target, which need not exist.
    pub fn link_name(&self, folder: &str, link: &str) -> Option<String> {
        Some(fs::read_link(self.locate(folder).ok()?.join(link)).ok()?.file_name()?.to_string_lossy().into_owned())
    }
}

/// Follows links as a process would whose root is `root`, and gives a path relative to that.
fn resolve(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let (mut done, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return Ok(done) };
        let mut next = components.as_path().to_owned();
        match component {
            Component::RootDir | Component::Prefix(_) => done.clear(),
            Component::CurDir => {}
            Component::ParentDir => drop(done.pop()),
            Component::Normal(name) => match fs::read_link(root.join(&done).join(name)) {
                Ok(_) if links == MAX_LINKS => return Err(io::Error::other("its links form a loop")),
                Ok(target) => (next, links) = (target.join(next), links + 1),
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(error),
                Err(_) => done.push(name),
            },
        }
        rest = next;
    }
}
