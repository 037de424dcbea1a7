//! CUDA's names: those that a rename mends, those that need a small edit, and those that ROCm has no twin for.

use std::sync::OnceLock;

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Kind, Library, Symbol, Twin};
use rocready_syntax::cpp::{Definition, Form, Tokens, names_in};
use rustc_hash::FxHashMap;

use super::{Check, Run, Word, Words, headers};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::unit::Unit;
use crate::hit::Hit;
use crate::native::Builder;
use crate::rule::rule;
use rocready_core::lists;

pub static RENAME: Rule = rule!("cuda-api-rename");
pub static LEFT_BY_TORCH: Rule = rule!("torch-hipify-leftover");
pub static EDIT: Rule = rule!("cuda-api-edit");
pub static MISSING: Rule = rule!("cuda-api-missing");
pub const CHECK: Check =
    Check { rules: &[&RENAME, &LEFT_BY_TORCH, &EDIT, &MISSING], words: Words::Found(words), run: Run::Once(check) };

const GROUPS: &str = "cooperative_groups";
/// These only name the operation of a collective, which is reported itself.
const OPERATIONS: &str = "plus less greater bit_and bit_or bit_xor";

fn words<'a>(_: &'a Project<'a>) -> Vec<&'a str> {
    let word = |symbol: Symbol| match symbol.cuda.split_once("::") {
        // These two are reached through aliases and `using`, so their members are asked for one by one.
        Some((GROUPS | "cub", member)) => member,
        Some((namespace, _)) => namespace,
        None => symbol.cuda,
    };
    static WORDS: OnceLock<Vec<&str>> = OnceLock::new();
    let words =
        || api::symbols().filter(|symbol| symbol.twin != Twin::Same).map(word).chain(["wmma", GROUPS]).collect();
    WORDS.get_or_init(words).clone()
}

/// A name as one file uses it.
struct Uses {
    symbol: Symbol,
    first: Tokens,
    count: usize,
    is_own: bool,
}

fn check(unit: &Unit, words: &[Word]) {
    let mut names: Vec<Uses> = Vec::new();
    let mut by_name: FxHashMap<&str, usize> = FxHashMap::default();
    let opened = Opened::new(unit, words);
    let mut last_statement = 0;
    for (symbol, tokens) in words.iter().filter_map(|&(at, word)| symbol_at(unit, at, word, &opened)) {
        if !by_name.contains_key(symbol.cuda) && is_discarded(unit, tokens.start) {
            continue;
        }
        let index = *by_name.entry(symbol.cuda).or_insert_with(|| {
            let is_own = is_own(unit, symbol, &tokens);
            names.push(Uses { symbol, first: tokens.clone(), count: 0, is_own });
            names.len() - 1
        });
        names[index].count += 1;
        if names[index].is_own || is_listed_once(unit, symbol) {
            continue;
        }
        // One blocker says enough about a statement.
        let statement = unit.code.statement(tokens.start).start;
        if symbol.twin != Twin::Missing || std::mem::replace(&mut last_statement, statement) != statement {
            unit.report(hit(unit, symbol, tokens, ""));
        }
    }
    names.retain(|uses| !uses.is_own && is_listed_once(unit, uses.symbol));
    let (by_torch, by_hand): (Vec<Uses>, Vec<Uses>) =
        names.into_iter().partition(|uses| torch_renames(unit, uses.symbol));
    for Uses { symbol, first, count, .. } in by_hand {
        let count = if count > 1 { format!(" This file uses it {count} times.") } else { String::new() };
        unit.report(hit(unit, symbol, first, &count));
    }
    note_torch(unit, &by_torch);
}

fn torch_renames(unit: &Unit, symbol: Symbol) -> bool {
    unit.builder == Builder::Torch && symbol.torch_renames && matches!(symbol.twin, Twin::Renamed(_))
}

/// A rename is one job however often the name is used, and so is a whole library that has no twin.
fn is_listed_once(unit: &Unit, symbol: Symbol) -> bool {
    match symbol.twin {
        Twin::Renamed(_) => unit.builder != Builder::Torch || symbol.torch_renames,
        _ => symbol.library.hip_header.is_none() && symbol.library.id != "wmma" && symbol.library.id != "std",
    }
}

fn note_torch(unit: &Unit, names: &[Uses]) {
    let Some(first) = names.first() else { return };
    let message = match names.len() - 1 {
        0 => format!("PyTorch renames `{}` when it builds this extension for ROCm.", first.symbol.cuda),
        more => format!(
            "PyTorch renames `{}` and {more} more of CUDA's names in this file when it builds for ROCm.",
            first.symbol.cuda
        ),
    };
    let hit = unit.hit(&RENAME, Verdict::Works, first.first.clone(), message, "Leave them as they are.");
    unit.report(hit.about("done by PyTorch"));
}

pub fn rule_for(unit: &Unit, twin: Twin) -> (&'static Rule, Verdict) {
    match twin {
        Twin::Missing => (&MISSING, Verdict::Blocker),
        Twin::Shim(_) => (&EDIT, Verdict::Mechanical),
        _ if unit.builder == Builder::Torch => (&LEFT_BY_TORCH, Verdict::Mechanical),
        _ => (&RENAME, Verdict::Mechanical),
    }
}

fn hit(unit: &Unit, symbol: Symbol, tokens: Tokens, count: &str) -> Hit {
    let (name, Library { counterpart, way_out, .. }) = (symbol.cuda, symbol.library);
    let (message, advice) = match symbol.twin {
        Twin::Renamed(twin) if unit.builder == Builder::Torch => (
            format!("PyTorch's hipify does not rename `{name}`, so the ROCm build fails here."),
            format!("Write `{twin}` under `#ifdef USE_ROCM`, or map the name in a header that only ROCm includes."),
        ),
        Twin::Renamed(twin) => {
            let caution =
                if symbol.signature_differs { " Its parameters differ in places, so check each call." } else { "" };
            let advice = format!("Map it to `{twin}` in a header that only ROCm includes, or rename it.{caution}");
            (format!("`{name}` is called `{twin}` on ROCm.{count}"), advice)
        }
        Twin::Shim(edit) => (format!("{counterpart} has no `{name}`.{count}"), edit.to_owned()),
        _ => (format!("`{name}` has no twin in {counterpart}.{count}"), (*way_out).to_owned()),
    };
    let (rule, verdict) = rule_for(unit, symbol.twin);
    unit.hit(rule, verdict, tokens, message, advice).about(symbol.library.name)
}

/// The namespaces that a file opens with `using namespace`.
struct Opened {
    cub: bool,
    groups: bool,
}

impl Opened {
    fn new(unit: &Unit, words: &[Word]) -> Self {
        let code = unit.code;
        let is_opened = |at: usize| code.is(at - 1, "namespace") && code.is(at - 2, "using");
        let cub = words.iter().any(|&(at, word)| word == "cub" && is_opened(at));
        let names_groups = || words.iter().any(|&(at, word)| word == GROUPS && is_opened(at) && code.is(at + 1, ";"));
        let has_collectives = || headers::includes(unit, |path| path.starts_with("cooperative_groups/"));
        Self { cub, groups: names_groups() && has_collectives() }
    }
}

/// The library's name that is spelled at this word.
fn symbol_at(unit: &Unit, at: usize, word: &str, opened: &Opened) -> Option<(Symbol, Tokens)> {
    let code = unit.code;
    if code.is_member(at) {
        return None;
    }
    let start = code.path_start(at);
    let member = |namespace: &str| Some((api::symbol(&format!("{namespace}::{word}"))?, start..at + 1));
    let found = match word {
        _ if start < at => match namespace(unit, start) {
            GROUPS if !lists(OPERATIONS, word) => member(GROUPS),
            "cub" if !code.is(start, "cub") && unit.builder == Builder::Torch => member("cub"),
            _ => None,
        },
        "wmma" if code.is(at + 1, "::") && !unit.is_own(at) && unit.mentions("nvcuda") => member("nvcuda"),
        "cub" | "cuda" | "thrust" | "nvcuda" => qualified(unit, at),
        _ if let Some(symbol) = api::symbol(word) => Some((symbol, at..at + 1)),
        _ if opened.groups && code.is(at + 1, "(") && !code.is_name(at - 1) => member(GROUPS),
        _ if opened.cub && unit.builder != Builder::Torch => {
            member("cub").filter(|found| found.0.twin == Twin::Missing)
        }
        _ => None,
    };
    found.filter(|(symbol, _)| symbol.twin != Twin::Same)
}

/// The longest name in the table that starts with the namespace here.
fn qualified(unit: &Unit, root: usize) -> Option<(Symbol, Tokens)> {
    let code = unit.code;
    let is_named_alone = code.is(root - 1, "namespace") && code.is(root - 2, "using") || code.is(root - 3, "namespace");
    if !code.is(root + 1, "::") && !is_named_alone {
        return None;
    }
    let depth =
        (0..3).take_while(|part| code.is(root + 2 * part + 1, "::") && code.is_name(root + 2 * part + 2)).count();
    (0..=depth).rev().find_map(|parts| {
        let name = (0..=parts).map(|part| code.text(root + 2 * part)).collect::<Vec<_>>().join("::");
        Some((api::symbol(&name)?, root..root + 2 * parts + 1))
    })
}

/// The namespace that a qualifier stands for.
pub fn namespace<'a>(unit: &Unit<'a>, at: usize) -> &'a str {
    let name = unit.code.text(at);
    if matches!(name, "std" | "at" | "c10" | "cub" | "hipcub" | GROUPS) {
        return name;
    }
    let mut declared = unit.declarations(name, at).into_iter().map(|(_, found)| found);
    match declared.find(|found| found.form == Form::Namespace) {
        Some(alias) => alias.body.trim_start_matches(':'),
        None if name == "cg" => GROUPS,
        None => name,
    }
}

/// Whether the project declares or maps the name itself.
fn is_own(unit: &Unit, symbol: Symbol, tokens: &Tokens) -> bool {
    let (code, last) = (unit.code, tokens.end - 1);
    let is_mapped_namespace = || {
        let mut declared = unit.declarations(code.text(tokens.start), tokens.start).into_iter();
        unit.is_macro(tokens.start)
            || declared.any(|(_, found)| found.form == Form::Namespace && found.body.contains("hip"))
    };
    match symbol.cuda.split_once("::") {
        Some((GROUPS, member)) => unit.is_macro(last) || headers::is_supplied(unit, member),
        Some(("cuda", _)) if unit.declarations("std", last).iter().any(|(_, found)| found.form == Form::Namespace) => {
            true
        }
        Some(_) => is_mapped_namespace(),
        None if symbol.kind == Kind::Namespace => is_mapped_namespace(),
        None => unit.is_own(last) || unit.is_first_declared(last) && symbol.kind != Kind::Macro,
    }
}

/// Whether a token is passed to a macro that ignores its arguments, as one that stubs out a call does.
fn is_discarded(unit: &Unit, at: usize) -> bool {
    let ignores_all = |found: &Definition| {
        let is_used = |parameter| names_in(&found.body).any(|name| name == parameter);
        found.form == Form::MacroWithParameters
            && found.body.len() < 80
            && !found.body.contains("__VA_")
            && !names_in(&found.head).any(is_used)
    };
    let callee = unit.code.parent(at).and_then(|open| unit.code.callee(open));
    callee.is_some_and(|callee| {
        unit.macros(callee).next().is_some() && unit.macros(callee).all(|(_, found)| ignores_all(found))
    })
}
