//! Where an entry's report comes from.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rocready_history::url;
use rocready_report::scan::json::{self, Report};
use rocready_scan::Options;

use crate::folder::Folder;
use crate::input;
use crate::origin::origin_of;
use crate::project::Platforms;
use crate::remote::{self, Limits, Progress};
use crate::settings::Settings;
use crate::workers::on_workers;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Url(String),
    /// A folder, or a saved report.
    Path(PathBuf),
}

#[derive(clap::Args)]
pub struct CloneLimits {
    /// Give up a clone after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    clone_timeout: u32,
    /// Give up a clone that is larger than this
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    max_clone_size: u32,
}

impl CloneLimits {
    pub fn limits(&self) -> Limits {
        let (time, bytes) = (Duration::from_secs(self.clone_timeout.into()), u64::from(self.max_clone_size) << 20);
        Limits { time, bytes, ..Limits::default() }
    }
}

/// The options for projects that must not grade themselves: no settings, and no ignore comments.
pub fn impartial(platforms: &Platforms) -> Result<Options> {
    Ok(Options { honour_ignore_comments: false, ..platforms.options(&Settings::default(), &[])? })
}

impl Source {
    /// A relative path starts at `folder`.
    pub fn new(given: &Path, folder: &Path) -> Self {
        match given.to_str().filter(|text| remote::is_url(text)) {
            Some(url) => Self::Url(url.to_owned()),
            None => Self::Path(folder.join(given).components().collect()),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Url(address) => url::project_name(&url::redacted(address)).to_owned(),
            Self::Path(path) => {
                let path = path.canonicalize().unwrap_or_else(|_| path.clone());
                let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
                name.strip_suffix(".json").unwrap_or(&name).to_owned()
            }
        }
    }

    pub fn public_url(&self) -> Option<String> {
        match self {
            Self::Url(address) => url::public(address),
            Self::Path(_) => None,
        }
    }

    /// Even a fault in rocready itself fails only this project.
    pub fn report(
        &self,
        options: &Options,
        limits: &Limits,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Report<'static>> {
        let read = || match self {
            Self::Url(address) => remote::scan_url(address, options, limits, progress),
            Self::Path(path) if path.is_dir() => {
                scan_folder(path, &self.name(), options).with_context(|| format!("cannot scan {self}"))
            }
            Self::Path(path) => read_saved(path).with_context(|| format!("cannot read {self}")),
        };
        let mut report = catch_unwind(AssertUnwindSafe(read))
            .unwrap_or_else(|_| Err(anyhow!("cannot scan {self}: rocready failed; please report it as a bug")))?;
        report.name.get_or_insert_with(|| self.name());
        Ok(report)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(address) => f.write_str(&url::redacted(address)),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

fn scan_folder(folder: &Path, name: &str, options: &Options) -> Result<Report<'static>> {
    let folder = folder.canonicalize()?;
    folder.read_dir()?;
    let scan = on_workers(|| rocready_scan::scan(&Folder::walk(&folder, Vec::new()), options))?;
    Ok(Report::new(&scan).about(name, origin_of(&folder)).into_owned())
}

fn read_saved(file: &Path) -> Result<Report<'static>> {
    json::read(&input::report_text(file)?).map_err(anyhow::Error::msg)
}
