use rocready_core::Verdict;
use rocready_knowledge::python::{self, Status};
use rocready_syntax::guard::Truth;
use rocready_syntax::python::Site;

use super::mentions;
use crate::Rule;
use crate::hit::Hit;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("jax-nvidia-kernel");
pub const WORDS: &[&str] = &[];

const USE_XLA: &str = "Pass `implementation=\"xla\"` to `jax.nn.dot_product_attention` on ROCm.";
const USE_TRITON: &str =
    "Write the kernel again for Pallas's Triton back end, `jax.experimental.pallas.triton`, or in plain JAX.";

/// The words that matter in a file that uses JAX.
pub fn is_word(word: &str) -> bool {
    matches!(word, "implementation" | "mosaic" | "mosaic_gpu") || word.ends_with("_mgpu")
}

pub fn check(view: &View) {
    if !view.file.topics.jax || !mentions::imports_jax(view) {
        return;
    }
    for import in view.module.imports.iter().filter(|import| !import.own && import.module.starts_with("jax")) {
        let Some(module) = mentions::imported_names(import).find_map(|name| nvidia_module(&name)) else { continue };
        // The import itself succeeds, so it is a fault only if ROCm goes on to use the module.
        let uses = view.module.uses.iter().filter(|used| nvidia_module(&used.name) == Some(module));
        let runs = uses.map(|used| view.runs(&used.site)).max();
        if runs != Some(Truth::No) {
            let hit = module_hit(module, &import.site);
            view.report_import(
                &import.site,
                import.deferred,
                if runs == Some(Truth::Yes) { hit } else { hit.likely() },
            );
        }
    }
    for call in view.module.calls.iter().filter(|call| !call.site.caught) {
        let Some(argument) = call.keyword("implementation").or(call.keyword("backend")) else { continue };
        let chosen = view.value(&argument.value);
        let may_be = |name: &str| chosen.alternatives().iter().any(|value| value.as_text() == Some(name));
        let hit = if may_be("cudnn") {
            let message = "JAX has cuDNN's attention for NVIDIA GPUs only, and raises an error on ROCm.";
            RULE.hit(Verdict::Mechanical, call.site.span, message, USE_XLA).about("cuDNN")
        } else if may_be("mosaic_gpu") {
            module_hit("jax.experimental.pallas.mosaic_gpu", &call.site)
        } else {
            continue;
        };
        if chosen.alternatives().len() == 1 {
            view.report(&call.site, hit);
        } else if !mentions::has_case_for_rocm(view) && !mentions::asks_for_cuda_by_text(view, &call.site) {
            view.report(&call.site, hit.likely());
        }
    }
}

fn nvidia_module(name: &str) -> Option<&'static str> {
    python::lookup(name).filter(|row| row.status == Status::NvidiaOnly && name.starts_with("jax")).map(|row| row.name)
}

fn module_hit(module: &str, site: &Site) -> Hit {
    if module.contains(".cudnn.") {
        let message = format!("`{module}` calls cuDNN, and JAX cannot compile it for ROCm.");
        RULE.hit(Verdict::Mechanical, site.span, message, USE_XLA).about("cuDNN")
    } else {
        let message = format!("`{module}` is for Mosaic GPU, which compiles for NVIDIA GPUs only.");
        RULE.hit(Verdict::Blocker, site.span, message, USE_TRITON).about("Mosaic GPU")
    }
}
