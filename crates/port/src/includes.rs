//! Includes of CUDA's headers: each stays for CUDA, and gets its twin for ROCm.

use std::ops::Range;

use rocready_core::{Edit, Span};
use rocready_knowledge::api::{self, HeaderTwin};
use rocready_syntax::guard::Truth;

use crate::porter::Porter;
use crate::repair::Repair;
use crate::text;
use crate::top::{Needs, Top};
use crate::unit::Unit;
use rocready_core::lists;
use rocready_scan::cpp::predefined::mentions;
use rocready_scan::native::Builder;

/// What the generated header includes anyway.
const RUNTIME: &str = "hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_vector_types.h";
/// The parts of libcu++ whose standard namesakes are constexpr throughout, and so work in device code.
const STANDARD: &str = "limits climits cfloat cstdint cstddef cassert cmath type_traits utility array tuple ratio";
/// The include guards by which projects learn that a header is there, each with the start of the header's path.
const GUARDS: [(&str, &str); 14] = [
    ("__DRIVER_TYPES_H__", "driver_types.h"),
    ("__CUDA_RUNTIME_H__", "cuda_runtime.h"),
    ("__CUDA_RUNTIME_API_H__", "cuda_runtime_api.h"),
    ("__VECTOR_TYPES_H__", "vector_types.h"),
    ("__cuda_cuda_h__", "cuda.h"),
    ("__CUDA_FP16_H__", "cuda_fp16.h"),
    ("__CUDA_BF16_H__", "cuda_bf16.h"),
    ("CUBLAS_API_H_", "cublas"),
    ("CUBLAS_V2_H_", "cublas_v2.h"),
    ("_CUFFT_H_", "cufft"),
    ("CURAND_H_", "curand.h"),
    ("CUSPARSEAPI", "cusparse"),
    ("CUSOLVER_COMMON_H_", "cusolver"),
    ("CU_COMPLEX_H_", "cuComplex.h"),
];
/// How many includes on lines that follow each other share one `#if`.
const MAX_RUN: usize = 32;

/// What ROCm includes in place of a header.
struct Twin {
    /// Empty where the generated header is enough.
    path: &'static str,
    switch: Option<&'static str>,
}

pub fn at(unit: &Unit, span: Span) -> Option<usize> {
    unit.file.outline.includes.binary_search_by_key(&span.start, |include| include.directive.start).ok()
}

fn twin_of(path: &str) -> Option<Twin> {
    let (path, switch) = match (path, api::header(path)?.twin) {
        ("cooperative_groups/reduce.h" | "cooperative_groups/scan.h", _) => ("", Some("ROCREADY_GROUPS")),
        ("nvml.h", _) => ("", None),
        _ if let Some(name) = path.strip_prefix("cuda/std/") => {
            (STANDARD.split(' ').find(|&known| known == name)?, None)
        }
        (_, HeaderTwin::Renamed(twin)) => (twin, None),
        (_, HeaderTwin::Dropped) => ("", None),
        _ => return None,
    };
    Some(Twin { path, switch })
}

/// Whether ROCm has this header, or will after the port.
pub fn is_portable(path: &str) -> bool {
    api::header(path).is_none_or(|header| header.twin == HeaderTwin::Same) || twin_of(path).is_some()
}

fn twin(unit: &Unit, index: usize) -> Option<Twin> {
    let include = unit.file.outline.includes.get(index).filter(|_| unit.file.included[index].is_none())?;
    let is_done_by_torch = unit.builder == Builder::Torch && api::header(&include.path)?.torch_renames;
    twin_of(&include.path).filter(|_| !is_done_by_torch && unit.truth_at(include.directive) != Truth::No)
}

/// The includes with a twin that stand on the lines next to this one.
pub fn run_around(unit: &Unit, index: usize) -> Option<Range<usize>> {
    let includes = &unit.file.outline.includes;
    let joins_next = |index: usize| {
        let gap =
            || &unit.code.source[includes[index].directive.end as usize..includes[index + 1].directive.start as usize];
        !(index + 1).is_multiple_of(MAX_RUN)
            && twin(unit, index).is_some()
            && twin(unit, index + 1).is_some()
            && gap().trim_matches([' ', '\t']) == "\n"
    };
    twin(unit, index)?;
    let start = index - (0..index).rev().take_while(|&before| joins_next(before)).count();
    Some(start..index + 1 + (index..).take_while(|&next| joins_next(next)).count())
}

/// The twins of a run, and the include guards of its headers that the project tests.
fn twin_lines(unit: &Unit, run: Range<usize>, keeps_runtime: bool) -> String {
    let mut lines = String::new();
    for index in run {
        let twin = twin(unit, index).map_or("", |twin| twin.path);
        let include =
            (!twin.is_empty() && (keeps_runtime || !lists(RUNTIME, twin))).then(|| format!("#include <{twin}>\n"));
        let path = &unit.file.outline.includes[index].path;
        let guards = GUARDS
            .iter()
            .filter(|(guard, start)| path.starts_with(start) && tested_guards(unit.porter).contains(guard));
        let defines =
            guards.filter(|(guard, _)| !crate::shims::defines(guard)).map(|(guard, _)| format!("#define {guard}\n"));
        for line in include.into_iter().chain(defines) {
            if !lines.contains(&line) {
                lines += &line;
            }
        }
    }
    lines
}

/// Puts a run of includes under `guard`, with `first` before their twins.
pub fn guard_run(unit: &Unit, run: Range<usize>, guard: &str, first: &str) -> Vec<Edit> {
    let (source, includes) = (unit.code.source, &unit.file.outline.includes);
    let for_amd = first.to_owned() + &twin_lines(unit, run.clone(), false);
    let opening = match guard.strip_prefix("#if ") {
        _ if !for_amd.is_empty() => format!("{guard}{for_amd}#else\n"),
        Some(test) => format!("#if !({})\n", test.trim_end()),
        None => "#ifndef __HIP__\n".to_owned(),
    };
    vec![
        text::lines_before(source, includes[run.start].directive.start, &opening),
        Edit::insert(includes[run.end - 1].directive.end, "\n#endif"),
    ]
}

pub fn repair(unit: &Unit, index: usize, top: &Top) -> Option<Repair> {
    let switch = twin(unit, index)?.switch;
    let needs = Needs { switch, ..Needs::HEADER };
    if unit.porter.renames_outright() {
        let (source, directive) = (unit.code.source, unit.file.outline.includes[index].directive);
        let lines = twin_lines(unit, index..index + 1, true).replace("hip_runtime_api.h", "hip_runtime.h");
        let edit = match lines.trim_end() {
            "" => Edit::delete(Span { end: (directive.end + 1).min(source.len() as u32), ..directive }),
            lines => Edit::replace(include_words(source, directive), lines),
        };
        let is_tested = tested_guards(unit.porter).iter().any(|guard| crate::shims::defines(guard));
        let needs = if switch.is_some() || is_tested { needs } else { Needs::default() };
        return Some(Repair { edits: vec![edit], needs, ..Repair::default() });
    }
    let is_merged = top.merged.contains(&index);
    let edits = if is_merged { Vec::new() } else { guard_run(unit, run_around(unit, index)?, &top.guard, "") };
    Some(Repair { edits, needs, ..Repair::default() })
}

/// An include without the comment after it.
fn include_words(source: &str, directive: Span) -> Span {
    let text = directive.text(source);
    let open = text.find(['<', '"']).map_or(0, |at| at + 1);
    let end = text[open..].find(['>', '"']).map_or(text.len(), |at| open + at + 1);
    Span { end: directive.start + end as u32, ..directive }
}

pub fn tested_guards<'p>(porter: &'p Porter) -> &'p [&'static str] {
    porter.tested_guards.get_or_init(|| {
        let branches = porter.project.files.iter().flat_map(|file| &file.outline.branches);
        let is_guard = |name: &str| GUARDS.iter().any(|(guard, _)| *guard == name);
        let tests: Vec<_> =
            branches.filter(|branch| branch.defaults.is_none() && mentions(&branch.condition, &is_guard)).collect();
        let is_tested = |guard: &&str| tests.iter().any(|branch| mentions(&branch.condition, &|name| name == *guard));
        GUARDS.iter().map(|(guard, _)| *guard).filter(is_tested).collect()
    })
}
