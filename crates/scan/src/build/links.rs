//! Which file or part each `-r`, `include`, `FROM`, call and script leads to.

use rocready_core::{Flaw, path};
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, Link, PartKind, Word, is_one_of, program_name, wrapped_command};
use rocready_syntax::guard::Evaluator;
use rustc_hash::FxHashMap;

use super::project::Unit;
use crate::context::Context;

/// A part of a file, by their indices.
pub type Node = (usize, usize);

pub struct Edge {
    /// The file and the fact that make the link.
    pub unit: usize,
    pub fact: usize,
    pub to: Node,
    pub tie: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// The other is taken in as it is: an include, a subdirectory, a function or a variable.
    Includes,
    /// A stage or target that another needs, in whose place a ROCm one may be chosen.
    Needs,
    /// A command or a service runs a file, which may also be run by itself.
    Runs,
}

struct Files<'a> {
    paths: &'a [String],
    /// The path of each file that has a name of its own among the build files.
    by_name: FxHashMap<&'a str, Option<&'a str>>,
}

/// Every link. A file that no name gave away is added to `units`.
pub fn follow<'a>(context: &Context<'a>, units: &mut Vec<Unit<'a>>, options: &FxHashMap<String, bool>) -> Vec<Edge> {
    let mut files = Files { paths: context.paths(), by_name: FxHashMap::default() };
    for unit in units.iter() {
        files.by_name.entry(path::file_name(unit.path)).and_modify(|found| *found = None).or_insert(Some(unit.path));
    }
    let mut numbers: FxHashMap<&str, usize> =
        units.iter().enumerate().map(|(index, unit)| (unit.path, index)).collect();
    let mut edges = part_edges(units);
    let mut index = 0;
    while let Some(unit) = units.get(index) {
        let scope = unit.switches(true, options);
        let evaluator = Evaluator::new(&context.targets()[0].platform, &scope);
        let (found, missing) = files.links(unit, &evaluator);
        units[index].flaws.extend(missing);
        for (fact, file, tie, holds_requirements) in found {
            let language = language_by_use(&units[index], fact, holds_requirements);
            // `make.inc` is a makefile, whatever its extension suggests.
            let is_unnamed = context.language_of(file).is_none() || file.ends_with(".inc");
            if !numbers.contains_key(file) && is_unnamed {
                let Some(added) = Unit::read(context, file, language, false) else { continue };
                context.read_as(file, language);
                numbers.insert(file, units.len());
                units.push(added);
            }
            edges.extend(numbers.get(file).filter(|&&to| to != index).map(|&to| Edge {
                unit: index,
                fact,
                to: (to, 0),
                tie,
            }));
        }
        index += 1;
    }
    edges
}

/// The language of the file that a fact of `unit` leads to.
fn language_by_use(unit: &Unit, fact: usize, holds_requirements: bool) -> Language {
    match unit.file.facts[fact].kind {
        _ if holds_requirements => Language::Requirements,
        Kind::Link(Link::Dockerfile(_)) => Language::Dockerfile,
        Kind::Command { .. } => Language::Shell,
        _ => unit.language,
    }
}

fn part_edges(units: &[Unit]) -> Vec<Edge> {
    // CMake's functions are the only parts that other files can use.
    let key = |index: usize, kind: PartKind| {
        let is_global = kind == PartKind::Function && units[index].language == Language::CMake;
        (if is_global { usize::MAX } else { index }, kind)
    };
    let mut parts: FxHashMap<((usize, PartKind), &str), Node> = FxHashMap::default();
    for (index, unit) in units.iter().enumerate() {
        let named = unit.file.parts.iter().enumerate().skip(1);
        parts.extend(named.map(|(number, part)| ((key(index, part.kind), part.name.as_str()), (index, number))));
    }
    let mut edges = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        for (number, fact) in unit.file.facts.iter().enumerate() {
            let Kind::Link(Link::Part(kind, name)) = &fact.kind else { continue };
            let tie = if matches!(kind, PartKind::Stage | PartKind::Target) { Tie::Needs } else { Tie::Includes };
            let to = parts.get(&(key(index, *kind), name.as_str())).filter(|&&to| to != (index, fact.part));
            edges.extend(to.map(|&to| Edge { unit: index, fact: number, to, tie }));
        }
    }
    edges
}

/// A fact's number, the file that it names, how, and whether that file holds requirements.
type Found<'a> = (usize, &'a str, Tie, bool);

impl<'a> Files<'a> {
    fn links(&self, unit: &Unit, evaluator: &Evaluator) -> (Vec<Found<'a>>, Vec<Flaw>) {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for (number, fact) in unit.file.facts.iter().enumerate() {
            let mut add = |word: &Word, suffix: &str, tie: Tie, holds_requirements: bool| {
                let before = found.len();
                for spelling in word.spellings(evaluator) {
                    let written = spelling.rsplit('=').next().unwrap_or("").to_owned() + suffix;
                    let file = self.resolve(unit.path, &written, !holds_requirements || tie == Tie::Runs);
                    found.extend(file.map(|file| (number, file, tie, holds_requirements)));
                }
                found.len() > before
            };
            match &fact.kind {
                Kind::Link(Link::Requirements(word)) => {
                    let is_found = add(word, "", Tie::Includes, true);
                    if !is_found && !word.text.contains('$') {
                        missing.push(Flaw::at(word.span, format!("{} is not among the scanned files", word.text)));
                    }
                }
                Kind::Link(Link::Subdirectory(word)) => drop(add(word, "/CMakeLists.txt", Tie::Includes, false)),
                Kind::Link(Link::Include(word)) => {
                    let is_module = unit.language == Language::CMake && !word.text.contains('.');
                    add(word, if is_module { ".cmake" } else { "" }, Tie::Includes, false);
                }
                Kind::Link(Link::Dockerfile(word)) => drop(add(word, "", Tie::Runs, false)),
                Kind::Command { words, .. } => {
                    for (word, holds_requirements) in files_run(wrapped_command(words, |word| &word.text)) {
                        add(word, "", Tie::Runs, holds_requirements);
                    }
                }
                _ => {}
            }
        }
        (found, missing)
    }

    /// The file that `written` names from `from`. A script may run in any folder, so for one the search is `loose`.
    fn resolve(&self, from: &str, written: &str, loose: bool) -> Option<&'a str> {
        let relative = written.rsplit_once("}/").map_or(written, |(_, rest)| rest);
        let find = |folder: &str| {
            let wanted = path::join(folder, relative)?;
            self.paths.binary_search(&wanted).ok().map(|at| self.paths[at].as_str())
        };
        let by_name = || {
            self.by_name
                .get(path::file_name(relative))
                .copied()
                .flatten()
                .filter(|_| !written.ends_with("CMakeLists.txt"))
        };
        if loose { path::ancestors(from).find_map(find).or_else(by_name) } else { find(path::parent(from)) }
    }
}

/// The scripts and files of requirements that a command uses, and whether each is the latter.
fn files_run(words: &[Word]) -> Vec<(&Word, bool)> {
    let Some((first, arguments)) = words.split_first() else { return Vec::new() };
    if is_one_of(program_name(&first.text), "bash sh zsh source .") {
        return arguments
            .iter()
            .find(|word| !word.text.starts_with('-'))
            .map(|script| (script, false))
            .into_iter()
            .collect();
    }
    if first.text.ends_with(".sh") {
        return vec![(first, false)];
    }
    if !words.iter().take(8).any(|word| word.text == "install" || word.text == "pip_install") {
        return Vec::new();
    }
    let follows_option = |pair: &&[Word]| is_one_of(&pair[0].text, "-r --requirement -c --constraint -Ur -qr");
    let attached = arguments.iter().filter(|word| word.text.starts_with("--requirement="));
    arguments.windows(2).filter(follows_option).map(|pair| &pair[1]).chain(attached).map(|file| (file, true)).collect()
}
