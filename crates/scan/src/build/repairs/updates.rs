//! Keeps the variants that `fix` wrote in step with their originals.
//!
//! A variant stands for its original, which a scan then passes over. So the originals are judged once more as though they
//! had no variants, and what that finds in their later changes is reported.

use std::collections::BTreeMap;
use std::sync::Arc;

use rocready_core::{Edit, EditSet, Lines, Span, Verdict, path};
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, Link, Vendor};
use rocready_syntax::guard::Truth;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dockerfile::Switches;
use super::merge::{Merge, merge};
use super::record::{self, Record};
use super::statements::{Changes, Statement, Sum, statements, sums};
use super::{Plan, Rewrite, variants, wanted};
use crate::Fix;
use crate::build::Survey;
use crate::build::project::Unit;
use crate::build::rules::stale_variant;
use crate::build::variants::original_of;
use crate::context::Context;
use crate::hit::Hit;

/// Offers new variants, and updates of those that are there.
pub fn attach(context: &Context, survey: &mut Survey, switches: Switches) {
    let variant_and_original = |(index, unit)| Some((index, source_of(unit)?));
    let written: Vec<(usize, String)> =
        survey.project.units.iter().enumerate().filter_map(variant_and_original).collect();
    if written.is_empty() {
        let plan = variants::plan(context, survey, switches, &BTreeMap::new());
        return plan.unwrap_or_default().with_records(survey).offer(context, survey);
    }
    let variant_paths: FxHashSet<&str> = written.iter().map(|(index, _)| survey.project.units[*index].path).collect();
    let mut without_variants = Context::new(context.tree, context.options, None, context.builds);
    without_variants.files.retain(|file| !variant_paths.contains(file.path));
    let bare = Survey::of(&without_variants);
    let (in_bare, in_survey) = (numbers(&bare), numbers(survey));
    let renumbered: Vec<Option<usize>> =
        bare.project.units.iter().map(|unit| in_survey.get(unit.path).copied()).collect();

    let pairs: Vec<(usize, usize)> =
        written.iter().filter_map(|(variant, original)| Some((*variant, *in_bare.get(original.as_str())?))).collect();
    let names = pairs.iter().rev().map(|&(variant, original)| (original, survey.project.units[variant].path)).collect();
    let plan = variants::plan(context, &bare, switches, &names).unwrap_or_default();
    let mut updates = Vec::new();
    for (variant, original) in pairs {
        let Some(shown_in) = renumbered[original] else { continue };
        let pair = Pair { survey, bare: &bare, variant, original, rewrite: plan.files.get(&original) };
        let update = pair.update();
        let unmerged = pair.unmerged();
        add_hits(survey, variant, vec![unmerged; context.targets().len()]);
        add_hits(survey, shown_in, update.hits.clone());
        for file in newly_used(&bare, original, &update.new_statements).into_iter().filter(|it| !names.contains_key(it))
        {
            renumbered[file].into_iter().for_each(|shown_in| add_hits(survey, shown_in, bare.hits[file].clone()));
        }
        updates.push((variant, shown_in, update));
    }

    let is_due =
        |original: usize| wanted(context, survey, original).iter().any(|hit| hit.rule.id == stale_variant::RULE.id);
    let new_files = plan.files.into_iter().filter(|(original, _)| !names.contains_key(original));
    let mut new: BTreeMap<usize, Rewrite> = new_files.filter_map(|(file, it)| Some((renumbered[file]?, it))).collect();
    let mends =
        |(&file, it): (&usize, &Rewrite)| wanted(context, survey, file).iter().any(|hit| it.mended.contains(&hit.span));
    if !new.iter().any(mends) && !updates.iter().any(|(_, original, _)| is_due(*original)) {
        new.clear();
    }
    for (variant, original, update) in updates.into_iter().filter(|_| context.porting.is_some()) {
        let names_new = |name: &String| update.edits.iter().any(|edit| edit.text.contains(path::file_name(name)));
        if is_due(original) || new.values().flat_map(|it| &it.variant).any(names_new) {
            context.draft_edits(survey.project.units[variant].path, update.edits);
        }
    }
    Plan { files: new, generated: None }.with_records(survey).offer(context, survey);
}

/// The file that `fix` made this one from. The record says so even after the user has deleted the heading.
fn source_of(unit: &Unit) -> Option<String> {
    let can_vary = matches!(unit.language, Language::Requirements | Language::Dockerfile);
    let recorded = || path::join(path::parent(unit.path), record::original_name(unit.source.text())?);
    (can_vary && Vendor::of_path(unit.path) == Some(Vendor::Rocm)).then(|| original_of(unit).or_else(recorded))?
}

fn numbers<'a>(survey: &Survey<'a>) -> FxHashMap<&'a str, usize> {
    survey.project.units.iter().enumerate().map(|(index, unit)| (unit.path, index)).collect()
}

/// Adds the hits, given for each target, that a file does not have yet.
fn add_hits(survey: &mut Survey, unit: usize, hits: Vec<Vec<Hit>>) {
    for (known, more) in survey.hits[unit].iter_mut().zip(hits) {
        let places: FxHashSet<(Span, &str)> = known.iter().map(|hit| (hit.span, hit.rule.id)).collect();
        known.extend(more.into_iter().filter(|hit| !places.contains(&(hit.span, hit.rule.id))));
    }
}

/// The files that these statements of a file include or run, directly or not.
fn newly_used(survey: &Survey, unit: usize, statements: &[Span]) -> FxHashSet<usize> {
    let is_new = |fact: usize| match &survey.project.units[unit].file.facts[fact].kind {
        Kind::Link(Link::Requirements(word)) => is_among(statements, word.span),
        Kind::Command { words, .. } => words.first().is_some_and(|word| is_among(statements, word.span)),
        _ => false,
    };
    let edges = if statements.is_empty() { &[][..] } else { &survey.project.edges };
    let mut uses: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for edge in edges.iter().filter(|edge| edge.to.0 != unit && (edge.unit != unit || is_new(edge.fact))) {
        uses.entry(edge.unit).or_default().push(edge.to.0);
    }
    let used = variants::closure(unit, |file| uses.get(&file).into_iter().flatten().copied());
    used.into_iter().filter(|&file| file != unit).collect()
}

/// `statements` are in order.
fn is_among(statements: &[Span], span: Span) -> bool {
    statements
        .get(statements.partition_point(|statement| statement.end <= span.start))
        .is_some_and(|it| it.start <= span.start)
}

impl Plan {
    /// Ends each new variant with the record of what it is made from.
    fn with_records(mut self, survey: &Survey) -> Self {
        for (&index, rewrite) in &mut self.files {
            let unit = &survey.project.units[index];
            let Some(variant) = EditSet::from(rewrite.edits.as_slice()).apply(unit.source.text()) else { continue };
            let [original, written] = [unit.source.text(), &variant].map(|text| sums(&statements(text, unit.language)));
            let record = Record { original, written }.write(path::file_name(unit.path));
            rewrite
                .edits
                .push(Edit::insert(unit.source.text().len() as u32, format!("{}{record}", missing_end(&variant))));
        }
        self
    }
}

fn missing_end(text: &str) -> &'static str {
    if text.ends_with('\n') { "" } else { "\n" }
}

/// A variant in the survey, and its original in the `bare` survey that has no variants.
struct Pair<'a> {
    survey: &'a Survey<'a>,
    bare: &'a Survey<'a>,
    variant: usize,
    original: usize,
    /// What makes a variant of the original as it is today, if it can have one.
    rewrite: Option<&'a Rewrite>,
}

struct Update {
    /// The statements of the original that the variant has not seen.
    new_statements: Vec<Span>,
    /// In the original, for each target.
    hits: Vec<Vec<Hit>>,
    /// To the variant.
    edits: Vec<Edit>,
}

impl Pair<'_> {
    fn units(&self) -> (&Unit<'_>, &Unit<'_>) {
        (&self.bare.project.units[self.original], &self.survey.project.units[self.variant])
    }

    fn update(&self) -> Update {
        let (original, variant) = self.units();
        let (language, text, variant_text) = (original.language, original.source.text(), variant.source.text());
        let now = statements(text, language);
        let shown: FxHashSet<_> = self.survey.faults(self.variant).map(|hit| (hit.rule.id, &hit.message)).collect();
        let is_hidden = |hit: &Hit| hit.verdict != Verdict::Works && !shown.contains(&(hit.rule.id, &hit.message));
        let is_mended = |hit: &Hit| self.rewrite.is_some_and(|rewrite| rewrite.mended.contains(&hit.span));
        let is_lost = |hit: &Hit| self.rewrite.is_some() && is_hidden(hit) && !is_mended(hit);

        let recorded = Record::read(variant_text);
        // With an included file out of sight, the variant would be pointed back at that file's original.
        let rewrite = self.rewrite.filter(|_| recorded.is_some() || original.flaws.is_empty());
        let fresh_text = rewrite.and_then(|rewrite| EditSet::from(rewrite.edits.as_slice()).apply(text));
        let fresh = fresh_text.as_deref().map(|text| statements(text, language));
        let record = recorded.unwrap_or_else(|| {
            let lost = self.bare.faults(self.original).filter(|hit| is_lost(hit));
            let lost: FxHashSet<&str> = lost.map(|hit| hit.span.text(text)).collect();
            let lists = [&now[..], fresh.as_deref().unwrap_or(&now), &statements(variant_text, language)];
            Record::infer(lists, language, |statement| lost.iter().any(|fault| statement.text.contains(fault)))
        });
        let changes = Changes::between(&record.original, &sums(&now), language);
        let new: Vec<&Statement> =
            now.iter().zip(&changes.same).filter(|(_, old)| old.is_none()).map(|(it, _)| it).collect();
        let is_stale = !changes.rewrites.is_empty();

        let (written, Merge { mut edits, unmerged }) = match fresh.and_then(|fresh| comparable(fresh, &now, &record)) {
            Some(fresh) => (sums(&fresh), merge(&record.written, &fresh, variant_text, language)),
            None => {
                let has_removal = changes.rewrites.iter().any(|rewritten| rewritten.old.len() > rewritten.new.len());
                let unmerged =
                    new.iter().map(|it| it.text).chain(has_removal.then_some("(lines were removed)")).collect();
                (record.written_with(&sums(&now), &changes), Merge { edits: Vec::new(), unmerged })
            }
        };
        let added: String = edits.iter().map(|edit| edit.text.as_str()).collect();
        let fix = Arc::new(Fix { generated: Some((variant.path.to_owned(), added)), ..Fix::default() });
        let fix = unmerged.is_empty().then_some(fix);
        let notes: String = unmerged.into_iter().map(record::note_unmerged).collect();
        let ending = notes + &Record { original: sums(&now), written }.write(path::file_name(original.path));
        edits.extend(record::lines(variant_text).map(Edit::delete));
        let end = variant_text.len() as u32;
        if !edits.iter().any(|edit| edit.span.start < end && edit.span.end == end) {
            edits.insert(0, Edit::insert(end, missing_end(variant_text)));
        }
        edits.push(Edit::insert(end, ending));

        let new_statements: Vec<Span> = new.iter().map(|statement| statement.span).collect();
        let (lines, noted) = (Lines::new(text), FxHashSet::from_iter(record::unmerged(variant_text)));
        let is_unseen = |hit: &&Hit| {
            is_among(&new_statements, hit.span)
                || !noted.is_empty() && noted.contains(record::as_noted(lines.text(lines.line_of(hit.span.start))))
                // A variable may have got its value from a new statement.
                || is_stale && is_lost(hit) && hit.span.text(text).contains('$')
        };
        let mut stale: Vec<Hit> =
            new.iter().map(|it| stale_variant::new_statement(trimmed(text, it), variant.path)).collect();
        if is_stale && stale.is_empty() {
            let start = now.first().map_or(Span::new(0, 0), |first| trimmed(text, first));
            stale.push(stale_variant::removal(start, variant.path));
        }
        let on_target = |hits: &Vec<Hit>| {
            let unseen = hits.iter().filter(|hit| is_hidden(hit)).filter(is_unseen);
            let unseen =
                unseen.map(|hit| Hit { fix: fix.clone().filter(|_| is_stale && is_mended(hit)), ..hit.clone() });
            let stale = stale
                .iter()
                .filter_map(|hit| Hit { fix: fix.clone(), ..hit.clone() }.reached(Truth::Yes, original.reach));
            unseen.chain(stale).collect()
        };
        Update { hits: self.bare.hits[self.original].iter().map(on_target).collect(), new_statements, edits }
    }

    /// The hits on what an earlier update left for the user to merge.
    fn unmerged(&self) -> Vec<Hit> {
        let (original, variant) = self.units();
        let text = variant.source.text();
        let hits =
            record::unmerged(text).map(|line| stale_variant::unmerged(Span::of_slice(text, line), original.path));
        hits.filter_map(|hit| hit.reached(Truth::Yes, original.reach)).collect()
    }
}

fn trimmed(text: &str, statement: &Statement) -> Span {
    Span::of_slice(text, statement.text.trim())
}

/// Today's variant, without the differences that come from how `fix` was run and not from the original. `None` if it would
/// put CUDA's statement back in the place of ROCm's.
fn comparable<'a>(
    mut fresh: Vec<Statement<'a>>,
    original: &[Statement],
    record: &Record,
) -> Option<Vec<Statement<'a>>> {
    let today = Record { original: sums(original), written: sums(&fresh) };
    let translated = FxHashSet::from_iter(record.translated());
    if today.written.iter().any(|sum| translated.contains(sum)) {
        return None;
    }
    let (earlier, now) = (record.translations(), today.translations());
    if today.translated() == record.translated() && earlier.len() == now.len() {
        let earlier: FxHashMap<Sum, Sum> = now.into_iter().zip(earlier).collect();
        fresh.iter_mut().for_each(|statement| statement.sum = *earlier.get(&statement.sum).unwrap_or(&statement.sum));
    }
    Some(fresh)
}
