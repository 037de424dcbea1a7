use rocready_core::Verdict;
use rocready_knowledge::python::{self, Status};
use rocready_syntax::python::Import;

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-kernel");
pub const WORDS: &[&str] = &["make_tensor_descriptor"];

pub fn check(view: &View) {
    let works = |site, message: &'static str| {
        view.report(site, RULE.hit(Verdict::Works, site.span, message, "Keep it, and tune block sizes again on AMD."))
    };
    let is_portable = |import: &&Import| {
        import.module.starts_with("triton")
            && python::status(&import.module) == Some(Status::Module)
            && mentions::imported_names(import).all(|name| python::status(&name) != Some(Status::NvidiaOnly))
    };
    for import in view.module.imports.iter().filter(|import| !import.own).filter(is_portable) {
        works(&import.site, "Triton compiles for AMD GPUs.");
    }
    for call in view.calls_of("triton", "make_tensor_descriptor") {
        works(&call.site, "Triton rewrites tensor descriptors to plain loads and stores for AMD.");
    }
}
