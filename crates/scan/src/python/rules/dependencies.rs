//! The packages, commands and compiler flags that Python code names, judged by the rules for build files.

use rocready_core::{Reach, Span, Verdict};
use rocready_knowledge::packages::{self, Package};
use rocready_syntax::python::Text;

use super::setup_requirements::SetupRequirements;
use super::{Topics, flag_guard};
use crate::build;
use crate::hit::Hit;
use crate::python::view::View;

const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";
const AMD_TOOLS: [&str; 4] = ["amd-smi", "rocm-smi", "rocminfo", "hipcc"];

pub fn wants_text(text: &str, topics: Topics) -> bool {
    let may_be_flags = || text.starts_with("arch=") || text.trim_start().starts_with('-') || text.contains("nvcc ");
    text == VISIBLE_DEVICES || is_smi_command(text) || is_link_flag(text) || (topics.compiler && may_be_flags())
}

pub fn check(view: &View) {
    check_imports(view);
    let knows_amd_tools =
        || view.module.scripts.iter().any(|script| AMD_TOOLS.iter().any(|tool| script.value.contains(tool)));
    // Trying each vendor's tool in turn is how a script asks which it has.
    for script in view.module.scripts.iter().filter(|script| !(script.site.caught && knows_amd_tools())) {
        placed(view, script, build::check_script(&script.value, view.target)).for_each(|hit| {
            if hit.rule.id == "nvidia-tool" {
                view.report_command(&script.site, hit)
            } else {
                view.report(&script.site, hit)
            }
        });
    }
    let requirements = SetupRequirements::of(view);
    for text in &view.module.texts {
        if text.value.trim() == VISIBLE_DEVICES {
            let hit = build::VISIBLE_DEVICES.hit(
                Verdict::Works,
                text.site.span,
                "ROCm honours CUDA_VISIBLE_DEVICES.",
                "Keep it.",
            );
            view.report(&text.site, hit);
        } else if !text.inert && !view.module.scripts.iter().any(|script| script.site.span.contains(text.site.span)) {
            check_text(view, text, requirements.reach(text));
        }
    }
}

fn check_imports(view: &View) {
    for import in view.module.imports.iter().filter(|import| !import.own) {
        if packages::by_import(&import.module).is_none() {
            let unknown = crate::gaps::dependencies::import(&import.module, import.site.span);
            unknown.into_iter().for_each(|note| view.report_import(&import.site, import.deferred, note));
        }
        let members = import.members.iter().map(|member| packages::by_import(&format!("{}.{member}", import.module)));
        let itself = import.members.is_empty().then(|| packages::by_import(&import.module));
        for package in members.chain(itself).flatten().filter(|package| !is_own(view, package)) {
            view.report_import(
                &import.site,
                import.deferred,
                build::package_hit(package, import.site.span, view.target),
            );
        }
    }
    // `import numba`, and then `numba.cuda.jit`.
    for used in view.module.uses.iter().filter(|used| packages::by_import(&used.name[..used.imported]).is_none()) {
        let is_imported_whole = |package: &Package| {
            view.module.imports.iter().any(|import| package.imports.iter().any(|name| import.module.starts_with(name)))
        };
        if let Some(package) =
            packages::by_import(&used.name).filter(|package| !is_own(view, package) && !is_imported_whole(package))
        {
            view.report(&used.site, build::package_hit(package, used.site.span, view.target));
        }
    }
}

/// A project that is the package itself also builds its native modules, which have other names.
fn is_own(view: &View, package: &Package) -> bool {
    package.imports.iter().any(|import| view.project.layout.provides(import.split('.').next().unwrap_or(import)))
}

fn check_text(view: &View, text: &Text, as_requirement: Option<Reach>) {
    let value = text.value.trim();
    let hits = if let Some(reach) = as_requirement {
        let offset = Span::of_slice(&text.value, value).start;
        let hits = build::check_requirement(value, view.target).into_iter();
        hits.map(|hit| Hit { span: hit.span.shifted(offset), reach: hit.reach.min(reach), ..hit }).collect()
    } else if is_smi_command(value) {
        build::check_script(&text.value, view.target)
    } else if (view.file.topics.compiler || is_link_flag(value)) && !value.contains('\n') {
        build::check_compiler_flags(&text.value)
    } else {
        Vec::new()
    };
    for hit in placed(view, text, hits) {
        if is_smi_command(value) {
            view.report_command(&text.site, hit);
            continue;
        }
        let is_nvcc_flag = hit.rule.id == "nvcc-flag";
        view.report_value(&text.site, hit.fixed_if(is_nvcc_flag.then(|| flag_guard::repair(view, text)).flatten()));
    }
}

/// Hits in a string, moved to its place in the file. Those about installing the project itself are left out.
fn placed(view: &View, text: &Text, hits: Vec<Hit>) -> impl Iterator<Item = Hit> {
    let is_about_itself =
        |hit: &Hit| packages::all().iter().any(|package| package.name == hit.subject && is_own(view, package));
    // A repair that was made for a build file does not fit Python.
    hits.into_iter().filter(move |hit| !is_about_itself(hit)).map(|hit| Hit {
        span: hit.span.shifted(text.site.span.start),
        fix: None,
        ..hit
    })
}

/// `-lcurand` is for a linker, whichever module runs that.
fn is_link_flag(text: &str) -> bool {
    ["-lcu", "-lnv", "-lnccl"].iter().any(|start| text.starts_with(start))
}

/// A command kept in a variable until it is run, and no sentence about it.
fn is_smi_command(text: &str) -> bool {
    text.strip_prefix("nvidia-smi")
        .is_some_and(|rest| rest.is_empty() || [" -", " |", " topo"].iter().any(|next| rest.starts_with(next)))
}
