//! The debt of one state in full: every site on every GPU and release, and the totals.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rocready_core::{Lines, Version};
use rocready_knowledge::gpus;
use rocready_scan::Problem;
use rocready_syntax::suite::Kind;
use rustc_hash::FxHashMap;

use crate::places::{self, Place};
use crate::snapshot::standings;
use crate::sources::file::{File, Role};
use crate::sources::{Reading, Sources};
use crate::verdict::{Bucket, Hit, Judge, Platforms};
use crate::{Counts, Disabled, Options, Share, Snapshot, notes, shares};

pub struct Ledger {
    pub targets: Vec<&'static str>,
    pub rocm: Version,
    pub counts: Counts,
    /// By path and line. Waived ones are among them.
    pub sites: Vec<Site>,
    /// Most debt first.
    pub areas: Vec<Share>,
    pub files: Vec<Share>,
    pub suites: Vec<Share>,
    pub debt_by_area: BTreeMap<String, Vec<String>>,
    /// Each GPU under the chosen release.
    pub gpus: Vec<Share>,
    /// Each release on the targets.
    pub releases: Vec<Share>,
    pub workarounds: Vec<Workaround>,
    /// The reasons of the waivers that set no test aside.
    pub unused_waivers: Vec<String>,
    pub problems: Vec<Problem>,
    pub snapshot: Snapshot,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    pub bucket: Bucket,
    pub kind: Kind,
    pub tags: BTreeSet<Tag>,
    pub tests: Vec<String>,
    /// Whether it hits a target under the chosen release.
    pub counts: bool,
    /// Whether deleting it changes nothing on CUDA, nor on any AMD GPU from the chosen release on.
    pub is_needless: bool,
    pub reason: Option<String>,
    pub issues: Vec<String>,
    /// That of its first test.
    pub area: String,
    pub gpus: Vec<&'static str>,
    /// The known releases that it hits.
    pub releases: Vec<Version>,
    /// The reason of the waiver that sets its tests aside.
    pub waiver: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    /// Its tests keep some cases or checks.
    Partial,
    /// It hits only some AMD GPUs.
    SomeGpus,
    /// It hits only some releases, the chosen one among them.
    SomeReleases,
    /// It hits only older releases than the chosen one.
    Expired,
    /// It hits only newer ones.
    Upcoming,
    /// Something else stops its tests anyway.
    Shadowed,
    /// It names no test.
    Stale,
    /// Another of ROCm's jobs runs its tests.
    RunElsewhere,
    NvidiaFeature,
    /// Only a definition that it leads to names ROCm.
    Indirect,
    /// A value that could not be worked out was taken to be worse.
    Likely,
}

/// A branch outside the tests that only ROCm takes, and whose code or comment shows that it is a workaround.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workaround {
    pub path: String,
    pub line: u32,
    pub code: String,
    pub reason: Option<String>,
    pub issues: Vec<String>,
}

impl Sources<'_> {
    pub fn ledger(&self, disabled: Option<&Disabled>) -> Ledger {
        let (options, files) = (self.options, self.test_files());
        let (platforms, helpers) = (Platforms::all(options), self.helpers(|_| true));
        let readings: Vec<&Reading> = self.readings().collect();
        let verdicts = Judge::decide_all(&platforms, &helpers, &readings);
        let mut places = places::find(&readings, &verdicts, disabled, &files, &platforms.everywhere());
        places.sort_by_key(|place| (place.path, place.span.start, place.span.end, place.kind));
        let snapshot = Snapshot { standings: standings(&places, options), files: files.clone() };
        let (sites, counts) = (sites(&places, &files, &platforms, options), snapshot.counts());
        let share = |name: String, hits: &dyn Fn(&Site) -> bool| {
            let debt = sites
                .iter()
                .filter(|site| site.bucket == Bucket::Debt && site.kind != Kind::Tolerance && site.waiver.is_none());
            let tests: BTreeSet<&String> = debt
                .filter(|site| hits(site) && !site.tags.contains(&Tag::RunElsewhere))
                .flat_map(|site| &site.tests)
                .collect();
            Share { name, debt: tests.len(), tests: counts.tests }
        };
        let (targets, rocm): (Vec<&str>, _) =
            (options.targets.iter().map(|it| it.gfx()).collect(), options.targets[0].rocm);
        let on_gpu = |gpu: &gpus::Gpu| {
            share(gpu.gfx.clone(), &|site| site.gpus.contains(&&*gpu.gfx) && site.releases.contains(&rocm))
        };
        let under = |release: &Version| {
            share(release.to_string(), &|site| {
                site.releases.contains(release) && site.gpus.iter().any(|gpu| targets.contains(gpu))
            })
        };
        let is_unused = |waiver: &&crate::Waiver| {
            !places
                .iter()
                .any(|place| place.verdict.hit.is_some() && place.tests.iter().any(|test| waiver.covers(test)))
        };
        let find_workarounds = |judge: &mut Judge, reading: &&Reading| workarounds(reading, judge);
        let all: Vec<String> = snapshot.tests().chain(snapshot.other_tests().cloned()).collect();
        let mut debt_by_area: BTreeMap<String, Vec<String>> = BTreeMap::new();
        snapshot
            .debt()
            .for_each(|it| debt_by_area.entry(options.areas.of(it).to_owned()).or_default().push(it.clone()));
        Ledger {
            areas: shares::by(&snapshot, &all, |test| Some(options.areas.of(test))),
            files: shares::by(&snapshot, &all, shares::file_of),
            suites: shares::by(&snapshot, &all, shares::suite_of),
            debt_by_area,
            gpus: gpus::all().iter().map(on_gpu).collect(),
            releases: known(&platforms.releases).iter().map(under).collect(),
            workarounds: readings
                .par_iter()
                .map_init(|| Judge::new(&platforms, &helpers), find_workarounds)
                .flatten_iter()
                .collect(),
            unused_waivers: options.waivers.iter().filter(is_unused).map(|waiver| waiver.reason.clone()).collect(),
            problems: self.problems(),
            targets,
            rocm,
            counts,
            sites,
            snapshot,
        }
    }
}

/// Without the two that stand for all older and all newer releases.
fn known<T>(releases: &[T]) -> &[T] {
    releases.get(1..releases.len().saturating_sub(1)).unwrap_or_default()
}

fn sites(places: &[Place], files: &[Arc<File>], platforms: &Platforms, options: &Options) -> Vec<Site> {
    let mut stoppers: FxHashMap<&str, Vec<&Place>> = FxHashMap::default();
    // A job's list says nothing of a run on a developer's machine, or of another job.
    for place in places.iter().filter(|place| place.verdict.stops_rocm && place.kind != Kind::Deselected) {
        place.tests.iter().for_each(|test| stoppers.entry(test).or_default().push(place));
    }
    let mut sites: Vec<Site> = Vec::new();
    for in_file in places.chunk_by(|a, b| a.path == b.path) {
        let lines = Lines::new(in_file[0].text);
        let is_native = matches!(Role::of(in_file[0].path), Some(Role::NativeTest));
        // One long line may hold thousands of places.
        let mut comments: FxHashMap<(u32, u32), String> = FxHashMap::default();
        for (place, hit) in in_file.iter().filter_map(|place| Some((place, place.verdict.hit.as_ref()?))) {
            let (line, end_line) = (lines.line_of(place.span.start), lines.end_line(place.span));
            let comment = match place.kind {
                Kind::Disabled => "",
                _ => comments
                    .entry((line, end_line))
                    .or_insert_with(|| notes::comment(&lines, line, end_line, is_native)),
            };
            let mut site = site(place, hit, (line, end_line), comment, platforms, options);
            site.is_needless |= place.dead_name.as_ref().is_some_and(|name| is_unheard_of(name, place.path, files));
            let is_shadowed = |test: &String| {
                stoppers.get(&**test).is_some_and(|others| others.iter().any(|other| shadows(other, place)))
            };
            if hit.bucket == Bucket::Debt && !place.tests.is_empty() && place.tests.iter().all(is_shadowed) {
                site.tags.insert(Tag::Shadowed);
            }
            let is_same = |last: &&mut Site| {
                (&last.path, last.line, last.kind, &last.tests) == (&site.path, site.line, site.kind, &site.tests)
            };
            // One guard over several figures is one site.
            match sites
                .last_mut()
                .filter(is_same)
                .filter(|last| last.end_line == site.end_line || !matches!(site.kind, Kind::Skip | Kind::Xfail))
            {
                Some(last) if (last.counts, last.bucket) == (site.counts, site.bucket) => {
                    last.end_line = last.end_line.max(site.end_line)
                }
                _ => sites.push(site),
            }
        }
    }
    sites.into_iter().flat_map(|site| split_by_waivers(site, options)).collect()
}

/// Whether no test code holds the name, but for the list that it is in. One that does may generate such a test.
fn is_unheard_of(name: &str, list: &str, files: &[Arc<File>]) -> bool {
    let last = name.split('[').next().and_then(|name| name.rsplit([':', '/']).next()).unwrap_or(name);
    let stem = last.trim_end_matches(".py").rsplit('.').next().unwrap_or(last);
    files.iter().all(|file| file.text().matches(stem).nth(usize::from(file.path == list)).is_none())
}

/// Whether `other` makes `place` needless. Of two that do so to each other, the wider or else the earlier one stays.
fn shadows(other: &Place, place: &Place) -> bool {
    let comes_too_late = other.kind == Kind::EarlyReturn && other.span.start > place.span.start;
    let is_weaker = other.kind == Kind::Xfail && place.kind != Kind::Xfail;
    let rank = |it: &Place| {
        (
            it.verdict.stops_rocm,
            it.debt().is_none(),
            it.kind != Kind::Xfail,
            it.tests.len(),
            std::cmp::Reverse(it.span.start),
        )
    };
    !comes_too_late && !is_weaker && rank(other) > rank(place)
}

fn site(
    place: &Place,
    hit: &Hit,
    (line, end_line): (u32, u32),
    comment: &str,
    platforms: &Platforms,
    options: &Options,
) -> Site {
    let reason = hit.reason.as_deref().map(notes::one_line);
    let said = format!("{} {comment} {}", hit.reason.as_deref().unwrap_or(""), place.issue.unwrap_or(""));
    let hit_releases = || platforms.releases.iter().zip(&hit.releases).filter(|pair| *pair.1).map(|pair| *pair.0);
    let rocm = options.targets[0].rocm;
    let is_current = hit_releases().any(|release| release == rocm);
    let has_nvidia_name = |test: &String| notes::names_nvidia_feature(test.rsplit('/').next().unwrap_or(test));
    let tags = [
        (
            Tag::Partial,
            !hit.is_whole
                && matches!(
                    place.kind,
                    Kind::Skip | Kind::Xfail | Kind::EarlyReturn | Kind::Blocklist | Kind::Deselected | Kind::Disabled
                ),
        ),
        (Tag::SomeGpus, hit.gpus.len() < gpus::all().len()),
        (Tag::SomeReleases, is_current && hit.releases.iter().skip(1).any(|is_hit| !is_hit)),
        (Tag::Expired, hit_releases().all(|release| release < rocm)),
        (Tag::Upcoming, !is_current && hit_releases().any(|release| release > rocm)),
        (Tag::Stale, place.dead_name.is_some()),
        (
            Tag::NvidiaFeature,
            notes::names_nvidia_feature(&said) || !place.tests.is_empty() && place.tests.iter().all(has_nvidia_name),
        ),
        (Tag::RunElsewhere, place.runs_elsewhere),
        (Tag::Indirect, hit.is_indirect),
        (Tag::Likely, place.is_guess),
    ];
    let only_stops = matches!(place.kind, Kind::Skip | Kind::Xfail | Kind::Blocklist | Kind::EarlyReturn);
    let dead = place.dead_name.as_ref().map(|name| notes::one_line(&format!("no test is named {name}")));
    Site {
        path: place.path.to_owned(),
        line,
        end_line,
        bucket: hit.bucket,
        kind: place.kind,
        tags: tags.into_iter().filter(|tag| tag.1).map(|tag| tag.0).collect(),
        tests: place.tests.clone(),
        counts: hit.counts,
        is_needless: hit.spares_cuda && only_stops && !hit.is_indirect && hit_releases().all(|release| release < rocm),
        issues: notes::issues(&said),
        reason: dead.or(reason).or((!comment.is_empty()).then(|| comment.to_owned())),
        area: options.areas.of(place.tests.first().map_or(place.path, String::as_str)).to_owned(),
        gpus: gpus::all().iter().map(|gpu| gpu.gfx.as_str()).filter(|gfx| hit.gpus.contains(gfx)).collect(),
        releases: hit_releases().filter(|release| known(&platforms.releases).contains(release)).collect(),
        waiver: None,
    }
}

/// The site with the tests that no waiver covers, and again for each waiver with those that it does.
fn split_by_waivers(site: Site, options: &Options) -> Vec<Site> {
    let mut by_waiver: BTreeMap<Option<usize>, Vec<String>> = BTreeMap::new();
    for test in site.tests.iter().filter(|_| !options.waivers.is_empty()) {
        by_waiver.entry(options.waivers.iter().position(|waiver| waiver.covers(test))).or_default().push(test.clone());
    }
    if by_waiver.is_empty() {
        return vec![site];
    }
    let part = |(waiver, tests): (Option<usize>, _)| Site {
        tests,
        waiver: waiver.map(|at| options.waivers[at].reason.clone()),
        ..site.clone()
    };
    by_waiver.into_iter().map(part).collect()
}

fn workarounds(reading: &Reading, judge: &Judge) -> Vec<Workaround> {
    let (file, cases) = (&reading.file, &reading.facts.suite.special_cases);
    let lines = Lines::new(if cases.is_empty() { "" } else { file.text() });
    let for_rocm = cases.iter().filter(|case| judge.is_for_rocm_alone(&case.step, file.role.is_python()));
    let workaround = |case: &rocready_syntax::suite::SpecialCase| {
        let span = reading.excerpt.span(case.span);
        let line = lines.line_of(span.start);
        let comment = notes::comment(&lines, line, lines.end_line(span).min(line + 3), !file.role.is_python());
        (case.speaks_for_itself || notes::admits_workaround(&comment)).then(|| Workaround {
            path: file.path.clone(),
            line,
            code: notes::one_line(lines.text(line)),
            issues: notes::issues(&comment),
            reason: Some(comment).filter(|comment| !comment.is_empty()),
        })
    };
    let mut found: Vec<Workaround> = for_rocm.filter_map(workaround).collect();
    found.sort_by_key(|workaround| workaround.line);
    found
}
