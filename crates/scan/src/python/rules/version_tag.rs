use rocready_core::{Edit, Verdict};
use rocready_knowledge::packages;
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Answer, Inspection, Look, Site};

use super::mentions;
use crate::Rule;
use crate::python::repairs::{ON_ROCM, wrap};
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-version-tag");
pub const WORDS: &[&str] = &["hip"];

const MESSAGE: &str = "PyTorch for ROCm has a version such as 2.9.1+rocm6.4, so this takes it for a build with no GPU.";
const ADVICE: &str = "Ask `torch.version.cuda or torch.version.hip` whether PyTorch was built for a GPU.";

pub fn check(view: &View) {
    for inspection in mentions::inspections_of(view, Answer::TorchVersion) {
        let (Look::Search(term) | Look::Split(term)) = &inspection.look else { continue };
        let Inspection { site, .. } = inspection;
        let only_cuts_it_off = matches!(inspection.look, Look::Split(_)) && rest_after(view, site).starts_with("[0]");
        if mentions::texts_of(view, term).iter().any(|text| is_tag_of_any_cuda(text))
            && !only_cuts_it_off
            && !mentions::has_case_for_rocm(view)
            && !guards_nvidia_code(view, site)
        {
            view.report(site, RULE.hit(Verdict::Risk, site.span, MESSAGE, ADVICE).fixed_if(repair(view, inspection)));
        }
    }
}

/// "+cu", or a pattern such as `cu(\d+)`. A test for one release, such as "cu118", is rightly false on ROCm.
fn is_tag_of_any_cuda(text: &str) -> bool {
    let rest = text.trim_start_matches(['\\', '+', '.', '*', '(']).strip_prefix("cu");
    rest.is_some_and(|rest| matches!(rest, "" | "1") || rest.starts_with(['(', '\\', '[']))
}

/// Whether the function goes on to something that only NVIDIA has, which the test is there to keep ROCm from.
fn guards_nvidia_code(view: &View, test: &Site) -> bool {
    let is_kept_away =
        |site: &Site| site.owner == test.owner && site.span.start > test.span.start && view.runs(site) == Truth::No;
    let mut imports = view.module.imports.iter().filter(|import| packages::by_import(&import.module).is_some());
    imports.any(|import| is_kept_away(&import.site))
        || view.module.scripts.iter().any(|script| is_kept_away(&script.site))
}

fn rest_after<'a>(view: &View<'a>, site: &Site) -> &'a str {
    view.text().and_then(|text| text.get(site.span.end as usize..)).unwrap_or("")
}

/// Lets ROCm through the gate of an extension's build, whose sources the scan goes on to judge.
fn repair(view: &View, inspection: &Inspection) -> Option<Vec<Edit>> {
    let written = view.written(inspection.site.span);
    let test = written.strip_suffix(" in torch.__version__").filter(|_| view.file.topics.extension)?;
    let either = if test.ends_with(" not") { format!(" and not {ON_ROCM})") } else { format!(" or bool({ON_ROCM}))") };
    Some(wrap(inspection.site.span, "(", &either).into())
}
