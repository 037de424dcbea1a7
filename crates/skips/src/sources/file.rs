//! One file's text and tests, and what its path says that it is for.

use std::sync::OnceLock;

use rocready_core::{Source, Span, path};
use rocready_syntax::Language;
use rocready_syntax::suite::{Block, Outline, has_word, jobs, lit};
use rustc_hash::FxHashMap;

const TEST_WORDS: &str = "test testing unittest conftest testsuite gtest";
const LIT_EXTENSIONS: [&str; 7] = ["ll", "mlir", "mir", "test", "f90", "f", "cl"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Python among the tests.
    TestCode,
    /// Any other Python.
    Library,
    /// C++, or another language that lit runs, among the tests.
    NativeTest,
    NativeLibrary,
    /// A script or a list that CI may use.
    Job,
}

pub struct File {
    pub path: String,
    pub role: Role,
    source: Source,
    pub outline: Outline,
    /// Indices of the outline's blocks.
    tests: Vec<u32>,
    /// Whether the file is one test, for lit.
    pub is_lit: bool,
    is_shared: bool,
    /// Indices of the outline's blocks, by the name of their class and by each ending of their qualified name.
    by_name: OnceLock<FxHashMap<Box<str>, Vec<u32>>>,
}

/// A block of a file, or the file itself.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub file: &'a File,
    pub block: Option<&'a Block>,
}

impl Role {
    pub fn of(file: &str) -> Option<Self> {
        let is_among_tests = || file.to_ascii_lowercase().contains("test") && has_word(file, TEST_WORDS);
        let (_, extension) = path::stem_and_extension(file);
        Some(match Language::of_path(file) {
            Some(Language::Python) if is_among_tests() => Self::TestCode,
            Some(Language::Python) => Self::Library,
            Some(Language::Cpp) if is_among_tests() => Self::NativeTest,
            Some(Language::Cpp) => Self::NativeLibrary,
            Some(Language::Shell | Language::Yaml) => Self::Job,
            _ if LIT_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) && is_among_tests() => {
                Self::NativeTest
            }
            _ => jobs::may_be_list(file).then_some(Self::Job)?,
        })
    }

    pub fn is_python(self) -> bool {
        matches!(self, Self::TestCode | Self::Library)
    }
}

impl File {
    pub fn new(path: &str, role: Role, source: Source) -> Self {
        let text = source.text();
        let is_lit = role == Role::NativeTest && lit::is_test(text);
        let outline = match role {
            Role::TestCode | Role::Library => Outline::of_python(text),
            Role::NativeTest if !is_lit => Outline::of_gtest(text),
            _ => Outline::default(),
        };
        // A runner collects functions only from files named as tests, but classes from wherever those import them.
        let name = path::stem_and_extension(path).0.to_ascii_lowercase();
        let is_collected = (name.starts_with("test") || name.ends_with("_test") || name.ends_with("_tests"))
            && (!name.contains("util") || has_word(path::parent(path), "test") || !path.contains('/'));
        let is_test = |block: &Block| match role {
            Role::TestCode => block.name.text(text).starts_with("test") && (is_collected || block.class.is_some()),
            _ => role == Role::NativeTest,
        };
        let tests = (0..).zip(&outline.blocks).filter(|(_, block)| !block.is_class && is_test(block));
        let tests: Vec<u32> = tests.map(|(index, _)| index).collect();
        let is_shared = tests.is_empty() || has_word(path::file_name(path), "util common helper base");
        Self { path: path.to_owned(), role, tests, source, outline, is_lit, is_shared, by_name: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        let blocks = self.tests.iter().map(|&index| Some(&self.outline.blocks[index as usize]));
        blocks.chain(self.is_lit.then_some(None)).map(|block| Test { file: self, block })
    }

    pub fn test_count(&self) -> usize {
        self.tests.len() + usize::from(self.is_lit)
    }

    pub fn tests_within(&self, span: Span) -> impl Iterator<Item = Test<'_>> {
        let block = |index: &u32| &self.outline.blocks[*index as usize];
        let later = &self.tests[self.tests.partition_point(|index| block(index).span.end <= span.start)..];
        later
            .iter()
            .map(block)
            .take_while(move |it| it.span.start < span.end)
            .map(|it| Test { file: self, block: Some(it) })
    }

    /// The tests of the class `name`, and those whose qualified name ends with it.
    pub fn tests_called(&self, name: &str) -> impl Iterator<Item = Test<'_>> {
        let tests = self.blocks_called(name).iter().filter(|index| self.tests.binary_search(index).is_ok());
        tests.map(|&index| Test { file: self, block: Some(&self.outline.blocks[index as usize]) })
    }

    /// The first block with this qualified name.
    pub fn block_named(&self, name: &str) -> Option<&Block> {
        let mut blocks = self.blocks_called(name).iter().map(|&index| &self.outline.blocks[index as usize]);
        blocks.find(|block| self.outline.qualified(block, self.text()) == name)
    }

    fn blocks_called(&self, name: &str) -> &[u32] {
        let index = || {
            let mut by_name: FxHashMap<Box<str>, Vec<u32>> = FxHashMap::default();
            for (index, block) in (0..).zip(&self.outline.blocks) {
                let qualified = self.outline.qualified(block, self.text());
                let endings = qualified.match_indices("::").map(|(at, _)| &qualified[at + 2..]);
                for name in endings.chain([&qualified, Test { file: self, block: Some(block) }.class()]) {
                    let blocks = by_name.entry(name.into()).or_default();
                    if blocks.last() != Some(&index) {
                        blocks.push(index);
                    }
                }
            }
            by_name
        };
        self.by_name.get_or_init(index).get(name).map_or(&[], Vec::as_slice)
    }

    /// The innermost block around an offset.
    pub fn block_at(&self, offset: u32) -> Option<&Block> {
        let blocks = &self.outline.blocks;
        let last = blocks[..blocks.partition_point(|block| block.span.start <= offset)].last();
        std::iter::successors(last, |block| blocks.get(block.class? as usize)).find(|block| offset < block.span.end)
    }

    pub fn stands_for_its_folder(&self) -> bool {
        matches!(path::file_name(&self.path), "conftest.py" | "__init__.py")
    }

    /// Whether other files are likely to use what it defines.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }
}

impl<'a> Test<'a> {
    pub fn id(&self) -> String {
        let path = &self.file.path;
        self.block.map_or_else(
            || path.clone(),
            |block| [path, "::", &self.file.outline.qualified(block, self.file.text())].concat(),
        )
    }

    pub fn name(&self) -> &'a str {
        self.block.map_or(path::file_name(&self.file.path), |block| block.name.text(self.file.text()))
    }

    /// The name of its class or suite; empty for none.
    pub fn class(&self) -> &'a str {
        let class = self.block.and_then(|block| self.file.outline.blocks.get(block.class? as usize));
        class.map_or("", |class| class.name.text(self.file.text()))
    }

    /// Its text after its name, which a rename leaves as it is.
    pub fn body(&self) -> &'a str {
        self.block.map_or(self.file.text(), |block| {
            Span { start: block.name.end, end: block.span.end }.text(self.file.text())
        })
    }
}
