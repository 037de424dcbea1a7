//! Arithmetic on `CUdeviceptr`, which is an integer in CUDA and a `void*` in HIP.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Code, Form, Kind, Tokens};
use rustc_hash::FxHashSet;

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::report::quote;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("device-pointer-arithmetic");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Found(words), run: Run::Once(check) };

const TYPE: &str = "CUdeviceptr";

fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let aliases =
        project.definitions().filter(|found| matches!(found.form, Form::Alias | Form::Macro) && &*found.body == TYPE);
    aliases.map(|found| &*found.name).chain([TYPE]).collect()
}

fn check(unit: &Unit, words: &[Word]) {
    let code = unit.code;
    let Some(&(first, _)) = words.first() else { return };
    if unit.declarations(TYPE, first).iter().any(|(_, found)| !found.body.contains("hip")) {
        return;
    }
    let aliases = unit.declared().iter().filter(|found| found.form == Form::Alias && &*found.body == TYPE);
    let types: FxHashSet<&str> = aliases.map(|found| &*found.name).chain(words.iter().map(|word| word.1)).collect();
    let is_type =
        |spelling: &str| !spelling.contains('*') && spelling.split([' ', '&']).any(|word| types.contains(word));
    let declared = code.names(code.all()).filter(|&(at, name)| types.contains(name) && !code.is(at + 1, "*"));
    let lists = declared.flat_map(|(at, _)| code.split(at + 1..code.statement_end(at)).into_iter().take(8));
    let names: FxHashSet<&str> =
        lists.map(|part| code.text(part.start + usize::from(code.is(part.start, "&")))).collect();
    let is_cast = |at: usize| {
        code.is(at - 1, "(") && code.is(at + 1, ")") && !code.is_name(at - 2)
            || code.is(at - 2, "return") && code.is(at + 1, ")")
    };
    for &(at, _) in words.iter().filter(|&&(at, _)| is_cast(at) && is_operator(code.text(code.after(at + 2)))) {
        report(unit, at - 1..code.after(at + 2));
    }
    let mut last_statement = 0;
    for (at, name) in code.names(code.all()).filter(|&(at, name)| names.contains(name) && is_calculated_with(code, at))
    {
        let spelling = if code.is_member(at) {
            unit.declarations(name, at).first().map(|found| &*found.1.head)
        } else {
            unit.type_of(at)
        };
        let statement = code.statement(at);
        if spelling.is_some_and(is_type) && std::mem::replace(&mut last_statement, statement.start) != statement.start {
            report(unit, at..at + 1);
        }
    }
}

fn report(unit: &Unit, tokens: Tokens) {
    let message = format!(
        "{} is a `CUdeviceptr`, an integer; HIP's twin is a `void*`, which takes no arithmetic.",
        quote(unit.code.text_of(tokens.clone()))
    );
    let advice = "Calculate in `uintptr_t` or `char*`, and cast at each call of the driver API.";
    unit.report(unit.hit(&RULE, Verdict::Blocker, tokens, message, advice));
}

fn is_operator(text: &str) -> bool {
    matches!(text, "+" | "-" | "%" | "/" | "|" | "^" | ">>" | "+=" | "-=" | "&=" | "|=" | "++")
}

fn is_calculated_with(code: &Code, at: usize) -> bool {
    let is_cast = code.is(at - 1, ")") && code.kind(code.before(at) - 1) != Kind::Name;
    let is_prefix = matches!(code.text(at + 1), "." | "->" | "[" | "(");
    !is_cast && !is_prefix && (is_operator(code.text(at + 1)) || code.is(at + 1, "&") || is_operator(code.text(at - 1)))
}
