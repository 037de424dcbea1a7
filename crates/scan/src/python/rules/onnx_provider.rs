use rocready_core::Verdict;
use rocready_syntax::python::{Answer, Site};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("onnx-provider");
pub const WORDS: &[&str] = &[];

const FOR_NVIDIA: [&str; 3] = ["CUDAExecutionProvider", "TensorrtExecutionProvider", "NvTensorRTRTXExecutionProvider"];
const FOR_AMD: [&str; 2] = ["MIGraphXExecutionProvider", "ROCMExecutionProvider"];

const ADVICE: &str = "Add \"MIGraphXExecutionProvider\" before the CPU's, and install AMD's onnxruntime-migraphx.";

pub fn names_a_provider(text: &str) -> bool {
    text.ends_with("ExecutionProvider")
}

pub fn check(view: &View) {
    let texts = || view.module.texts.iter().filter(|text| names_a_provider(text.value.trim()));
    if texts().any(|text| FOR_AMD.iter().any(|provider| provider.eq_ignore_ascii_case(text.value.trim()))) {
        return;
    }
    let hit = |site: &Site, provider: &str| {
        let message = format!("This asks for {provider} and for no provider of AMD's, so the model runs on the CPU.");
        RULE.hit(Verdict::Risk, site.span, message, ADVICE)
    };
    // TensorRT is usually asked for in front of CUDA, and the two are one choice.
    let asked = |provider: &'static str| texts().filter(move |text| !text.inert && text.value.trim() == provider);
    if let Some(provider) = FOR_NVIDIA.into_iter().find(|provider| asked(provider).next().is_some()) {
        asked(provider).for_each(|text| view.report_value(&text.site, hit(&text.site, provider)));
        return;
    }
    // The provider is only looked for, to learn whether there is a GPU. A test that does so skips itself.
    for inspection in mentions::inspections_of(view, Answer::Providers).filter(|_| !view.file.is_test) {
        if mentions::sought(view, inspection).iter().any(|name| **name == *FOR_NVIDIA[0]) {
            let message = "This looks for NVIDIA's provider only, so an AMD GPU is taken for none.";
            view.report(&inspection.site, RULE.hit(Verdict::Risk, inspection.site.span, message, ADVICE).likely());
        }
    }
}
