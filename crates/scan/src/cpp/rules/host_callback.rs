//! Runtime calls inside a stream's host callback.

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Kind};
use rocready_syntax::cpp::Tokens;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static RULE: Rule = rule!("host-callback-call");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&[ENQUEUERS]), run: Run::Once(check) };

const ENQUEUERS: &str = "cudaLaunchHostFunc cudaStreamAddCallback cuLaunchHostFunc cuStreamAddCallback hipLaunchHostFunc hipStreamAddCallback";

fn check(unit: &Unit, words: &[Word]) {
    let code = unit.code;
    let mut pending: Vec<Tokens> = words.iter().filter_map(|&(at, _)| code.arguments(at)?.into_iter().nth(1)).collect();
    if pending.is_empty() {
        return;
    }
    let functions = unit.items.iter().filter(|item| item.parameters.is_some());
    let mut bodies: FxHashMap<&str, Tokens> =
        functions.map(|item| (code.text(item.name), code.inside(item.body))).collect();
    let mut seen = FxHashSet::default();
    // A callback that is named may be a local lambda.
    let lambdas: Vec<Tokens> =
        pending.iter().filter_map(|callback| unit.variable(code.text(callback.start), callback.start)?.value).collect();
    pending.extend(lambdas);
    while let Some(tokens) = pending.pop() {
        for (at, name) in code.names(tokens).filter(|&(at, _)| unit.is_live(at) && !code.is_member(at)) {
            // A function that the callback only names, such as a thread's, runs elsewhere.
            let is_run =
                code.is(at + 1, "(") || code.parent(at).is_some_and(|open| lists(ENQUEUERS, code.text(open - 1)));
            if let Some(body) = is_run.then(|| bodies.remove(name)).flatten() {
                pending.push(body);
            } else if is_runtime_call(name) && code.is(at + 1, "(") && seen.insert(at) {
                let message =
                    format!("`{name}` is called inside a stream's host callback, where HIP's runtime deadlocks.");
                let advice = "Let the callback only signal a thread of your own, and make the call there.";
                unit.report(unit.hit(&RULE, Verdict::Risk, code.call(at), message, advice));
            }
        }
    }
}

fn is_runtime_call(name: &str) -> bool {
    let as_cuda = name.strip_prefix("hip").map(|rest| format!("cuda{rest}"));
    let symbol = api::symbol(as_cuda.as_deref().unwrap_or(name));
    let is_function =
        symbol.is_some_and(|symbol| symbol.kind == Kind::Function && matches!(symbol.library.id, "rt" | "drv"));
    is_function && name.starts_with(['c', 'h']) && !name.contains("GetError")
}
