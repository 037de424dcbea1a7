//! Which strings of a `setup.py` are requirements, and how much the project needs each.

use rocready_core::Reach;
use rocready_knowledge::packages::normalize;
use rocready_syntax::guard::words;
use rocready_syntax::python::{DefinitionId, Text, last_part};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::python::view::View;

pub struct SetupRequirements<'v, 'a> {
    view: &'v View<'a>,
    /// The lists that only pin versions, and from which other lists pick by name.
    tables: FxHashSet<DefinitionId>,
    /// The widest reach with which each name is picked.
    picked: FxHashMap<String, Reach>,
    /// Where the strings start that make up the path of a file of requirements.
    paths: FxHashSet<u32>,
}

impl<'v, 'a> SetupRequirements<'v, 'a> {
    pub fn of(view: &'v View<'a>) -> Self {
        let texts = if view.file.topics.setup { &view.module.texts[..] } else { &[] };
        let listed = || texts.iter().filter_map(|text| Some((text, reach_of_list(view, text)?)));
        let keys: FxHashMap<String, DefinitionId> = texts
            .iter()
            .filter(|text| text.inert && reach_by_keyword(view, text).is_some())
            .map(|text| (name_in(text), text.site.holder))
            .collect();
        let is_looked_up = |text: &Text| keys.get(&name_in(text)).is_some_and(|&by| by != text.site.holder);
        let entries = listed().filter(|(text, _)| !text.inert && is_looked_up(text));
        let tables: FxHashSet<DefinitionId> = entries
            .filter(|(text, _)| reach_by_keyword(view, text).is_none())
            .map(|(text, _)| text.site.holder)
            .collect();
        let mut picked: FxHashMap<String, Reach> = FxHashMap::default();
        for (text, reach) in listed().filter(|(text, _)| !tables.contains(&text.site.holder)) {
            picked.entry(name_in(text)).and_modify(|known| *known = reach.max(*known)).or_insert(reach);
        }
        Self { view, tables, picked, paths: parts_of_paths(texts) }
    }

    /// `None` for a string that is no requirement.
    pub fn reach(&self, text: &Text) -> Option<Reach> {
        let reach = self.view.file.topics.setup.then(|| reach_of_list(self.view, text))??;
        (!self.paths.contains(&text.site.span.start)).then_some(())?;
        let as_picked = || self.picked.get(&name_in(text)).copied().unwrap_or(Reach::Optional);
        Some(if self.tables.contains(&text.site.holder) { as_picked() } else { reach })
    }
}

/// `"requirements.txt"`, and the strings just before it, as in `join(here, "tools", "requirements.txt")`.
fn parts_of_paths(texts: &[Text]) -> FxHashSet<u32> {
    /// Room for the quotes, a comma or a slash, and blanks.
    const MAX_GAP: u32 = 5;
    let mut parts = FxHashSet::default();
    let mut next_start = None;
    for text in texts.iter().rev() {
        let span = text.site.span;
        let is_next_to_one =
            next_start.is_some_and(|start: u32| start.checked_sub(span.end).is_some_and(|gap| gap <= MAX_GAP));
        next_start = (is_next_to_one || text.value.trim_end().ends_with(".txt")).then_some(span.start);
        parts.extend(next_start);
    }
    parts
}

fn name_in(text: &Text) -> String {
    let is_end = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
    normalize(text.value.trim().split(is_end).next().unwrap_or_default())
}

fn holders(text: &Text) -> impl Iterator<Item = usize> {
    [text.site.holder, text.site.owner].into_iter().filter(|&id| id != DefinitionId::MODULE).map(|id| id.0 as usize)
}

/// By the keyword that a string is passed under, or failing that by the name of the variable or function that holds it.
fn reach_of_list(view: &View, text: &Text) -> Option<Reach> {
    let mut names = holders(text).filter(|_| text.keyword.is_none()).map(|id| &view.module.definitions[id].name);
    reach_by_keyword(view, text).or_else(|| names.find_map(|name| reach_by_name(name.as_deref()?)))
}

fn reach_by_keyword(view: &View, text: &Text) -> Option<Reach> {
    let keywords = text.keyword.iter().chain(holders(text).flat_map(|id| &view.module.definitions[id].passed_as));
    let reaches = keywords.filter_map(|keyword| match &**keyword {
        "install_requires" | "setup_requires" => Some(Reach::Required),
        "extras_require" => Some(Reach::Optional),
        "tests_require" => Some(Reach::Test),
        _ => None,
    });
    reaches.max()
}

fn reach_by_name(name: &str) -> Option<Reach> {
    let says =
        |known: &[&str]| words(last_part(name)).any(|word| known.iter().any(|known| known.eq_ignore_ascii_case(word)));
    let is_main =
        says(&["install", "base", "core", "required"]) || words(last_part(name)).count() == 1 && !says(&["extras"]);
    let is_list = says(&["requires", "require", "requirements", "reqs", "deps", "dependencies", "extras"]);
    is_list.then_some(if is_main { Reach::Required } else { Reach::Optional })
}
