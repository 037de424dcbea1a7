//! The edits that make the ROCm variant of a Dockerfile.

use rocready_core::{Edit, Span};
use rocready_knowledge::images::cuda_image;
use rocready_knowledge::releases::image_tag;
use rocready_syntax::build::{Kind, Requirement, is_one_of, program_name};
use rustc_hash::FxHashSet;

use super::{architectures, wheels};
use crate::build::judge::{Argument, Judge};
use crate::build::{Survey, commands};
use crate::context::Context;

/// Steps that need NVIDIA's files and give no finding, so that a variant would fail unannounced. In lower case.
const NVIDIA_STEPS: [&str; 9] = [
    "/usr/local/cuda",
    "cuda_home",
    "download.nvidia.",
    "cuda=on",
    "cublas=on",
    "use_cuda=1",
    "cuda=true",
    "/opt/hpcx",
    "/opt/nvidia",
];

/// The builds of the tree that have `USE_HIP`.
#[derive(Clone, Copy)]
pub struct Switches {
    pub cmake: bool,
    pub make: bool,
}

#[derive(Default)]
pub struct Steps {
    pub edits: Vec<Edit>,
    /// Whether an image that lacks torch runs pip and names no torch itself.
    pub may_lack_torch: bool,
}

/// `None` where the variant could not be built as written.
pub fn steps(context: &Context, survey: &Survey, index: usize, switches: Switches) -> Option<Steps> {
    let unit = &survey.project.units[index];
    let (text, scope) = (unit.source.text(), unit.switches(true, &survey.project.options));
    if unit.file.knows_rocm || !unit.flaws.is_empty() || has_nvidia_step(text) {
        return None;
    }
    let judge = Judge::new(text, &context.targets()[0], &scope, &survey.project.names);
    let (mut edits, mut has_torch, mut runs_pip) = (Vec::new(), false, false);
    let mut is_on_rocm = false;
    for fact in unit.file.facts.iter().filter(|fact| survey.reaches(index, fact)) {
        match &fact.kind {
            Kind::Image(word) => match judge.arguments(word).as_slice() {
                [image] if cuda_image(&image.text).is_some() => {
                    let new = base_image(context, text, image)?;
                    is_on_rocm = true;
                    has_torch |= new.starts_with("rocm/pytorch");
                    edits.extend([Edit::replace(word.span, new), settings(context, text, word.span, switches)]);
                }
                images
                    if images.iter().any(|image| image.text.contains("rocm") || cuda_image(&image.text).is_some()) =>
                {
                    return None;
                }
                _ => {}
            },
            Kind::Command { words, .. } => {
                let arguments: Vec<Argument> = words.iter().flat_map(|word| judge.arguments(word)).collect();
                if is_on_rocm {
                    edits.extend(without_toolkit(text, &arguments));
                }
                if let Some((indexes, packages)) = commands::pip_install(&arguments) {
                    runs_pip = true;
                    has_torch |= install(context, text, &indexes, &packages, &mut edits)?;
                } else if switches.cmake
                    && configures(&arguments)
                    && !text[words[0].span.end as usize..].starts_with(',')
                {
                    edits.push(Edit::insert(words[0].span.end, " -DUSE_HIP=ON"));
                }
            }
            _ => {}
        }
    }
    Some(Steps { edits, may_lack_torch: runs_pip && !has_torch })
}

fn has_nvidia_step(text: &str) -> bool {
    let mut is_setting = false;
    text.to_ascii_lowercase().lines().filter(|line| !line.trim_start().starts_with('#')).any(|line| {
        let keyword = line.split_whitespace().next().unwrap_or("");
        is_setting =
            is_one_of(keyword, "env arg label") || is_setting && !is_one_of(keyword, "run copy add cmd entrypoint");
        // A path in a variable does no harm, but a switch for a build does.
        NVIDIA_STEPS.iter().any(|step| line.contains(step) && (!is_setting || step.contains('=')))
    })
}

fn base_image(context: &Context, text: &str, image: &Argument) -> Option<String> {
    let line = text[..image.span.start as usize].rsplit('\n').next()?;
    let system = ["22.04", "24.04"].into_iter().find(|release| image.text.contains(&format!("ubuntu{release}")));
    let repository = match cuda_image(&image.text)?.replacement.as_deref()? {
        // Files that are copied out of an image lie elsewhere in AMD's.
        _ if !line.trim_start().to_ascii_lowercase().starts_with("from") => return None,
        "rocm/pytorch" if text.contains("conda") || holds_torch_1(&image.text) => return None,
        "rocm/dev-ubuntu-24.04" => format!("rocm/dev-ubuntu-{}", system?),
        other => other.to_owned(),
    };
    Some(format!("{repository}:{}", image_tag(&repository, context.targets()[0].rocm)?))
}

/// Steps that were written for PyTorch 1 are unlikely to work on today's. NVIDIA's tags start with the year.
fn holds_torch_1(image: &str) -> bool {
    let first_number = image.rsplit(':').next().and_then(|tag| tag.split('.').next()?.parse::<u32>().ok());
    first_number.is_some_and(|number| matches!(number, 0 | 1 | 17..=22))
}

/// Takes NVIDIA's toolkit out of what apt installs: AMD's image has ROCm, and not NVIDIA's packages.
fn without_toolkit(text: &str, arguments: &[Argument]) -> Vec<Edit> {
    let runs_apt = arguments.first().is_some_and(|program| is_one_of(program_name(&program.text), "apt apt-get"));
    let is_toolkit = |word: &&Argument| {
        runs_apt && commands::system_package(&word.text) == "cuda-toolkit" && word.span.text(text).contains("cuda")
    };
    let delete = |word: &Argument| {
        let before = text[..word.span.start as usize].trim_end_matches([' ', '\t']);
        Edit::delete(Span::new(before.strip_suffix("\\\n").map_or(before, str::trim_end).len(), word.span.end as usize))
    };
    arguments.iter().filter(is_toolkit).map(delete).collect()
}

/// There is no GPU to ask while an image is built.
fn settings(context: &Context, text: &str, image: Span, switches: Switches) -> Edit {
    let rest = &text[image.end as usize..];
    let end = image.end as usize + rest.find('\n').unwrap_or(rest.len());
    let make = if switches.make { " USE_HIP=1" } else { "" };
    Edit::insert(end as u32, format!("\nENV PYTORCH_ROCM_ARCH=\"{}\"{make}", architectures(context, ";")))
}

fn configures(arguments: &[Argument]) -> bool {
    let [program, rest @ ..] = arguments else { return false };
    program_name(&program.text) == "cmake"
        && !rest.iter().any(|word| is_one_of(&word.text, "--build --install --version -E -P"))
}

/// Adds the edits for one `pip install`, and returns whether it installs torch.
fn install(
    context: &Context,
    text: &str,
    indexes: &[&Argument],
    packages: &[&Argument],
    edits: &mut Vec<Edit>,
) -> Option<bool> {
    let parse = |word: &&Argument| Some(Requirement { span: word.span, ..Requirement::parse(&word.text, 0)? });
    let listed: Vec<Requirement> = packages.iter().filter_map(parse).collect();
    let torch: Vec<&Requirement> = listed.iter().filter(|requirement| wheels::is_torch(requirement)).collect();
    // A variable may hold several packages, and a word with a marker holds more than a requirement.
    let shared: FxHashSet<Span> =
        packages.windows(2).filter(|pair| pair[0].span == pair[1].span).map(|pair| pair[0].span).collect();
    let stands_alone = |span: Span| !shared.contains(&span) && !span.text(text).contains(';');
    for requirement in listed.iter().filter(|requirement| stands_alone(requirement.span)) {
        edits.extend(wheels::substitute(context, requirement).map(|new| Edit::replace(requirement.span, quoted(new))));
    }
    let Some(last) = torch.last() else { return Some(false) };
    let is_exec_form = text[last.span.end as usize..].trim_start().starts_with([',', ']']);
    if is_exec_form
        || !torch.iter().all(|requirement| stands_alone(requirement.span) && !wheels::is_for_rocm(requirement))
    {
        return None;
    }
    let chosen = wheels::choose(context, &torch)?;
    for requirement in &torch {
        edits.push(Edit::replace(requirement.span, quoted(wheels::pin(context, requirement, chosen)?)));
    }
    let url = |index: &Argument| index.text.split_once('=').map_or(index.text.clone(), |(_, url)| url.to_owned());
    match indexes.iter().find(|index| wheels::is_torch_cuda_index(&url(index))) {
        Some(index) => edits.push(wheels::swap_index(text, index.span, chosen)),
        None => edits.push(Edit::insert(last.span.end, format!(" {}", wheels::extra_index(chosen)))),
    }
    Some(true)
}

fn quoted(requirement: String) -> String {
    if requirement.contains(['<', '>', '[', '*', '!']) { format!("\"{requirement}\"") } else { requirement }
}
