//! What a scan did not judge. A gap that may hold required GPU code keeps a project from being called ready.

pub(crate) mod dependencies;
pub(crate) mod languages;
mod missing;
mod unread;

use rocready_core::Reach;

use crate::context::Context;
use crate::{Finding, Problem};
pub use missing::may_hold_gpu_code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GapKind {
    /// A submodule that is not checked out.
    Submodule,
    /// A folder or file that a sparse checkout leaves out.
    Sparse,
    /// A file or folder that could not be read, or not in full.
    Unread,
    /// GPU code in a language that is not analysed.
    Language,
    /// A package that the tables do not know.
    Dependency,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    /// A path, a language or a package.
    pub subject: String,
    /// The most that any GPU code in it could be needed.
    pub reach: Reach,
    /// What was not judged, and how to have it judged, in sentences.
    pub message: String,
}

impl Gap {
    /// The subject of the gap that stands for a tree in which nothing could be judged.
    pub const EVERYTHING: &str = ".";

    /// Whether it makes the status unknown, and fails the gates.
    pub fn may_hide_required_code(&self) -> bool {
        self.kind != GapKind::Dependency && self.reach == Reach::Required
    }
}

/// Every gap, the gravest first. The notes of unknown dependencies are taken out of `findings`.
pub(crate) fn find(context: &Context, findings: &mut Vec<Finding>, problems: &[Problem]) -> Vec<Gap> {
    let mut gaps = dependencies::take(context, findings);
    gaps.extend(missing::find(context, &gaps));
    gaps.extend(unread::find(context, problems));
    gaps.extend(context.take_gaps());
    if !gaps.iter().any(Gap::may_hide_required_code) {
        gaps.extend(unread::everything(context, findings));
    }
    gaps.sort_by_cached_key(|gap| {
        (!gap.may_hide_required_code(), std::cmp::Reverse(gap.reach), gap.kind, gap.subject.clone())
    });
    gaps
}
