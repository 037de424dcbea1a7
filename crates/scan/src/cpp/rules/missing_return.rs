//! A device function that has a result type and returns nothing.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Item, Space};

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static RULE: Rule = rule!("missing-return");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

const NOT_TYPES: &str = "static inline constexpr explicit friend virtual extern const";

fn check(unit: &Unit, _: &[Word]) {
    let code = unit.code;
    for function in unit.items.iter().filter(|item| item.space == Space::Device && item.parameters.is_some()) {
        // A macro in the body may return or stop.
        let may_leave = |at: usize| {
            let name = code.text(at);
            code.is_name(at)
                && (lists("return throw __trap abort assert __builtin_unreachable __builtin_trap", name)
                    || is_macro_call(unit, at))
        };
        let body = code.inside(function.body);
        let is_void = code.contains(function.specifiers(), "void");
        if !is_void && !body.is_empty() && !body.rev().any(may_leave) && has_result(unit, function) {
            let message = format!(
                "`{}` has a result type and no `return`; nvcc lets that pass, but clang takes the end as unreachable and may drop the code.",
                code.text(function.name)
            );
            let advice = "Return a value, or make the function `void`.";
            unit.report(unit.hit(&RULE, Verdict::Risk, function.name..function.name + 1, message, advice));
        }
    }
}

fn is_macro_call(unit: &Unit, at: usize) -> bool {
    let code = unit.code;
    matches!(code.text(at - 1), ";" | "{" | "}" | ")")
        && (!code.text(at).contains(char::is_lowercase) || unit.is_macro(at))
        && matches!(code.text(at + 1), "(" | ";" | "}")
}

/// Whether a type other than `auto` stands plainly before the name.
fn has_result(unit: &Unit, function: &Item) -> bool {
    let code = unit.code;
    if matches!(code.text(function.name - 1), "::" | "~" | ">" | ")") {
        return false;
    }
    let is_type = |&(at, name): &(usize, &str)| {
        !name.starts_with("__")
            && !lists(NOT_TYPES, name)
            && !unit.is_macro(at)
            && unit.project.space_of(name) == Space::Host
    };
    let is_template_parameter =
        |name: &str| function.template.is_some_and(|start| code.contains(start..function.declaration, name));
    let is_constructor =
        function.outer.is_some_and(|class| code.text(unit.items.get(class).name) == code.text(function.name));
    let result = code.names(function.specifiers()).filter(is_type).last();
    !is_constructor
        && result.is_some_and(|(at, name)| is_template_parameter(name) || unit.size_of_type(name, at).is_some())
}
