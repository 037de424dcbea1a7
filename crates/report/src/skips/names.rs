//! The ids that reports give to kinds, tags and fates. Each is a promise.

use rocready_skips::{Bucket, Fate, Kind, Tag};

pub const KINDS: [(Kind, &str, &str); 10] = [
    (Kind::Skip, "skip", "reported as skipped"),
    (Kind::Xfail, "xfail", "reported as an expected failure"),
    (Kind::Disabled, "disabled", "in the list of disabled tests"),
    (Kind::Blocklist, "blocklist", "in a list or table of tests to leave out"),
    (Kind::Deselected, "deselected", "left out by a CI job"),
    (Kind::NotCollected, "not-collected", "never defined, compiled or started"),
    (Kind::EarlyReturn, "early-return", "returns early, and is reported as passed"),
    (Kind::GuardedAssert, "guarded-assert", "some checks are passed over"),
    (Kind::DroppedParameter, "dropped-parameter", "some cases are never made"),
    (Kind::Tolerance, "tolerance", "checked less strictly; not counted as debt"),
];

pub fn kind(kind: Kind) -> &'static str {
    KINDS.iter().find(|known| known.0 == kind).map_or("", |known| known.1)
}

pub fn bucket(bucket: Bucket) -> &'static str {
    match bucket {
        Bucket::Debt => "debt",
        Bucket::CudaOnly => "cuda-only",
    }
}

pub fn tag(tag: &Tag) -> &'static str {
    match tag {
        Tag::Partial => "partial",
        Tag::SomeGpus => "some-gpus",
        Tag::SomeReleases => "some-releases",
        Tag::Expired => "expired",
        Tag::Upcoming => "upcoming",
        Tag::Shadowed => "shadowed",
        Tag::Stale => "stale",
        Tag::NvidiaFeature => "nvidia-feature",
        Tag::Indirect => "indirect",
        Tag::Likely => "likely",
    }
}

pub fn fate(fate: Fate) -> &'static str {
    match fate {
        Fate::Passed => "passed",
        Fate::NotRun => "not-run",
        Fate::Skipped => "skipped",
        Fate::Xfailed => "xfailed",
        Fate::Failed => "failed",
    }
}
