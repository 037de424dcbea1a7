//! Includes of CUDA's headers, and the one that nvcc includes unasked.

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Header, HeaderTwin, Twin};
use rocready_syntax::cpp::Include;
use rocready_syntax::guard::Truth;

use super::{Check, NO_WORDS, Run, Word, api_names};
use crate::Rule;
use crate::cpp::project::FileId;
use crate::cpp::unit::Unit;
use crate::native::Builder;
use crate::rule::rule;

pub static IMPLICIT: Rule = rule!("implicit-runtime-header");
pub const CHECK: Check = Check { rules: &[&IMPLICIT], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    for (include, &resolved) in unit.file.outline.includes.iter().zip(&unit.file.included) {
        if let Some(header) = api::header(&include.path).filter(|header| !is_own(unit, header, resolved)) {
            check_include(unit, include, header);
        }
    }
    check_runtime(unit);
}

/// A copy of CUTLASS in the tree is still CUTLASS to the code that uses it.
fn is_own(unit: &Unit, header: &Header, resolved: Option<FileId>) -> bool {
    let is_inside_the_copy = unit.file.path.split('/').any(|folder| matches!(folder, "cutlass" | "cute"));
    resolved.is_some() && (header.library.id != "cutlass" || is_inside_the_copy)
}

fn check_include(unit: &Unit, include: &Include, header: Header) {
    let (path, library) = (&include.path, header.library);
    let by_torch = unit.builder == Builder::Torch;
    let (twin, message, advice) = match header.twin {
        HeaderTwin::Same => return,
        HeaderTwin::Renamed(_) | HeaderTwin::Dropped if by_torch && header.torch_renames => return,
        HeaderTwin::Renamed(twin) if by_torch => (
            Twin::Renamed(twin),
            format!("PyTorch's hipify does not rename `{path}`, so the ROCm build fails here."),
            format!("Include `<{twin}>` instead under `#ifdef USE_ROCM`."),
        ),
        HeaderTwin::Renamed(twin) => (
            Twin::Renamed(twin),
            format!("`{path}` is called `{twin}` on ROCm."),
            format!("Include `<{twin}>` instead under `#ifdef __HIP__`."),
        ),
        HeaderTwin::Dropped => (
            Twin::Renamed(""),
            format!("ROCm has no `{path}`; `hip/hip_runtime.h` declares what it holds."),
            "Delete the include, which nvcc does not need either, or keep it under `#ifndef __HIP__`.".to_owned(),
        ),
        HeaderTwin::Shim(edit) => (Twin::Shim(edit), format!("ROCm has no `{path}`."), edit.to_owned()),
        HeaderTwin::Missing => (
            Twin::Missing,
            format!("`{path}` belongs to {}, and ROCm has no twin of it.", library.name),
            library.way_out.to_owned(),
        ),
    };
    let (rule, verdict) = api_names::rule_for(unit, twin);
    unit.report(rule.hit(verdict, include.directive, message, advice).about(library.name));
}

fn check_runtime(unit: &Unit) {
    let is_compiled_by_nvcc =
        unit.builder == Builder::Plain && unit.file.has_extension(&["cu"]) && !unit.file.is_included;
    if !is_compiled_by_nvcc || unit.worlds.rocm.files[unit.id].runtime_from.is_some() {
        return;
    }
    let code = unit.code;
    let is_runtime = |name: &str| api::symbol(name).is_some_and(|symbol| matches!(symbol.library.id, "rt" | "dev"));
    let mut names = code.names(code.all()).filter(|&(at, _)| unit.is_live(at) && !code.is_member(at));
    if let Some((at, name)) = names.find(|&(_, name)| matches!(name, "__global__" | "__device__") || is_runtime(name)) {
        let message = format!("`{name}` relies on the runtime header that nvcc includes unasked, and hipcc does not.");
        let advice = "Include `<hip/hip_runtime.h>` under `#ifdef __HIP__`, or pass `-include hip/hip_runtime.h`.";
        let hit = unit.hit(&IMPLICIT, Verdict::Mechanical, at..at + 1, message, advice);
        let is_forced = !unit.project.forced.is_empty() || unit.builds.mention(&["-include hip/", "hipify"]);
        unit.report_if(if is_forced { Truth::No } else { Truth::Yes }, hit);
    }
}

/// Whether the file or a header in sight includes such a path on ROCm.
pub fn includes(unit: &Unit, is_wanted: impl Fn(&str) -> bool) -> bool {
    let has = |&id: &FileId| {
        let mut wanted = unit.project.files[id].outline.includes.iter().filter(|include| is_wanted(&include.path));
        wanted.any(|include| unit.worlds.rocm.truth(id, include.region) != Truth::No)
    };
    unit.headers_in_sight().keys().any(has)
}

/// Whether the project adds a function of this name to `cooperative_groups` for ROCm.
pub fn is_supplied(unit: &Unit, name: &str) -> bool {
    let found = unit.declarations(name, unit.code.main.end - 1);
    found.iter().any(|&(file, definition)| {
        unit.is_behind_amd_test(file, definition.span) || unit.cuda.files[file].root == Some(file) && file != unit.id
    })
}
