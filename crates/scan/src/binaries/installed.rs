//! The installed packages that a project needs, judged by their binaries on the lines that ask for them.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rocready_core::{Confidence, Reach, Span, Verdict, path};
use rocready_knowledge::packages::{self, normalize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, Step};
use super::needs::{Need, Wanted};
use super::package::{Package, readable, vendor};
use super::{ARCH, CUDA, Environment, Installed, KPACK};
use crate::build::package::{PORTABLE, RULE as CUDA_PACKAGE};
use crate::context::Context;
use crate::gaps::dependencies;
use crate::hit::Hit;
use crate::location::reach_limit;
use crate::{Finding, Gap, GapKind, Target};

/// GPU code that a package can only compile at run time.
const SOURCE_ENDINGS: [&str; 4] = [".cu", ".cuh", ".hip", ".ptx"];

/// What the files of one package show.
struct Judged {
    /// The table's name for it, or else its own.
    name: String,
    is_known: bool,
    /// The gravest on each target.
    hits: Vec<Option<Hit>>,
    /// The binaries that could not be read, each with the cause.
    unread: Vec<(String, String)>,
    /// Why the files do not answer for the package.
    doubt: Option<&'static str>,
}

type Place = (Arc<str>, Span);

pub(super) fn judge(context: &Context, environment: &dyn Environment, needs: &[Need], findings: &mut Vec<Finding>) {
    let (index, packages) = (Index::new(environment), environment.packages());
    let cells: Vec<OnceCell<Judged>> = packages.iter().map(|_| OnceCell::new()).collect();
    let judged = |package: usize| cells[package].get_or_init(|| Judged::new(context, environment, &index, package));
    let own: Vec<String> =
        context.shape.main_distributions().filter_map(|it| it.name.as_deref().map(normalize)).collect();
    let is_own = |it: usize| packages[it].is_project || own.contains(&normalize(&packages[it].metadata.name));
    let is_cuda_build = |package: usize| !is_own(package) && judged(package).is_cuda_build();

    // The needs that ask for each package with the same extras.
    let mut roots: BTreeMap<(usize, &[String]), Vec<usize>> = BTreeMap::new();
    for (number, need) in needs.iter().enumerate().filter(|(_, need)| need.reach().is_some()) {
        let extras = if let Wanted::Distribution { extras, .. } = &need.wanted { &extras[..] } else { &[] };
        index.providers(&need.wanted).into_iter().for_each(|it| roots.entry((it, extras)).or_default().push(number));
    }
    let mut report = Report { context, needs, hits: BTreeMap::new(), gaps: BTreeMap::new(), direct: <_>::default() };
    for (&(root, extras), asking) in &roots {
        for step in index.closure(root, extras, &is_cuda_build) {
            match step.package {
                Some(package) if is_own(package) => {}
                Some(package) => report.add(&step, judged(package), asking),
                None => report.add_missing(&step, asking),
            }
        }
    }
    let answered = roots.iter().filter(|((root, _), _)| is_own(*root) || judged(*root).doubt.is_none());
    let answered: FxHashSet<Place> =
        answered.flat_map(|(_, asking)| asking).map(|&it| needs[it].place(context)).collect();
    findings.retain(|it| !dependencies::is_note(it) || !answered.contains(&(it.path.clone(), it.span)));
    report.finish(findings);
}

impl Judged {
    fn new(context: &Context, environment: &dyn Environment, index: &Index, number: usize) -> Self {
        let Installed { metadata, files, .. } = &environment.packages()[number];
        let binaries = environment.binaries(number);
        let package = Package::new(&metadata.name, files, &binaries);
        let packed = readable(&binaries).find(|(_, contents)| contents.has_kpack_code).map(|(file, _)| file);
        let on_target = |target: &Target| {
            let used = readable(&binaries)
                .filter(|(file, _)| reach_limit(&format!("{}/_", path::parent(file))) != Reach::Test);
            let hits = used.filter_map(|(file, contents)| package.judge(file, contents, target, false));
            let mut hits: Vec<Hit> =
                hits.filter(|hit| hit.rule.id != CUDA.id || hit.verdict != Verdict::Works).collect();
            hits.reverse();
            let hit = hits
                .into_iter()
                .max_by_key(|it| (it.verdict != Verdict::Works, it.reach, it.verdict, it.confidence))?;
            let message = format!("In the installed {} {}, {}", metadata.name, metadata.version, hit.message);
            Some(Hit { message: message.into(), ..hit })
        };
        let hits: Vec<Option<Hit>> = context.targets().iter().map(on_target).collect();
        let failed = binaries.iter().filter_map(|it| Some((it.path.clone(), it.contents.as_ref().err()?.clone())));
        let lacks_archives = |_: &&str| !context.targets().iter().all(|target| index.has_device_package(target.gfx()));
        let unread = failed.chain(packed.filter(lacks_archives).map(|file| (file.to_owned(), KPACK.to_owned())));
        let doubt = match () {
            () if files.is_empty() => Some("nothing lists its files"),
            () if readable(&binaries).any(|(_, contents)| vendor(contents).is_some()) => None,
            () if readable(&binaries).any(|(_, it)| it.names_cuda_driver) => Some("it may load NVIDIA's driver"),
            () if files.iter().any(|file| SOURCE_ENDINGS.iter().any(|ending| file.ends_with(ending))) => {
                Some("it has GPU sources, which it may build at run time")
            }
            () => None,
        };
        Self { is_known: package.is_known(), name: package.name.clone(), hits, unread: unread.collect(), doubt }
    }

    fn is_cuda_build(&self) -> bool {
        self.hits.iter().flatten().any(|hit| hit.rule.id == CUDA.id && hit.reach == Reach::Required)
    }
}

struct Report<'a> {
    context: &'a Context<'a>,
    needs: &'a [Need],
    /// The candidates for a finding, by the package's name and the target, each with the index of its need.
    hits: BTreeMap<(String, usize), Vec<(usize, Hit)>>,
    gaps: BTreeMap<String, Gap>,
    /// What was found of the package that a place itself names, on each target.
    direct: FxHashMap<Place, Vec<Option<Hit>>>,
}

impl Report<'_> {
    fn add(&mut self, step: &Step, judged: &Judged, asking: &[usize]) {
        let way = if step.way.is_empty() { String::new() } else { format!(" It comes with {}.", step.way.join(" > ")) };
        for (target, hit) in judged.hits.iter().enumerate().filter_map(|(target, hit)| Some((target, hit.as_ref()?))) {
            let placed = |&number: &usize| {
                let Need { span, reached, chain, .. } = &self.needs[number];
                let (reach, confidence) = reached[target]?;
                let (reach, confidence) = (hit.reach.min(reach), hit.confidence.min(confidence));
                let message = format!("{}{way}", hit.message).into();
                Some((number, Hit { span: *span, reach, confidence, message, chain: chain.clone(), ..hit.clone() }))
            };
            let known = self.hits.entry((judged.name.clone(), target)).or_default();
            known.extend(asking.iter().filter_map(placed));
            // Only a package that no table knows is named on each line; torch would be on hundreds.
            if judged.is_known {
                keep_widest(known);
            }
        }
        if step.way.is_empty() {
            self.direct.extend(asking.iter().map(|&it| (self.needs[it].place(self.context), judged.hits.clone())));
        }
        for (file, cause) in &judged.unread {
            let message = format!("This file of the installed {} could not be read: {cause}.", step.name);
            self.add_gap(GapKind::Unread, file, message, asking);
        }
        // The note on the project's own line stands for a package that the line names.
        if let Some(doubt) = judged.doubt.filter(|_| !judged.is_known && !step.way.is_empty()) {
            let message = format!("The tables do not know this package, and {doubt}.{way}");
            self.add_gap(GapKind::Dependency, &step.name, message, asking);
        }
    }

    fn add_missing(&mut self, step: &Step, asking: &[usize]) {
        let works = packages::by_distribution(&step.name, &[]).is_some_and(|row| row.status == packages::Status::Works);
        if !works && dependencies::requirement(&step.name, Span::default()).is_some() {
            let message = format!("This package is not installed. It comes with {}.", step.way.join(" > "));
            self.add_gap(GapKind::Dependency, &step.name, message, asking);
        }
    }

    fn add_gap(&mut self, kind: GapKind, subject: &str, message: String, asking: &[usize]) {
        let reach = asking.iter().filter_map(|&need| self.needs[need].reach()).max().unwrap_or(Reach::Test);
        if reach != Reach::Test && self.gaps.get(subject).is_none_or(|known| known.reach < reach) {
            self.gaps.insert(subject.to_owned(), Gap { kind, subject: subject.to_owned(), reach, message });
        }
    }

    fn finish(self, findings: &mut Vec<Finding>) {
        let Self { context, needs, hits, mut gaps, direct } = self;
        findings.iter_mut().for_each(|finding| confirm(finding, &direct));
        findings.retain(|finding| !is_contradicted(finding, &direct));
        let by_table = findings.iter().filter(|it| it.rule.id == CUDA_PACKAGE.id && it.is_fault());
        let by_table: FxHashSet<(&str, Reach)> = by_table.map(|finding| (&*finding.subject, finding.reach)).collect();

        let mut by_file: BTreeMap<&str, Vec<Vec<Hit>>> = BTreeMap::new();
        for ((_, target), hits) in hits {
            let is_news =
                |(_, hit): &(usize, Hit)| hit.rule.id != CUDA.id || !by_table.contains(&(&*hit.subject, hit.reach));
            for (need, hit) in hits.into_iter().filter(is_news) {
                let of_file =
                    by_file.entry(&needs[need].path).or_insert_with(|| vec![Vec::new(); context.targets().len()]);
                of_file[target].push(hit);
            }
        }
        by_file.into_iter().for_each(|(file, hits)| context.record(file, None, hits));
        for note in findings.iter().filter(|it| dependencies::is_note(it) && it.reach != Reach::Test) {
            gaps.remove(&normalize(&note.subject));
        }
        context.add_gaps(gaps.into_values().collect());
    }
}

/// Keeps the hit of the widest reach, and of those the one on the first need.
fn keep_widest(hits: &mut Vec<(usize, Hit)>) {
    hits.sort_by_key(|(need, hit)| (std::cmp::Reverse((hit.reach, hit.verdict, hit.confidence)), *need));
    hits.truncate(1);
}

/// What was found of the package that a finding of the table is about.
fn evidence<'a>(finding: &Finding, direct: &'a FxHashMap<Place, Vec<Option<Hit>>>) -> &'a [Option<Hit>] {
    let is_of_table = [CUDA_PACKAGE.id, PORTABLE.id].contains(&finding.rule.id);
    is_of_table.then(|| direct.get(&(finding.path.clone(), finding.span))).flatten().map_or(&[], Vec::as_slice)
}

/// The table's fault is gone where the installed build has code for the target, and stands where that is one for CUDA.
fn confirm(finding: &mut Finding, direct: &FxHashMap<Place, Vec<Option<Hit>>>) {
    let hits = if finding.is_fault() { evidence(finding, direct) } else { &[] };
    let is_covered =
        |hit: &Hit| (hit.rule.id, hit.verdict, hit.confidence) == (ARCH.id, Verdict::Works, Confidence::Certain);
    for (verdict, hit) in finding.verdicts.iter_mut().zip(hits) {
        if verdict.is_some() && hit.as_ref().is_some_and(is_covered) {
            *verdict = Some(Verdict::Works);
        }
    }
    let Some(hit) = hits.iter().flatten().next() else { return };
    if finding.verdicts.iter().flatten().all(|verdict| *verdict == Verdict::Works) {
        (finding.rule, finding.verdict, finding.ignored) = (&PORTABLE, Verdict::Works, false);
        (finding.message, finding.advice) = (hit.message.clone(), hit.advice.clone());
        (finding.fix, finding.diff, finding.snippet) = (None, None, None);
    } else if hit.rule.id == CUDA.id {
        finding.message = format!("{} {}", finding.message, hit.message).into();
    }
}

/// Whether the table says that a package works, and the installed build does not.
fn is_contradicted(finding: &Finding, direct: &FxHashMap<Place, Vec<Option<Hit>>>) -> bool {
    let fails = |hit: &Hit| hit.verdict != Verdict::Works && hit.reach == Reach::Required;
    !finding.is_fault() && evidence(finding, direct).iter().flatten().any(fails)
}
