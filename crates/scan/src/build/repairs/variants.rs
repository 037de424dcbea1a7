//! Which files of requirements and Dockerfiles get a ROCm variant, and how the variants lead to each other.

use std::collections::{BTreeMap, BTreeSet};

use rocready_core::{Edit, Span, path};
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, Link, Vendor, is_one_of};

use super::dockerfile::{self, Switches};
use super::{Outcome, Plan, Rewrite, requirements, wanted, wheels};
use crate::build::Survey;
use crate::build::links::Tie;
use crate::build::variants::heading;
use crate::context::Context;

struct Planner<'a> {
    context: &'a Context<'a>,
    survey: &'a Survey<'a>,
    switches: Switches,
    /// For each file, the files of requirements that it uses on ROCm, with the fact that does so.
    uses: Vec<Vec<(usize, usize)>>,
    /// For each file of requirements, those that include it.
    includers: Vec<Vec<usize>>,
    /// The paths of the variants that were written before, by their originals.
    written: &'a BTreeMap<usize, &'a str>,
    given_up: BTreeSet<usize>,
}

/// `survey` does not have the variants that were `written` before, which are planned anew.
pub fn plan(context: &Context, survey: &Survey, switches: Switches, written: &BTreeMap<usize, &str>) -> Option<Plan> {
    let units = &survey.project.units;
    let (mut uses, mut includers) = (vec![Vec::new(); units.len()], vec![Vec::new(); units.len()]);
    for edge in survey.project.edges.iter().filter(|edge| units[edge.to.0].language == Language::Requirements) {
        if survey.reaches(edge.unit, &units[edge.unit].file.facts[edge.fact]) {
            uses[edge.unit].push((edge.to.0, edge.fact));
            includers[edge.to.0].extend((edge.tie == Tie::Includes).then_some(edge.unit));
        }
    }
    let mut planner = Planner { context, survey, switches, uses, includers, written, given_up: BTreeSet::new() };
    let everything: Vec<usize> = (0..units.len()).collect();
    // Each attempt gives up the variants that failed in the one before.
    loop {
        let mut plan = planner.draft();
        if plan.files.is_empty() {
            return None;
        }
        let outcome = plan.outcome(context, survey, &everything)?;
        let failed: Vec<usize> = plan
            .files
            .iter_mut()
            .filter_map(|(&unit, it)| (!planner.prove(unit, it, &outcome)).then_some(unit))
            .collect();
        if failed.is_empty() {
            let others = everything.iter().filter(|unit| !plan.files.contains_key(unit));
            let hides_nothing =
                others.clone().all(|&unit| survey.faults(unit).all(|hit| outcome.shows(units[unit].path, hit)));
            return hides_nothing.then_some(plan);
        }
        planner.given_up.extend(failed);
    }
}

/// The variant's name: the original's, with `rocm` in the place of its hardware.
fn variant_path(original: &str, language: Language) -> String {
    let name = path::file_name(original);
    let is_hardware = |word: &&str| is_one_of(word, "gpu") || Vendor::of_name(word) == Some(Vendor::Cuda);
    let (stem, extension) = path::stem_and_extension(name);
    let new = match name.split(['-', '_', '.']).find(is_hardware) {
        Some(word) => {
            let span = Span::of_slice(name, word);
            // The rest of a release such as `cuda12.4` goes too.
            let after = &name[span.end as usize..];
            let release = after.split_inclusive(['-', '_', '.']).take_while(|part| !part.contains(char::is_alphabetic));
            let skipped = &after[..release.map(str::len).sum()];
            format!("{}rocm{}", &name[..span.start as usize], &after[skipped.trim_end_matches(['-', '_', '.']).len()..])
        }
        None if language == Language::Dockerfile && !is_one_of(extension, "dockerfile containerfile") => {
            format!("{name}.rocm")
        }
        None if extension.is_empty() => format!("{name}-rocm"),
        None => format!("{stem}-rocm.{extension}"),
    };
    format!("{}{new}", &original[..original.len() - name.len()])
}

/// Everything that `next` leads to from `start`, and `start` itself.
pub fn closure<I: Iterator<Item = usize>>(start: usize, next: impl Fn(usize) -> I) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(unit) = pending.pop() {
        pending.extend(next(unit).filter(|&found| seen.insert(found)));
    }
    seen
}

impl Planner<'_> {
    fn below(&self, unit: usize) -> BTreeSet<usize> {
        closure(unit, |file| self.uses[file].iter().map(|(used, _)| *used))
    }

    fn above(&self, unit: usize) -> BTreeSet<usize> {
        closure(unit, |file| self.includers[file].iter().copied())
    }

    fn names_torch(&self, unit: usize) -> bool {
        requirements::requirements(self.survey, unit).any(wheels::is_torch)
    }

    /// The edits that a file needs for itself, if it can have a variant.
    fn own_rewrite(&self, index: usize) -> Option<Rewrite> {
        let unit = &self.survey.project.units[index];
        let written = self.written.get(&index);
        let variant = written.map_or_else(|| variant_path(unit.path, unit.language), |&path| path.to_owned());
        // The names go into the variants' text.
        let can_be_written = [unit.path, &variant].iter().all(|file| path::is_plain(path::file_name(file)))
            && Vendor::of_path(unit.path) != Some(Vendor::Rocm)
            && Vendor::of_path(&variant) == Some(Vendor::Rocm)
            && (written.is_some() || self.context.paths().binary_search(&variant).is_err());
        let edits = match unit.language {
            _ if !can_be_written || self.given_up.contains(&index) => return None,
            Language::Requirements => {
                let related: Vec<usize> = self.above(index).into_iter().flat_map(|file| self.below(file)).collect();
                requirements::edits(self.context, self.survey, index, &related)?
            }
            Language::Dockerfile => {
                let steps = dockerfile::steps(self.context, self.survey, index, self.switches)?;
                // Installing the project would fetch the CUDA build of torch.
                let lacks_torch =
                    steps.may_lack_torch && !self.below(index).into_iter().any(|file| self.names_torch(file));
                if lacks_torch && (0..self.uses.len()).any(|file| self.names_torch(file)) {
                    return None;
                }
                steps.edits
            }
            _ => return None,
        };
        Some(Rewrite { variant: Some(variant), ..edits.into() })
    }

    fn draft(&self) -> Plan {
        let units = &self.survey.project.units;
        let mut own: BTreeMap<usize, Option<Rewrite>> = BTreeMap::new();
        let (mut chosen, mut names) = (BTreeSet::new(), BTreeMap::new());
        let can_vary = |unit: &usize| matches!(units[*unit].language, Language::Requirements | Language::Dockerfile);
        for seed in (0..units.len()).filter(can_vary) {
            let faults = wanted(self.context, self.survey, seed);
            let is_written = self.written.contains_key(&seed);
            if faults.is_empty() && !is_written || chosen.contains(&seed) {
                continue;
            }
            let rewrite = own.entry(seed).or_insert_with(|| self.own_rewrite(seed));
            if !rewrite
                .as_ref()
                .is_some_and(|rewrite| is_written || faults.iter().any(|hit| rewrite.edit_at(hit.span).is_some()))
            {
                continue;
            }
            // A variant must not lead to a CUDA torch, and whatever includes the original must not bring that back.
            let group = closure(seed, |file| {
                let with_torch = self.below(file).into_iter().filter(|&used| self.names_torch(used));
                with_torch.chain(self.includers[file].iter().copied())
            });
            let mut wanted_names = BTreeMap::new();
            let is_possible = group.iter().all(|&file| {
                let name = own
                    .entry(file)
                    .or_insert_with(|| self.own_rewrite(file))
                    .as_ref()
                    .and_then(|it| it.variant.clone());
                name.is_some_and(|name| {
                    *names.get(&name).unwrap_or(&file) == file && wanted_names.insert(name, file).is_none()
                })
            });
            if is_possible {
                chosen.extend(group);
                names.append(&mut wanted_names);
            }
        }
        let mut files: BTreeMap<usize, Rewrite> =
            chosen.iter().filter_map(|&file| Some((file, own.remove(&file)??))).collect();
        let renamed: BTreeMap<&str, String> =
            files.iter().filter_map(|(&file, it)| Some((units[file].path, it.variant.clone()?))).collect();
        for (&file, rewrite) in &mut files {
            let mut edits = self.references(file, &renamed);
            edits.append(&mut rewrite.edits);
            edits.insert(0, Edit::insert(after_directives(units[file].source.text()), heading(units[file].path)));
            rewrite.edits = Rewrite::from(edits).edits;
        }
        Plan { files, generated: None }
    }

    /// Points a variant at the variants of the files of requirements that its original names.
    fn references(&self, index: usize, renamed: &BTreeMap<&str, String>) -> Vec<Edit> {
        let units = &self.survey.project.units;
        let (unit, text) = (&units[index], units[index].source.text());
        let rename = |written: &str, file: &str| {
            let name = Some(path::file_name(written)).filter(|name| *name == path::file_name(file))?;
            Some(Edit::replace(Span::of_slice(text, name), path::file_name(renamed.get(file)?)))
        };
        if unit.language == Language::Requirements {
            let include = |&(used, fact): &(usize, usize)| match &unit.file.facts[fact].kind {
                Kind::Link(Link::Requirements(word)) => rename(word.span.text(text), units[used].path),
                _ => None,
            };
            return self.uses[index].iter().filter_map(include).collect();
        }
        let words = text.split(|c: char| c.is_whitespace() || "\"',=;[]".contains(c)).filter(|word| word.contains('.'));
        let in_tree = |word: &str| {
            let mut places = path::ancestors(unit.path).filter_map(|folder| path::join(folder, word));
            places.find(|file| self.context.paths().binary_search(file).is_ok())
        };
        // A file keeps its name where it is copied to, and there its folder says nothing.
        let mut used: Vec<String> = words.clone().filter_map(in_tree).collect();
        used.extend(self.below(index).into_iter().map(|file| units[file].path.to_owned()));
        used.retain(|file| file != unit.path && renamed.contains_key(file.as_str()));
        let edit = |word: &str| match in_tree(word) {
            Some(file) => rename(word, &file).filter(|_| file != unit.path),
            None => used.iter().find_map(|file| rename(word, file)),
        };
        words.filter_map(edit).collect()
    }

    /// Whether the original no longer counts, and the variant shows each fault that no edit mends.
    fn prove(&self, index: usize, rewrite: &mut Rewrite, outcome: &Outcome) -> bool {
        let original = self.survey.project.units[index].path;
        let variant = rewrite.variant.clone().unwrap_or_default();
        let (mended, kept): (Vec<_>, Vec<_>) =
            self.survey.faults(index).partition(|hit| rewrite.edit_at(hit.span).is_some());
        rewrite.mended = mended.iter().map(|hit| hit.span).collect();
        outcome.faults.get(original).is_none_or(|faults| faults.is_empty())
            && kept.iter().all(|hit| outcome.shows(&variant, hit))
    }
}

/// `# syntax=`, `# escape=` and an encoding count only on the first lines.
fn after_directives(text: &str) -> u32 {
    let is_directive = |line: &&str| {
        let key = line.strip_prefix('#').and_then(|line| line.split_once('=')).map_or("", |(key, _)| key.trim());
        line.ends_with('\n')
            && (is_one_of(key, "syntax escape check") || line.starts_with('#') && line.contains("coding:"))
    };
    text.split_inclusive('\n').take_while(is_directive).map(str::len).sum::<usize>() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rocm_takes_the_place_of_the_hardware_in_a_name() {
        for (original, variant) in [
            ("requirements.txt", "requirements-rocm.txt"),
            ("a/requirements_gpu.txt", "a/requirements_rocm.txt"),
            ("requirements-cuda12.4-dev.txt", "requirements-rocm-dev.txt"),
            ("requirements/cu121.txt", "requirements/rocm.txt"),
            ("docker/Dockerfile", "docker/Dockerfile.rocm"),
            ("Dockerfile.cuda-12.1", "Dockerfile.rocm"),
            ("train.Dockerfile", "train-rocm.Dockerfile"),
        ] {
            assert_eq!(variant_path(original, Language::of_path(original).unwrap()), variant);
        }
    }
}
