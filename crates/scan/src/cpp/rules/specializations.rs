//! Explicit specializations that nvcc gives their template's execution space. clang wants it written out.

use std::cell::OnceCell;

use rocready_core::Verdict;
use rocready_syntax::cpp::{Item, Tokens, names_in};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::RULE;
use crate::cpp::unit::Unit;

/// By name, the specifiers of each function template that the file declares, and of each member of a class template.
pub type Primaries<'a> = FxHashMap<&'a str, Vec<Tokens>>;

fn primaries<'a>(unit: &Unit<'a>) -> Primaries<'a> {
    let code = unit.code;
    let keywords = code.names(code.main.clone()).filter(|&(at, name)| name == "template" && !code.is(at + 2, ">"));
    let declaration = |(keyword, _)| {
        let start = code.angle_closer(keyword + 1)? + 1;
        let end = (start..code.main.end).find(|&at| matches!(code.text(at), "(" | "{" | ";" | "template"))?;
        code.is(end, "(").then(|| start..end - 1)
    };
    let is_in_template = |item: &&Item| item.outer.is_some_and(|class| unit.items.get(class).template.is_some());
    let members = unit.items.iter().filter(|item| item.parameters.is_some()).filter(is_in_template);
    let mut found = Primaries::default();
    for specifiers in keywords.filter_map(declaration).chain(members.map(Item::specifiers)) {
        found.entry(code.text(specifiers.end)).or_default().push(specifiers);
    }
    found
}

/// Whether specifiers say `__host__`, and whether they say `__device__`, in macros too.
fn spaces(unit: &Unit, specifiers: Tokens, at: usize) -> (bool, bool) {
    let mut pending: Vec<&str> = specifiers.map(|at| unit.code.text(at)).collect();
    let mut seen = FxHashSet::default();
    while let Some(name) = pending.pop() {
        let macros = if seen.insert(name) { unit.macros_named(name, at) } else { Vec::new() };
        pending.extend(macros.into_iter().flat_map(|(_, definition)| names_in(&definition.body)));
    }
    (seen.contains("__host__"), seen.contains("__device__"))
}

/// `template <> __device__ int f<int>(int)`, where the template is `__host__ __device__`.
pub fn check<'a>(unit: &Unit<'a>, function: &Item, known: &OnceCell<Primaries<'a>>) {
    let code = unit.code;
    if !function.template.is_some_and(|keyword| code.is(keyword + 2, ">")) {
        return;
    }
    let Some(templates) = known.get_or_init(|| primaries(unit)).get(code.text(function.name)) else { return };
    let all_are = |wanted| templates.iter().all(|specifiers| spaces(unit, specifiers.clone(), function.name) == wanted);
    let own = spaces(unit, function.specifiers(), function.name);
    let device = function.specifiers().find(|&at| code.is(at, "__device__"));
    // A macro that is defined out of sight may hold the space.
    let may_hide =
        |(_, name): (usize, &str)| name.len() > 2 && !name.contains(char::is_lowercase) || name == "__global__";
    let is_bare = own == (false, false) && !code.names(function.specifiers()).any(may_hide);
    let (at, subject, lacking) = match device {
        Some(at) if !own.0 && all_are((true, true)) => (at, "specialization for the device", "__host__"),
        None if is_bare && all_are((false, true)) => {
            (function.declaration, "specialization of a device template", "__device__")
        }
        None if is_bare && all_are((true, true)) => {
            (function.declaration, "specialization of a template for both", "__host__ __device__")
        }
        _ => return,
    };
    let message = format!("This specialization is not `{lacking}`, and clang wants it to be, as its template is.");
    let hit = unit.hit(&RULE, Verdict::Mechanical, at..at + 1, message, format!("Add `{lacking}`."));
    unit.report(hit.about(subject));
}
