//! Which build each file belongs to, and whether ROCm gets to it.

use std::sync::OnceLock;

use rayon::prelude::*;
use rocready_core::{Reach, path};
use rocready_syntax::Language;
use rocready_syntax::guard::{Truth, words};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::Sources;
use super::project::{CppFile, FileId, Project};
use super::switches::Switches;
use crate::context::Context;
use crate::native::{Builder, NativeCode, SourceClaim};

const AMD_WORDS: [&str; 5] = ["hip", "HIP", "rocm", "ROCM", "ROCm"];

/// Whether ROCm compiles a file, and how much the project depends on it.
pub type Use = (Truth, Reach);

pub struct Builds<'a> {
    pub context: &'a Context<'a>,
    project: &'a Project<'a>,
    claims: Vec<Vec<&'a SourceClaim>>,
    pub builders: Vec<Builder>,
    pub switches: Switches<'a>,
    /// For each file, whether it is a library's header that only tests and examples include.
    is_public_header: Vec<bool>,
    /// By folder, the widest reach of the builds there whose sources are out of sight.
    unseen: FxHashMap<&'a str, Reach>,
    /// By folder, the widest reach of the claimed files in it or below it.
    neighbours: FxHashMap<&'a str, Reach>,
    build_text: OnceLock<String>,
    has_rocm_side: OnceLock<bool>,
}

impl<'a> Builds<'a> {
    pub fn new(context: &'a Context<'a>, project: &'a Project<'a>, native: &'a NativeCode) -> Self {
        let all = &native.claims;
        let mut claims = vec![Vec::new(); project.files.len()];
        let in_tree = Sources::new(project.files.iter().filter(|file| file.embedded.is_none()).map(|file| file.path));
        let matched: Vec<Vec<FileId>> = all.par_iter().map(|claim| in_tree.claimed_by(claim)).collect();
        for (claim, files) in all.iter().zip(matched) {
            files.into_iter().for_each(|id| claims[id].push(claim));
        }
        let is_built = |claim: &&SourceClaim| claim.reached.iter().any(|&truth| truth != Truth::No);
        let unseen = all.iter().filter(|claim| claim.pattern.is_none()).filter(is_built);
        let unseen = widest(unseen.map(|claim| (path::parent(&claim.declared_in), claim.reach)));
        let neighbours = widest(project.files.iter().zip(&claims).flat_map(|(file, claims)| {
            let reach = claims.iter().copied().filter(is_built).map(|claim| claim.reach).max();
            path::ancestors(file.path).filter_map(move |folder| Some((folder, reach?)))
        }));
        let mut builds = Self {
            context,
            project,
            switches: Switches::new(context, native),
            is_public_header: find_public_headers(context, project),
            claims,
            unseen,
            neighbours,
            builders: Vec::new(),
            build_text: OnceLock::new(),
            has_rocm_side: OnceLock::new(),
        };
        builds.builders = builds.find_builders(all);
        builds
    }

    /// Whether some build file has one of these words, each of which must name HIP or ROCm.
    pub fn mention(&self, words: &[&str]) -> bool {
        let text = self.build_text.get_or_init(|| {
            let languages = [Language::CMake, Language::Makefile, Language::Shell];
            let declaring: FxHashSet<&str> =
                self.claims.iter().flatten().map(|claim| claim.declared_in.as_str()).collect();
            let files = self.context.files.iter();
            let builds = files.filter(|file| {
                languages.contains(&file.language) || file.path.ends_with("setup.py") || declaring.contains(file.path)
            });
            let sources: Vec<_> = builds.filter_map(|file| self.context.read(file.path)).collect();
            let lines = sources.iter().flat_map(|source| source.text().lines());
            lines.filter(|line| names_amd(line)).flat_map(|line| [line, "\n"]).collect()
        });
        words.iter().any(|word| text.contains(word))
    }

    pub fn has_rocm_side(&self) -> bool {
        *self.has_rocm_side.get_or_init(|| self.mention(&AMD_WORDS))
    }

    /// How a file is used by itself. A header that others include has no use but theirs.
    pub fn own_use(&self, id: FileId, target: usize) -> Option<Use> {
        let file = &self.project.files[id];
        let reached = |truths: &[Truth]| truths.get(target).copied().unwrap_or(Truth::Maybe);
        let claimed = self.claims[id].iter().map(|claim| (reached(&claim.reached), claim.reach));
        let (truth, reach) = match (file.embedded, claimed.reduce(either)) {
            (Some(kernel), _) => (reached(&kernel.reached), kernel.reach),
            _ if self.is_public_header[id] => (Truth::Yes, self.reach_of_unclaimed(file.path)),
            _ if file.is_included && !file.is_source() => return None,
            // With no ROCm side to its build, a project's CUDA sources are what a port would start from.
            (_, Some((Truth::No, reach))) if file.has_extension(&["cu"]) && !self.has_rocm_side() => {
                (Truth::Maybe, reach.min(Reach::Optional))
            }
            (_, Some(claimed)) if self.operator_of(id).is_some() => claimed,
            (_, Some((truth, reach))) => (truth, reach.max(self.unseen_build_of(file.path).unwrap_or(reach))),
            _ if file.is_included => return None,
            _ => (Truth::Yes, self.reach_of_unclaimed(file.path)),
        };
        Some((truth, reach.min(self.context.reach_limit(file.path))))
    }

    pub fn operator_of(&self, id: FileId) -> Option<&'a str> {
        self.claims[id].iter().find_map(|claim| claim.operator.as_deref())
    }

    /// A build whose list of sources cannot be followed may have any file below it.
    fn unseen_build_of(&self, file: &str) -> Option<Reach> {
        path::ancestors(file).filter_map(|folder| self.unseen.get(folder)).copied().max()
    }

    /// A file that no build names is needed as much as the nearest files that one does, short of the root, whose files
    /// have nothing in common.
    fn reach_of_unclaimed(&self, file: &str) -> Reach {
        let nearest = path::ancestors(file).filter(|it| !it.is_empty()).find_map(|folder| self.neighbours.get(folder));
        let by_builds = nearest.copied().max(self.unseen_build_of(file));
        by_builds.map_or(Reach::Required, |reach| reach.max(Reach::Optional))
    }

    /// For each file, the operator that is built from it or includes it, if one is.
    pub fn operators(&self) -> Vec<Option<&'a str>> {
        let mut operators: Vec<_> = (0..self.claims.len()).map(|id| self.operator_of(id)).collect();
        let mut pending: Vec<FileId> = (0..operators.len()).filter(|&id| operators[id].is_some()).collect();
        while let Some(id) = pending.pop() {
            for &header in self.project.files[id].included.iter().flatten() {
                if operators[header].is_none() {
                    operators[header] = operators[id];
                    pending.push(header);
                }
            }
        }
        operators
    }

    fn find_builders(&self, all: &[SourceClaim]) -> Vec<Builder> {
        let files = &self.project.files;
        let ids = || 0..files.len();
        let mut includers = vec![Vec::new(); files.len()];
        for (id, file) in files.iter().enumerate() {
            file.included.iter().flatten().for_each(|&header| includers[header].push(id));
        }
        let uses_torch = spread(ids().map(|id| includes_torch(&files[id])).collect(), |id| includers[id].clone());
        let is_torch_claim = |claim: &&SourceClaim| claim.builder == Builder::Torch;
        let claimed_by_torch = |id: &FileId| self.claims[*id].iter().any(is_torch_claim);
        let torch_folders: FxHashSet<&str> =
            ids().filter(claimed_by_torch).map(|id| path::parent(files[id].path)).collect();
        // An extension whose sources are out of sight is taken to own the unclaimed files below it.
        let blind = all.iter().filter(is_torch_claim).filter(|claim| claim.pattern.is_none());
        let blind: FxHashSet<&str> = blind.map(|claim| path::parent(&claim.declared_in)).collect();
        let runs_hipify = uses_torch.contains(&true) && self.mention(&["hipify", "HIPIFY"]);

        let is_torch = |id: FileId| match files[id].embedded {
            Some(kernel) => kernel.builder == Builder::Torch,
            None if claimed_by_torch(&id) => true,
            None if files[id].is_included && !files[id].is_source() => false,
            None if !self.claims[id].is_empty() => runs_hipify && uses_torch[id],
            None => {
                uses_torch[id]
                    || torch_folders.contains(path::parent(files[id].path))
                    || path::ancestors(files[id].path).any(|folder| blind.contains(folder))
            }
        };
        let torch = spread(ids().map(is_torch).collect(), |id| files[id].included.iter().flatten().copied().collect());
        let other = |id: FileId| match files[id].embedded {
            Some(kernel) => kernel.builder,
            None => self.claims[id].first().map_or(Builder::Plain, |claim| claim.builder),
        };
        ids().map(|id| if torch[id] { Builder::Torch } else { other(id) }).collect()
    }
}

/// The headers that users of a library include: those of an `include` folder, or any if the library has no sources.
/// Where the library's own code includes one, that tells how it is used.
fn find_public_headers(context: &Context, project: &Project) -> Vec<bool> {
    let is_product = |file: &&CppFile| context.reach_limit(file.path) != Reach::Test;
    let mut is_used_inside = vec![false; project.files.len()];
    for (id, file) in project.files.iter().enumerate().filter(|(_, file)| is_product(file)) {
        file.included
            .iter()
            .flatten()
            .filter(|&&header| header != id)
            .for_each(|&header| is_used_inside[header] = true);
    }
    let is_header_only =
        !context.shape.is_packaged() && !project.files.iter().filter(is_product).any(CppFile::is_source);
    let is_public = |file: &CppFile| is_header_only || path::parent(file.path).split('/').any(|name| name == "include");
    let is_shown = |file: &CppFile| file.is_included && !file.is_source() && is_product(&file) && is_public(file);
    project.files.iter().zip(is_used_inside).map(|(file, is_used)| !is_used && is_shown(file)).collect()
}

/// The use of a file that is used in both ways.
pub fn either(a: Use, b: Use) -> Use {
    match (a.0, b.0) {
        (Truth::No, _) => b,
        (_, Truth::No) => a,
        _ => (a.0.or(b.0), a.1.max(b.1)),
    }
}

fn widest<'a>(reaches: impl Iterator<Item = (&'a str, Reach)>) -> FxHashMap<&'a str, Reach> {
    let mut by_folder: FxHashMap<&str, Reach> = FxHashMap::default();
    for (folder, reach) in reaches {
        by_folder.entry(folder).and_modify(|known| *known = reach.max(*known)).or_insert(reach);
    }
    by_folder
}

/// Whether a line names HIP or ROCm, and not a chip or an ownership.
fn names_amd(line: &str) -> bool {
    AMD_WORDS.iter().any(|amd| line.contains(amd) && words(line).any(|word| word.starts_with(amd)))
}

fn includes_torch(file: &CppFile) -> bool {
    let is_torch = |path: &str| ["torch/", "ATen/", "c10/", "THC/"].iter().any(|folder| path.starts_with(folder));
    file.outline.includes.iter().any(|include| is_torch(&include.path))
}

/// Marks every file that `next` leads to from a marked one.
fn spread(mut marked: Vec<bool>, next: impl Fn(FileId) -> Vec<FileId>) -> Vec<bool> {
    let mut pending: Vec<FileId> = (0..marked.len()).filter(|&id| marked[id]).collect();
    while let Some(id) = pending.pop() {
        pending.extend(next(id).into_iter().filter(|&other| !std::mem::replace(&mut marked[other], true)));
    }
    marked
}
