//! What `fix` does to build files.
//!
//! A repair here spans several files, and changes which of them count for ROCm. So each is first tried on a copy, and
//! is offered only if the copy still shows every fault that the repair does not mend.

mod cmake;
mod cmake_module;
mod cmake_twins;
mod dockerfile;
mod find_cuda;
mod flags;
mod libraries;
mod make;
mod make_links;
mod make_probes;
mod make_switches;
mod merge;
mod record;
mod requirements;
mod spellings;
mod standard;
mod statements;
mod updates;
mod variants;
mod wheels;

use std::collections::BTreeMap;
use std::sync::Arc;

use rocready_core::{Edit, EditSet, Lines, Span, Verdict, path};
use rocready_syntax::cpp::names_in;
use rocready_syntax::guard::{Truth, is_cuda_flag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Survey;
use super::rules::{cuda_toolchain, nvcc_flag, nvidia_tool};
use crate::context::Context;
use crate::hit::{Hit, Text};
use crate::ignores::Ignores;
use crate::{Fix, MemoryTree};

/// Thousands of findings may share one edit, and each works out its own diff.
const MAX_SHOWN_BYTES: usize = 4096;

/// What becomes of one file.
#[derive(Default)]
struct Rewrite {
    /// In order, and never overlapping.
    edits: Vec<Edit>,
    /// The copy that takes the edits, if the file itself stays as it is.
    variant: Option<String>,
    /// The faults that are gone afterwards.
    mended: FxHashSet<Span>,
}

/// Changes that are made together or not at all.
#[derive(Default)]
struct Plan {
    /// By the file's number.
    files: BTreeMap<usize, Rewrite>,
    /// The path and text of a new file.
    generated: Option<(String, String)>,
}

/// What a scan says once a plan is carried out, by path.
#[derive(Default)]
struct Outcome {
    faults: FxHashMap<String, FxHashSet<(&'static str, Text)>>,
    sources: FxHashMap<String, Sources>,
}

/// Gives each hit that can be mended its repair, and drafts the rest of the port.
pub(super) fn attach(context: &Context, survey: &mut Survey) {
    let standard = standard::LeastStandard::new(context);
    let (cmake, make) = (cmake::plans(context, survey, &standard), make::plans(context, survey, &standard));
    let switches = dockerfile::Switches {
        cmake: !cmake.is_empty() || context.paths().iter().any(|file| path::file_name(file) == cmake_module::NAME),
        make: !make.is_empty() || survey.project.units.iter().any(make::has_switch),
    };
    updates::attach(context, survey, switches);
    for plan in cmake.into_iter().chain(make) {
        plan.offer(context, survey);
    }
}

impl From<Vec<Edit>> for Rewrite {
    fn from(mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| edit.span);
        Self { edits, ..Self::default() }
    }
}

impl Rewrite {
    fn edit_at(&self, span: Span) -> Option<&Edit> {
        let first = self.edits.partition_point(|edit| edit.span.end <= span.start);
        self.edits.get(first).filter(|edit| edit.span.start < span.end)
    }
}

impl Plan {
    /// Scans the files `members` as this plan would leave them.
    fn outcome(&self, context: &Context, survey: &Survey, members: &[usize]) -> Option<Outcome> {
        let mut files: Vec<(String, String)> = self.generated.iter().cloned().collect();
        for member in members {
            let unit = &survey.project.units[*member];
            files.push((unit.path.to_owned(), unit.source.text().to_owned()));
            if let Some(rewrite) = self.files.get(member) {
                let text = EditSet::from(rewrite.edits.as_slice()).apply(unit.source.text())?;
                files.push((rewrite.variant.as_deref().unwrap_or(unit.path).to_owned(), text));
            }
        }
        let tree: MemoryTree = files.into_iter().collect();
        let after = Survey::of(&Context::new(&tree, context.options, None, context.builds));
        let mut outcome = Outcome::default();
        for (index, unit) in after.project.units.iter().enumerate() {
            let faults = after.faults(index).map(|hit| (hit.rule.id, hit.message.clone()));
            outcome.faults.insert(unit.path.to_owned(), faults.collect());
            outcome.sources.insert(unit.path.to_owned(), reached_sources(&after, index));
        }
        Some(outcome)
    }

    /// Accepts a switch for HIP in the build made of `members`, if all its sources stay in sight and the only faults to
    /// go are those that it `answers`. Nothing may be left of nvcc itself.
    fn proven_switch(
        mut self,
        context: &Context,
        survey: &Survey,
        members: &[usize],
        answers: impl Fn(Option<&Rewrite>, &Hit) -> bool,
    ) -> Option<Self> {
        let outcome = self.outcome(context, survey, members)?;
        for &member in members {
            let unit = &survey.project.units[member];
            let (before, after) = (reached_sources(survey, member), outcome.sources.get(unit.path)?);
            if after.gpu < before.gpu || after.host < before.host && !has_cuda_switch(unit.source.text()) {
                return None;
            }
            for hit in survey.faults(member) {
                let is_toolchain = hit.rule.id == cuda_toolchain::RULE.id;
                let has_answer = hit.rule.id == nvcc_flag::RULE.id
                    || hit.rule.id == nvidia_tool::RULE.id
                        && self.files.get(&member).is_some_and(|it| it.edit_at(hit.span).is_some())
                    || is_toolchain && !libraries::lacks_twin(hit.span.text(unit.source.text()));
                match outcome.shows(unit.path, hit) {
                    true if is_toolchain && has_answer => return None,
                    true => {}
                    false if has_answer && answers(self.files.get(&member), hit) => {
                        self.files.entry(member).or_default().mended.insert(hit.span);
                    }
                    false => return None,
                }
            }
        }
        Some(self)
    }

    /// The repair that a finding shows. The port is made from the drafts, so a long edit need only be hinted at.
    fn shown(&self, path: &str, rewrite: &Rewrite, edit: Option<&Edit>) -> Fix {
        let variant = rewrite.variant.clone();
        match edit {
            None => Fix { edits: Vec::new(), variant, generated: self.generated.clone() },
            Some(edit) if edit.text.len() + edit.span.range().len() > MAX_SHOWN_BYTES => {
                let start = &edit.text[..edit.text.floor_char_boundary(MAX_SHOWN_BYTES)];
                Fix {
                    generated: Some((variant.unwrap_or_else(|| path.to_owned()), start.to_owned())),
                    ..Fix::default()
                }
            }
            Some(edit) => Fix { edits: vec![edit.clone()], variant, generated: None },
        }
    }

    fn offer(self, context: &Context, survey: &mut Survey) {
        for (&index, rewrite) in &self.files {
            let faults = survey.hits[index].iter_mut().flatten().filter(|hit| hit.verdict != Verdict::Works);
            let path = survey.project.units[index].path;
            let mut fixes: FxHashMap<Option<Span>, Arc<Fix>> = FxHashMap::default();
            for hit in faults.filter(|hit| rewrite.mended.contains(&hit.span)) {
                let edit = rewrite.edit_at(hit.span);
                let fix =
                    fixes.entry(edit.map(|edit| edit.span)).or_insert_with(|| self.shown(path, rewrite, edit).into());
                hit.fix = Some(fix.clone());
            }
        }
        if context.porting.is_none() {
            return;
        }
        for (index, Rewrite { edits, variant, .. }) in self.files {
            let path = survey.project.units[index].path;
            match variant {
                Some(variant) => context.draft_variant(path, &variant, edits),
                None => context.draft_edits(path, edits),
            }
        }
        self.generated.into_iter().for_each(|(path, text)| context.draft_file(&path, text));
    }
}

impl Outcome {
    fn shows(&self, path: &str, hit: &Hit) -> bool {
        self.faults.get(path).is_some_and(|faults| faults.contains(&(hit.rule.id, hit.message.clone())))
    }
}

/// How many sources a file names where ROCm gets to.
struct Sources {
    gpu: usize,
    host: usize,
}

/// Whether a build file tests a switch such as `USE_CUDA`. That is on under HIP, so the sources for its absence drop out.
fn has_cuda_switch(text: &str) -> bool {
    let tests =
        text.lines().map(str::trim_start).filter(|line| line.get(..2).is_some_and(|it| it.eq_ignore_ascii_case("if")));
    tests.flat_map(names_in).any(is_cuda_flag)
}

fn reached_sources(survey: &Survey, unit: usize) -> Sources {
    let reached = survey.claims[unit].iter().filter(|claim| claim.reached.iter().any(|&truth| truth != Truth::No));
    let patterns: FxHashSet<_> = reached.map(|claim| claim.pattern.as_deref()).collect();
    let gpu = patterns.iter().filter(|pattern| pattern.is_none_or(|pattern| pattern.ends_with(".cu"))).count();
    Sources { gpu, host: patterns.len() - gpu }
}

/// The faults of a file that neither the settings nor a comment set aside. Only these are a reason to change it.
fn wanted<'a>(context: &Context, survey: &'a Survey, unit: usize) -> Vec<&'a Hit> {
    let mut faults: Vec<&Hit> = survey.faults(unit).collect();
    faults.retain(|hit| !context.options.ignored_rules.iter().any(|rule| rule.id == hit.rule.id));
    if context.options.honour_ignore_comments && !faults.is_empty() {
        let text = survey.project.units[unit].source.text();
        let lines = Lines::new(text);
        let ignores = Ignores::find(text, &lines);
        faults.retain(|hit| !ignores.cover(hit.rule.id, lines.line_of(hit.span.start), lines.end_line(hit.span)));
    }
    faults
}

fn needs_switch(context: &Context, survey: &Survey, unit: usize) -> bool {
    wanted(context, survey, unit).iter().any(|hit| hit.rule.id == cuda_toolchain::RULE.id)
}

/// The way from a folder up to one above it, such as `/../..`.
fn way_up(folder: &str, above: &str) -> String {
    let depth = |folder: &str| folder.split('/').filter(|part| !part.is_empty()).count();
    "/..".repeat(depth(folder) - depth(above))
}

fn architectures(context: &Context, separator: &str) -> String {
    context.targets().iter().map(|target| target.gfx()).collect::<Vec<_>>().join(separator)
}

/// `text` with edits made, of which the earlier wins where two overlap.
fn edited(text: &str, edits: Vec<Edit>) -> Option<String> {
    let mut set = EditSet::default();
    for edit in edits {
        set.add(&[edit]);
    }
    set.apply(text)
}
