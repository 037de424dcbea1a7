//! What each binary of one package means on a target, given the others that come with it.

use std::collections::{BTreeMap, BTreeSet};

use rocready_codeobj::{Contents, Target as CodeTarget};
use rocready_core::{Reach, Span, Verdict, path};
use rocready_knowledge::no_gpu_code;
use rocready_knowledge::packages::{self, Status, normalize};
use rocready_syntax::build::{Vendor, variant_key};

use super::{ARCH, Binary, CUDA, libraries};
use crate::Target;
use crate::hit::Hit;

/// How many libraries or GPUs a message names.
const NAMED: usize = 8;
const REBUILD_ADVICE: &str = "Look for a ROCm build of it. If there is none, scan its source to see what a port takes.";

pub struct Package<'a> {
    /// The table's name for it, or else its own.
    pub name: String,
    pub row: Option<&'static packages::Package>,
    /// Whether it is on the list of packages that need no GPU.
    is_listed: bool,
    /// The binaries for AMD GPUs, in groups from which the package picks one at run time.
    rocm_builds: BTreeMap<String, Vec<(&'a str, &'a Contents)>>,
    /// The variant keys of the folders that hold a back end for ROCm.
    rocm_folders: BTreeSet<String>,
    /// Whether it has a library with AMD code that is no copy of one of ROCm's.
    has_own_library: bool,
}

/// The vendor that a binary is built for. One that links to CUDA does not load without it, whatever else it holds.
pub fn vendor(contents: &Contents) -> Option<Vendor> {
    let links_to = |vendor| contents.needed.iter().any(|library| libraries::vendor(library) == Some(vendor));
    match () {
        () if links_to(Vendor::Cuda) => Some(Vendor::Cuda),
        () if !contents.targets.is_empty() || contents.has_kpack_code => Some(Vendor::Rocm),
        () if contents.has_cuda_code => Some(Vendor::Cuda),
        () => links_to(Vendor::Rocm).then_some(Vendor::Rocm),
    }
}

pub fn readable(binaries: &[Binary]) -> impl Iterator<Item = (&str, &Contents)> {
    binaries.iter().filter_map(|binary| Some((binary.path.as_str(), binary.contents.as_ref().ok()?)))
}

/// Whether a file is one of a set that has a member for each GPU.
fn is_per_gpu(file: &str, contents: &Contents) -> bool {
    contents.is_loose || file.contains("gfx")
}

/// The same for `libacme_cuda124.so` and `libacme_rocm64.so`, and for all files of loose GPU code.
fn group_of(file: &str, contents: &Contents) -> String {
    if contents.is_loose { String::new() } else { variant_key(file) }
}

impl<'a> Package<'a> {
    pub fn new(name: &str, files: &[String], binaries: &'a [Binary]) -> Self {
        let for_rocm = || readable(binaries).filter(|(_, contents)| vendor(contents) == Some(Vendor::Rocm));
        let mut rocm_builds: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (file, contents) in for_rocm() {
            rocm_builds.entry(group_of(file, contents)).or_default().push((file, contents));
        }
        let modules = files.iter().map(String::as_str).filter(|file| file.ends_with(".py"));
        let folders: BTreeSet<&str> =
            modules.chain(for_rocm().map(|(file, _)| file)).flat_map(path::ancestors).collect();
        let row = packages::by_distribution(name, &[]);
        Self {
            name: row.map_or_else(|| normalize(name), |row| row.name.clone()),
            row,
            is_listed: row.is_none() && no_gpu_code::is_listed(name),
            rocm_builds,
            rocm_folders: folders.into_iter().filter(|it| is_named_for(it, Vendor::Rocm)).map(variant_key).collect(),
            has_own_library: for_rocm().any(|(file, contents)| {
                !contents.targets.is_empty() && !is_per_gpu(file, contents) && !libraries::is_part_of_rocm(file)
            }),
        }
    }

    /// Whether a table answers for it.
    pub fn is_known(&self) -> bool {
        self.row.is_some() || self.is_listed
    }

    /// Whether a file is in a folder for CUDA that has a counterpart for ROCm.
    pub fn is_in_cuda_back_end(&self, file: &str) -> bool {
        let mut cuda_folders = path::ancestors(file).filter(|folder| is_named_for(folder, Vendor::Cuda));
        cuda_folders.any(|folder| self.rocm_folders.contains(&variant_key(folder)))
    }

    /// A hit whose reach is the most that the binary's can be. `is_forced` says that ROCm surely loads this very file.
    pub fn judge(&self, file: &str, contents: &Contents, target: &Target, is_forced: bool) -> Option<Hit> {
        let has_alternative =
            || self.rocm_builds.contains_key(&group_of(file, contents)) || self.is_in_cuda_back_end(file);
        let name = path::file_name(file);
        let hit = match vendor(contents) {
            Some(Vendor::Rocm) => self.for_amd(file, contents, target, is_forced)?,
            None if !contents.names_cuda_driver => return None,
            _ if !is_forced && has_alternative() => {
                let message = format!("{name} is for NVIDIA GPUs, and its counterpart for ROCm comes with it.");
                CUDA.hit(Verdict::Works, Span::default(), message, "Keep it.")
            }
            Some(Vendor::Cuda) => {
                let hit = self.for_nvidia(format!("{name} {}.", cuda_evidence(contents)));
                let is_side_part = self.is_listed || !self.rocm_builds.is_empty();
                if is_side_part && !is_forced { optional(hit) } else { hit }
            }
            // Many libraries look for the driver, and go on without it.
            None => {
                let hit = self.for_nvidia(format!("{name} names NVIDIA's driver, and may load it at run time."));
                match self.row.map(|row| row.status) {
                    _ if self.is_listed || !self.rocm_builds.is_empty() => return None,
                    Some(Status::Works) => return None,
                    Some(_) => hit.likely(),
                    None => optional(hit),
                }
            }
        };
        Some(hit.about(self.name.clone()))
    }

    fn for_nvidia(&self, message: String) -> Hit {
        let (verdict, advice) = match self.row.map(|row| (row.status, row.advice.as_str())) {
            Some((Status::Works | Status::Build | Status::Replace, advice)) => (Verdict::Mechanical, advice),
            Some((Status::None | Status::Unknown, advice)) => (Verdict::Blocker, advice),
            None => (Verdict::Blocker, REBUILD_ADVICE),
        };
        CUDA.hit(verdict, Span::default(), message, advice)
    }

    fn for_amd(&self, file: &str, contents: &Contents, target: &Target, is_forced: bool) -> Option<Hit> {
        let (name, gfx, gpu) = (path::file_name(file), target.gfx(), as_shipped(target));
        let works = |message: String| ARCH.hit(Verdict::Works, Span::default(), message, "Keep it.");
        let covers = |contents: &Contents| contents.targets.iter().any(|code| code.runs_on(&gpu));
        let group = &self.rocm_builds[&group_of(file, contents)];
        if contents.targets.is_empty() {
            return (!contents.has_kpack_code).then(|| works(format!("{name} links to ROCm's libraries.")).likely());
        }
        if covers(contents) {
            let hit = works(format!("{name} has code for {gfx}."));
            // Which of its builds the package picks is not followed.
            let is_sure = group.iter().all(|(file, other)| covers(other) || is_per_gpu(file, other));
            return Some(if is_sure { hit } else { hit.likely() });
        }
        if !is_forced && group.iter().any(|(_, other)| covers(other)) {
            return None;
        }
        let built_for = some_of(contents.targets.iter().map(ToString::to_string).collect());
        let message =
            format!("{name} has no code for {gpu}; it is built for {built_for}.", gpu = shown(&gpu, contents));
        let advice = format!(
            "Install a build for {gfx}, or build it from source with `--offload-arch={gfx}`. For a PyTorch extension, \
             set PYTORCH_ROCM_ARCH={gfx}."
        );
        let hit = ARCH.hit(Verdict::Mechanical, Span::default(), message, advice);
        let is_side_part = self.has_own_library && (contents.is_loose || libraries::is_part_of_rocm(file));
        Some(if is_side_part { optional(hit) } else { hit })
    }
}

fn is_named_for(folder: &str, vendor: Vendor) -> bool {
    Vendor::of_name(path::file_name(folder)) == Some(vendor)
}

fn optional(hit: Hit) -> Hit {
    Hit { reach: Reach::Optional, ..hit.likely() }
}

/// The GPU in its default modes: XNACK is off until `HSA_XNACK=1` is set, and an Instinct's SRAM ECC is on.
fn as_shipped(target: &Target) -> CodeTarget {
    let sramecc = (target.gfx() != "gfx906").then_some(true);
    CodeTarget { processor: target.gfx().to_owned(), sramecc, xnack: Some(false) }
}

/// With its modes only where they are what does not fit.
fn shown(gpu: &CodeTarget, contents: &Contents) -> String {
    let in_any_mode = CodeTarget::parse(&gpu.processor);
    if contents.targets.iter().any(|code| code.runs_on(&in_any_mode)) { gpu.to_string() } else { in_any_mode.processor }
}

fn cuda_evidence(contents: &Contents) -> String {
    let linked = contents.needed.iter().filter(|library| libraries::vendor(library) == Some(Vendor::Cuda));
    let linked = some_of(linked.map(|library| libraries::stem(library).to_owned()).collect());
    match (contents.has_cuda_code, linked.is_empty()) {
        (true, true) => "has GPU code for NVIDIA alone".to_owned(),
        (true, false) => format!("has NVIDIA's GPU code, and links to {linked}"),
        (false, _) => format!("links to {linked}"),
    }
}

fn some_of(names: Vec<String>) -> String {
    let more = names.len().saturating_sub(NAMED);
    let named = names[..names.len() - more].join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}
