//! Files that could not be read in full, and trees in which nothing could.

use rocready_core::{Reach, path};
use rocready_knowledge::packages::{self, Status};
use rocready_syntax::Language;
use rocready_syntax::cpp::names_in;

use super::{Gap, GapKind};
use crate::context::Context;
use crate::{Finding, Problem};

const GPU_WORDS: [&str; 9] =
    ["cuda", "nvidia", "nvcc", "gpu", "triton", "__global__", "__device__", "__shfl", "threadidx"];
const PACKAGING: [Language; 3] = [Language::Requirements, Language::PackageToml, Language::SetupCfg];

pub(super) fn find(context: &Context, problems: &[Problem]) -> Vec<Gap> {
    let gap = |of_file: &[Problem]| {
        let Problem { path: file, message } = &of_file[0];
        let most = if may_hide_gpu_code(context, file) { Reach::Required } else { Reach::Test };
        Gap {
            kind: GapKind::Unread,
            subject: context.shown(file).into_owned(),
            reach: context.reach_of_problem(file).min(most),
            message: format!("Not read in full: {}.", message.trim_end_matches('.')),
        }
    };
    problems.chunk_by(|a, b| a.path == b.path).map(gap).collect()
}

/// What could be parsed of a file is judged, so the rest matters only if the file shows some sign of a GPU.
fn may_hide_gpu_code(context: &Context, file: &str) -> bool {
    let language = context.language_of(file);
    // YAML only sets up jobs and containers, and macOS keeps a file's attributes in a `._` file beside it.
    if language == Some(Language::Yaml) || path::file_name(file).starts_with("._") {
        return false;
    }
    let Ok(source) = context.read_text(file) else { return true };
    let lower_case = source.text().to_ascii_lowercase();
    let needs_porting = |name| packages::by_import(name).is_some_and(|package| package.status != Status::Works);
    language.is_some_and(|language| PACKAGING.contains(&language))
        || GPU_WORDS.iter().any(|word| lower_case.contains(word))
        || names_in(source.text()).any(needs_porting)
}

/// A gap for the whole tree, if none of its code was judged. Scripts and settings that surround code in another language
/// say nothing of that code.
pub(super) fn everything(context: &Context, findings: &[Finding]) -> Option<Gap> {
    let languages: Vec<Language> = context.languages().iter().map(|file| file.language).collect();
    let is_code = |language: &Language| {
        matches!(language, Language::Python | Language::Notebook | Language::Cpp) || PACKAGING.contains(language)
    };
    let has_other_code = languages.iter().any(|language| matches!(language, Language::Unsupported(_)));
    let has_builds = !findings.is_empty() || languages.iter().any(|language| *language != Language::Yaml);
    let message = match (languages.iter().any(is_code), has_other_code) {
        (true, _) => return None,
        (false, false) if has_builds => return None,
        (false, false) => "There is no code here that rocready can read.",
        (false, true) => "All the code here is in languages that rocready does not analyse.",
    };
    Some(Gap {
        kind: GapKind::Unread,
        subject: Gap::EVERYTHING.to_owned(),
        reach: Reach::Required,
        message: message.to_owned(),
    })
}
