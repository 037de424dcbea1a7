//! CUDA's names that a macro pastes together, as `cuda##call` does.

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Symbol, Twin};
use rocready_syntax::cpp::Definition;

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("pasted-name");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Found(words), run: Run::AtEach(check) };

fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    project.definitions().filter(|found| prefixes(found).next().is_some()).map(|found| &*found.name).collect()
}

/// What stands before each `##`, if it starts as CUDA's names do.
fn prefixes(definition: &Definition) -> impl Iterator<Item = &str> {
    let before = definition.body.match_indices("##").map(|(at, _)| definition.body[..at].trim_end());
    let words = before.filter_map(|text| text.rsplit(|c: char| c != '_' && !c.is_ascii_alphanumeric()).next());
    words.filter(|word| word.starts_with("cu") || word.starts_with("CU"))
}

/// The names that the macro here makes from the starts of its arguments.
pub fn pasted(unit: &Unit, at: usize) -> Vec<(usize, Symbol)> {
    let code = unit.code;
    let prefixes: Vec<&str> = unit.macros(at).flat_map(|(_, definition)| prefixes(definition)).collect();
    let arguments = if prefixes.is_empty() { Vec::new() } else { code.arguments(at).unwrap_or_default() };
    let starts: Vec<usize> = arguments.into_iter().map(|argument| argument.start).collect();
    let names = prefixes.into_iter().flat_map(|prefix| {
        starts.iter().filter_map(move |&start| Some((start, api::symbol(&[prefix, code.text(start)].concat())?)))
    });
    names.filter(|(_, symbol)| symbol.twin != Twin::Same && unit.macros_named(symbol.cuda, at).is_empty()).collect()
}

fn check(unit: &Unit, at: usize, word: &str) {
    for (start, symbol) in pasted(unit, at) {
        let verdict = if symbol.twin == Twin::Missing { Verdict::Blocker } else { Verdict::Mechanical };
        let message = format!("`{word}` pastes this into `{}`, which ROCm does not have under that name.", symbol.cuda);
        let advice = "Define the pasted name as HIP's, or paste another prefix on ROCm. No hipify sees it.";
        unit.report(unit.hit(&RULE, verdict, start..start + 1, message, advice));
    }
}
