//! The optional features that do not work as they are, in words.

use rocready_core::Verdict;
use rocready_scan::{Feature, FeatureKind, Unavailable};

use crate::wording::{clipped, some_of};

const MAX_NAME_CHARS: usize = 80;

pub fn name(Feature { kind, name }: &Feature) -> String {
    let name = clipped(name, MAX_NAME_CHARS);
    match kind {
        FeatureKind::Extra if name.starts_with('[') => format!("the extra {name}"),
        FeatureKind::Extra if name.ends_with(".txt") => name,
        FeatureKind::Extra | FeatureKind::PartOfModule => format!("part of {name}"),
        FeatureKind::Operator | FeatureKind::Module | FeatureKind::Script => name,
    }
}

/// For each verdict, what it means for a feature, and at most `most` of the features that have it.
pub fn lines(features: &[Unavailable], most: usize) -> Vec<(&'static str, String)> {
    let line = |same: &[Unavailable]| {
        let state = match same[0].verdict {
            Verdict::Blocker => "Unavailable",
            Verdict::Risk => "May be silently wrong",
            Verdict::Mechanical | Verdict::Works => "To be ported",
        };
        (state, some_of(same.iter().map(|it| name(&it.feature)), most))
    };
    features.chunk_by(|a, b| a.verdict == b.verdict).map(line).collect()
}
