//! Scans a repository by its URL. Such a tree does not grade itself: its settings, ignore comments and `.gitignore`
//! files do not count.

use anyhow::{Context, Result, ensure};
pub use rocready_history::Limits;
pub use rocready_history::url::is_url;
use rocready_history::{Repository, Revision, url};
use rocready_report::scan::json::{self, Origin};
use rocready_scan::Options;

use crate::folder::left_out_by_name;
use crate::workers::on_workers;

/// How many times larger than the limit on the download the files may be, once unpacked.
const MAX_EXPANSION: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Cloning,
    Scanning { done: usize, total: usize },
}

pub fn scan_url(
    url: &str,
    options: &Options,
    limits: &Limits,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<json::Report<'static>> {
    let options = Options { honour_ignore_comments: false, ..options.clone() };
    let (scan, origin) = read(url, limits, progress, |tree| rocready_scan::scan(tree, &options))?;
    Ok(json::Report::new(&scan).about(url::project_name(url), Some(origin)).into_owned())
}

/// Clones `url` and runs `work` on its files. The clone is gone when this returns.
pub fn read<T: Send>(
    url: &str,
    limits: &Limits,
    progress: &(dyn Fn(Progress) + Sync),
    work: impl FnOnce(&mut Revision) -> T + Send,
) -> Result<(T, Origin)> {
    let cannot = || format!("cannot scan {}", url::redacted(url));
    progress(Progress::Cloning);
    let repository = Repository::clone_url(url, limits)?;
    let commit = repository.find("HEAD").context("its default branch has no commit").with_context(cannot)?;
    let scanning = |done, total| progress(Progress::Scanning { done, total });
    let mut tree = Revision::of(&repository, &commit).with_context(cannot)?;
    let most = limits.bytes.saturating_mul(MAX_EXPANSION);
    ensure!(tree.size() <= most, "{}: unpacked, it is larger than the limit of {} MiB", cannot(), most >> 20);
    tree.enter("", url::project_name(url));
    tree.leave_out(left_out_by_name);
    tree.on_progress(&scanning);
    let origin = Origin { url: url::public(url), commit: commit.to_string(), prefix: String::new() };
    Ok((on_workers(|| work(&mut tree))?, origin))
}
