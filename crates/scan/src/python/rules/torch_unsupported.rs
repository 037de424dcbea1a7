use rocready_core::Verdict;
use rocready_knowledge::python::{self, DEVICE_PROPERTIES, Status};
use rocready_syntax::guard::{Comparison, Term, Truth, Value};
use rocready_syntax::python::{Call, PropertyRead, Site, last_part};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-unsupported");
pub const WORDS: &[&str] = &[
    "fp32_precision",
    "cufft_plan_cache",
    "init_process_group",
    "new_group",
    "_compile_kernel",
    "compile_kernel",
    OPT_IN,
];

const OPT_IN: &str = "shared_memory_per_block_optin";

/// Whether a literal names a device's property, as in `hasattr(properties, "...")`.
pub fn names_a_property(text: &str) -> bool {
    text == OPT_IN
}

pub fn check(view: &View) {
    check_settings(view);
    check_names(view);
    check_properties(view);
    check_compiled_kernels(view);
}

fn check_names(view: &View) {
    for used in view.module.uses.iter().filter(|used| used.name.starts_with("torch.") && !used.site.caught) {
        let Some(row) = python::lookup(&used.name).filter(|row| row.status == Status::NvidiaOnly) else { continue };
        let message = format!("`{}` raises an error on ROCm.", row.name);
        let advice = row.note.unwrap_or("Use it only where `torch.version.hip` is None.");
        view.report(&used.site, RULE.hit(Verdict::Mechanical, used.site.span, message, advice).about(row.name));
    }
}

fn check_properties(view: &View) {
    for PropertyRead { site, of, name } in view.module.probes.property_reads.iter().filter(|read| !read.site.caught) {
        let row = python::lookup(&format!("{DEVICE_PROPERTIES}.{name}")).filter(|row| row.status == Status::NvidiaOnly);
        let Some(row) = row else { continue };
        let is_asked_for =
            view.module.texts.iter().any(|text| text.site.owner == site.owner && text.value.trim() == &**name);
        let message = format!("The properties of an AMD GPU have no `{name}`, so this raises AttributeError.");
        let hit = RULE.hit(Verdict::Mechanical, site.span, message, row.note.unwrap_or_default()).about(row.name);
        // Of all the objects that the evaluator knows, only a device's properties have a number as `major`.
        let is_torchs = |value: &Value| {
            view.evaluator.value(&Term::Attribute(Term::Value(value.clone()).into(), "major".into())).as_int().is_some()
        };
        match view.value(of) {
            _ if is_asked_for => {}
            value if value.alternatives().iter().any(is_torchs) => view.report(site, hit),
            value if is_out_of_sight(&value) && mentions::libraries(view).any(|library| library == "torch") => {
                view.report(site, hit.likely())
            }
            _ => {}
        }
    }
}

/// An unknown, or a member such as `self.properties`. An instance of one of the project's classes is neither.
fn is_out_of_sight(value: &Value) -> bool {
    matches!(value, Value::Reference(name) if !last_part(name).contains(char::is_uppercase)) || *value == Value::Unknown
}

/// The calls that compile a kernel from a string, with NVRTC or on ROCm with hipRTC.
pub fn kernel_compilations<'a>(view: &View<'a>) -> Vec<&'a Call> {
    ["_compile_kernel", "compile_kernel"].into_iter().flat_map(|function| view.calls_of("torch", function)).collect()
}

fn check_compiled_kernels(view: &View) {
    for call in kernel_compilations(view) {
        let Some(argument) = call.argument(2, "compute_capability") else { continue };
        let architectures = mentions::texts_of(view, &argument.value);
        if let Some(architecture) = architectures.iter().find(|text| text.starts_with(|c: char| c.is_ascii_digit())) {
            let message = format!("This compiles a kernel for sm_{architecture}, which is no architecture of AMD's.");
            let advice =
                "Leave `compute_capability` out, so that PyTorch takes the GPU's own, and port the kernel's source.";
            let hit = RULE.hit(Verdict::Mechanical, call.site.span, message, advice).about("kernel for one NVIDIA GPU");
            view.report(&call.site, hit);
        }
    }
}

fn check_settings(view: &View) {
    let report = |site: &Site, subject: &'static str, message: &'static str, advice: &'static str| {
        view.report(site, RULE.hit(Verdict::Mechanical, site.span, message, advice).about(subject));
    };
    let is_any_of = |term: &Term, texts: &[&str]| {
        let value = view
            .value(term)
            .map(|value| value.as_text().map_or(Value::Unknown, |text| Value::text(text.to_lowercase())));
        value.compare(Comparison::In, &Value::list(texts.iter().map(|text| Value::text(*text)))) == Truth::Yes
    };
    for assignment in
        view.module.assignments.iter().filter(|assignment| assignment.target.starts_with("torch.backends."))
    {
        if last_part(&assignment.target) == "fp32_precision" && is_any_of(&assignment.value, &["bfx9"]) {
            report(
                &assignment.site,
                "bfx9 precision",
                "PyTorch for ROCm has no bfx9 emulation of fp32.",
                "Use \"ieee\" on ROCm.",
            );
        } else if assignment.target.ends_with("cufft_plan_cache.max_size") {
            let message = "PyTorch for ROCm cannot set the size of the FFT plan cache.";
            report(&assignment.site, "FFT plan cache", message, "Set it only where `torch.version.hip` is None.");
        }
    }
    for (function, position) in [("init_process_group", 0), ("new_group", 2)] {
        for call in view.calls_of("torch", function) {
            if call
                .argument(position, "backend")
                .is_some_and(|backend| is_any_of(&backend.value, &["mpi", "ucc", "rccl"]))
            {
                let message = "PyTorch for ROCm has only the nccl and gloo back ends.";
                report(&call.site, "distributed back end", message, "Use \"nccl\", which runs on RCCL.");
            }
        }
    }
}
