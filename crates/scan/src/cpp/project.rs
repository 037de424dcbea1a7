//! The first pass: each C++ file's directives and what it offers to others, and the indexes across them.

use rayon::prelude::*;
use rocready_core::path;
use rocready_syntax::Language;
use rocready_syntax::cpp::{Definition, Definitions, Outline, Space, names_in};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::library::has_gpu_words;
use super::predefined::names_amd;
use super::rules::host_and_device::reads_generation;
use super::{includes, offered};
use crate::context::Context;
use crate::native::EmbeddedKernel;

/// How many macros may stand between a specifier and the `__device__` that it hides.
const MAX_SPECIFIER_DEPTH: usize = 4;

pub type FileId = usize;

#[derive(Default)]
pub struct CppFile<'a> {
    pub path: &'a str,
    pub embedded: Option<&'a EmbeddedKernel>,
    /// False for a file that could not be read, and for the header that `fix` writes. The rules run on all others.
    pub is_read: bool,
    /// Whether it is the header that `fix` writes.
    pub is_generated: bool,
    pub tests_for_amd: bool,
    pub reads_generation: bool,
    pub outline: Outline,
    /// What a header declares for the files that include it.
    pub offered: Definitions,
    pub bytes: usize,
    /// Whether it has a word of device code or of a launch. A header that such a file includes may be device code without one.
    pub has_gpu_words: bool,
    /// The project's file that each of the outline's includes names.
    pub included: Vec<Option<FileId>>,
    /// Whether some other file includes it, under any condition.
    pub is_included: bool,
}

impl<'a> CppFile<'a> {
    fn new(context: &Context, path: &'a str, text: &str, embedded: Option<&'a EmbeddedKernel>) -> Self {
        if let Some(stand_in) = context.options.fixer.stand_in(path, text) {
            return Self { path, outline: Outline::new(&stand_in), is_generated: true, ..Self::default() };
        }
        let mut file = Self { path, embedded, is_read: true, outline: Outline::new(text), ..Self::default() };
        file.tests_for_amd = file.outline.branches.iter().any(|branch| names_amd(&branch.condition));
        (file.bytes, file.has_gpu_words) = (text.len(), has_gpu_words(text));
        file.reads_generation = file.has_gpu_words && reads_generation(text);
        if !file.is_source() {
            file.offered = offered::definitions(text);
        }
        file
    }

    /// Whether a compiler is run on it, as opposed to a header.
    pub fn is_source(&self) -> bool {
        self.embedded.is_some() || self.has_extension(&["cu", "hip", "c", "cc", "cpp", "cxx", "c++"])
    }

    pub fn includes_gpu_header(&self) -> bool {
        self.outline.includes.iter().any(|include| rocready_knowledge::api::header(&include.path).is_some())
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let extension = path::stem_and_extension(self.path.strip_suffix(".in").unwrap_or(self.path)).1;
        extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// Whether it gives CUDA's names to HIP's, as a compatibility header does.
    pub fn maps_cuda_to_hip(&self) -> bool {
        self.outline.macros.iter().any(|found| found.name.starts_with("cu") && found.body.starts_with("hip"))
    }
}

/// The two kinds of name that a header can offer.
#[derive(Clone, Copy)]
pub enum Table {
    Macros,
    Declarations,
}

pub struct Project<'a> {
    /// The tree's files by path, and then the embedded kernels.
    pub files: Vec<CppFile<'a>>,
    /// Compatibility headers that nothing includes, which a build can only be forcing in with `-include`.
    pub forced: Vec<FileId>,
    /// The headers that `fix` wrote.
    pub generated: Vec<FileId>,
    /// Whether host code asks which NVIDIA generation a kernel was compiled for.
    pub reads_generation: bool,
    /// For each [`Table`], the headers that have a name.
    holders: [FxHashMap<Box<str>, Vec<FileId>>; 2],
    specifiers: FxHashMap<Box<str>, Space>,
}

impl<'a> Project<'a> {
    pub fn read(context: &Context<'a>, embedded: &'a [EmbeddedKernel]) -> Self {
        let read = |path: &'a str| {
            let read = context
                .read(path)
                .and_then(|source| context.contained(path, || CppFile::new(context, path, source.text(), None)));
            read.unwrap_or_else(|| CppFile { path, ..CppFile::default() })
        };
        let listed = context.files_in(&[Language::Cpp]);
        let mut files: Vec<CppFile> = listed.par_iter().with_max_len(8).map(|file| read(file.path)).collect();
        files.extend(embedded.iter().map(|kernel| CppFile::new(context, &kernel.path, &kernel.text, Some(kernel))));
        includes::add_included(context, &mut files, read);
        includes::resolve(&mut files);

        let is_forced = |file: &CppFile| !file.is_included && !file.is_source() && file.maps_cuda_to_hip();
        let forced = (0..files.len()).filter(|&id| is_forced(&files[id])).collect();
        let generated = (0..files.len()).filter(|&id| files[id].is_generated).collect();
        let specifiers = specifiers(&files);
        let mut project = Self {
            reads_generation: files.iter().any(|file| file.reads_generation),
            files,
            forced,
            generated,
            holders: Default::default(),
            specifiers,
        };
        project.holders = [Table::Macros, Table::Declarations].map(|table| project.index(table));
        project
    }

    pub fn table(&self, file: FileId, table: Table) -> &Definitions {
        match table {
            Table::Macros => &self.files[file].outline.macros,
            Table::Declarations => &self.files[file].offered,
        }
    }

    pub fn holders(&self, name: &str, table: Table) -> &[FileId] {
        self.holders[table as usize].get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether some header declares a name itself, such as a `WarpReduceSum` that is not PyTorch's.
    pub fn declares(&self, name: &str) -> bool {
        !self.holders(name, Table::Declarations).is_empty()
    }

    /// Every macro of every file, and every declaration that a header offers.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.files.iter().flat_map(|file| file.outline.macros.iter().chain(file.offered.iter()))
    }

    /// Where a function with this specifier runs. For a macro that is called, where what it defines runs.
    pub fn space_of(&self, word: &str) -> Space {
        keyword_space(word).or_else(|| self.specifiers.get(word).copied()).unwrap_or(Space::Host)
    }

    fn index(&self, table: Table) -> FxHashMap<Box<str>, Vec<FileId>> {
        let mut holders: FxHashMap<Box<str>, Vec<FileId>> = FxHashMap::default();
        for id in (0..self.files.len()).filter(|&id| self.files[id].is_included || !self.files[id].is_source()) {
            for definition in self.table(id, table).iter() {
                match holders.get_mut(&definition.name) {
                    Some(files) => files.extend((files.last() != Some(&id)).then_some(id)),
                    None => drop(holders.insert(definition.name.clone(), vec![id])),
                }
            }
        }
        holders
    }
}

fn keyword_space(word: &str) -> Option<Space> {
    match word {
        "__global__" | "CUTLASS_GLOBAL" => Some(Space::Kernel),
        "__device__" | "C10_DEVICE" | "CUTLASS_DEVICE" | "CUTE_DEVICE" | "GPU_LAMBDA" => Some(Space::Device),
        _ => word.ends_with("HOST_DEVICE").then_some(Space::Device),
    }
}

/// The macros that hide `__device__` or `__global__`, in any of their definitions.
fn specifiers(files: &[CppFile]) -> FxHashMap<Box<str>, Space> {
    let macros = files.iter().flat_map(|file| file.outline.macros.iter());
    let mut seen = FxHashSet::default();
    let candidates: Vec<&Definition> = macros
        .filter(|found| found.body.contains(['_', '(']) && seen.insert((&found.name, &found.body)))
        .filter(|found| keyword_space(&found.name).is_none())
        .collect();
    let mut spaces: FxHashMap<Box<str>, Space> = FxHashMap::default();
    for _ in 0..MAX_SPECIFIER_DEPTH {
        for definition in &candidates {
            let space_of = |word: &str| keyword_space(word).or_else(|| spaces.get(word).copied());
            if let Some(space) = names_in(&definition.body).filter_map(space_of).max() {
                let known = spaces.entry(definition.name.clone()).or_insert(space);
                *known = space.max(*known);
            }
        }
    }
    spaces
}
