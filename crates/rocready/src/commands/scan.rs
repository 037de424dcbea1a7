use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rocready_history::url::project_name;
use rocready_report::html;
use rocready_report::scan::json::{Origin, Report};
use rocready_report::scan::{self as report, Detail};
use rocready_scan::{Earlier, Environment, Evidence, Finding, MemoryTree, Options, Scan, Tree};

use crate::built::{Packages, Wheel};
use crate::gate::{FailOn, Gate, GateReach};
use crate::origin::origin_of;
use crate::output::{Output, note, spinner};
use crate::project::Selection;
use crate::remote::{self, Limits, Progress};
use crate::script::Script;
use crate::settings::{Settings, flag_or_setting};
use crate::workers::on_workers;
use crate::{Outcome, advise, baseline, since};

const EXAMPLES: &str = "Examples:
  rocready scan
  rocready scan path/to/project --target MI300X,rx7900xtx
  rocready scan https://github.com/state-spaces/mamba
  rocready scan dist/acme-1.0-cp312-cp312-linux_x86_64.whl
  rocready scan --python .venv/bin/python
  rocready scan --since origin/main --fail-on risk
  rocready scan --fail-on risk --reach required --format json -o report.json";

/// Report what stands between a project and AMD GPUs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("path", |path| path.help("The project's folder, one file, a wheel, or a git URL")))]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Judge the packages that the project needs as they are installed for this interpreter; imports none of them
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// Set aside the findings of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Exit with 1 on a finding of this verdict or worse; `problem` is a file that could not be read
    #[arg(long, value_name = "VERDICT", value_enum, value_delimiter = ',', ignore_case = true, help_heading = "Gates")]
    fail_on: Vec<FailOn>,
    /// Count only findings of these reaches for --fail-on
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true, help_heading = "Gates")]
    reach: Vec<GateReach>,
    /// Exit with 1 if the score is below N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=100), help_heading = "Gates")]
    min_score: Option<u8>,
    /// Count only findings that are new since this git revision, under its settings
    #[arg(long, value_name = "REV", conflicts_with = "baseline", help_heading = "Gates")]
    since: Option<String>,
    /// Honour ignore comments and .gitignore lines that were added since that revision
    #[arg(long, requires = "since", help_heading = "Gates")]
    trust_new_ignores: bool,
    /// Count only findings that are not in this report, written by --format json
    #[arg(long, value_name = "FILE", help_heading = "Gates")]
    baseline: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every place with its source and import chain, and what was ignored
    #[arg(long)]
    all: bool,
    /// List the findings that need no change, too
    #[arg(long)]
    show_works: bool,
    /// Give up a clone after this long
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().time.as_secs())]
    clone_timeout: u64,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    advice: advise::Arguments,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// One self-contained page
    Html,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// Fits a pull request comment
    Markdown,
    /// Annotations in GitHub Actions
    Github,
}

struct Scanned {
    scan: Scan,
    /// The files that have faults, where a format or a model needs their text.
    sources: MemoryTree,
    name: String,
    origin: Option<Origin>,
    typed: report::Invocation,
    settings: Settings,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    arguments.output.spare(&arguments.baseline)?;
    let client = arguments.advice.client()?;
    let keep_sources = client.is_some() || arguments.format == Format::Sarif;
    let mut scanned = match (arguments.selection.url(), arguments.selection.wheel()) {
        (Some(url), _) => arguments.scan_url(url, keep_sources)?,
        (None, Some(wheel)) => arguments.scan_wheel(wheel, keep_sources)?,
        (None, None) => arguments.scan_path(keep_sources)?,
    };
    if let Some(client) = &client {
        advise::advise(&mut scanned.scan, &scanned.sources, client);
    }
    arguments.write(&scanned)?;

    let settings = &scanned.settings;
    let gate = Gate {
        fail_on: flag_or_setting(&arguments.fail_on, &settings.fail_on).to_vec(),
        reach: flag_or_setting(&arguments.reach, &settings.reach).to_vec(),
        min_score: arguments.min_score.or(settings.min_score),
    };
    let new = scanned.scan.only_new();
    let failures = gate.failures(new.as_ref().unwrap_or(&scanned.scan));
    let counting = if new.is_some() { ", counting only what is new" } else { "" };
    failures.iter().for_each(|failure| note(format_args!("failed {failure}{counting}")));
    Ok(if failures.is_empty() { Outcome::Done } else { Outcome::GateFailed })
}

impl Arguments {
    fn scan_path(&self, keep_sources: bool) -> Result<Scanned> {
        let python = self.python.as_deref();
        let (project, earlier) = match &self.since {
            Some(revision) => since::open(&self.selection, &self.ignore, revision, self.trust_new_ignores, python)
                .map(|(project, earlier)| (project, Some(earlier)))?,
            None => {
                let project = self.selection.open("scan", &self.ignore)?.with_imports().with_packages_of(python)?;
                let earlier = self.read_baseline(&project.options)?;
                (project, earlier)
            }
        };
        self.output.spare_project(project.top())?;
        let (scan, sources) = project.read(|folder| {
            let scan = project.scan(folder);
            self.examine(scan, folder, project.script(), &project.options, earlier.as_ref(), keep_sources)
        })?;
        let mut typed = self.selection.typed(&self.ignore);
        // `fix` changes only the files that it is given.
        if let Some(script) = project.script().filter(|_| scan.faults().any(|it| *it.path != *project.name())) {
            typed.path = Some(script.top.to_string_lossy().into_owned());
        }
        let (name, origin) = (project.name().into_owned(), origin_of(&project.root));
        Ok(Scanned { scan, sources, name, origin, typed, settings: project.settings })
    }

    fn scan_url(&self, url: &str, keep_sources: bool) -> Result<Scanned> {
        ensure!(self.since.is_none(), "--since needs the history; clone the repository and scan the folder");
        let settings = Settings::default();
        let options =
            Options { honour_ignore_comments: false, ..self.selection.platforms.options(&settings, &self.ignore)? };
        let (earlier, excludes) = (self.read_baseline(&options)?, self.selection.excluded("".as_ref())?);
        let limits = Limits { time: Duration::from_secs(self.clone_timeout), ..Limits::default() };
        let packages = self.packages()?;
        let evidence = Evidence { wheel: None, environment: packages.as_ref().map(|it| it as &dyn Environment) };

        let spinner = spinner();
        let show = |progress| match progress {
            Progress::Cloning => spinner.set_message("Cloning"),
            Progress::Scanning { done, total } => spinner.set_message(format!("Scanning {done}/{total} files")),
        };
        let ((scan, sources), origin) = remote::read(url, &limits, &show, |tree| {
            tree.leave_out(|path, is_folder| excludes.matched(path, is_folder).is_ignore().then_some("excluded"));
            let scan = rocready_scan::scan_with(tree, None, &options, evidence);
            self.examine(scan, tree, None, &options, earlier.as_ref(), keep_sources)
        })?;
        let (name, typed) = (project_name(url).to_owned(), self.selection.typed(&self.ignore));
        Ok(Scanned { scan, sources, name, origin: Some(origin), typed, settings })
    }

    fn scan_wheel(&self, path: &Path, keep_sources: bool) -> Result<Scanned> {
        ensure!(self.since.is_none(), "a wheel has no history for --since; use --baseline");
        self.output.spare([path])?;
        let cannot = || format!("cannot scan {}", path.display());
        let canonical = path.canonicalize().with_context(cannot)?;
        let settings = Settings::find(canonical.parent().unwrap_or(&canonical))?;
        let options = self.selection.platforms.options(&settings, &self.ignore)?;
        let (earlier, packages) = (self.read_baseline(&options)?, self.packages()?);
        let wheel = Wheel::open(path, &self.selection.excluded("".as_ref())?).with_context(cannot)?;
        let environment = packages.as_ref().map(|it| it as &dyn Environment);
        let (scan, sources) = on_workers(|| {
            let evidence = Evidence { wheel: Some(&wheel.binaries), environment };
            let scan = rocready_scan::scan_with(&wheel, None, &options, evidence);
            self.examine(scan, &wheel, None, &options, earlier.as_ref(), keep_sources)
        })?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Scanned { scan, sources, name, origin: None, typed: self.selection.typed(&self.ignore), settings })
    }

    /// For a tree that is not on the disk.
    fn packages(&self) -> Result<Option<Packages>> {
        self.python.as_deref().map(|python| Packages::of(python, None)).transpose()
    }

    fn read_baseline(&self, options: &Options) -> Result<Option<Earlier>> {
        self.baseline.as_deref().map(|file| baseline::read(file, &options.targets)).transpose()
    }

    fn examine(
        &self,
        mut scan: Scan,
        tree: &dyn Tree,
        script: Option<&Script>,
        options: &Options,
        earlier: Option<&Earlier>,
        keep_sources: bool,
    ) -> (Scan, MemoryTree) {
        let in_tree = |path: &str| script.map_or_else(|| path.to_owned(), |script| script.path_from_top(path));
        if let Some(earlier) = earlier {
            let (ignored, trusting) = (scan.ignored.len(), self.since.is_none() || self.trust_new_ignores);
            let by_rule = |finding: &Finding| options.ignored_rules.iter().any(|rule| rule.id == finding.rule.id);
            let is_gone = |path: &str| tree.paths().binary_search(&in_tree(path)).is_err();
            scan.compare(earlier, is_gone, |finding| trusting || by_rule(finding));
            if scan.ignored.len() < ignored {
                let since = &earlier.name;
                note(format_args!("note: ignore comments added since {since} count only with --trust-new-ignores"));
            }
        }
        let mut paths: Vec<&str> = scan.faults().filter(|_| keep_sources).map(|finding| &*finding.path).collect();
        paths.dedup();
        let sources = paths.into_iter().filter_map(|path| Some((path, tree.bytes(&in_tree(path)).ok()?))).collect();
        (scan, sources)
    }

    fn write(&self, Scanned { scan, sources, name, origin, typed, .. }: &Scanned) -> Result<()> {
        let prefix = origin.as_ref().map_or("", |origin| &origin.prefix);
        let stored = || Report::new(scan).about(name, origin.clone());
        self.output.write(|out| match self.format {
            Format::Text => {
                let detail = Detail { all: self.all, works: self.show_works };
                report::text(scan, name, detail, typed, out)
            }
            Format::Json => stored().write(out),
            Format::Html => html::scan::write(&stored(), None, out),
            Format::Sarif => {
                let cut = report::sarif::write(scan, prefix, sources, out)?;
                cut.inspect(|cut| note(format_args!("warning: {cut}")));
                Ok(())
            }
            Format::Markdown => report::markdown::write(scan, name, out),
            Format::Github => report::github::write(scan, prefix, out),
        })
    }
}
