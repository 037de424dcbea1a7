//! A kernel passed where HIP has only the overload that takes `const void*`.

use rocready_core::Verdict;

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::report::{quote, sure_if};
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("kernel-pointer-cast");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&[FUNCTIONS]), run: Run::AtEach(check) };

const FUNCTIONS: &str = "cudaFuncSetAttribute cudaFuncSetCacheConfig cudaFuncSetSharedMemConfig cudaFuncGetAttributes \
    cudaLaunchKernel hipFuncSetAttribute hipFuncSetCacheConfig hipFuncSetSharedMemConfig hipFuncGetAttributes hipLaunchKernel";

fn check(unit: &Unit, at: usize, word: &str) {
    let code = unit.code;
    let index = usize::from(word.ends_with("GetAttributes"));
    let Some(kernel) = code.arguments(at).and_then(|arguments| arguments.into_iter().nth(index)) else { return };
    let is_void_pointer = |spelling: &str| spelling.contains("void") && spelling.contains('*');
    let is_cast = unit.derives_from(kernel.clone(), &|at| {
        code.is(at, "reinterpret_cast") || code.is(at, "void") && matches!(code.text(at + 1), "*" | "const")
    });
    let last = code.top_level(kernel.clone()).take_while(|&at| !code.is(at, "<")).filter(|&at| code.is_name(at)).last();
    let Some(name) = last.filter(|_| !is_cast && unit.function_at(at).is_none_or(|function| function.name != at))
    else {
        return;
    };
    let is_wrapped =
        unit.macros(at).any(|(_, found)| found.body.contains("void")) || !unit.declarations(word, at).is_empty();
    let is_void =
        unit.variable(code.text(name), name).is_some_and(|found| is_void_pointer(code.text_of(found.specifiers)));
    if is_wrapped || is_void || unit.macros(name).any(|(_, found)| is_void_pointer(&found.body)) {
        return;
    }
    let message = format!(
        "HIP's twin of `{word}` takes a `const void*`, and {} is not cast to one.",
        quote(code.text_of(kernel.clone()))
    );
    let advice = "Wrap the kernel in `reinterpret_cast<const void*>(...)`, which nvcc takes too.";
    let is_plainly_a_kernel = !code.is_member(name) && !code.is(kernel.end - 1, ")");
    unit.report_if(sure_if(is_plainly_a_kernel), unit.hit(&RULE, Verdict::Mechanical, at..kernel.end, message, advice));
}
