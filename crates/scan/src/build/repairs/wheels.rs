//! Points one `pip install`, or one file of requirements, at ROCm's wheels.

use pep440_rs::{Version, VersionSpecifiers};
use rocready_core::{Edit, Span, path};
use rocready_knowledge::packages::{by_distribution, is_rocm_source, normalize};
use rocready_knowledge::releases::{self, TORCH_INDEXES, Wheels};
use rocready_syntax::build::{Requirement, is_one_of};

use crate::Target;
use crate::build::rules::cuda_wheel::names_cuda;
use crate::context::Context;

pub fn is_torch(requirement: &Requirement) -> bool {
    is_one_of(&normalize(&requirement.name), "torch torchvision torchaudio")
}

pub fn is_for_rocm(requirement: &Requirement) -> bool {
    is_rocm_source(requirement.source.as_ref().unwrap_or(&requirement.versions))
}

/// The newest wheels that all of these requirements allow, and that have code for every target.
///
/// A wheel brings its own ROCm libraries, so one for an older release serves, unless the project compiles against it.
pub fn choose(context: &Context, torch: &[&Requirement]) -> Option<&'static Wheels> {
    let rocm = context.targets()[0].rocm;
    let fits = |wheels: &&Wheels| {
        torch.iter().all(|requirement| {
            let is_named = requirement.source.is_none() || !requirement.versions.is_empty();
            is_named && wheels.versions.get(&normalize(&requirement.name)).is_some_and(|it| allows(requirement, it))
        })
    };
    let drives_targets = |wheels: &&Wheels| context.targets().iter().all(|target| wheels.drive(target.gfx()));
    let takes_older = || !context.paths().iter().any(|file| is_one_of(path::stem_and_extension(file).1, "cu hip"));
    releases::wheels_up_to(rocm).filter(drives_targets).find(fits).filter(|wheels| wheels.is_for(rocm) || takes_older())
}

/// Whether a requirement takes this release, whatever build of it the requirement names.
fn allows(requirement: &Requirement, version: &str) -> bool {
    let public: Vec<&str> = requirement.versions.split(',').filter_map(|clause| clause.split('+').next()).collect();
    match (public.join(",").parse::<VersionSpecifiers>(), version.parse::<Version>()) {
        (Ok(specifiers), Ok(version)) => specifiers.contains(&version),
        _ => false,
    }
}

/// Exact, with its local version: among several indexes pip takes the highest version, which may be a CUDA build.
pub fn pin(context: &Context, requirement: &Requirement, wheels: &Wheels) -> Option<String> {
    let name = normalize(&requirement.name);
    let gpus: Vec<&str> = context.targets().iter().map(Target::gfx).collect();
    let extras = [requirement.extras.clone(), wheels.device_extras(&name, &gpus)].concat();
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    Some(format!("{name}{extras}=={}", wheels.version_of(&name)?))
}

/// The requirement that takes this one's place with no other step.
pub fn substitute(context: &Context, requirement: &Requirement) -> Option<String> {
    let package = by_distribution(&requirement.name, &requirement.extras).filter(|_| requirement.source.is_none())?;
    let substitute = releases::substitute(&package.name, context.targets()[0].rocm)?;
    let has_release = substitute.versions.iter().any(|version| allows(requirement, version));
    has_release.then(|| format!("{}{}", substitute.distribution, requirement.versions))
}

pub fn is_torch_cuda_index(url: &str) -> bool {
    url.strip_prefix(TORCH_INDEXES).is_some_and(|rest| names_cuda(rest) && !is_rocm_source(rest))
}

/// Puts the ROCm index in the place of the one at `url`. A page of links becomes an index beside the usual one.
pub fn swap_index(text: &str, url: Span, wheels: &Wheels) -> Edit {
    let before = text[..url.start as usize].trim_end_matches([' ', '=', '\t']);
    let option = ["--find-links", "-f"].iter().find_map(|option| before.strip_suffix(option));
    let written = url.text(text);
    match (option, written.split_once('=').filter(|_| written.starts_with('-'))) {
        (Some(kept), _) => Edit::replace(Span::new(kept.len(), url.end as usize), extra_index(wheels)),
        (_, Some(("--find-links", _))) => Edit::replace(url, extra_index(wheels)),
        (_, Some((option, _))) => Edit::replace(url, format!("{option}={}", wheels.index())),
        _ => Edit::replace(url, wheels.index()),
    }
}

/// Never `--index-url`: pip takes one, and everything else must still come from the usual index.
pub fn extra_index(wheels: &Wheels) -> String {
    format!("--extra-index-url {}", wheels.index())
}
