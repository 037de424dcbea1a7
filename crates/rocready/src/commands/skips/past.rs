//! `--since` and `--history`: the project as git has it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rocready_history::{Commit, Repository, Revision};
use rocready_report::skips::Since;
use rocready_scan::{Problem, Tree};
use rocready_skips::{Changes, Disabled, History, Ledger, Sources};

use super::Arguments;
use super::inputs::Inputs;
use crate::folder::{left_out_by_name, repository_root};
use crate::origin::path_in;
use crate::output::note;
use crate::project::Project;
use crate::settings::Settings;
use crate::since::Tracking;

pub struct Past {
    repository: Repository,
    /// The project's folder in the repository.
    prefix: String,
    /// `None` before the first commit, or where none is asked for.
    earlier: Option<Commit>,
}

impl Past {
    /// The project, under the settings of the earlier revision where there is one, so that a change cannot waive itself.
    pub fn open(arguments: &Arguments) -> Result<(Project, Option<Self>)> {
        let (selection, revision) = (&arguments.selection, arguments.earlier_revision());
        let flags = [
            (arguments.since.is_some(), "--since"),
            (arguments.fail_on_increase, "--fail-on-increase"),
            (arguments.history, "--history"),
        ];
        let Some((_, flag)) = flags.into_iter().find(|flag| flag.0) else {
            return Ok((selection.open("read", &[])?, None));
        };
        let (_, root) = selection.locate("read")?;
        let outside = || {
            format!(
                "{flag} needs a git repository, and {} is in none; run it in a clone, or leave {flag} out",
                root.display()
            )
        };
        ensure!(repository_root(&root).is_some(), outside());
        let repository = Repository::holding(&root).with_context(|| format!("cannot use {flag}"))?;
        let prefix = path_in(&repository, &root).with_context(outside)?;
        let Some(revision) = revision else {
            return Ok((selection.open("read", &[])?, Some(Self { repository, prefix, earlier: None })));
        };
        let is_unborn = revision == "HEAD" && repository.is_unborn();
        let earlier = (!is_unborn)
            .then(|| repository.resolve(revision))
            .transpose()
            .with_context(|| format!("cannot use {flag}"))?;
        let past = Self { repository, prefix, earlier };
        let project = {
            let tree = past.earlier_tree()?;
            let read = |file: &Path| Some(tree.file(&path_in(&past.repository, file)?)?.map_err(anyhow::Error::msg));
            let settings = Settings::find_with(&root, read).with_context(|| format!("as of {revision}"))?;
            if !Settings::find(&root).is_ok_and(|current| current == settings) {
                note(format_args!("note: the settings have changed since {revision}; this run uses the earlier ones"));
            }
            let mut project = selection.open_under("read", &[], settings)?;
            project.tracking = Some(Tracking::new(&past.repository, &tree, &root, false)?.into());
            project
        };
        Ok((project, Some(past)))
    }

    fn earlier_tree(&self) -> Result<Revision<'_>> {
        self.earlier.as_ref().map_or_else(|| Ok(Revision::default()), |commit| Revision::of(&self.repository, commit))
    }

    pub fn since(
        &self,
        arguments: &Arguments,
        project: &Project,
        inputs: &Inputs,
        sources: &Sources,
        ledger: &Ledger,
        caveats: &mut Vec<String>,
    ) -> Result<Option<Since>> {
        let Some(revision) = arguments.earlier_revision() else { return Ok(None) };
        let mut tree = self.earlier_tree()?;
        tree.enter(&self.prefix, "");
        let tracked_list = tree
            .file(&inputs.disabled_name)
            .and_then(Result::ok)
            .map(|bytes| Disabled::parse(&inputs.disabled_name, bytes));
        let tracked_list = tracked_list
            .transpose()
            .with_context(|| format!("cannot read {} as of {revision}", inputs.disabled_name))?;
        let list = inputs.disabled_before.as_ref().or(tracked_list.as_ref());
        if list.is_none() && inputs.disabled.is_some() {
            caveats.push(format!("The list of disabled tests is taken to be the same at {revision}; `--disabled-before` gives the earlier one."));
        }
        tree.leave_out(|path, is_folder| is_left_out(project, path, is_folder).then_some(""));
        let mut earlier = sources.clone();
        earlier.load(&tree);
        let missing: HashSet<&str> = tree.missing().filter(|path| sources.reads(path)).collect();
        earlier.drop_unreadable(|path| missing.contains(path));
        let mut unread = sources.problems_since(&earlier);
        // A folder that cannot be listed would look as if its tests were deleted.
        let hides_files = |problem: &&Problem| {
            let folder = format!("{}/", problem.path);
            let later = &tree.paths()[tree.paths().partition_point(|path| *path < folder)..];
            later.iter().take_while(|path| path.starts_with(&folder)).any(|path| sources.reads(path))
        };
        unread.extend(ledger.problems.iter().filter(hides_files).cloned());
        let missing = missing.len();
        if missing > 0 {
            caveats.push(format!("This clone lacks {missing} of the files of {revision}, which count as unchanged; `git fetch --refetch --no-filter` gets them."));
        }
        let before = earlier.snapshot(list.or(inputs.disabled.as_ref()));
        let changes = Changes::between(&before, &ledger.snapshot, sources.options());
        let turned_off = changes.added.iter().chain(&changes.widened);
        let lines = turned_off.filter_map(|test| Some((test.clone(), ledger.line_that_turned_off(test, &before)?)));
        Ok(Some(Since {
            lines: lines.collect(),
            revision: revision.to_owned(),
            before: before.counts(),
            changes,
            is_whole: missing == 0,
            unread,
        }))
    }

    pub fn history(
        &self,
        arguments: &Arguments,
        project: &Project,
        sources: Sources,
        caveats: &mut Vec<String>,
    ) -> Result<History> {
        ensure!(!self.repository.is_unborn(), "--history needs a commit, and this repository has none yet");
        let timeline =
            self.repository.timeline(&self.repository.resolve("HEAD")?, arguments.period(), arguments.from)?;
        let within = |path: &str| {
            let inside =
                if self.prefix.is_empty() { path } else { path.strip_prefix(&self.prefix)?.strip_prefix('/')? };
            let folders = inside.match_indices('/').map(|(at, _)| (&inside[..at], true));
            folders
                .chain([(inside, false)])
                .all(|(path, is_folder)| !is_left_out(project, path, is_folder))
                .then(|| inside.to_owned())
        };
        let style = ProgressStyle::with_template("History {wide_bar} {human_pos}/{human_len} periods");
        let bar = ProgressBar::new(timeline.points.len() as u64).with_finish(ProgressFinish::AndClear);
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let history = History::read(sources, &self.repository, &timeline, &within, &|| bar.inc(1))
            .context("cannot read the history")?;
        if let Some(first) = history.stages.first().filter(|_| history.is_cut_short) {
            let fetch = if timeline.is_cut_short { "--unshallow" } else { "--refetch --no-filter" };
            caveats.push(format!(
                "This clone has no history before {}; `git fetch {fetch}` gets the rest.",
                first.point.label
            ));
        }
        let unread = history.stages.iter().filter(|stage| stage.unread_files > 0).count();
        if unread > 0 {
            let periods = history.stages.len();
            caveats.push(format!("Files could not be read in {unread} of {periods} periods, so a later version of each was counted instead; in a partial clone, `git fetch --refetch --no-filter` gets them."));
        }
        if arguments.disabled.is_some() {
            caveats
                .push("The history leaves out the list of disabled tests, which has a history of its own.".to_owned());
        }
        Ok(history)
    }
}

fn is_left_out(project: &Project, path: &str, is_folder: bool) -> bool {
    let on_disk = project.root.join(path);
    !on_disk.starts_with(&project.path)
        || project.excludes(&on_disk, is_folder)
        || left_out_by_name(path, is_folder).is_some()
}
