//! What is known of one file, from its clues to the verdicts on its losses.

use std::sync::Arc;

use rocready_core::{Flaw, Span};
use rocready_scan::{Layout, is_package_file, module_path};
use rocready_syntax::guard::Platform;
use rocready_syntax::python::{Suite, Surroundings, read_suite};
use rocready_syntax::suite::jobs::{self, Jobs};
use rocready_syntax::suite::{Excerpt, Naming, gtest, lit};

use super::clues::{self, Words};
use super::file::{File, Role};
use crate::verdict::Verdict;

/// Native code outside the tests is listed only where one of these admits to a workaround.
const ADMISSIONS: [&str; 6] = ["orkaround", "ork around", "FIXME", "TODO", "HACK", "hack"];

#[derive(Clone)]
pub struct Reading {
    pub file: Arc<File>,
    /// Sorted offsets.
    clues: Vec<u32>,
    /// The names of its own that depend on the platform.
    pub own_words: Vec<String>,
    /// Whether there are clues that `facts` do not know of.
    pub is_stale: bool,
    pub excerpt: Arc<Excerpt>,
    /// In the offsets of the excerpt, so that an edit elsewhere in the file leaves them true.
    pub facts: Arc<Facts>,
    /// One for each loss, once they are decided.
    pub verdicts: Option<Arc<[Verdict]>>,
}

#[derive(Default)]
pub struct Facts {
    /// The module's qualified name, for Python.
    pub module: String,
    pub suite: Suite,
    pub jobs: Jobs,
    /// The words of its import statements.
    pub imported: Vec<Box<str>>,
}

struct Place<'a> {
    layout: &'a Layout<'a>,
    path: &'a str,
    module: &'a str,
}

impl Reading {
    /// `None` for a file outside the tests that says nothing of any platform. `earlier` is for the same path.
    pub fn new(
        path: &str,
        role: Role,
        source: rocready_core::Source,
        vocabulary: &Words,
        earlier: Option<&Self>,
    ) -> Option<Self> {
        let text = source.text();
        let mut found: Vec<u32> = clues::vendors(text).collect();
        let own_words = earlier.map(|earlier| earlier.own_words.clone()).unwrap_or_default();
        if role == Role::TestCode || is_package_file(path) {
            found.extend(vocabulary.find(text));
        }
        found.extend(own_words.iter().flat_map(|word| clues::mentions(text, word)));
        match role {
            Role::Library if found.is_empty() && !is_package_file(path) => return None,
            Role::NativeLibrary if found.is_empty() || !ADMISSIONS.iter().any(|word| text.contains(word)) => {
                return None;
            }
            Role::Job if !jobs::may_matter(path, text) => return None,
            _ => {}
        }
        let file = File::new(path, role, source);
        if role == Role::TestCode && (file.is_shared() || !found.is_empty()) {
            let is_in_helper = |&at: &u32| {
                let block =
                    file.block_at(at).filter(|block| !block.is_class && (block.class.is_none() || file.is_shared()));
                block.is_some_and(|block| !block.name.text(file.text()).starts_with("test"))
            };
            found.extend(clues::skips(file.text()).filter(is_in_helper));
        }
        found.sort_unstable();
        let (excerpt, facts, verdicts) =
            earlier.map(|it| (it.excerpt.clone(), it.facts.clone(), it.verdicts.clone())).unwrap_or_default();
        Some(Self { file: file.into(), clues: found, own_words, is_stale: true, excerpt, facts, verdicts })
    }

    /// Takes in more clues. One in a block that has been parsed already is no reason to parse again.
    pub fn add_clues(&mut self, found: Vec<u32>) {
        let is_new = |&at: &u32| {
            let span = self.file.block_at(at).map_or(Span::new(0, self.file.text().len()), |block| block.span);
            self.clues.get(self.clues.partition_point(|&clue| clue < span.start)).is_none_or(|&clue| clue >= span.end)
        };
        self.is_stale |= found.iter().any(is_new);
        self.clues.extend(found);
        self.clues.sort_unstable();
    }

    /// Brings the facts up to date, and says whether they are new.
    pub fn parse(&mut self, layout: &Layout, rocm: &Platform) -> bool {
        self.is_stale = false;
        let (file, text) = (&*self.file, self.file.text());
        let has_clues = !self.clues.is_empty();
        let mut facts = Facts::default();
        let mut excerpt = Excerpt::default();
        let read = || match file.role {
            Role::TestCode | Role::Library if has_clues || file.role == Role::TestCode && is_for_rocm(&file.path) => {
                excerpt = Excerpt::new(text, &file.outline, &self.clues);
                facts.module = layout.name_of(module_path(&file.path));
                if excerpt.text == self.excerpt.text && facts.module == self.facts.module {
                    return false;
                }
                facts.suite = read_python(file, &excerpt.text, layout);
                // An odd layout may have misled the outline.
                if !facts.suite.flaws.is_empty() {
                    excerpt = Excerpt::whole(text);
                    facts.suite = read_python(file, text, layout);
                }
                facts.imported = clues::imported(&excerpt.text).map(Into::into).collect();
                true
            }
            Role::NativeTest if file.is_lit => {
                facts.suite.losses = lit::read(text);
                true
            }
            Role::NativeTest if has_clues => {
                facts.suite.losses = gtest::read(text, &file.outline);
                true
            }
            Role::NativeLibrary => {
                facts.suite.special_cases = gtest::special_cases(text);
                true
            }
            Role::Job => {
                facts.jobs = jobs::read(&file.path, text, rocm);
                true
            }
            _ => true,
        };
        let is_new = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).unwrap_or_else(|_| {
            facts.suite.flaws = vec![Flaw::whole_file("rocready failed on this file; please report it as a bug")];
            true
        });
        self.excerpt = excerpt.into();
        if is_new {
            (self.facts, self.verdicts) = (facts.into(), None);
        }
        is_new
    }

    pub fn was_renamed(&self, layout: &Layout) -> bool {
        !self.facts.module.is_empty() && layout.name_of(module_path(&self.file.path)) != self.facts.module
    }
}

pub fn read_python(file: &File, text: &str, layout: &Layout) -> Suite {
    let place = Place { layout, path: &file.path, module: &layout.name_of(module_path(&file.path)) };
    let is_test_code = file.role == Role::TestCode;
    read_suite(text, &place, is_test_code, is_test_code && file.test_count() == 0 && is_for_rocm(&file.path))
}

fn is_for_rocm(path: &str) -> bool {
    Naming::of(path) == Naming::Rocm
}

impl Surroundings for Place<'_> {
    fn module_name(&self) -> &str {
        self.module
    }

    fn is_package(&self) -> bool {
        is_package_file(self.path)
    }

    fn resolve(&self, level: u32, dotted: &str) -> Option<String> {
        self.layout.resolve(self.path, level, dotted)
    }

    fn wants_word(&self, _: &str) -> bool {
        false
    }

    fn wants_float(&self, _: f64) -> bool {
        false
    }

    fn wants_text(&self, _: &str) -> bool {
        false
    }
}
