//! The lines that differ between two versions of a file.

use std::ops::Range;
use std::sync::OnceLock;

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::{FxHashMap, FxHashSet};

use super::line::{Line, Weight, end_of_licence, squeezed};

/// How far to look for a significant neighbour.
const NEIGHBOURHOOD: usize = 50;
/// No licence notice ends later than this.
const LICENCE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Readability {
    #[default]
    Text,
    /// The new version is binary or a submodule, and known only by its id.
    Opaque,
    /// The new version may have lines, but it or the old one is too large, or the old one is binary.
    Uncompared,
    /// The repository lacks one of the versions.
    Missing,
}

#[derive(Clone, Debug)]
pub struct Hunk {
    /// The first line in each version, from 0.
    pub old_start: usize,
    pub new_start: usize,
    /// Places in the patch's lists.
    pub removed: Range<usize>,
    pub added: Range<usize>,
    /// Whether it only lays out the same characters in another way.
    pub is_layout: bool,
}

#[derive(Debug, Default)]
pub struct Patch {
    pub readability: Readability,
    pub hunks: Vec<Hunk>,
    pub removed: Vec<Line>,
    pub added: Vec<Line>,
    /// The added lines.
    pub text: String,
    /// How many significant lines it adds and removes.
    pub size: usize,
    /// Whether most lines that it adds were there before, in another layout.
    pub is_reformatting: bool,
    flat: OnceLock<Flat>,
}

/// The added lines as one text, which is the same wherever a formatter breaks them.
#[derive(Debug)]
pub struct Flat {
    pub bytes: Vec<u8>,
    /// Where each line starts, and at last where they end.
    pub starts: Vec<usize>,
}

impl Patch {
    pub fn unreadable(readability: Readability) -> Self {
        Self { readability, ..Self::default() }
    }

    /// Its lines are forgotten.
    pub fn emptied(&self) -> Self {
        Self {
            readability: self.readability,
            size: self.size,
            is_reformatting: self.is_reformatting,
            ..Self::default()
        }
    }

    pub fn between(old: &str, new: &str) -> Self {
        let (start, tail) = common_ends(old.as_bytes(), new.as_bytes());
        let (old, new) = (Middle::of(old, start..old.len() - tail), Middle::of(new, start..new.len() - tail));
        let mut input = InternedInput::default();
        input.reserve(old.len() as u32, new.len() as u32);
        input.update_before((0..old.len()).map(|index| old.line(index)));
        input.update_after((0..new.len()).map(|index| new.line(index)));
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_no_heuristic(&input);

        let skipped = memchr::memchr_iter(b'\n', &old.text.as_bytes()[..start]).count();
        let mut patch = Self::default();
        for hunk in diff.hunks() {
            let [before, after] = [hunk.before, hunk.after].map(|lines| lines.start as usize..lines.end as usize);
            let (old_text, new_text) = (old.slice(&before), new.slice(&after));
            patch.text.extend(new_text.split_terminator('\n').flat_map(|line| [line, "\n"]));
            patch.hunks.push(Hunk {
                old_start: skipped + before.start,
                new_start: skipped + after.start,
                is_layout: !before.is_empty() && !after.is_empty() && flat(old_text).eq(flat(new_text)),
                removed: old.append(before, &mut patch.removed),
                added: new.append(after, &mut patch.added),
            });
        }
        patch.mark_retouched();
        patch.size = patch.removed.iter().chain(&patch.added).filter(|line| line.is_significant()).count();
        let added = || patch.added.iter().filter(|line| line.is_significant());
        patch.is_reformatting = added().filter(|line| line.is_retouched).count() * 2 > added().count();
        patch
    }

    /// Only its added lines, each written as `respell` has it.
    pub fn respelled(&self, respell: impl Fn(&str) -> String) -> Self {
        let (mut patch, mut tags, mut buffer) = (Self::default(), FxHashMap::default(), Vec::new());
        for (text, line) in self.text.split_terminator('\n').map(respell).zip(&self.added) {
            let new = Line { key: Line::of(&text, &mut buffer).key, ..*line };
            tags.insert(line.tag(), new.tag());
            patch.added.push(new);
            patch.text.extend([&text, "\n"]);
        }
        for line in &mut patch.added {
            [line.before, line.after] = [line.before, line.after].map(|tag| tags.get(&tag).copied().unwrap_or(tag));
        }
        patch
    }

    fn mark_retouched(&mut self) {
        for hunk in self.hunks.iter().filter(|hunk| !hunk.removed.is_empty() && !hunk.added.is_empty()) {
            let (removed, added) = (&mut self.removed[hunk.removed.clone()], &mut self.added[hunk.added.clone()]);
            let [old, new] =
                [&*removed, &*added].map(|lines| lines.iter().map(|line| line.key).collect::<FxHashSet<u64>>());
            for (lines, other) in [(removed, new), (added, old)] {
                lines.iter_mut().for_each(|line| line.is_retouched = hunk.is_layout || other.contains(&line.key));
            }
        }
    }

    pub fn flat(&self) -> &Flat {
        self.flat.get_or_init(|| {
            let (mut bytes, mut starts) = (Vec::new(), vec![0]);
            for line in self.text.split_terminator('\n') {
                bytes.extend(flat(line));
                starts.push(bytes.len());
            }
            Flat { bytes, starts }
        })
    }

    /// The hunk that adds the line with this place in `added`.
    pub fn hunk_adding(&self, index: usize) -> &Hunk {
        &self.hunks[self.hunks.partition_point(|hunk| hunk.added.end <= index)]
    }

    /// Whether it adds the line that has this number in the new version.
    pub fn adds_line(&self, number: usize) -> bool {
        let next = self.hunks.partition_point(|hunk| hunk.new_start + hunk.added.len() <= number);
        self.hunks.get(next).is_some_and(|hunk| hunk.new_start <= number)
    }

    /// What becomes of the line that has this number in the old version: its new number, or its place in `removed`.
    pub fn follow(&self, number: usize) -> Result<usize, usize> {
        let last = self.hunks.partition_point(|hunk| hunk.old_start <= number).checked_sub(1);
        let Some(hunk) = last.map(|last| &self.hunks[last]) else { return Ok(number) };
        match (number - hunk.old_start).checked_sub(hunk.removed.len()) {
            Some(beyond) => Ok(hunk.new_start + hunk.added.len() + beyond),
            None => Err(hunk.removed.start + number - hunk.old_start),
        }
    }
}

fn flat(text: &str) -> impl Iterator<Item = u8> {
    squeezed(text).filter(|&byte| byte != b',')
}

/// How many bytes of whole lines the two share at their start, and at their end.
fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 64;
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
    let shared = blocks + old[blocks..].iter().zip(&new[blocks..]).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &old[..shared]).map_or(0, |at| at + 1);

    let (old, new) = (&old[start..], &new[start..]);
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
    let bytes = old.iter().rev().skip(blocks).zip(new.iter().rev().skip(blocks));
    let shared = blocks + bytes.take_while(|(a, b)| a == b).count();
    let starts_line = |text: &[u8]| text.len() == shared || text[text.len() - shared - 1] == b'\n';
    if starts_line(old) && starts_line(new) {
        return (start, shared);
    }
    (start, memchr::memchr(b'\n', &old[old.len() - shared..]).map_or(0, |at| shared - at - 1))
}

/// The lines of a file between the ends that it shares with another version.
struct Middle<'a> {
    text: &'a str,
    /// Where each line starts, and at last where they end.
    starts: Vec<usize>,
}

impl<'a> Middle<'a> {
    fn of(text: &'a str, bytes: Range<usize>) -> Self {
        let mut starts = vec![bytes.start];
        starts.extend(memchr::memchr_iter(b'\n', &text.as_bytes()[bytes.clone()]).map(|at| bytes.start + at + 1));
        if starts.last() != Some(&bytes.end) {
            starts.push(bytes.end);
        }
        Self { text, starts }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn slice(&self, lines: &Range<usize>) -> &'a str {
        &self.text[self.starts[lines.start]..self.starts[lines.end]]
    }

    fn line(&self, index: usize) -> &'a str {
        let line = self.slice(&(index..index + 1));
        line.strip_suffix('\n').unwrap_or(line)
    }

    /// Adds these lines to `all`, and says where.
    fn append(&self, lines: Range<usize>, all: &mut Vec<Line>) -> Range<usize> {
        let first = all.len();
        if lines.is_empty() {
            return first..first;
        }
        let (start, end) = (self.starts[lines.start], self.starts[lines.end]);
        let licence = if start < LICENCE_BYTES { end_of_licence(self.text) } else { 0 };
        let mut before = nearest(self.text[licence.min(start)..start].rsplit('\n'));
        let mut buffer = Vec::new();
        for index in lines {
            let mut line = Line { before, ..Line::of(self.line(index), &mut buffer) };
            if line.is_significant() && self.starts[index] < licence {
                line.weight = Weight::Trivial;
            }
            before = if line.is_significant() { line.tag() } else { before };
            all.push(line);
        }
        let mut after = nearest(self.text[licence.max(end)..].split('\n'));
        for line in all[first..].iter_mut().rev() {
            line.after = after;
            after = if line.is_significant() { line.tag() } else { after };
        }
        first..all.len()
    }
}

fn nearest<'a>(lines: impl Iterator<Item = &'a str>) -> u32 {
    let mut buffer = Vec::new();
    let mut lines = lines.take(NEIGHBOURHOOD).map(|line| Line::of(line, &mut buffer));
    lines.find(Line::is_significant).map_or(Line::EDGE, |line| line.tag())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_line_knows_its_significant_neighbours() {
        let patch = Patch::between("first\n}\n\nlast\n", "first\n}\nnew\n\nlast\n");
        let tag = |text| Line::of(text, &mut Vec::new()).tag();
        assert_eq!((patch.added[0].before, patch.added[0].after, patch.size), (tag("first"), tag("last"), 1));
    }

    #[test]
    fn breaking_a_call_over_lines_is_layout() {
        assert!(Patch::between("f(a, b)\n", "f(\n    a,\n    b,\n)\n").hunks[0].is_layout);
        assert!(!Patch::between("f(a, b)\n", "f(\n    a,\n    c,\n)\n").hunks[0].is_layout);
    }

    const TEXT: &str = "((a|b|é|\\}|x{70})?\n){0,12}a?";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn the_kept_and_the_added_lines_make_the_new_version(head in TEXT, a in TEXT, b in TEXT, tail in TEXT) {
            let (old, new) = (format!("{head}{a}{tail}"), format!("{head}{b}{tail}"));
            let patch = Patch::between(&old, &new);
            let mut made = vec![None; new.lines().count()];
            for (number, text) in old.lines().enumerate() {
                match patch.follow(number) {
                    Ok(number) => prop_assert!(!patch.adds_line(number) && made[number].replace(text).is_none()),
                    Err(index) => prop_assert_eq!(patch.removed[index].key, Line::of(text, &mut Vec::new()).key),
                }
            }
            for (index, text) in patch.text.lines().enumerate() {
                let hunk = patch.hunk_adding(index);
                let number = hunk.new_start + index - hunk.added.start;
                prop_assert!(patch.adds_line(number) && made[number].replace(text).is_none());
            }
            prop_assert_eq!(made, new.lines().map(Some).collect::<Vec<_>>());
        }
    }
}
