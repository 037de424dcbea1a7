//! CUDA's names that a macro pastes together, as `cuda##call` does.

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Symbol, Twin};
use rocready_syntax::cpp::{Definition, names_in};

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("pasted-name");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Found(words), run: Run::AtEach(check) };

fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let pastes = |found: &&Definition| prefixes(found).next().is_some() || pasted_parameters(found).next().is_some();
    project.definitions().filter(pastes).map(|found| &*found.name).collect()
}

/// What stands before each `##`, if it starts as CUDA's names do.
fn prefixes(definition: &Definition) -> impl Iterator<Item = &str> {
    let before = definition.body.match_indices("##").map(|(at, _)| definition.body[..at].trim_end());
    let words = before.filter_map(|text| text.rsplit(parts_names).next());
    words.filter(|word| word.starts_with("cu") || word.starts_with("CU"))
}

/// The places among a macro's parameters of each two that it pastes together.
fn pasted_parameters(definition: &Definition) -> impl Iterator<Item = (usize, usize)> {
    let place = |word: &str| names_in(&definition.head).position(|parameter| parameter == word);
    definition.body.match_indices("##").filter_map(move |(at, _)| {
        let (before, after) = (definition.body[..at].trim_end(), definition.body[at + 2..].trim_start());
        Some((place(before.rsplit(parts_names).next()?)?, place(after.split(parts_names).next()?)?))
    })
}

fn parts_names(c: char) -> bool {
    c != '_' && !c.is_ascii_alphanumeric()
}

/// The names that the macro here makes from the starts of its arguments.
pub fn pasted(unit: &Unit, at: usize) -> Vec<(usize, Symbol)> {
    let code = unit.code;
    let prefixes: Vec<&str> = unit.macros(at).flat_map(|(_, definition)| prefixes(definition)).collect();
    let pairs: Vec<(usize, usize)> =
        unit.macros(at).flat_map(|(_, definition)| pasted_parameters(definition)).collect();
    let arguments =
        if prefixes.is_empty() && pairs.is_empty() { Vec::new() } else { code.arguments(at).unwrap_or_default() };
    let starts: Vec<usize> = arguments.into_iter().map(|argument| argument.start).collect();
    let names = prefixes.into_iter().flat_map(|prefix| {
        starts.iter().filter_map(move |&start| Some((start, api::symbol(&[prefix, code.text(start)].concat())?)))
    });
    let of_arguments = pairs.into_iter().filter_map(|(first, second)| {
        let (prefix, start) = (code.text(*starts.get(first)?), *starts.get(second)?);
        Some((
            start,
            api::symbol(&[prefix, code.text(start)].concat())
                .filter(|_| prefix.get(..2).is_some_and(|it| it.eq_ignore_ascii_case("cu")))?,
        ))
    });
    names
        .chain(of_arguments)
        .filter(|(_, symbol)| symbol.twin != Twin::Same && unit.macros_named(symbol.cuda, at).is_empty())
        .collect()
}

fn check(unit: &Unit, at: usize, word: &str) {
    for (start, symbol) in pasted(unit, at) {
        let verdict = if symbol.twin == Twin::Missing { Verdict::Blocker } else { Verdict::Mechanical };
        let message = format!("`{word}` pastes this into `{}`, which ROCm does not have under that name.", symbol.cuda);
        let advice = "Define the pasted name as HIP's, or paste another prefix on ROCm. No hipify sees it.";
        unit.report(unit.hit(&RULE, verdict, start..start + 1, message, advice));
    }
}
