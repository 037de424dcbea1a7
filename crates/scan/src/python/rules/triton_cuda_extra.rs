use rocready_core::{Edit, Span, Verdict};
use rocready_knowledge::python::{self, Row, Status};
use rocready_syntax::python::{Site, Text};

use super::{mentions, triton_libdevice};
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-cuda-extra");
pub const WORDS: &[&str] = &["cuda", "nvidia"];

const EXTRAS: &str = "triton.language.extra.cuda";

fn is_nvidia_only(name: &str) -> bool {
    // A function that AMD's `libdevice` lacks has a rule of its own.
    let is_vendors_module = |row: Row| row.status == Status::NvidiaOnly && !row.name.contains(".libdevice.");
    name.starts_with("triton.") && python::lookup(name).is_some_and(is_vendors_module)
}

/// Whether a literal names one of the forms that only NVIDIA's back end compiles a kernel to.
pub fn names_a_stage(text: &str) -> bool {
    matches!(text, "ptx" | "cubin" | "sass")
}

pub fn check(view: &View) {
    check_stages(view);
    for import in view.module.imports.iter().filter(|import| !import.own && import.module.starts_with("triton")) {
        if let Some(name) = mentions::imported_names(import).find(|name| is_nvidia_only(name)) {
            report(view, &import.site, import.deferred, &name);
        }
    }
    // A use through an import that is reported already adds nothing.
    for used in view.module.uses.iter().filter(|used| !is_nvidia_only(&view.origin(&used.name[..used.imported]))) {
        let name = view.origin(&used.name);
        if is_nvidia_only(&name) {
            report(view, &used.site, false, &name);
        }
    }
}

/// `kernel.asm["ptx"]`, in a file that does not first ask whether the key is there.
fn check_stages(view: &View) {
    let stages = || view.module.texts.iter().filter(|text| text.inert && names_a_stage(text.value.trim()));
    let is_key = |text: &Text| view.written(Span { start: 0, end: text.site.span.start }).ends_with(".asm[");
    if stages().all(is_key) {
        for text in stages().filter(|text| !text.site.caught) {
            let message = format!("A kernel for AMD has no \"{}\", so this raises KeyError.", text.value.trim());
            let advice = "On ROCm, read \"amdgcn\" for the assembly or \"hsaco\" for the binary.";
            let hit = RULE.hit(Verdict::Mechanical, text.site.span, message, advice).about("NVIDIA back end");
            view.report(&text.site, hit);
        }
    }
}

fn report(view: &View, site: &Site, deferred: bool, name: &str) {
    if !is_within(name, EXTRAS) && !name.contains(".gluon.") {
        return report_back_end(view, site, deferred, name);
    }
    let (verdict, subject, advice) = if !is_within(name, EXTRAS) {
        (Verdict::Blocker, "Gluon", "Write the kernel again with Gluon's AMD layouts, or in plain Triton.")
    } else if name.contains(".gdc") {
        (
            Verdict::Mechanical,
            "dependent launch",
            "Call it only on NVIDIA, behind a `tl.constexpr` flag; on AMD, kernels run in order without it.",
        )
    } else {
        (
            Verdict::Mechanical,
            "extra.cuda",
            "Use `triton.language.extra.libdevice`, which picks each vendor's math library, or `extra.hip`. AMD's has fewer functions.",
        )
    };
    let message =
        format!("`{name}` is for NVIDIA only, and a kernel that calls it does not compile for {}.", view.target.gfx());
    view.report_import(
        site,
        deferred,
        RULE.hit(verdict, site.span, message, advice).about(subject).fixed_if(repair(view, site)),
    );
}

fn report_back_end(view: &View, site: &Site, deferred: bool, name: &str) {
    // An error that is caught is this code's way of asking.
    if !site.caught {
        let message =
            format!("`{name}` is part of Triton's back end for NVIDIA, which needs NVIDIA's driver and tools.");
        let advice = "Go through `triton.runtime.driver.active`, which is the right back end on either vendor.";
        let hit = RULE.hit(Verdict::Mechanical, site.span, message, advice).about("NVIDIA back end");
        view.report_import(site, deferred, hit);
    }
}

/// Drops `.cuda` from the path, if AMD's `libdevice` has all that the file takes from NVIDIA's.
fn repair(view: &View, site: &Site) -> Option<Vec<Edit>> {
    let imports = view
        .module
        .imports
        .iter()
        .flat_map(|import| import.members.iter().map(|member| format!("{}.{member}", import.module)));
    let mut taken =
        imports.chain(view.module.uses.iter().map(|used| used.name.to_string())).filter(|name| is_within(name, EXTRAS));
    let is_on_amd = |name: String| match name[EXTRAS.len()..].split('.').collect::<Vec<_>>()[..] {
        ["", "libdevice"] => true,
        ["", "libdevice", function] => triton_libdevice::status(function) == Some(Status::Works),
        _ => false,
    };
    let written = view.written(site.span);
    let at =
        written.find("extra.cuda").filter(|_| written.contains("libdevice") && taken.all(is_on_amd))? + "extra".len();
    Some(vec![Edit::delete(Span::new(at, at + ".cuda".len()).shifted(site.span.start))])
}

fn is_within(name: &str, module: &str) -> bool {
    name.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
