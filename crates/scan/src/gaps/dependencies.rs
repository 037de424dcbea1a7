//! Dependencies that no table knows.
//!
//! The rules note each as a hit, so that guards and reach apply to it as to any other. The notes then become gaps.

use std::collections::BTreeMap;

use rocready_core::{Reach, Span, Verdict, path};
use rocready_knowledge::no_gpu_code;
use rocready_knowledge::packages::{self, normalize};
use rocready_syntax::Language;
use rocready_syntax::cpp::names_in;
use rustc_hash::FxHashSet;

use super::{Gap, GapKind};
use crate::context::Context;
use crate::hit::Hit;
use crate::{Finding, Rule};

static REQUIREMENT: Rule = Rule { id: "unknown requirement", page: "" };
static IMPORT: Rule = Rule { id: "unknown import", page: "" };

/// A note of a distribution that the package table has no row for.
pub fn requirement(name: &str, span: Span) -> Option<Hit> {
    let is_known = no_gpu_code::is_listed(name) || packages::is_rocm_source(name) || name.starts_with("amd");
    (!is_known && is_name(name)).then(|| REQUIREMENT.hit(Verdict::Works, span, "", "").about(normalize(name)))
}

/// A note of an imported module that is not the project's own, and that the package table has no row for.
pub fn import(module: &str, span: Span) -> Option<Hit> {
    let top = module.split('.').next().unwrap_or(module);
    let is_known = top == "torch"
        || top.starts_with("amd")
        || no_gpu_code::is_standard_library(top)
        || no_gpu_code::is_listed(top);
    (!is_known && is_name(top)).then(|| IMPORT.hit(Verdict::Works, span, "", "").about(top.to_owned()))
}

/// A string that is built at run time has `_` for each part that is not known.
fn is_name(text: &str) -> bool {
    text.len() > 1 && text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.contains("__")
}

pub fn is_note(finding: &Finding) -> bool {
    [REQUIREMENT.id, IMPORT.id].contains(&finding.rule.id)
}

pub(super) fn take(context: &Context, findings: &mut Vec<Finding>) -> Vec<Gap> {
    let notes = findings.extract_if(.., |finding| is_note(finding));
    let mut notes: Vec<Finding> = notes.filter(|note| note.reach != Reach::Test).collect();
    notes.sort_by(|a, b| (b.reach, b.rule.id, a.order()).cmp(&(a.reach, a.rule.id, b.order())));
    let own = std::cell::LazyCell::new(|| own_modules(context));
    let mut by_name: BTreeMap<String, Gap> = BTreeMap::new();
    for Finding { rule, subject, reach, path, line, .. } in notes {
        let name = normalize(&subject);
        let is_judged = || {
            let is_in_table = packages::by_distribution(&name, &[]).is_some() || packages::is_rocm_source(&name);
            rule.id == IMPORT.id && (own.contains(&*subject) || is_in_table)
        };
        if !by_name.contains_key(&name) && !is_judged() {
            let message = format!("The tables do not know this package, which {path}:{line} needs.");
            by_name.insert(name, Gap { kind: GapKind::Dependency, subject: subject.into(), reach, message });
        }
    }
    by_name.into_values().collect()
}

/// The names under which the project's own code may be imported once it is built, or once `sys.path` is changed.
fn own_modules(context: &Context) -> FxHashSet<String> {
    let mut names: FxHashSet<String> = FxHashSet::default();
    for file in context.paths() {
        let language = Language::of_path(file);
        if matches!(language, Some(Language::Python | Language::Cpp | Language::Unsupported(_))) {
            let parts = path::parent(file).split('/').chain([path::stem_and_extension(file).0]);
            let new: Vec<&str> = parts.filter(|part| !names.contains(*part)).collect();
            names.extend(new.into_iter().map(str::to_owned));
        }
        if language == Some(Language::CMake) || path::file_name(file) == "setup.py" {
            let source = context.tree.read(file);
            let lines = source.iter().flat_map(|source| source.text().lines());
            let declaring =
                lines.filter(|line| ["name", "Extension", "_module", "add_library"].iter().any(|it| line.contains(it)));
            names.extend(declaring.flat_map(names_in).map(str::to_owned));
        }
    }
    names
}
