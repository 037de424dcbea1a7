//! A member of a base class that depends on a template parameter, called with no `this->`. nvcc finds it, and clang does not.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Code, Item};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::RULE;
use crate::cpp::unit::Unit;

type Names<'a> = FxHashSet<&'a str>;

pub fn check(unit: &Unit) {
    let code = unit.code;
    let classes = unit.items.iter().filter(|item| item.parameters.is_none());
    if !classes.clone().any(|class| dependent_bases(code, class).next().is_some()) {
        return;
    }
    // By a class's name, all functions that it has, and those that only a dependent base gives it.
    let (mut members, mut hidden) = (FxHashMap::<&str, Names>::default(), FxHashMap::<&str, Names>::default());
    for class in classes {
        let inherited = |base: usize| members.get(code.text(base)).into_iter().flatten().copied();
        let own: Names = declared_functions(code, class).collect();
        let unseen: Names =
            dependent_bases(code, class).flat_map(inherited).filter(|name| !own.contains(name)).collect();
        let all: Names = bases(code, class).flat_map(inherited).chain(own.iter().copied()).collect();
        // Specializations share a name, so only what none of them declares counts.
        let is_first = members.insert(code.text(class.name), all).is_none();
        hidden.entry(code.text(class.name)).or_insert(unseen).retain(|name| is_first || !own.contains(name));
    }
    let is_free = |item: &&Item| item.outer.is_none() && !code.is(item.name - 1, "::");
    let free_functions: Names = unit.items.iter().filter(is_free).map(|item| code.text(item.name)).collect();
    for function in unit.items.iter().filter(|item| item.parameters.is_some()) {
        let class = match function.outer {
            Some(outer) => Some(unit.items.get(outer).name),
            None if code.is(function.name - 1, "::") => code.angle_opener(function.name - 2).map(|open| open - 1),
            None => None,
        };
        let Some(names) = class.and_then(|class| hidden.get(code.text(class))) else { continue };
        let is_bare_call = |at: usize| {
            let starts_operand = !code.is_name(at - 1) || code.is(at - 1, "return");
            code.is(at + 1, "(") && !code.is_member(at) && !code.is(at - 1, "::") && starts_operand
        };
        for (at, name) in
            code.names(code.inside(function.body)).filter(|(at, name)| names.contains(name) && is_bare_call(*at))
        {
            if unit.is_on_device(at) && !unit.is_macro(at) && !free_functions.contains(name) {
                let message = format!(
                    "`{name}` is a member of a base class that depends on a template parameter, where clang does not look."
                );
                let hit = unit.hit(&RULE, Verdict::Mechanical, at..at + 1, message, "Write `this->` before it.");
                unit.report(hit.about("member of a dependent base"));
            }
        }
    }
}

fn bases<'c>(code: &'c Code, class: &Item) -> impl Iterator<Item = usize> + 'c {
    let colon = (class.name..class.body).find(|&at| code.is(at, ":")).unwrap_or(class.body);
    let list = if colon < class.body { code.split(colon + 1..class.body) } else { Vec::new() };
    list.into_iter().filter_map(|base| base.take_while(|&at| !code.is(at, "<")).last())
}

fn dependent_bases<'c>(code: &'c Code, class: &Item) -> impl Iterator<Item = usize> + 'c {
    let declared = class.template.and_then(|keyword| code.template_arguments(keyword)).unwrap_or_default();
    let name_of = |parameter: std::ops::Range<usize>| parameter.take_while(|&at| !code.is(at, "=")).last();
    let parameters: Vec<&str> = declared.into_iter().filter_map(name_of).map(|at| code.text(at)).collect();
    bases(code, class).filter(move |&base| {
        let arguments = code.angle_closer(base + 1).map_or(0..0, |close| base + 1..close);
        code.names(arguments).any(|(_, name)| parameters.contains(&name))
    })
}

/// Those with a list of parameters, and the names that `using` brings in.
fn declared_functions<'a>(code: &Code<'a>, class: &Item) -> impl Iterator<Item = &'a str> {
    let is_declared = |&at: &usize| code.is(at + 1, "(") || code.is(at - 1, "::") && code.is(at + 1, ";");
    let names =
        code.top_level(code.inside(class.body)).filter(|&at| code.is_name(at) && !code.is(at, code.text(class.name)));
    let is_specifier =
        |name: &str| name.starts_with("__") || matches!(name, "operator" | "static_assert" | "decltype" | "sizeof");
    names.filter(is_declared).map(|at| code.text(at)).filter(move |name| !is_specifier(name))
}
