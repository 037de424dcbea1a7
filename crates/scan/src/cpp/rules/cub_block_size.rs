//! CUB's block collectives over fewer threads than a wave has.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Code, Item, Items, Tokens};

use super::{Check, Run, Word, Words, cub_warp_width};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static RULE: Rule = rule!("cub-block-size");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Found(words), run: Run::Once(check) };

/// Each takes the block's threads as its second template argument.
pub const COLLECTIVES: &str =
    "BlockLoad BlockStore BlockReduce BlockScan BlockRadixSort BlockExchange BlockMergeSort BlockHistogram";
/// How many templates may pass a block size on, one to the next.
const MAX_TEMPLATE_DEPTH: usize = 4;
/// How many such templates one file may have.
const MAX_TEMPLATES: usize = 64;

/// A template whose parameter at `index` becomes the size of a block collective.
#[derive(Clone, PartialEq, Eq)]
pub struct BlockSizeParameter {
    template: Box<str>,
    index: usize,
}

fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let templates = project.files.iter().flat_map(|file| &file.summary.block_size_parameters);
    COLLECTIVES.split(' ').chain(templates.map(|found| &*found.template)).collect()
}

/// Adds the templates of a file to those that are `known` from its headers.
pub fn parameters(code: &Code, items: &Items, mut known: Vec<BlockSizeParameter>) -> Vec<BlockSizeParameter> {
    for _ in 0..MAX_TEMPLATE_DEPTH {
        let found: Vec<BlockSizeParameter> = sizes(code, &known)
            .filter_map(|(at, size)| {
                items.around(at).find_map(|index| parameter_of(code, items.get(index), size.clone()))
            })
            .collect();
        let before = known.len();
        for parameter in found {
            if !known.contains(&parameter) && known.len() < MAX_TEMPLATES {
                known.push(parameter);
            }
        }
        if known.len() == before {
            break;
        }
    }
    known
}

/// Each use of a collective or of a known template, with its argument for the block size.
fn sizes<'a>(code: &'a Code, known: &'a [BlockSizeParameter]) -> impl Iterator<Item = (usize, Tokens)> {
    code.all().filter(|&at| code.is(at + 1, "<") && code.is_name(at)).filter_map(|at| {
        let name = code.text(at);
        let is_collective = name.starts_with("Block") && lists(COLLECTIVES, name);
        let index = if is_collective { 1 } else { known.iter().find(|found| &*found.template == name)?.index };
        let arguments = code.template_arguments(at)?;
        // Further arguments may give the block a second and third dimension.
        let is_flat =
            !is_collective || arguments.len() <= if name.contains("Reduce") || name.contains("Scan") { 3 } else { 4 };
        arguments.into_iter().nth(index).filter(|_| is_flat).map(|size| (at, size))
    })
}

fn parameter_of(code: &Code, item: &Item, size: Tokens) -> Option<BlockSizeParameter> {
    let declared = code.template_arguments(item.template?).filter(|_| size.len() == 1)?;
    let index_of = |name: &str| declared.iter().position(|parameter| code.contains(parameter.clone(), name));
    let name = code.text(size.start);
    // `static constexpr int kThreads = kThreads_;`
    let copied = || code.variable(name, size.start, item.start)?.value.filter(|value| value.len() == 1);
    let index = index_of(name).or_else(|| index_of(code.text(copied()?.start))).filter(|_| code.is_name(size.start))?;
    Some(BlockSizeParameter { template: code.text(item.name).into(), index })
}

fn check(unit: &Unit, words: &[Word]) {
    if !unit.is_wave64() || words.is_empty() {
        return;
    }
    let code = unit.code;
    let mut headers: Vec<_> = unit.headers_in_sight().keys().collect();
    headers.sort_unstable();
    let from_headers = headers.into_iter().flat_map(|&file| &unit.project.files[file].summary.block_size_parameters);
    let known = parameters(code, unit.items, from_headers.take(MAX_TEMPLATES).cloned().collect());
    for (at, size) in sizes(code, &known) {
        let name = code.text(at);
        let Some(threads) = unit.int(size).filter(|threads| (2..64).contains(threads)) else { continue };
        if (!lists(COLLECTIVES, name) || cub_warp_width::is_from_cub(unit, at))
            && unit.can_run(at)
            && !is_chosen_by_width(unit, at)
        {
            let message = format!(
                "`{name}` runs CUB's block collectives on {threads} threads, less than one 64-lane wave of {}.",
                unit.gfx()
            );
            let advice = "On ROCm use blocks of at least 64 threads, with fewer items to a thread.";
            unit.report(unit.hit(
                &RULE,
                Verdict::Risk,
                at..code.angle_closer(at + 1).unwrap_or(at) + 1,
                message,
                advice,
            ));
        }
    }
}

/// Whether a test of the device's width at run time leads here.
fn is_chosen_by_width(unit: &Unit, at: usize) -> bool {
    let mut names = unit.code.conditions(at).flat_map(|(tokens, _)| unit.code.names(tokens));
    names.any(|(_, name)| crate::cpp::lanes::is_width_name(name))
}
