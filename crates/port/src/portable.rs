//! Whether code that ROCm does not compile today would build there, once repaired.

use rocready_syntax::cpp::{Branch, Code, Items, Outline, Region, Space, Tokens};
use rocready_syntax::guard::Truth;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conditions::{self, Condition};
use crate::unit::Unit;
use crate::{includes, names, ptx};
use rocready_scan::cpp::project::FileId;

pub fn is_portable(unit: &Unit, branch: &Branch) -> bool {
    let (code, outline) = (unit.code, &unit.file.outline);
    let first = code.macros.partition_point(|found| code.span(found.name).start < branch.body.start);
    let macros = code.macros[first..].iter().take_while(|found| branch.body.contains(code.span(found.name)));
    let runs: Vec<Tokens> = macros.map(|found| found.body.clone()).chain([code.tokens_in(branch.body)]).collect();
    let regions = regions_that_open(unit, branch);
    let tokens = || {
        let all = runs.iter().flat_map(|run| code.names(run.clone()));
        all.filter(|&(at, _)| regions.contains(&outline.region_at(code.span(at).start)))
    };
    let first = outline.includes.partition_point(|found| found.directive.start < branch.body.start);
    let mut inside = outline.includes[first..].iter().take_while(|found| found.directive.start < branch.body.end);
    let has_foreign_include =
        inside.any(|found| regions.contains(&found.region) && !includes::is_portable(&found.path));
    if has_foreign_include || tokens().any(|(at, _)| is_bound_to_nvidia(code, at)) {
        return false;
    }
    let used: FxHashSet<&str> = tokens().map(|(_, name)| name).collect();
    let files = unit.headers_in_sight().keys().copied().filter(|&file| file != unit.id);
    std::iter::once(unit.id).chain(files).all(|file| {
        let unportable = unit.porter.unportable[file].get_or_init(|| unportable_names(unit, file));
        unportable.is_empty() || !used.iter().any(|&name| unportable.contains(name))
    })
}

/// A branch, and those inside it that ROCm may then compile. The others are judged when their own turn comes.
pub fn regions_that_open(unit: &Unit, branch: &Branch) -> FxHashSet<Region> {
    let outline = &unit.file.outline;
    let mut regions = FxHashSet::from_iter([outline.region_at(branch.body.start)]);
    let mut settled = FxHashSet::default();
    let first = outline.branches.partition_point(|inner| inner.directive.start < branch.body.start);
    for (index, inner) in
        outline.branches.iter().enumerate().skip(first).take_while(|(_, inner)| branch.body.contains(inner.directive))
    {
        if regions.contains(&outline.conditionals[inner.conditional].outer) && !settled.contains(&inner.conditional) {
            let test = Condition::of(unit, inner);
            let truth = test.map_or(Truth::Yes, |test| conditions::truth(unit, &unit.worlds.rocm, inner, &test.text));
            regions.extend((truth != Truth::No).then_some(Some(index)));
            settled.extend((truth == Truth::Yes).then_some(inner.conditional));
        }
    }
    regions
}

fn is_bound_to_nvidia(code: &Code, at: usize) -> bool {
    match code.text(at) {
        "asm" | "__asm__" | "__asm" => ptx::translate(code, at).is_none(),
        "__CUDA_ARCH__" => !names::is_passed_on(code, at),
        _ => names::is_beyond_repair(code, at),
    }
}

/// The functions and macros of a file that have no portable definition, or that use one of those.
fn unportable_names(unit: &Unit, file: FileId) -> FxHashSet<Box<str>> {
    if file == unit.id {
        return unportable_in(unit, file, unit.code, unit.items);
    }
    let source = unit.porter.context.read(unit.project.files[file].path);
    source.map_or_else(FxHashSet::default, |source| {
        let code = Code::plain(source.text());
        unportable_in(unit, file, &code, &Items::new(&code, |_| Space::Host))
    })
}

fn unportable_in(unit: &Unit, file: FileId, code: &Code, items: &Items) -> FxHashSet<Box<str>> {
    let outline: &Outline = &unit.project.files[file].outline;
    let region = |at: usize| outline.region_at(code.span(at).start);
    let is_live = |at: usize| unit.worlds.rocm.truth(file, region(at)) != Truth::No;
    let functions = items.iter().filter(|item| item.outer.is_none()).map(|item| (item.name, item.tokens()));
    let mut all: Vec<(usize, Tokens)> =
        functions.chain(code.macros.iter().map(|found| (found.name, found.body.clone()))).collect();
    // Where ROCm has a definition, those that it does not compile do not matter.
    let live: FxHashSet<&str> = all.iter().filter(|found| is_live(found.0)).map(|found| code.text(found.0)).collect();
    all.retain(|found| is_live(found.0) || !live.contains(code.text(found.0)));
    let compiled = |(name, tokens): &(usize, Tokens)| {
        let own = region(*name);
        code.names(tokens.clone()).filter(move |&(at, _)| region(at) == own || is_live(at))
    };
    let is_bound = |found: &&(usize, Tokens)| compiled(found).any(|(at, _)| is_bound_to_nvidia(code, at));
    let mut pending: Vec<&str> = all.iter().filter(is_bound).map(|found| code.text(found.0)).collect();
    let mut users: FxHashMap<&str, Vec<&str>> = all.iter().map(|found| (code.text(found.0), Vec::new())).collect();
    for found in all.iter().filter(|_| !pending.is_empty()) {
        for (_, name) in compiled(found) {
            users.entry(name).and_modify(|users| users.push(code.text(found.0)));
        }
    }
    let mut unportable = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if unportable.insert(name.into()) {
            pending.extend(users.remove(name).unwrap_or_default());
        }
    }
    unportable
}
