//! All the tests of one state of a project, and the ones that a name or a place stands for.

use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use globset::Glob;
use rocready_core::{Span, path};
use rocready_syntax::suite::{Block, Selector, is_name_byte};
use rustc_hash::FxHashMap;

use crate::sources::clues::mentions;
use crate::sources::file::{File, Role, Test};

/// How many helpers, fixtures and classes are followed from one name to the tests that use it.
const MAX_FOLLOWED: usize = 64;
/// How far above a name the start of its statement is looked for.
const MAX_STATEMENT_LINES: usize = 2000;

pub struct Catalogue<'a> {
    /// Sorted by path.
    files: &'a [Arc<File>],
    by_name: OnceLock<FxHashMap<&'a str, Vec<Test<'a>>>>,
    by_class: OnceLock<FxHashMap<&'a str, Vec<Test<'a>>>>,
    /// By each name in their paths, less `.py`.
    by_path_part: OnceLock<FxHashMap<&'a str, Vec<&'a File>>>,
    by_keyword: FxHashMap<&'a str, Vec<Test<'a>>>,
}

/// The tests that a selector names.
#[derive(Default)]
pub struct Selection<'a> {
    pub tests: Vec<Test<'a>>,
    /// Whether it names only some of their cases.
    pub is_partial: bool,
}

impl<'a> Catalogue<'a> {
    pub fn new(files: &'a [Arc<File>]) -> Self {
        let (by_name, by_class, by_path_part, by_keyword) = Default::default();
        Self { files, by_name, by_class, by_path_part, by_keyword }
    }

    /// Finds the tests with each keyword, or each word of a pattern, in one pass. [`Catalogue::select`] then needs no
    /// pass for each selector.
    pub fn prepare_for(&mut self, selectors: impl Iterator<Item = &'a Selector>) {
        let mut keywords: Vec<&str> = Vec::new();
        for selector in selectors {
            match selector {
                Selector::Keyword(word) => keywords.push(word),
                Selector::Name(name) => keywords.extend(words_of_pattern(name)),
            }
        }
        keywords.sort_unstable();
        keywords.dedup();
        let Some(Ok(matcher)) = (!keywords.is_empty()).then(|| AhoCorasick::new(&keywords)) else { return };
        let mut tests = vec![Vec::new(); keywords.len()];
        for test in self.tests() {
            let found = keyword_fields(&test).into_iter().flat_map(|field| matcher.find_overlapping_iter(field));
            found.for_each(|found| tests[found.pattern().as_usize()].push(test));
        }
        self.by_keyword = keywords.into_iter().zip(tests).collect();
    }

    pub fn file(&self, path: &str) -> Option<&'a Arc<File>> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn tests(&self) -> impl Iterator<Item = Test<'a>> + use<'a> {
        self.files.iter().flat_map(|file| file.tests())
    }

    pub fn named(&self, name: &str) -> &[Test<'a>] {
        self.by_name.get_or_init(|| self.tests_by(Test::name)).get(name).map_or(&[], Vec::as_slice)
    }

    fn tests_by(&self, key: fn(&Test<'a>) -> &'a str) -> FxHashMap<&'a str, Vec<Test<'a>>> {
        let mut index: FxHashMap<&str, Vec<Test>> = FxHashMap::default();
        self.tests().for_each(|test| index.entry(key(&test)).or_default().push(test));
        index
    }

    fn with_keyword(&self, word: &str) -> Vec<Test<'a>> {
        let has_it = |test: &Test| keyword_fields(test).iter().any(|field| field.contains(word));
        self.by_keyword.get(word).cloned().unwrap_or_else(|| self.tests().filter(has_it).collect())
    }

    /// The files whose paths hold the rarest of the names in `place`.
    fn files_near(&self, place: &str) -> &[&'a File] {
        let index = || {
            let mut index: FxHashMap<&str, Vec<&File>> = FxHashMap::default();
            for file in self.files {
                for part in path_parts(&file.path) {
                    let files = index.entry(part).or_default();
                    if files.last().is_none_or(|last| !std::ptr::eq(*last, &**file)) {
                        files.push(file);
                    }
                }
            }
            index
        };
        let index = self.by_path_part.get_or_init(index);
        let candidates = path_parts(place).map(|part| index.get(part).map_or(&[][..], Vec::as_slice));
        candidates.min_by_key(|files| files.len()).unwrap_or_default()
    }

    /// The test, or the file without tests of its own, that has this id.
    pub fn find(&self, id: &str) -> Option<Test<'a>> {
        let Some((path, rest)) = id.split_once("::") else {
            return self.file(id).map(|file| Test { file, block: None });
        };
        let file = self.file(path)?;
        file.block_named(rest).map(|block| Test { file, block: Some(block) })
    }

    /// The tests that a runner reports under `name`, to which it may have added a device, a type or parameters.
    pub fn generating(&self, class: &str, name: &str) -> Selection<'a> {
        let stems = name.rmatch_indices(['_', '[', '/']).map(|(at, _)| &name[..at]);
        let without_numbers = name.trim_end_matches(|c: char| c.is_ascii_digit());
        for stem in [name, without_numbers].into_iter().chain(stems) {
            let of_class: Vec<Test> = self
                .named(stem)
                .iter()
                .filter(|test| class.is_empty() || !test.class().is_empty() && class.starts_with(test.class()))
                .copied()
                .collect();
            let longest = of_class.iter().map(|test| test.class().len()).max().filter(|_| !class.is_empty());
            let tests: Vec<Test> = of_class
                .into_iter()
                .filter(|test| longest.is_none_or(|longest| test.class().len() == longest))
                .collect();
            if !tests.is_empty() {
                return Selection { tests, is_partial: !matches!(&name[stem.len()..], "" | "_cuda" | "_gpu") };
            }
        }
        Selection::default()
    }

    /// `from` is the file that the selector is written in.
    pub fn select(&self, selector: &Selector, from: &str) -> Selection<'a> {
        let whole = |tests: Vec<Test<'a>>| Selection { tests, is_partial: false };
        let text = match selector {
            Selector::Keyword(word) => {
                let dotted = word.rsplit_once('.').map(|(class, name)| self.generating(class, name));
                return dotted
                    .filter(|found| !found.tests.is_empty())
                    .unwrap_or_else(|| whole(self.with_keyword(word)));
            }
            Selector::Name(text) => text,
        };
        let (place, inner) = text.split_once("::").unwrap_or((text, ""));
        let files = self.files_at(place, from);
        if !files.is_empty() {
            let (inner, parameters) = inner.split_once('[').map_or((inner, false), |(inner, _)| (inner, true));
            let mut tests: Vec<Test> = match inner {
                "" => files.iter().flat_map(|file| file.tests()).collect(),
                _ => files.iter().flat_map(|file| file.tests_called(inner)).collect(),
            };
            match files[..] {
                // It imports or generates its tests.
                [file] if tests.is_empty() && inner.is_empty() => tests.push(Test { file, block: None }),
                [file] if tests.is_empty() => {
                    let (class, name) = inner.rsplit_once("::").unwrap_or(("", inner));
                    let found = self.generating(class, name);
                    return Selection {
                        tests: found.tests.into_iter().filter(|test| std::ptr::eq(test.file, file)).collect(),
                        ..found
                    };
                }
                _ => {}
            }
            return Selection { tests, is_partial: parameters };
        }
        if text.contains('*') {
            let text = text.rsplit_once('/').filter(|(_, rest)| rest.contains('.')).map_or(&**text, |(_, rest)| rest);
            let pattern = Glob::new(text);
            let Ok(pattern) = pattern.map(|pattern| pattern.compile_matcher()) else { return Selection::default() };
            let fits = |test: &Test| {
                pattern.is_match(format!("{}.{}", test.class(), test.name())) || pattern.is_match(test.name())
            };
            let candidates = words_of_pattern(text).filter_map(|word| self.by_keyword.get(word));
            return whole(match candidates.min_by_key(|tests| tests.len()) {
                Some(tests) => tests.iter().copied().filter(fits).collect(),
                None => self.tests().filter(fits).collect(),
            });
        }
        if text.contains('/') || place.ends_with(".py") {
            return Selection::default();
        }
        let (class, name) = text.rsplit_once("::").or(text.rsplit_once('.')).unwrap_or(("", text));
        let mut found = self.generating(class.rsplit('.').next().unwrap_or(class), name);
        if found.tests.iter().any(|test| test.file.path == from) {
            found.tests.retain(|test| test.file.path == from);
        } else if found.tests.is_empty() {
            found.tests =
                self.by_class.get_or_init(|| self.tests_by(Test::class)).get(name).cloned().unwrap_or_default();
        }
        found
    }

    /// The file, or those of the folder, that a path names from a working directory that is not known.
    pub fn files_at(&self, place: &str, from: &str) -> Vec<&'a File> {
        if let Some((package, target)) =
            place.split_once("//").map(|(_, label)| label.split_once(':').unwrap_or((label, "")))
        {
            // Bazel makes a target for each device from one file.
            let stems = std::iter::once(target).chain(target.rmatch_indices('_').map(|(at, _)| &target[..at]));
            let mut found =
                stems.map(|stem| self.files_at(format!("{package}/{stem}").trim_end_matches(['.', '/']), ""));
            return found.find(|files| !files.is_empty()).unwrap_or_default();
        }
        let place = place.trim_start_matches(['.', '/']).trim_end_matches('/');
        let files = || {
            self.files.iter().map(|file| &**file).filter(|file| matches!(file.role, Role::TestCode | Role::NativeTest))
        };
        if place.contains('*') {
            let Ok(pattern) = Glob::new(&format!("**/{place}")).map(|glob| glob.compile_matcher()) else {
                return Vec::new();
            };
            return files()
                .filter(|file| place.contains(['/', '.']) && !place.ends_with(".*") && pattern.is_match(&file.path))
                .collect();
        }
        // Where in a path the place ends, if it is there.
        let end_in = |path: &str| {
            let is_whole = |&at: &usize| {
                let rest = &path[at + place.len()..];
                (at == 0 || path[..at].ends_with('/'))
                    && (rest.is_empty() || rest.starts_with('/') || rest.eq_ignore_ascii_case(".py"))
            };
            path.match_indices(place).map(|found| found.0).find(is_whole).map(|at| at + place.len())
        };
        let matching: Vec<(&File, &str)> = (self.files_near(place).iter())
            .filter_map(|&file| Some((file, &file.path[..end_in(&file.path).filter(|_| !place.is_empty())?])))
            .collect();
        let distance = |found: &&str| (!path::is_under(found, path::parent(from)), found.matches('/').count());
        let nearest = matching.iter().map(|found| found.1).min_by_key(distance);
        matching.into_iter().filter(|found| Some(found.1) == nearest).map(|found| found.0).collect()
    }

    /// The tests of the class around an offset, and of its subclasses in the same file.
    pub fn of_class(&self, file: &'a File, offset: u32) -> Vec<Test<'a>> {
        let mut classes: Vec<&Block> = file.block_at(offset).into_iter().collect();
        for index in 0..MAX_FOLLOWED {
            let Some(base) = classes.get(index).map(|class| class.name.text(file.text())) else { break };
            let derives = |class: &&Block| {
                let header = Span { start: class.name.end, end: class.span.end }.text(file.text());
                class.is_class && mentions(header.split(':').next().unwrap_or(""), base).next().is_some()
            };
            let new: Vec<&Block> =
                file.outline.blocks.iter().filter(derives).filter(|class| !classes.contains(class)).collect();
            classes.extend(new);
        }
        let tests: Vec<Test> = classes.iter().flat_map(|class| file.tests_within(class.span)).collect();
        // It inherits all that it runs.
        let inherits_tests = |class: &&Block| {
            let header = Span { start: class.name.start, end: class.span.end }.text(file.text());
            let header = header.split(':').next().unwrap_or("");
            header.contains('(') && header.to_ascii_lowercase().contains("test")
        };
        if tests.is_empty() && classes.iter().any(inherits_tests) {
            classes.first().map(|class| Test { file, block: Some(class) }).into_iter().collect()
        } else {
            tests
        }
    }

    /// The tests that use what `file` defines under `name`, themselves or through other helpers.
    pub fn users(&self, file: &'a File, name: &'a str) -> Vec<Test<'a>> {
        let (mut tests, names) = users_in(file, vec![name]);
        if file.is_shared() {
            let is_conftest = path::file_name(&file.path) == "conftest.py";
            let (stem, extension) = path::stem_and_extension(&file.path);
            let sees_it = |other: &&Arc<File>| match (is_conftest, extension) {
                _ if other.test_count() == 0 || other.path == file.path || other.role != file.role => false,
                (true, _) => path::is_under(&other.path, path::parent(&file.path)),
                (false, _) => stem == "__init__" || mentions(other.text(), stem).next().is_some(),
            };
            tests.extend(self.files.iter().filter(sees_it).flat_map(|other| users_in(other, names.clone()).0));
        }
        tests
    }

    /// The tests that a whole file stands for. Those of a `conftest.py` are all below it.
    pub fn of_file(&self, file: &'a File) -> Vec<Test<'a>> {
        if file.stands_for_its_folder() {
            return self.tests().filter(|test| path::is_under(&test.file.path, path::parent(&file.path))).collect();
        }
        let tests: Vec<Test> = file.tests().collect();
        if tests.is_empty() { vec![Test { file, block: None }] } else { tests }
    }

    /// Whether any test code has this word in it.
    pub fn speaks_of(&self, word: &str) -> bool {
        self.files.iter().any(|file| file.role == Role::TestCode && file.text().contains(word))
    }
}

/// What pytest's `-k` looks in.
fn keyword_fields<'a>(test: &Test<'a>) -> [&'a str; 3] {
    [test.name(), test.class(), path::file_name(&test.file.path)]
}

/// Words that every name which fits a pattern holds. None where the text is no pattern, or one with choices.
fn words_of_pattern(text: &str) -> impl Iterator<Item = &str> {
    let is_simple = text.contains('*') && !text.contains(['[', '{', '\\']);
    text.split(|c: char| c != '_' && !c.is_alphanumeric()).filter(move |word| is_simple && !word.is_empty())
}

fn path_parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').map(|mut part| {
        while let Some((stem, _)) = part.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("py"))
        {
            part = stem;
        }
        part
    })
}

/// The tests of one file that use any of `names`, and those names with the helpers that use them.
fn users_in<'a>(file: &'a File, mut names: Vec<&'a str>) -> (Vec<Test<'a>>, Vec<&'a str>) {
    let mut tests: Vec<Test> = Vec::new();
    for index in 0..MAX_FOLLOWED {
        let Some(&name) = names.get(index) else { break };
        let is_code =
            |at: &u32| !file.text()[..*at as usize].rsplit('\n').next().unwrap_or("").trim_start().starts_with('#');
        for at in mentions(file.text(), name).filter(is_code) {
            let block = file.block_at(at);
            if let Some(variable) = assigned_from(file, at, block) {
                names.extend((!names.contains(&variable)).then_some(variable));
                continue;
            }
            let Some(block) = block else { continue };
            let (own_name, inside) = (block.name.text(file.text()), file.tests_within(block.span).collect::<Vec<_>>());
            let is_defined_here = block.is_class && file.text()[at as usize + name.len()..].starts_with(" =");
            match block.class.map(|class| &file.outline.blocks[class as usize]) {
                _ if is_defined_here => {}
                _ if !inside.is_empty() => tests.extend(inside),
                Some(class) if own_name.to_ascii_lowercase().starts_with("setup") => {
                    tests.extend(file.tests_within(class.span))
                }
                _ if !names.contains(&own_name) && !own_name.starts_with("__") => names.push(own_name),
                _ => {}
            }
        }
    }
    (tests, names)
}

/// The variable of the module or of a class that the statement around `at` stores into. One of a class that the class never
/// mentions again is for a base class or a runner, and stands for all its tests.
fn assigned_from<'a>(file: &'a File, at: u32, around: Option<&Block>) -> Option<&'a str> {
    let text = file.text();
    let (body, indent) = match around {
        None => (text, 0),
        Some(class) if class.is_class && at > class.name.end => {
            let body = Span { start: class.name.end, end: class.span.end }.text(text);
            let first = body.split_once(":\n")?.1.lines().find(|line| !line.trim().is_empty())?;
            (body, first.len() - first.trim_start().len())
        }
        Some(_) => return None,
    };
    let line_end = text[at as usize..].find('\n').map_or(text.len(), |end| at as usize + end);
    let starts_statement = |line: &&str| {
        let code = line.trim_start();
        line.len() - code.len() <= indent && code.starts_with(|c: char| !")]}#".contains(c))
    };
    let statement = text[..line_end].lines().rev().take(MAX_STATEMENT_LINES).find(starts_statement)?.trim_start();
    let (variable, rest) = statement.split_at(statement.bytes().take_while(|&byte| is_name_byte(byte)).count());
    let is_assignment = rest.trim_start_matches([' ', '+', '|']).starts_with('=') && !variable.is_empty();
    (is_assignment && (around.is_none() || mentions(body, variable).nth(1).is_some())).then_some(variable)
}
