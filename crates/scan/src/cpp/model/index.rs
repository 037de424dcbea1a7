//! The functions and classes of the files with GPU code, and which of them lead to something that a rule asks about.

use std::sync::LazyLock;

use rayon::prelude::*;
use rocready_core::Span;
use rocready_knowledge::api::{Overload, Use, overloads};
use rocready_syntax::cpp::body::Need;
pub use rocready_syntax::cpp::body::Symbol;
use rocready_syntax::cpp::{Code, Definition, Definitions, Form, Item, Items, Kind, Outline, Space, Tokens, names_in};
use rustc_hash::{FxHashMap, FxHashSet};

use super::library;
use crate::context::Context;
use crate::cpp::predefined::names_amd;
use crate::cpp::project::{CppFile, FileId, Project};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    pub file: FileId,
    pub index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Function(Space),
    Class,
    /// A declaration outside functions and classes, such as an alias of a template.
    Declaration,
}

pub struct Entry {
    pub name: Symbol,
    /// The class that it is a member of.
    pub class: Option<Symbol>,
    pub kind: EntryKind,
    /// The parts, each without its brackets.
    pub template: Span,
    pub specifiers: Span,
    pub parameters: Span,
    pub trailer: Span,
    pub body: Span,
    /// Whether it is worth following from its start.
    pub is_root: bool,
}

#[derive(Default)]
pub struct FileIndex {
    pub entries: Vec<Entry>,
    /// What the file declares outside functions.
    pub declared: Definitions,
}

pub struct Index {
    pub files: Vec<FileIndex>,
    /// The names of all that leads to something a rule asks about.
    leading: FxHashMap<Symbol, Need>,
    by_name: FxHashMap<Symbol, Vec<EntryId>>,
}

/// What a function, class, macro or constant mentions.
#[derive(Default)]
struct Mentions {
    name: Option<Symbol>,
    names: Vec<Symbol>,
    /// What rules ask about the words in it.
    need: Need,
    /// Whether it is a function whose types do not depend on its callers.
    has_fixed_types: bool,
}

impl Index {
    pub fn new(context: &Context, project: &Project) -> Self {
        let is_listed = listed_files(project);
        let read = |id: FileId| {
            let file = &project.files[id];
            let list = || match file.embedded {
                Some(kernel) => Some(list_file(project, file, &kernel.text)),
                None => Some(list_file(project, file, context.read(file.path)?.text())),
            };
            is_listed[id].then(|| context.contained(file.path, list)).flatten().flatten().unwrap_or_default()
        };
        let (mut files, mentions): (Vec<FileIndex>, Vec<Vec<Mentions>>) =
            (0..project.files.len()).into_par_iter().map(read).unzip();
        let leading = leading_names(&mentions);
        let mut by_name: FxHashMap<Symbol, Vec<EntryId>> = FxHashMap::default();
        for (file, (listed, mentions)) in files.iter_mut().zip(&mentions).enumerate() {
            for (index, (entry, found)) in listed.entries.iter_mut().zip(mentions).enumerate() {
                entry.is_root = found.need > Need::Nothing || found.names.iter().any(|name| leading.contains_key(name));
                by_name.entry(entry.name).or_default().push(EntryId { file, index });
            }
        }
        Self { files, leading, by_name }
    }

    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.files[id.file].entries[id.index]
    }

    /// What rules ask about a statement with this word.
    pub fn need(&self, name: Symbol) -> Need {
        need_of(name).max(self.leading.get(&name).copied().unwrap_or_default())
    }

    /// By file.
    pub fn named(&self, name: Symbol) -> &[EntryId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn files_with_roots(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len()).filter(|&file| self.files[file].entries.iter().any(|entry| entry.is_root))
    }
}

/// The files with words of GPU code, and all that they include.
fn listed_files(project: &Project) -> Vec<bool> {
    let files = &project.files;
    let mut is_listed: Vec<bool> = files.iter().map(|file| file.has_gpu_words).collect();
    let mut pending: Vec<FileId> = (0..files.len()).filter(|&id| is_listed[id]).collect();
    while let Some(id) = pending.pop() {
        let headers = files[id].included.iter().flatten().filter(|&&header| files[header].is_read);
        pending.extend(headers.filter(|&&header| !std::mem::replace(&mut is_listed[header], true)));
    }
    is_listed
}

/// The names of all that rules ask about or that mentions such a thing, directly or not, each with its greatest need.
fn leading_names(mentions: &[Vec<Mentions>]) -> FxHashMap<Symbol, Need> {
    let all = || mentions.iter().flatten().filter(|found| found.name.is_some());
    let defined: FxHashSet<Symbol> = all().filter_map(|found| found.name).collect();
    let mut users: FxHashMap<Symbol, Vec<&Mentions>> = FxHashMap::default();
    for found in all() {
        let used = found.names.iter().filter(|name| defined.contains(name));
        used.for_each(|&name| users.entry(name).or_default().push(found));
    }
    let mut leading = FxHashMap::default();
    for need in [Need::Values, Need::Types] {
        let mut pending: Vec<&Mentions> = all().filter(|found| found.need == need).collect();
        while let Some(found) = pending.pop() {
            if let Some(name) = found.name.filter(|_| need == Need::Values || !found.has_fixed_types) {
                leading.entry(name).or_insert(need);
                pending.extend(users.remove(&name).unwrap_or_default());
            }
        }
    }
    leading
}

/// The file's entries, and the mentions of each of those and then of its macros and constants.
fn list_file(project: &Project, file: &CppFile, text: &str) -> (FileIndex, Vec<Mentions>) {
    let code = Code::plain(text);
    let items = Items::new(&code, |word| project.space_of(word));
    let (mut entries, mut mentions) = (Vec::new(), Vec::new());
    for item in items.iter() {
        let entry = entry(&code, &items, item);
        let mut found = match entry.kind {
            EntryKind::Function(space) => read_mentions(&code, item.name + 1..item.end, space > Space::Host),
            _ => read_mentions(&code, code.top_level(code.inside(item.body)), false),
        };
        found.name = Some(entry.name);
        found.has_fixed_types = item.parameters.is_some() && item.template.is_none() && item.outer.is_none();
        entries.push(entry);
        mentions.push(found);
    }
    let has_template = |tokens: &&Tokens| {
        code.top_level((*tokens).clone()).take_while(|&at| !code.is(at, "(")).any(|at| code.is(at, "<"))
    };
    for tokens in items.declarations.iter().filter(has_template).filter(|it| items.around(it.start).next().is_none()) {
        let (name, none) = (Symbol::EMPTY, Span::default());
        let (kind, body) = (EntryKind::Declaration, code.span_of(tokens.clone()));
        entries.push(Entry {
            name,
            class: None,
            kind,
            template: none,
            specifiers: none,
            parameters: none,
            trailer: none,
            body,
            is_root: false,
        });
        mentions.push(read_mentions(&code, tokens.clone(), false));
    }
    for found in &code.macros {
        let mut own = read_mentions(&code, found.body.clone(), true);
        own.name = Some(Symbol::of(code.text(found.name)));
        if code.contains(found.body.clone(), "64") && is_under_amd_test(&file.outline, code.span(found.name)) {
            own.need = Need::Values;
        }
        mentions.push(own);
    }
    let is_value = |found: &Definition| matches!(found.form, Form::Constant | Form::Alias | Form::Variable);
    let declared: Definitions = items.definitions(&code).into_iter().filter(is_value).collect();
    for found in declared.iter().filter(|found| found.form != Form::Variable) {
        let may_be_width = |word: &str| word == "64" && is_under_amd_test(&file.outline, found.span);
        let need = |word: &str| if may_be_width(word) { Need::Values } else { need_of(Symbol::of(word)) };
        let (names, need) = (names_in(&found.body).map(Symbol::of).collect(), names_in(&found.body).map(need).max());
        mentions.push(Mentions {
            name: Some(Symbol::of(&found.name)),
            names,
            need: need.unwrap_or_default(),
            has_fixed_types: false,
        });
    }
    (FileIndex { entries, declared }, mentions)
}

fn is_under_amd_test(outline: &Outline, span: Span) -> bool {
    outline.branches_around(span.start).flat_map(|branch| outline.siblings(branch)).any(|it| names_amd(&it.condition))
}

fn entry(code: &Code, items: &Items, item: &Item) -> Entry {
    let inside = |open: usize| code.span_of(code.inside(open));
    let qualifier = code.is(item.name - 1, "::").then(|| code.angle_opener(item.name - 2).unwrap_or(item.name - 1) - 1);
    let template = item.template.and_then(|keyword| {
        // The list may end in the middle of a `>>`.
        let close = code.span(code.angle_closer(keyword + 1)?);
        Some(Span { start: code.span(keyword + 1).end, end: close.end - 1 })
    });
    Entry {
        name: Symbol::of(code.text(item.name)),
        class: qualifier.or(item.outer.map(|outer| items.get(outer).name)).map(|name| Symbol::of(code.text(name))),
        kind: if item.parameters.is_some() { EntryKind::Function(item.space) } else { EntryKind::Class },
        template: template.unwrap_or_default(),
        specifiers: code.span_of(item.declaration..qualifier.unwrap_or(item.name).max(item.declaration)),
        parameters: item.parameters.map(inside).unwrap_or_default(),
        trailer: item
            .parameters
            .map(|open| code.span_of(code.after(open)..item.body.max(code.after(open))))
            .unwrap_or_default(),
        body: inside(item.body),
        is_root: false,
    }
}

/// What rules ask about a word of CUDA or a library.
fn need_of(name: Symbol) -> Need {
    static WORDS: LazyLock<FxHashMap<Symbol, Need>> = LazyLock::new(|| {
        let of_overload =
            |row: &Overload| if let Use::Call(function) = row.used { vec![function] } else { row.spellings() };
        let typed = overloads().iter().flat_map(of_overload).map(|word| (Symbol::of(word), Need::Types));
        let listed = library::NOTABLE.iter().flat_map(|list| list.split_whitespace());
        typed.chain(listed.map(|word| (Symbol::of(word), Need::Values))).collect()
    });
    WORDS.get(&name).copied().unwrap_or_default()
}

fn read_mentions(code: &Code, tokens: impl Iterator<Item = usize>, is_on_device: bool) -> Mentions {
    let (mut names, mut need) = (FxHashSet::default(), Need::Nothing);
    for at in tokens {
        let text = code.text(at);
        let needs_values = match code.kind(at) {
            Kind::Name => {
                let name = Symbol::of(text);
                // Members are followed only in device code, and only where they are called.
                if !code.is_member(at) || is_on_device && code.is(at + 1, "(") {
                    names.insert(name);
                }
                need = need.max(need_of(name));
                is_on_device && text == "volatile" && !code.is(at + 1, "(")
            }
            Kind::Launch => {
                let has_bytes = |bytes: &Tokens| !code.is(bytes.start, "0");
                code.launch(at).is_some_and(|launch| launch.configuration.get(2).is_some_and(has_bytes))
            }
            Kind::Number => text == "64" && code.is(at - 1, "return"),
            Kind::String => is_on_device && library::is_barrier(text),
            Kind::Punctuation if is_on_device && matches!(text, "<<" | ">>" | "<<=" | ">>=") => {
                if matches!(code.text(at + 1), "32" | "64") {
                    need = need.max(Need::Types);
                }
                code.kind(at + 1) != Kind::Number && !ends_template_arguments(code, at)
            }
            _ => false,
        };
        if needs_values || need == Need::Values {
            // Nothing that it mentions can ask for more.
            return Mentions { need: Need::Values, ..Mentions::default() };
        }
    }
    Mentions { names: names.into_iter().collect(), need, ..Mentions::default() }
}

fn ends_template_arguments(code: &Code, at: usize) -> bool {
    code.is(at, ">>") && (!matches!(code.kind(at + 1), Kind::Name | Kind::Open) || code.angle_opener(at).is_some())
}
