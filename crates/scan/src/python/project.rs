//! Every Python file and notebook of the tree, read into facts.

use std::borrow::Cow;

use rayon::prelude::*;
use rocready_core::{Lines, Reach, Span};
use rocready_syntax::Language;
use rocready_syntax::python::{self, Module, Names, Notebook, Surroundings};
use rustc_hash::FxHashMap;

use super::layout::{Layout, is_package_file, module_path};
use super::rules::{self, Topics};
use super::script;
use crate::context::{self, Context};

pub struct Project<'a> {
    pub layout: Layout<'a>,
    pub files: Vec<File<'a>>,
    pub names: Names,
    /// Where one script is scanned.
    pub starts: Option<script::Starts>,
    by_name: FxHashMap<String, usize>,
}

pub struct File<'a> {
    pub path: &'a str,
    /// The module's qualified name.
    pub name: String,
    pub module: Module,
    pub topics: Topics,
    /// Whether it is among tests, benchmarks, examples or docs.
    pub is_test: bool,
    /// Its path as results give it.
    pub shown: Cow<'a, str>,
    /// The line of each import.
    pub import_lines: Vec<u32>,
    notebook: Option<Notebook>,
}

struct Reading<'a> {
    layout: &'a Layout<'a>,
    path: &'a str,
    name: &'a str,
    topics: Topics,
    wants_flow: bool,
}

impl<'a> Project<'a> {
    pub fn read(context: &Context<'a>) -> Self {
        let listed = context.files_in(&[Language::Python, Language::Notebook]);
        let importable: Vec<&str> = match context.entry {
            Some(_) => script::importable(context).collect(),
            None => listed.iter().filter(|file| file.language == Language::Python).map(|file| file.path).collect(),
        };
        let layout = Layout::new(context.tree.name(), importable.into_iter());
        let read = |&file: &context::File<'a>| {
            let file = File::read(context, &layout, file);
            context.file_done();
            file
        };
        let mut files: Vec<File> = listed.par_iter().with_max_len(8).map(read).collect();
        let starts = script::read_imported(context, &layout, &mut files, read);
        let names = Names::new(files.iter_mut().map(|file| (file.name.as_str(), &mut file.module)));
        let by_name = files.iter().enumerate().map(|(index, file)| (file.name.clone(), index)).collect();
        Self { layout, files, names, starts, by_name }
    }

    /// Reads a file again, for its value-flow graph.
    pub fn read_flow(&self, context: &Context, index: usize) -> Option<python::flow::Flow> {
        let file = &self.files[index];
        let reading =
            Reading { layout: &self.layout, path: file.path, name: &file.name, topics: file.topics, wants_flow: true };
        let read = || match &file.notebook {
            Some(notebook) => Some(python::read_notebook(notebook, &reading)),
            None => Some(python::read(context.read(file.path)?.text(), &reading)),
        };
        // The graph refers to the guards and definitions of the first reading, and the file may have changed since.
        let sizes = |module: &Module| (module.guards.count(), module.definitions.len());
        context.contained(file.path, read).flatten().filter(|again| sizes(again) == sizes(&file.module))?.flow
    }

    pub fn file_named(&self, module: &str) -> Option<usize> {
        self.by_name.get(module).copied()
    }
}

impl<'a> File<'a> {
    /// A file that cannot be read is an empty module, so that imports of it still resolve.
    fn read(context: &Context, layout: &Layout, context::File { path, language }: context::File<'a>) -> Self {
        let is_test = context.reach_limit(path) == Reach::Test;
        let name = layout.name_of(module_path(path));
        let mut file = Self {
            path,
            name,
            module: Module::default(),
            topics: Topics::default(),
            is_test,
            shown: context.shown(path),
            import_lines: Vec::new(),
            notebook: None,
        };
        let Some(source) = context.read(path) else { return file };
        if language == Language::Notebook {
            match Notebook::read(source.text()) {
                Ok(notebook) => file.notebook = Some(notebook),
                Err(flaw) => {
                    context.flaws(path, &source, &[flaw]);
                    return file;
                }
            }
        }
        file.topics = Topics::of(path, file.notebook.as_ref().map_or(source.text(), Notebook::code));
        let reading = Reading { layout, path, name: &file.name, topics: file.topics, wants_flow: false };
        if let Some(notebook) = &file.notebook {
            context.set_cells(path, notebook.cell_starts.clone());
        }
        let read = || match &file.notebook {
            Some(notebook) => python::read_notebook(notebook, &reading),
            None => python::read(source.text(), &reading),
        };
        file.module = context.contained(path, read).unwrap_or_default();
        let mut flaws = std::mem::take(&mut file.module.flaws);
        flaws.iter_mut().for_each(|flaw| flaw.at = flaw.at.map(|span| file.in_file(span)));
        context.flaws(path, &source, &flaws);
        let imports_end = file.module.imports.iter().map(|import| file.in_file(import.site.span).start).max();
        let lines = Lines::new(&source.text()[..source.text().floor_char_boundary(imports_end.unwrap_or(0) as usize)]);
        file.import_lines =
            file.module.imports.iter().map(|import| lines.line_of(file.in_file(import.site.span).start)).collect();
        file
    }

    /// Where a span of the module's code is in the file, which differs in a notebook.
    pub fn in_file(&self, span: Span) -> Span {
        self.notebook.as_ref().map_or(span, |notebook| notebook.in_file(span))
    }

    pub fn is_notebook(&self) -> bool {
        self.notebook.is_some()
    }
}

impl Surroundings for Reading<'_> {
    fn module_name(&self) -> &str {
        self.name
    }

    fn is_package(&self) -> bool {
        is_package_file(self.path)
    }

    fn resolve(&self, level: u32, dotted: &str) -> Option<String> {
        self.layout.resolve(self.path, level, dotted)
    }

    fn wants_word(&self, word: &str) -> bool {
        rules::wants_word(word, self.topics)
    }

    fn wants_float(&self, number: f64) -> bool {
        rules::wants_float(number, self.topics)
    }

    fn wants_text(&self, text: &str) -> bool {
        rules::wants_text(text, self.topics)
    }

    fn wants_flow(&self) -> bool {
        self.wants_flow
    }
}
