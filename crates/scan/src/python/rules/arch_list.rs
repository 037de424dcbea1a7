use rocready_core::Verdict;
use rocready_syntax::python::{Answer, Inspection, Look};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-arch-list");
pub const WORDS: &[&str] = &[];

const ADVICE: &str =
    "On ROCm, compare the list with `torch.cuda.get_device_properties().gcnArchName`, up to its first colon.";

pub fn names_an_architecture(text: &str) -> bool {
    text.starts_with("sm_")
}

pub fn check(view: &View) {
    for inspection in mentions::inspections_of(view, Answer::Architectures) {
        if expects_nvidia_names(view, inspection) && !mentions::has_case_for_rocm(view) {
            let gfx = view.target.gfx();
            let message =
                format!("On ROCm, `get_arch_list()` holds names such as {gfx}, but this expects sm_90 and the like.");
            view.report(&inspection.site, RULE.hit(Verdict::Risk, inspection.site.span, message, ADVICE));
        }
    }
}

fn expects_nvidia_names(view: &View, inspection: &Inspection) -> bool {
    match &inspection.look {
        Look::Search(term) => match mentions::texts_of(view, term).as_slice() {
            // The name was put together beforehand, as by `f"sm_{major}{minor}"`.
            [] => view
                .module
                .texts
                .iter()
                .any(|text| text.site.owner == inspection.site.owner && text.value.contains("sm_")),
            texts => texts.iter().any(|text| text.contains("sm") || text.contains("compute")),
        },
        Look::Split(term) => mentions::texts_of(view, term).iter().any(|text| text.ends_with('_')),
        Look::Parse => true,
        Look::Order | Look::Copy => false,
    }
}
