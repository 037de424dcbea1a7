//! The edits that make the ROCm variant of a file of requirements.

use rocready_core::{Edit, Span};
use rocready_knowledge::packages::{by_distribution, normalize};
use rocready_syntax::build::{Kind, Requirement, is_one_of};

use super::wheels;
use crate::build::Survey;
use crate::context::Context;

pub fn requirements<'a>(survey: &'a Survey, unit: usize) -> impl Iterator<Item = &'a Requirement> {
    survey.project.units[unit].file.facts.iter().filter_map(move |fact| match &fact.kind {
        Kind::Requirement(requirement) if survey.reaches(unit, fact) => Some(&**requirement),
        _ => None,
    })
}

/// `related` are the files that pip may resolve together with this one, and itself. `None` where the variant would
/// still install a CUDA build of torch.
pub fn edits(context: &Context, survey: &Survey, unit: usize, related: &[usize]) -> Option<Vec<Edit>> {
    let (text, facts) = (survey.project.units[unit].source.text(), &survey.project.units[unit].file.facts);
    let all = related.iter().flat_map(|&file| requirements(survey, file));
    let torch: Vec<&Requirement> = all.filter(|requirement| wheels::is_torch(requirement)).collect();
    // With one hash, pip wants one for every wheel.
    if text.contains("--hash") || torch.iter().any(|requirement| wheels::is_for_rocm(requirement)) {
        return None;
    }
    let chosen = if torch.is_empty() { None } else { Some(wheels::choose(context, &torch)?) };
    let mut edits = Vec::new();
    for fact in facts {
        if let (Kind::Index(url), Some(chosen)) = (&fact.kind, chosen) {
            edits.extend(wheels::is_torch_cuda_index(&url.text).then(|| wheels::swap_index(text, url.span, chosen)));
        }
    }
    let mut has_index = !edits.is_empty();
    for requirement in requirements(survey, unit) {
        let package = by_distribution(&requirement.name, &requirement.extras).map_or("", |package| &package.name);
        if let Some(chosen) = chosen.filter(|_| wheels::is_torch(requirement)) {
            if !std::mem::replace(&mut has_index, true) {
                edits.push(Edit::insert(whole_line(text, requirement.span).start, wheels::extra_index(chosen) + "\n"));
            }
            edits.push(Edit::replace(requirement.span, wheels::pin(context, requirement, chosen)?));
        } else if chosen.is_some() && (package == "nvidia-cuda-libraries" || is_triton(requirement)) {
            // These came with CUDA's torch, and ROCm's brings its own.
            edits.push(Edit::delete(whole_line(text, requirement.span)));
        } else {
            edits.extend(wheels::substitute(context, requirement).map(|new| Edit::replace(requirement.span, new)));
        }
    }
    Some(edits)
}

fn is_triton(requirement: &Requirement) -> bool {
    is_one_of(&normalize(&requirement.name), "triton pytorch-triton") && requirement.source.is_none()
}

/// With its line break, and the indented comments in which pip-compile says where it came from.
fn whole_line(text: &str, span: Span) -> Span {
    let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[span.end as usize..].split_inclusive('\n');
    let rest = lines.next().map_or(0, str::len);
    let notes = lines.take_while(|line| line.starts_with(' ') && line.trim_start().starts_with('#'));
    Span::new(start, span.end as usize + rest + notes.map(str::len).sum::<usize>())
}
