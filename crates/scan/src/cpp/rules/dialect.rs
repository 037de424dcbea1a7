//! C++ that nvcc lets pass and clang refuses.

use std::cell::OnceCell;

use rocready_core::Verdict;
use rocready_syntax::cpp::{Form, Item, MacroBody, Space};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::project::Table;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("nvcc-dialect");
pub const CHECK: Check =
    Check { rules: &[&RULE], words: Words::Listed(&["at constexpr uint3"]), run: Run::Once(check) };

fn check(unit: &Unit, words: &[Word]) {
    for &(at, word) in words {
        match word {
            "at" => check_throwing_access(unit, at),
            "uint3" => check_index_copy(unit, at),
            _ => check_constant(unit, at),
        }
    }
    unit.code.macros.iter().for_each(|found| check_pragma(unit, found));
    let primaries = OnceCell::new();
    for function in
        unit.items.iter().filter(|item| item.template.is_some() && item.parameters.is_some() && item.outer.is_none())
    {
        check_late_default(unit, function);
        super::specializations::check(unit, function, &primaries);
    }
    super::dependent_base::check(unit);
    let templates = unit.items.iter().filter(|item| item.template.is_some() && item.parameters.is_some());
    templates.filter(|function| function.space != Space::Host).for_each(|function| check_typenames(unit, function));
}

/// `Traits::Loader(storage).Load(...)`, where `Traits` is a template parameter and `Loader` a type.
fn check_typenames(unit: &Unit, function: &Item) {
    let code = unit.code;
    let declared = function.template.and_then(|keyword| code.template_arguments(keyword)).unwrap_or_default();
    let is_type = |parameter: &&std::ops::Range<usize>| matches!(code.text(parameter.start), "typename" | "class");
    let types: Vec<&str> = declared.iter().filter(is_type).map(|parameter| code.text(parameter.start + 1)).collect();
    let body = if types.is_empty() { 0..0 } else { code.inside(function.body) };
    for at in body.filter(|&at| code.is(at + 1, "::") && code.is(at + 3, "(") && types.contains(&code.text(at))) {
        let member = code.text(at + 2);
        let forms = || {
            let in_headers = unit.project.holders(member, Table::Declarations).iter().take(16);
            let in_headers = in_headers.flat_map(|&file| unit.project.table(file, Table::Declarations).named(member));
            unit.declared().named(member).iter().chain(in_headers).map(|found| found.form)
        };
        if !matches!(code.text(at - 1), "typename" | "::")
            && code.is(code.after(at + 3), ".")
            && forms().any(|form| form == Form::Alias)
        {
            let message = format!(
                "`{}` names a type that depends on a template parameter, and clang needs to be told so.",
                code.text_of(at..at + 3)
            );
            let hit = unit.hit(&RULE, Verdict::Mechanical, at..at + 3, message, "Write `typename` before it.");
            unit.report(hit.about("missing typename"));
        }
    }
}

/// `uint3 index = threadIdx;`
fn check_index_copy(unit: &Unit, at: usize) {
    let (code, index) = (unit.code, at + 3);
    if code.is(at + 2, "=") && matches!(code.text(index), "threadIdx" | "blockIdx") && code.is(index + 1, ";") {
        let message = format!("HIP's `{}` is not a `uint3`, and does not convert to one.", code.text(index));
        let hit = unit.hit(&RULE, Verdict::Mechanical, index..index + 1, message, "Copy `x`, `y` and `z` one by one.");
        unit.report(hit.about("index as a vector"));
    }
}

/// `array.at(i)` in device code.
fn check_throwing_access(unit: &Unit, at: usize) {
    let code = unit.code;
    if !code.is_member(at) || !code.is(at + 1, "(") || !unit.is_on_device(at) {
        return;
    }
    let spelling = unit.type_of(at - 2).filter(|_| code.is_name(at - 2));
    let has_own_at = || !unit.declared().named("at").is_empty();
    let is_array = spelling
        .map_or_else(|| unit.mentions("std::array") && !has_own_at(), |spelling| spelling.contains("std::array"));
    if is_array {
        let message = "`std::array::at` throws, which clang refuses in device code.";
        let hit =
            unit.hit(&RULE, Verdict::Mechanical, code.call(at), message, "Index with `[]`.").about("throwing access");
        unit.report(if spelling.is_some() { hit } else { hit.likely() });
    }
}

/// `constexpr T x = reference.MEMBER;`
fn check_constant(unit: &Unit, keyword: usize) {
    let code = unit.code;
    let is_variable =
        code.is_name(keyword + 1) && unit.function_at(keyword).is_some_and(|function| function.body < keyword);
    let tokens = if is_variable { keyword..code.statement_end(keyword) } else { 0..0 };
    let is_unevaluated =
        |at: usize| code.enclosing(at).any(|open| matches!(code.text(open - 1), "sizeof" | "decltype"));
    for at in code.top_level(tokens).filter(|&at| code.is(at + 1, ".") && code.is_name(at) && !code.is_member(at)) {
        let is_reference = unit
            .variable(code.text(at), at)
            .is_some_and(|found| code.is(found.name - 1, "&") && !code.contains(found.specifiers, "constexpr"));
        if is_reference && !is_unevaluated(at) && unit.is_on_device(at) {
            let message = format!(
                "`{}` is read through a reference, which clang does not take in a constant expression.",
                code.text_of(at..at + 3)
            );
            let hit = unit.hit(
                &RULE,
                Verdict::Mechanical,
                at..at + 3,
                message,
                "Name the member through its type, as `Type::MEMBER`.",
            );
            unit.report(hit.about("constant through a reference"));
        }
    }
}

/// `#define UNROLL #pragma unroll`
fn check_pragma(unit: &Unit, found: &MacroBody) {
    let (code, body) = (unit.code, found.body.clone());
    if code.is(body.start, "#") && code.is(body.start + 1, "pragma") && found.parameters.is_none() {
        let message = "nvcc takes `#pragma` in a macro, but clang does not.";
        unit.report(
            unit.hit(&RULE, Verdict::Mechanical, body, message, "Write it as `_Pragma(\"...\")`.")
                .about("pragma in a macro"),
        );
    }
}

/// `template <class T> int Box<T>::get(int x = 0) { ... }`
fn check_late_default(unit: &Unit, function: &Item) {
    let code = unit.code;
    let is_member_of_template = code.is(function.name - 1, "::") && matches!(code.text(function.name - 2), ">" | ">>");
    for parameter in
        function.parameters.filter(|_| is_member_of_template).into_iter().flat_map(|open| code.split(code.inside(open)))
    {
        if let Some(sign) = code.top_level(parameter.clone()).find(|&at| code.is(at, "=")) {
            let message =
                "clang takes no default argument where a class template's member is defined outside its class.";
            let hit = unit.hit(
                &RULE,
                Verdict::Mechanical,
                sign..parameter.end,
                message,
                "Move the default to the declaration in the class.",
            );
            unit.report(hit.about("late default argument"));
        }
    }
}
