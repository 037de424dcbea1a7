use rocready_core::Verdict;
use rocready_knowledge::python::{self, Status};
use rocready_syntax::python::Site;

use super::mentions;
use crate::Rule;
use crate::hit::Hit;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-libdevice");
pub const WORDS: &[&str] = &["libdevice"];

const NEUTRAL: &str = "triton.language.extra.libdevice";
/// The modules that are AMD's `libdevice` in a kernel for an AMD GPU.
const MODULES: [&str; 4] = [
    NEUTRAL,
    "triton.language.extra.hip.libdevice",
    "triton.experimental.gluon.language.extra.libdevice",
    "torch._inductor.runtime.triton_helpers.libdevice",
];

const ADVICE: &str =
    "Write it with `tl.math` or the functions that AMD has, such as `0.5 * erfc(-x / sqrt(2))` for `normcdf`.";

/// What the table says of a function of `libdevice`.
pub fn status(function: &str) -> Option<Status> {
    python::status(&format!("{NEUTRAL}.{function}"))
}

pub fn check(view: &View) {
    // Triton looks up every global for each kernel of the module, so such an import fails even if nothing calls it.
    for import in view.module.imports.iter().filter(|import| MODULES.contains(&&*import.module)) {
        for hit in mentions::imported_names(import).filter_map(|name| judge(&name, &import.site)) {
            view.report(&Site { caught: false, ..import.site }, hit);
        }
    }
    for used in view.module.uses.iter().filter(|used| used.name.contains("libdevice.")) {
        if let Some(hit) = judge(&view.origin(&used.name), &used.site) {
            view.report(&used.site, hit);
        }
    }
}

fn judge(name: &str, site: &Site) -> Option<Hit> {
    let (module, function) = name.rsplit_once('.')?;
    (MODULES.contains(&module) && status(function) == Some(Status::NvidiaOnly)).then(|| {
        let message = format!("Triton's `libdevice` for AMD has no `{function}`, so the kernel does not compile.");
        RULE.hit(Verdict::Mechanical, site.span, message, ADVICE)
    })
}
