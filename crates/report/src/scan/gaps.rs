//! What a scan did not judge, in words.

use rocready_core::Reach;
use rocready_scan::{Gap, GapKind};

use crate::terminal::inert;
use crate::wording::{clipped, count, some_of};

/// How many gaps a sentence names.
const NAMED: usize = 3;
const MAX_SUBJECT_CHARS: usize = 80;

/// `the submodule kernels and the Julia code`.
pub fn named(gaps: &[&Gap]) -> String {
    let name = |gap: &&Gap| {
        let subject = inert(&clipped(&gap.subject, MAX_SUBJECT_CHARS)).into_owned();
        match gap.kind {
            _ if gap.subject == Gap::EVERYTHING => "files that rocready cannot read".to_owned(),
            GapKind::Submodule => format!("the submodule {subject}"),
            GapKind::Language => format!("the {subject} files"),
            GapKind::Sparse | GapKind::Unread | GapKind::Dependency => subject,
        }
    };
    some_of(gaps.iter().map(name), NAMED)
}

/// What a verdict must add about gaps, as sentences that each start with a blank.
pub fn caveats(gaps: &[Gap]) -> String {
    let mut text = String::new();
    let hiding: Vec<&Gap> = gaps.iter().filter(|gap| gap.may_hide_required_code()).collect();
    match hiding[..] {
        [] => {}
        [only] if only.subject == Gap::EVERYTHING => text += &format!(" {}", only.message),
        _ => text += &format!(" Required GPU code may be in {}, which rocready did not judge.", named(&hiding)),
    }
    let mut packages: Vec<&Gap> = gaps.iter().filter(|gap| gap.kind == GapKind::Dependency).collect();
    // The verdict is about required code, so those packages go before all others.
    let reach = packages.iter().map(|gap| gap.reach).max();
    packages.retain(|gap| Some(gap.reach) == reach);
    if let Some(reach) = reach {
        text += &format!(
            " rocready does not know {}: {}.",
            count(packages.len(), &format!("{reach} package")),
            named(&packages)
        );
    }
    text
}

/// A line for each gap, as its subject and what to know of it. Dependencies share a line for each reach, and files that
/// can hide no required code are left to the list of problems.
pub fn lines(gaps: &[Gap]) -> Vec<(String, String)> {
    let has_own_line = |gap: &&Gap| match gap.kind {
        GapKind::Dependency => false,
        GapKind::Unread => gap.may_hide_required_code() && gap.subject != Gap::EVERYTHING,
        _ => true,
    };
    let line = |gap: &Gap| {
        let remark = if gap.may_hide_required_code() { "" } else { " (not required)" };
        (format!("{}{remark}", gap.subject), gap.message.clone())
    };
    let packages = |reach: Reach| {
        let of_reach = gaps.iter().filter(|gap| gap.kind == GapKind::Dependency && gap.reach == reach);
        let names: Vec<&str> = of_reach.map(|gap| gap.subject.as_str()).collect();
        (!names.is_empty()).then(|| (count(names.len(), &format!("unknown {reach} package")), names.join(", ") + "."))
    };
    gaps.iter()
        .filter(has_own_line)
        .map(line)
        .chain([Reach::Required, Reach::Optional].into_iter().filter_map(packages))
        .collect()
}
