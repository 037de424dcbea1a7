use rocready_core::{Span, Verdict};
use rocready_knowledge::packages::{Package, Status, by_distribution, by_repository, is_rocm_source, normalize};
use rocready_syntax::build::{Requirement, Vendor};

use super::{cuda_wheel, versions};
use crate::build::judge::Argument;
use crate::hit::Hit;
use crate::rule::rule;
use crate::{Rule, Target};

pub static RULE: Rule = rule!("cuda-package");
pub static PORTABLE: Rule = rule!("portable-package");

pub const NO_ISOLATION: &str = "--no-build-isolation";

/// Where a requirement is installed.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub target: &'a Target,
    /// Whether that is from a ROCm index, or in a file, stage or branch that is meant for ROCm.
    pub for_rocm: bool,
    /// Whether `fix` wrote the file, so that its being for ROCm does not show that someone saw to the package.
    pub is_generated: bool,
    /// Whether sources are built against the torch that is installed.
    pub builds_in_place: bool,
    /// The normalised names of the project's own packages.
    pub own_names: &'a [String],
}

pub fn check(requirement: &Requirement, setting: Setting) -> Vec<Hit> {
    let source = requirement.source.as_deref();
    // A wheel in `dist` was built on the spot, for whatever GPU is there.
    let is_built_here = |source: &str| !source.contains("://") && source.split('/').any(|folder| folder == "dist");
    if source.is_some_and(is_built_here) || setting.own_names.contains(&normalize(&requirement.name)) {
        return Vec::new();
    }
    let mut hits = by_table(requirement, setting);
    hits.push(crate::binaries::needs::requirement(requirement));
    hits
}

fn by_table(requirement: &Requirement, setting: Setting) -> Vec<Hit> {
    let source = requirement.source.as_deref();
    let named = || by_distribution(&requirement.name, &requirement.extras);
    if source.is_some_and(is_rocm_source) || is_rocm_source(&requirement.versions) {
        return named().map(|package| taken_for_rocm(package, requirement.span)).into_iter().collect();
    }
    let row = source.and_then(by_repository).or_else(named);
    let hit = row.map(|package| required(package, requirement, setting));
    match hit {
        Some(hit) if hit.verdict != Verdict::Works => vec![hit],
        _ => {
            let unknown = || crate::gaps::dependencies::requirement(&requirement.name, requirement.span);
            cuda_wheel::pin(requirement).or(hit).or_else(unknown).into_iter().collect()
        }
    }
}

/// `git clone` of a package's repository.
pub fn cloned(url: &Argument, setting: Setting) -> Option<Hit> {
    let package = by_repository(&url.text).filter(|_| !is_rocm_source(&url.text))?;
    let is_own = package.distributions.iter().any(|name| setting.own_names.contains(name));
    // What the script does with the clone is not followed, and a build from source may be the ROCm one.
    (!is_own && package.status != Status::Build).then(|| hit(package, url.span, setting.target).likely())
}

fn required(package: &'static Package, requirement: &Requirement, setting: Setting) -> Hit {
    let Package { name, advice, .. } = package;
    if let Some(first) = package.since.as_ref().filter(|first| versions::all_before(&requirement.versions, first)) {
        let message =
            format!("{name}{} allows no release with ROCm support, which starts at {first}.", requirement.versions);
        return RULE.hit(Verdict::Mechanical, requirement.span, message, advice.as_str()).about(name.as_str());
    }
    let is_cuda_build = !package.extras.is_empty()
        || Vendor::of_name(&requirement.name) == Some(Vendor::Cuda)
        || cuda_wheel::pin(requirement).is_some();
    let follows_advice = setting.builds_in_place && advice.contains(NO_ISOLATION);
    let is_seen_to = setting.for_rocm && !setting.is_generated;
    let is_mended = package.status == Status::Build && (is_seen_to || follows_advice) && !is_cuda_build;
    if is_mended { taken_for_rocm(package, requirement.span) } else { hit(package, requirement.span, setting.target) }
}

fn taken_for_rocm(package: &'static Package, span: Span) -> Hit {
    PORTABLE
        .hit(Verdict::Works, span, format!("This installs {} for ROCm.", package.name), "Keep it.")
        .about(package.name.as_str())
}

/// What a package's status means on a target, for a requirement and an import alike.
pub fn hit(package: &'static Package, span: Span, target: &Target) -> Hit {
    let (name, gfx) = (package.name.as_str(), target.gfx());
    let (verdict, message) = match package.status {
        Status::Works => (Verdict::Works, format!("{name} works on ROCm.")),
        Status::Build => {
            (Verdict::Mechanical, format!("{name} needs its ROCm build, which the usual install does not give."))
        }
        Status::Replace => {
            (Verdict::Mechanical, format!("{name} is for CUDA, and on ROCm something else takes its place."))
        }
        Status::None => (Verdict::Blocker, format!("{name} has no ROCm build and no replacement.")),
        Status::Unknown => {
            (Verdict::Blocker, format!("{name} is built for CUDA, and whether it can run on ROCm is unknown."))
        }
    };
    let is_undocumented = !package.is_documented_for(gfx, target.rocm);
    let (verdict, message) = match verdict {
        _ if !is_undocumented => (verdict, message),
        Verdict::Works => {
            (Verdict::Mechanical, format!("{name} supports ROCm, but its usual wheel is not documented for {gfx}."))
        }
        _ => (verdict, format!("{message} That is not documented for {gfx}, so whether it runs there is unknown.")),
    };
    let rule = if verdict == Verdict::Works { &PORTABLE } else { &RULE };
    let hit = rule.hit(verdict, span, message, package.advice.as_str()).about(name);
    if is_undocumented || package.status == Status::Unknown { hit.likely() } else { hit }
}
