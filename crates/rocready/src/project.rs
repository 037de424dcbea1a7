//! What the commands that read source code share: which files, under which settings, for which GPUs.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ignore::gitignore::Gitignore;
use rocready_core::Version;
use rocready_history::url::redacted;
use rocready_knowledge::{NEWEST_ROCM, OLDEST_ROCM, gpus, releases};
use rocready_report::scan::Invocation;
use rocready_scan::{Environment, Evidence, Options, Scan, Target, Tree};

use crate::built::{Packages, is_wheel};
use crate::commands::rule_named;
use crate::folder::{Folder, is_excluded, patterns};
use crate::output::note;
use crate::remote::is_url;
use crate::script::Script;
use crate::settings::{Settings, flag_or_setting};
use crate::since::Tracking;
use crate::workers::on_workers;

const DEFAULT_TARGET: &str = "gfx942";

#[derive(clap::Args)]
pub struct Selection {
    /// The project's folder, or one file
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    pub platforms: Platforms,
    /// Leave out paths that match PATTERN, written as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

#[derive(clap::Args)]
pub struct Platforms {
    /// GPUs, by gfx name or product, or `all` [default: gfx942]
    #[arg(long, value_name = "GPU", value_delimiter = ',')]
    target: Vec<String>,
    /// The ROCm release [default: the newest that rocready knows]
    #[arg(long, value_name = "VERSION")]
    rocm: Option<String>,
}

pub struct Project {
    /// Canonical; a folder or a single file.
    pub path: PathBuf,
    /// The folder that paths in results are relative to.
    pub root: PathBuf,
    pub settings: Settings,
    pub options: Options,
    /// With `--since`, this stands in for the `.gitignore` files on disk.
    pub tracking: Option<Arc<Tracking>>,
    /// With `--python`, what is installed.
    packages: Option<Packages>,
    excludes: Vec<Gitignore>,
    /// Where one file is scanned with all that it imports.
    script: Option<Script>,
}

impl Selection {
    /// `verb` is what the command does, for error messages. `ignore` holds rule ids given on the command line.
    pub fn open(&self, verb: &str, ignore: &[String]) -> Result<Project> {
        self.open_under(verb, ignore, Settings::find(&self.locate(verb)?.1)?)
    }

    /// As [`Selection::open`], under settings from elsewhere.
    pub fn open_under(&self, verb: &str, ignore: &[String], settings: Settings) -> Result<Project> {
        let (path, root) = self.locate(verb)?;
        let options = self.platforms.options(&settings, ignore)?;
        let settings_folder = settings.file.as_deref().and_then(Path::parent).unwrap_or(&root);
        let excludes = vec![self.excluded(&root)?, patterns(settings_folder, &settings.exclude)?];
        Ok(Project { path, root, settings, options, tracking: None, packages: None, excludes, script: None })
    }

    /// The canonical path, and the folder that paths in results are relative to.
    pub fn locate(&self, verb: &str) -> Result<(PathBuf, PathBuf)> {
        let cannot = || format!("cannot {verb} {}", redacted(&self.path.to_string_lossy()));
        ensure!(self.url().is_none(), "{}: clone it, and give the folder", cannot());
        ensure!(self.wheel().is_none(), "{}: a wheel is already built; give the folder of its source", cannot());
        let path = self.path.canonicalize().with_context(cannot)?;
        let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) }.to_owned();
        root.read_dir().with_context(cannot)?;
        Ok((path, root))
    }

    /// The git URL that was given in place of a path.
    pub fn url(&self) -> Option<&str> {
        self.path.to_str().filter(|text| is_url(text) && !self.path.exists())
    }

    /// The wheel that was given in place of a project.
    pub fn wheel(&self) -> Option<&Path> {
        is_wheel(&self.path).then_some(&self.path)
    }

    /// What a later command needs to read the same project in the same way.
    pub fn typed(&self, ignore: &[String]) -> Invocation {
        let list = |flag, values: &[String]| (!values.is_empty()).then(|| (flag, values.join(",")));
        let lists = [
            list("--target", &self.platforms.target),
            list("--rocm", self.platforms.rocm.as_slice()),
            list("--ignore", ignore),
        ];
        let excludes = self.exclude.iter().map(|pattern| ("--exclude", pattern.clone()));
        Invocation {
            path: self.url().is_none().then(|| self.path.to_string_lossy().into_owned()),
            flags: lists.into_iter().flatten().chain(excludes).collect(),
        }
    }

    /// What `--exclude` matches under `root`.
    pub fn excluded(&self, root: &Path) -> Result<Gitignore> {
        patterns(root, &self.exclude)
    }
}

impl Platforms {
    pub fn names_release(&self, settings: &Settings) -> bool {
        self.rocm.is_some() || settings.rocm.is_some()
    }

    pub fn options(&self, settings: &Settings, ignore: &[String]) -> Result<Options> {
        // A bad value that no flag gave must be looked for in the settings file.
        let blame = |from_flag: bool, error: anyhow::Error| match &settings.file {
            Some(file) if !from_flag => error.context(format!("bad settings in {}", file.display())),
            _ => error,
        };
        let rocm = self.rocm.as_deref().or(settings.rocm.as_deref()).map_or(Ok(NEWEST_ROCM), rocm_release);
        let rocm = rocm.map_err(|error| blame(self.rocm.is_some(), error))?;

        let names = flag_or_setting(&self.target, &settings.target).iter().map(String::as_str);
        let mut chosen = gpus::select(names).map_err(|error| blame(!self.target.is_empty(), error.into()))?;
        if chosen.is_empty() {
            chosen.push(gpus::named(DEFAULT_TARGET)?);
        }

        let from_flags = ignore.iter().map(|id| rule_named(id));
        let from_settings = settings.ignore.iter().map(|id| rule_named(id).map_err(|error| blame(false, error)));
        Ok(Options {
            targets: chosen.into_iter().map(|gpu| Target::new(gpu, rocm)).collect(),
            ignored_rules: from_flags.chain(from_settings).collect::<Result<_>>()?,
            honour_ignore_comments: true,
            fixer: &rocready_port::CppFixer,
        })
    }
}

impl Project {
    /// The name of the folder or file, for headings.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy()
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        is_excluded(&self.excludes, path, is_folder)
    }

    /// Lists the files and runs `work` on them.
    pub fn read<T: Send>(&self, work: impl FnOnce(&Folder) -> T + Send) -> Result<T> {
        let (excludes, tracking) = (self.excludes.clone(), self.tracking.clone());
        on_workers(|| match &self.script {
            Some(script) => work(&Folder::walk_around(&self.path, &script.top, excludes, tracking)),
            None => work(&Folder::walk_tracked(&self.path, excludes, tracking)),
        })
    }

    /// Where the project is a single file, takes in what that file imports and includes.
    pub fn with_imports(self) -> Self {
        Self { script: (!self.path.is_dir()).then(|| Script::at(&self.path)), ..self }
    }

    /// Has scans judge the packages that are installed for an interpreter.
    pub fn with_packages_of(self, python: Option<&Path>) -> Result<Self> {
        Ok(Self { packages: python.map(|python| Packages::of(python, Some(self.top()))).transpose()?, ..self })
    }

    pub fn script(&self) -> Option<&Script> {
        self.script.as_ref()
    }

    /// The folder that [`Project::read`] lists.
    pub fn top(&self) -> &Path {
        self.script.as_ref().map_or(&self.root, |script| &script.top)
    }

    /// Scans the files of [`Project::top`], as they are now or as they were.
    pub fn scan(&self, tree: &dyn Tree) -> Scan {
        let evidence = Evidence { wheel: None, environment: self.packages.as_ref().map(|it| it as &dyn Environment) };
        rocready_scan::scan_with(tree, self.script.as_ref().map(|script| &*script.file), &self.options, evidence)
    }
}

fn rocm_release(text: &str) -> Result<Version> {
    let version = Version::parse(text.trim())
        .with_context(|| format!("`{text}` is not a ROCm release; give one such as {NEWEST_ROCM}"))?;
    let with_this_hip = releases::rocm_with(version);
    if with_this_hip.major != version.major {
        note(format_args!(
            "warning: {version} is the number of HIP in ROCm {with_this_hip}, so rocready uses that release"
        ));
        return Ok(with_this_hip);
    }
    if !(OLDEST_ROCM..=NEWEST_ROCM).contains(&Version::new(version.major, version.minor)) {
        note(format_args!(
            "warning: rocready knows ROCm {OLDEST_ROCM} to {NEWEST_ROCM}; it does not know what changed in {version}"
        ));
    }
    Ok(version)
}
