//! CUDA in the languages that are not analysed, seen in their manifests and their imports.

use std::collections::BTreeMap;

use rayon::prelude::*;
use regex::Regex;
use rocready_core::{Reach, Verdict, count, path};
use rocready_knowledge::languages::{self, Ecosystem};
use rocready_syntax::{Language, manifest};

use super::{Gap, GapKind};
use crate::Rule;
use crate::context::Context;
use crate::rule::rule;

pub static RULE: Rule = rule!("other-language-cuda");

/// Files of these kinds are NVIDIA's code, whatever is in them.
const NVIDIA_EXTENSIONS: [&str; 4] = ["ptx", "cubin", "fatbin", "cuf"];
/// These describe builds and machines. They hold no GPU code, and the sources that they name are judged.
const BUILD_LANGUAGES: [&str; 7] =
    ["Bazel", "Meson", "Nix", "Terraform", "PowerShell", "Windows batch", "Visual Studio project"];

/// How much the project in each folder needs CUDA, by language, where its manifest says so.
type Declared<'a> = BTreeMap<(&'static str, &'a str), Reach>;

/// Reports the CUDA libraries in manifests, and records a gap for each language that has GPU code.
pub fn check(context: &Context) {
    if context.entry.is_some() {
        return;
    }
    let declared: Declared = context.paths().iter().filter_map(|file| check_manifest(context, file)).collect();
    let mut by_language: BTreeMap<&'static str, Vec<&str>> = BTreeMap::new();
    for file in &context.files {
        if let Language::Unsupported(name) = file.language {
            by_language.entry(name).or_default().push(file.path);
        }
    }
    by_language.retain(|name, _| !BUILD_LANGUAGES.contains(name));
    let gaps: Vec<Gap> =
        by_language.par_iter().filter_map(|(name, files)| gap(context, name, files, &declared)).collect();
    context.add_gaps(gaps);
}

fn check_manifest<'a>(context: &Context, file: &'a str) -> Option<((&'static str, &'a str), Reach)> {
    let ecosystem = languages::of_manifest(path::file_name(file))?;
    let source = context.read(file)?;
    let all = manifest::read(file, source.text()).map_err(|flaw| context.flaws(file, &source, &[flaw])).ok()?;
    let mut libraries: Vec<_> = all.iter().filter(|library| ecosystem.needs_cuda(&library.name)).collect();
    let reach = libraries.iter().map(|library| library.reach).max()?;
    // A crate's own `cuda` feature says how much it needs CUDA, and is no library.
    libraries.retain(|library| !library.name.starts_with('/'));
    libraries.dedup_by_key(|library| library.span);
    let serves_both = all.iter().any(|library| ecosystem.serves_rocm(&library.name));
    let limit = context.reach_limit(file).min(if serves_both { Reach::Optional } else { Reach::Required });
    let hit = |library: &manifest::Dependency| {
        let message =
            format!("This {} project depends on {}, which needs an NVIDIA GPU.", ecosystem.name, library.name);
        let mut hit = RULE.hit(Verdict::Blocker, library.span, message, ecosystem.advice.as_str());
        hit.reach = library.reach.min(limit);
        hit.about(ecosystem.name.as_str())
    };
    let hits: Vec<_> = libraries.into_iter().map(hit).collect();
    context.record(file, Some(&source), vec![hits; context.targets().len()]);
    Some(((ecosystem.name.as_str(), path::parent(file)), reach))
}

fn gap(context: &Context, language: &'static str, files: &[&str], declared: &Declared) -> Option<Gap> {
    let ecosystem = languages::named(language);
    let pattern = pattern(ecosystem);
    let uses_cuda = |file: &&&str| {
        let extension = path::stem_and_extension(file).1.to_ascii_lowercase();
        NVIDIA_EXTENSIONS.contains(&extension.as_str())
            || context.tree.read(file).is_ok_and(|source| is_in_code(&pattern, &ecosystem.comment, source.text()))
    };
    let reach_of = |file: &str| {
        let of_project = path::ancestors(file).find_map(|folder| declared.get(&(language, folder)).copied());
        context.reach_limit(file).min(of_project.unwrap_or(Reach::Required))
    };
    let with_cuda: Vec<&&str> = files.par_iter().filter(uses_cuda).collect();
    let example = with_cuda.iter().rev().max_by_key(|file| reach_of(file))?;
    let message = format!(
        "CUDA is used in {} of {}, such as {example}. rocready does not analyse {language}.",
        rocready_core::grouped(with_cuda.len()),
        count(files.len(), "file"),
    );
    Some(Gap { kind: GapKind::Language, subject: language.to_owned(), reach: reach_of(example), message })
}

fn pattern(ecosystem: &Ecosystem) -> Regex {
    let alternatives: Vec<String> =
        ecosystem.uses.iter().map(|one| format!("(?:{})", one.replace(r"\b", r"(?-u:\b)"))).collect();
    Regex::new(&alternatives.join("|")).expect("a test compiles every pattern")
}

/// Whether `pattern` matches anywhere but in a comment.
fn is_in_code(pattern: &Regex, comment: &str, text: &str) -> bool {
    let mut from = 0;
    while let Some(found) = pattern.find_at(text, from) {
        let before = text[..found.start()].rsplit('\n').next().unwrap_or("").trim_start();
        // `#[link(...)]` is Rust, and `* ` goes on with a block comment.
        if !before.contains(comment) && !["* ", "/*", "# ", "-- "].iter().any(|start| before.starts_with(start)) {
            return true;
        }
        let Some(line_end) = text[found.end()..].find('\n') else { break };
        from = found.end() + line_end;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_matches_no_plain_prose() {
        for ecosystem in languages::all() {
            assert!(!pattern(ecosystem).is_match("We would like to try CUDA one day.\n"), "{}", ecosystem.name);
        }
    }
}
