//! A wheel as a project: its requirements, the sources that count, and how much it needs each binary.

use std::sync::Arc;

use rocready_core::{Confidence, Reach, Source, path};
use rocready_knowledge::packages::{Status, normalize};
use rocready_syntax::Language;
use rocready_syntax::build::{Metadata, RequiresDist, cuda_variants, reach_of_name};
use rocready_syntax::distribution::{Distribution, entry_point};
use rocready_syntax::python::prefixes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::{Need, Wanted, module_name};
use super::package::{self, Package};
use super::{ARCH, Binary, CUDA};
use crate::context::Context;
use crate::gaps::dependencies;
use crate::hit::Hit;
use crate::{Feature, FeatureKind, Finding, Problem, Scan, Skipped, Target, Tree, build, cpp, locate};

/// The path of a wheel's `METADATA`. Those of the packages that it vendors lie deeper.
pub fn metadata_file(paths: &[String]) -> Option<&str> {
    let is_it = |file: &&str| file.strip_suffix(".dist-info/METADATA").is_some_and(|name| !name.contains('/'));
    paths.iter().map(String::as_str).find(is_it)
}

fn metadata(tree: &dyn Tree) -> Option<(&str, Source, Metadata)> {
    let file = metadata_file(tree.paths())?;
    let source = tree.read(file).ok()?;
    let metadata = Metadata::parse(source.text())?;
    Some((file, source, metadata))
}

/// The name and the commands of the tree, if it is a wheel.
pub fn distribution(tree: &dyn Tree) -> Option<Distribution> {
    let (file, _, metadata) = metadata(tree)?;
    let listed = tree.read(&format!("{}/entry_points.txt", path::parent(file))).ok();
    let lines = listed.iter().flat_map(|source| source.text().lines());
    let commands =
        lines.skip_while(|it| it.trim() != "[console_scripts]").skip(1).take_while(|it| !it.starts_with('['));
    Some(Distribution {
        name: Some(metadata.name),
        lists_dependencies: true,
        entry_points: commands.filter_map(entry_point).map(Into::into).collect(),
    })
}

pub(super) fn scan(mut context: Context, binaries: &[Binary]) -> Scan {
    let listed = metadata(context.tree);
    let package = Package::new(listed.as_ref().map_or("", |(.., metadata)| &metadata.name), context.paths(), binaries);
    // Where the table says that a wheel works as it is installed, its sources are not for ROCm to build either.
    let is_built = package::readable(binaries).any(|(_, contents)| package::vendor(contents).is_some())
        || package.row.is_some_and(|row| row.status == Status::Works);
    let binary_paths: FxHashSet<&str> = binaries.iter().map(|binary| binary.path.as_str()).collect();
    context.files.retain(|file| !binary_paths.contains(file.path));
    let unused: Vec<&str> = context
        .files
        .extract_if(.., |file| {
            !may_run(file.path, file.language, is_built || package.is_in_cuda_back_end(file.path), !binaries.is_empty())
        })
        .map(|file| file.path)
        .collect();
    let native = crate::check_python_and_builds(&context);
    cpp::read_claimed(&context, &native.claims);
    let kernels = cpp::check(&context, &native);
    if let Some((file, source, metadata)) = &listed {
        context.read_as(file, Language::Requirements);
        context.record(file, Some(source), context.targets().iter().map(|it| requirements(metadata, it)).collect());
    }
    let unused = unused.into_iter().filter(|file| context.language_of(file).is_none());
    let skipped: Vec<Skipped> = unused.map(|file| Skipped { path: file.to_owned(), reason: "only shipped" }).collect();

    let mut scan = Scan::new(context, kernels);
    scan.skipped.extend(skipped);
    scan.files.analysed.extend((!binaries.is_empty()).then_some(("binary", binaries.len())));
    if let Some((file, _, metadata)) = &listed {
        name_extras(metadata, scan.findings.iter_mut().filter(|it| *it.path == **file && it.feature.is_some()));
    }
    scan
}

/// Sources beside the binaries that were built from them are not what runs, and nobody installs from a wheel's lists.
fn may_run(file: &str, language: Language, is_built: bool, has_binaries: bool) -> bool {
    match language {
        Language::Python => !is_built || path::file_name(file) != "setup.py",
        Language::Notebook | Language::Shell | Language::Unsupported("PTX") => true,
        Language::Unsupported("Cython") => !has_binaries,
        Language::Cpp | Language::CMake | Language::Makefile | Language::Unsupported(_) => !is_built,
        _ => false,
    }
}

fn requirements(metadata: &Metadata, target: &Target) -> Vec<Hit> {
    let extras: Vec<String> = metadata.requires.iter().map(|it| it.extra().unwrap_or_default()).collect();
    let mut hits = Vec::new();
    for ((listed, extra), is_for_cuda) in metadata.requires.iter().zip(&extras).zip(cuda_variants(&extras)) {
        let requirement = &listed.requirement;
        if !is_for_cuda && normalize(&requirement.name) != normalize(&metadata.name) {
            let reach = if extra.is_empty() { Reach::Required } else { reach_of_name(extra, Reach::Optional) };
            let found = build::check_parsed_requirement(requirement, target).into_iter();
            hits.extend(found.map(|hit| Hit { reach: hit.reach.min(reach), ..hit }));
        }
    }
    hits
}

fn name_extras<'a>(metadata: &Metadata, findings: impl Iterator<Item = &'a mut Finding>) {
    let by_span: FxHashMap<_, &RequiresDist> = metadata.requires.iter().map(|it| (it.requirement.span, it)).collect();
    for finding in findings {
        if let Some(extra) = by_span.get(&finding.span).and_then(|listed| listed.extra()) {
            finding.feature = Some(Feature { kind: FeatureKind::Extra, name: format!("[{extra}]") }.into());
        }
    }
}

/// How ROCm comes to load a binary.
#[derive(Clone)]
struct Loading {
    reach: Reach,
    confidence: Confidence,
    chain: Option<Arc<[String]>>,
}

pub(super) fn judge(
    context: &Context,
    binaries: &[Binary],
    needs: &[Need],
    findings: &mut Vec<Finding>,
    problems: &mut Vec<Problem>,
) {
    let name = metadata(context.tree).map(|(.., metadata)| metadata.name).unwrap_or_default();
    let package = Package::new(&name, context.paths(), binaries);
    let modules: FxHashSet<String> = binaries.iter().filter_map(|binary| module_name(&binary.path)).collect();
    let roots: FxHashSet<&str> = modules.iter().filter_map(|module| module.split('.').next()).collect();
    findings.retain(|finding| !dependencies::is_note(finding) || !roots.contains(&*finding.subject));
    // `fix` changes sources, and no wheel.
    findings.iter_mut().for_each(|finding| (finding.fix, finding.diff) = (None, None));

    let by_target: Vec<_> = (0..context.targets().len()).map(|it| loadings(context, binaries, needs, it)).collect();
    for (index, Binary { path: file, contents }) in binaries.iter().enumerate() {
        let loadings = || by_target.iter().map(|loadings| loadings[index].as_ref());
        if let Some(cause) = unread(contents) {
            problems.push(Problem { path: file.clone(), message: format!("could not be read: {cause}") });
            context.set_problem_reach(file, loadings().flatten().map(|it| it.reach).max().unwrap_or(Reach::Test));
        }
        let Ok(contents) = contents else { continue };
        let hit = |(loading, target): (Option<&Loading>, &Target)| {
            let Loading { reach, confidence, chain } = loading?.clone();
            let is_forced = (reach, confidence) == (Reach::Required, Confidence::Certain);
            let hit = package.judge(file, contents, target, is_forced)?;
            Some(Hit { reach: hit.reach.min(reach), confidence: hit.confidence.min(confidence), chain, ..hit })
        };
        let hits = loadings().zip(context.targets()).map(hit).map(Vec::from_iter).collect();
        let found = locate::findings(file, "", hits, context.options, false).into_iter();
        findings.extend(found.map(|finding| Finding { snippet: None, ..finding }));
        context.set_feature(file, Feature { kind: FeatureKind::Operator, name: path::file_name(file).to_owned() });
    }
    keep_to_binaries_if_replaced(context, &package, findings);
}

/// The code of a CUDA build does not have to be ported where the table names another build to install.
fn keep_to_binaries_if_replaced(context: &Context, package: &Package, findings: &mut Vec<Finding>) {
    let has_other_build = package.row.is_some_and(|row| !matches!(row.status, Status::None | Status::Unknown));
    let is_for_cuda = |it: &Finding| it.rule.id == CUDA.id && it.is_fault() && it.reach == Reach::Required;
    if has_other_build && findings.iter().any(is_for_cuda) {
        findings.retain(|finding| [CUDA.id, ARCH.id].contains(&finding.rule.id));
        let sentence = format!(
            "Another build of {} takes this one's place on ROCm, so only its binaries are reported.",
            package.name
        );
        context.remark(|remarks| remarks.assumptions = [sentence].into());
    }
}

fn unread(contents: &Result<rocready_codeobj::Contents, String>) -> Option<&str> {
    match contents {
        Ok(contents) => contents.has_kpack_code.then_some(super::KPACK),
        Err(cause) => Some(cause),
    }
}

/// For each binary on one target; nothing for one that ROCm never loads.
fn loadings(context: &Context, binaries: &[Binary], needs: &[Need], target: usize) -> Vec<Option<Loading>> {
    let numbered = || binaries.iter().enumerate();
    let by_module: FxHashMap<String, usize> =
        numbered().filter_map(|(index, binary)| Some((module_name(&binary.path)?, index))).collect();
    let by_name: FxHashMap<&str, usize> = numbered().map(|(index, it)| (path::file_name(&it.path), index)).collect();
    let linked = |index: usize| {
        let needed = binaries[index].contents.iter().flat_map(|contents| &contents.needed);
        needed.filter_map(|name| by_name.get(name.as_str()).copied()).filter(move |&library| library != index)
    };
    let mut is_explained = vec![false; binaries.len()];
    (0..binaries.len()).flat_map(linked).for_each(|library| is_explained[library] = true);

    let mut pending: Vec<(usize, Loading)> = Vec::new();
    for need in needs {
        let Wanted::Modules { names, is_deferred, .. } = &need.wanted else { continue };
        let modules = names.iter().filter_map(|name| prefixes(name).find_map(|module| by_module.get(module)));
        for &index in modules {
            // That a test imports it says nothing of how the product loads it.
            is_explained[index] |= context.reach_limit(&need.path) != Reach::Test;
            let (reach, confidence) = match need.reached[target] {
                // Users may start at any sub-package, and one that cannot load without the binary is what they came for.
                Some((Reach::Optional, _)) if !is_deferred => (Reach::Required, Confidence::Likely),
                Some(reached) => reached,
                None => continue,
            };
            let before = need.chain.iter().flat_map(|chain| chain.iter().cloned());
            let chain = Some(before.chain([format!("{}:{}", need.path, need.line)]).collect());
            pending.push((index, Loading { reach, confidence, chain }));
        }
    }
    // ctypes, `torch.ops.load_library` and other binaries load files out of sight, so the worse case is assumed.
    pending.extend(numbered().filter(|(index, _)| !is_explained[*index]).map(|(index, binary)| {
        let reach = context.reach_limit(&format!("{}/_", path::parent(&binary.path)));
        (index, Loading { reach, confidence: Confidence::Likely, chain: None })
    }));

    let mut found: Vec<Option<Loading>> = vec![None; binaries.len()];
    pending.reverse();
    while let Some((index, loading)) = pending.pop() {
        if found[index].as_ref().is_none_or(|it| (it.reach, it.confidence) < (loading.reach, loading.confidence)) {
            pending.extend(linked(index).map(|library| (library, loading.clone())));
            found[index] = Some(loading);
        }
    }
    found
}
