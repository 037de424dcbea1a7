use rocready_core::Verdict;
use rocready_syntax::python::{Answer, Look};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("jax-compute-capability");
pub const WORDS: &[&str] = &[];

const ADVICE: &str = "Test for a name that starts with \"gfx\" first, and choose the path for AMD GPUs there.";

pub fn check(view: &View) {
    let inspections = || mentions::inspections_of(view, Answer::ComputeCapability);
    let is_parsed = |owner| inspections().any(|other| other.site.owner == owner && other.look == Look::Parse);
    for inspection in inspections().filter(|_| mentions::imports_jax(view)) {
        let site = &inspection.site;
        let (verdict, outcome) = match inspection.look {
            // An error that is caught is this code's way of asking.
            Look::Parse if !site.caught => (Verdict::Mechanical, "which is no number, so this raises an error"),
            Look::Order if !is_parsed(site.owner) => (Verdict::Risk, "which sorts after every NVIDIA GPU's number"),
            _ => continue,
        };
        if !mentions::asks_for_cuda_by_text(view, site) {
            let message = format!("A JAX device gives \"{}\" as its compute capability, {outcome}.", view.target.gfx());
            view.report(site, RULE.hit(verdict, site.span, message, ADVICE));
        }
    }
}
