//! A project's own `+=` and its kin on `float2` and the other vector types, which HIP's types have already.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Code, Item, Tokens, size_of_type};

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("vector-operator");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&["operator"]), run: Run::AtEach(check) };

fn check(unit: &Unit, at: usize, _: &str) {
    let code = unit.code;
    let operator = code.text(at + 1);
    let Some(sign) = Some(operator.trim_end_matches('=')).filter(|sign| matches!(*sign, "+" | "-" | "*" | "/")) else {
        return;
    };
    let Some(function) = unit.function_at(at).filter(|function| function.name == at && function.template.is_none())
    else {
        return;
    };
    // In device code, clang prefers an overload for the device alone to HIP's, which is for both sides.
    let says = |specifier| code.contains(function.specifiers(), specifier);
    if operator == sign && says("__device__") && !says("__host__") {
        return;
    }
    // HIP's other operators are templates, which give way to the project's.
    let vector = match &code.split(code.inside(at + 2))[..] {
        [left, right] if !matches!(operator, "+" | "-") => {
            vector_type(unit, left).filter(|&vector| vector_type(unit, right) == Some(vector))
        }
        [only]
            if operator == "-"
                && function.outer.is_none()
                && (!code.contains(only.clone(), "&") || code.contains(only.clone(), "const")) =>
        {
            vector_type(unit, only)
        }
        _ => None,
    };
    let Some(vector) = vector else { return };
    let (verdict, message, advice) = if is_element_wise(code, function, sign) {
        let message = format!("HIP's `{vector}` has its own `{operator}`, so every use of this one is ambiguous.");
        (Verdict::Mechanical, message, "Put this overload under `#ifndef __HIP__`; HIP's does the same.")
    } else {
        let message = format!(
            "HIP's `{vector}` has its own element-wise `{operator}`, which clashes with this one and computes something else."
        );
        (
            Verdict::Blocker,
            message,
            "Make it a named function or give the values a type of their own, and change each use. Deleting it changes the results.",
        )
    };
    unit.report(unit.hit(&RULE, verdict, at..code.after(at + 2), message, advice));
}

fn vector_type<'a>(unit: &Unit<'a>, parameter: &Tokens) -> Option<&'a str> {
    let is_vector = |name: &&str| {
        name.ends_with(['1', '2', '3', '4'])
            && !name.contains("half")
            && !name.contains("bfloat")
            && size_of_type([*name]).is_some()
    };
    let spelled = |(at, name): (usize, &'a str)| match name {
        "cuComplex" | "cuFloatComplex" | "cufftComplex" => Some("float2"),
        "cuDoubleComplex" | "cufftDoubleComplex" => Some("double2"),
        _ => Some(name)
            .filter(is_vector)
            .or_else(|| Some(&*unit.declarations(name, at).first()?.1.body).filter(is_vector)),
    };
    unit.code.names(parameter.clone()).find_map(spelled)
}

/// Whether the body uses no operator but its own, and never mixes two elements in one expression.
fn is_element_wise(code: &Code, function: &Item, sign: &str) -> bool {
    let body = code.inside(function.body);
    let is_foreign =
        |text: &str| matches!(text.trim_end_matches('='), "+" | "-" | "*" | "/") && !text.starts_with(sign);
    let mut element = None;
    body.clone().all(|at| match code.text(at) {
        ";" | "," => {
            element = None;
            true
        }
        name if code.is_member(at) => *element.get_or_insert(name) == name,
        name if code.is_name(at) && code.is(at + 1, "(") => name.starts_with("make_") || name == "return",
        text => !is_foreign(text),
    }) && (sign == "+" || sign == "-" || body.clone().any(|at| code.is_member(at)))
}
