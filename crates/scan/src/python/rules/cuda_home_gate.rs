use rocready_core::{Edit, Span, Verdict};
use rocready_syntax::guard::{Evaluator, Platform, Property, Term, Truth, Value};
use rocready_syntax::python::{Setting, Site};

use crate::Rule;
use crate::python::extensions::torch_builds;
use crate::python::repairs::wrap;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("cuda-home-gate");
pub const WORDS: &[&str] = &["CUDA_HOME"];

const MESSAGE: &str =
    "This test looks for CUDA's toolkit, which ROCm lacks, so the GPU build is skipped or left half set up.";
const STOPS: &str = "This test looks for CUDA's toolkit, which ROCm lacks, so the build stops with an error.";
const ADVICE: &str = "Accept ROCm's toolkit too: `CUDA_HOME is not None or ROCM_HOME is not None`, both from \
    torch.utils.cpp_extension. Keep what runs nvcc under the CUDA half.";
const AND_THE_REST: &str = "That alone may not be enough: see that the rest of this condition holds on ROCm too.";

pub fn check(view: &View) {
    let builds: Vec<Truth> = torch_builds(view).map(|call| view.runs(&call.site)).collect();
    let mentioned =
        view.module.uses.iter().filter(|used| used.name.ends_with(".CUDAExtension")).map(|used| view.runs(&used.site));
    let Some(built) = builds.into_iter().chain(mentioned).max() else { return };
    // A script with a ROCm branch that builds something keeps its CUDA test on purpose.
    if view.module.asks_for_rocm && built != Truth::No {
        return;
    }
    let rocm = view.evaluator.on(&view.target.platform);
    let with_toolkit = rocm.supposing(Property::CudaToolkit, Value::Present);
    let cuda = view.evaluator.on(&Platform::Cuda);
    let without_toolkit = cuda.supposing(Property::CudaToolkit, Value::None);
    // A test may shut ROCm out twice, as `torch.version.cuda and CUDA_HOME` does.
    let is_gate = |test: &Term| {
        rocm.truth(test) != with_toolkit.truth(test)
            || (built == Truth::No
                && cuda.truth(test) != without_toolkit.truth(test)
                && rocm.truth(test) != cuda.truth(test))
    };
    let gates: Vec<&(Site, Term)> = view.module.tests.iter().filter(|(_, test)| is_gate(test)).collect();
    let all_open = gates.iter().all(|(_, test)| opens(view, test));
    for (site, test) in &gates {
        // The `elif` of a gate is part of that gate.
        let conditions = |site: &Site| view.module.guards.conditions(site.guard);
        if conditions(site).any(|outer| gates.iter().any(|(_, gate)| *outer == !gate.clone())) {
            continue;
        }
        let is_its_own = |condition: &Term| {
            (condition == test || *condition == !test.clone()) && rocm.truth(condition) == Truth::Yes
        };
        let stops = view
            .module
            .refusals
            .iter()
            .any(|refusal| !refusal.caught && conditions(refusal).next().is_some_and(is_its_own));
        let (verdict, message) = if stops { (Verdict::Mechanical, STOPS) } else { (Verdict::Risk, MESSAGE) };
        let advice = if opens(view, test) { ADVICE.to_owned() } else { format!("{ADVICE} {AND_THE_REST}") };
        let hit = RULE.hit(verdict, site.span, message, advice).fixed_if(repair(view, &gates).filter(|_| all_open));
        view.report(site, if rocm.truth(test) == Truth::Maybe { hit.likely() } else { hit });
    }
}

/// Whether, once any toolkit will do, a plain install on ROCm surely goes the way that one on CUDA does.
fn opens(view: &View, test: &Term) -> bool {
    let by_default = view.project.names.scope(Setting::Default);
    let on_rocm =
        Evaluator::new(&view.target.platform, &by_default).supposing(Property::CudaToolkit, Value::Present).truth(test);
    let cuda = Evaluator::new(&Platform::Cuda, &by_default);
    let when_closed = cuda.supposing(Property::CudaToolkit, Value::None).truth(test);
    on_rocm != Truth::Maybe && (on_rocm == cuda.truth(test) || when_closed == !on_rocm)
}

/// Opens every gate to ROCm, but only in a script that does nothing with `CUDA_HOME` except test it.
fn repair(view: &View, gates: &[&(Site, Term)]) -> Option<Vec<Edit>> {
    let uses: Vec<Span> =
        view.module.uses.iter().filter(|used| used.name.contains("CUDA_HOME")).map(|used| used.site.span).collect();
    // Such a test may be kept in a variable, which the gate then reads.
    let is_compared = |span: &Span| {
        let after = view.text().and_then(|text| text.get(span.end as usize..)).unwrap_or("");
        after.starts_with(" is not None") || after.starts_with(" is None")
    };
    let names_it = |(gate, _): &&(Site, Term)| uses.iter().any(|span| gate.span.contains(*span) || is_compared(span));
    let is_tested = |span: &Span| {
        is_compared(span)
            || gates.iter().any(|(gate, _)| gate.span.contains(*span) && !view.written(gate.span).contains("path"))
    };
    let runs_nvcc = view.module.scripts.iter().any(|script| script.value.contains("nvcc"));
    if runs_nvcc || !gates.iter().all(names_it) || !uses.iter().all(is_tested) {
        return None;
    }
    let mut edits = Vec::new();
    for span in uses {
        let module = view.written(span).strip_suffix("CUDA_HOME")?;
        edits.extend(wrap(span, "(", &format!(" or {module}ROCM_HOME)")));
        if module.is_empty() {
            let import = view
                .module
                .imports
                .iter()
                .find(|import| import.members.iter().any(|member| &**member == "CUDA_HOME"))?;
            let end =
                import.site.span.start + (view.written(import.site.span).find("CUDA_HOME")? + "CUDA_HOME".len()) as u32;
            edits.extend((!import.members.contains(&"ROCM_HOME".into())).then(|| Edit::insert(end, ", ROCM_HOME")));
        }
    }
    Some(edits)
}
