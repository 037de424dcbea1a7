//! The comments at the end of a variant that say what it was made from.
//!
//! Without them, a line that only the original has could be new there, or could have been taken out of the variant on purpose.

use rocready_core::Span;
use rocready_core::diff::replacements;
use rocready_syntax::Language;
use rustc_hash::FxHashSet;

use super::statements::{Changes, Statement, Sum, sums};

const TITLE: (&str, &str) = ("# `rocready fix` finds later changes to ", " by these checksums of its lines.");
const SUMS: &str = "# sums:";
const SUMS_PER_LINE: usize = 10;
const UNMERGED: &str = "# Not merged by `rocready fix`: ";

/// The statements at the time of the last `fix`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub original: Vec<Sum>,
    /// The variant as `fix` made it, before any edit of the user's.
    pub written: Vec<Sum>,
}

impl Record {
    pub fn read(variant: &str) -> Option<Self> {
        original_name(variant)?;
        let mut record = Self::default();
        for word in variant.lines().filter_map(|line| line.strip_prefix(SUMS)).flat_map(str::split_whitespace) {
            let sum = Sum(u32::from_str_radix(word.trim_start_matches(['-', '+']), 16).ok()?);
            record.original.extend((!word.starts_with('+')).then_some(sum));
            record.written.extend((!word.starts_with('-')).then_some(sum));
        }
        Some(record)
    }

    /// As in a diff, `-` marks a statement that only the original has, and `+` one that only the variant has.
    pub fn write(&self, original_name: &str) -> String {
        let (mut words, mut done) = (Vec::<String>::new(), 0);
        let mut add = |mark: &str, sums: &[Sum]| words.extend(sums.iter().map(|sum| format!("{mark}{:08x}", sum.0)));
        for replaced in replacements(&self.original, &self.written) {
            add("", &self.original[done..replaced.old.start]);
            done = replaced.old.end;
            add("-", &self.original[replaced.old]);
            add("+", &self.written[replaced.new]);
        }
        add("", &self.original[done..]);
        let lines: String = words.chunks(SUMS_PER_LINE).map(|words| format!("{SUMS} {}\n", words.join(" "))).collect();
        format!("{}{original_name}{}\n{lines}", TITLE.0, TITLE.1)
    }

    /// The best guess for a variant that has no record. What it lacks is new, unless it is `doubtful` or the variant has
    /// something else in its place: the user may have done that, so a merge must not undo it.
    pub fn infer(
        [original, fresh, variant]: [&[Statement]; 3],
        language: Language,
        is_doubtful: impl Fn(&Statement) -> bool,
    ) -> Self {
        let (in_original, in_fresh) = (FxHashSet::from_iter(sums(original)), FxHashSet::from_iter(sums(fresh)));
        let changes = Changes::between(&sums(variant), &sums(fresh), language);
        let replaced: FxHashSet<usize> =
            changes.rewrites.iter().flat_map(|it| it.pairs()).map(|(_, new)| new).collect();
        let (mut written, mut lacking) = (Vec::new(), FxHashSet::default());
        for (at, statement) in fresh.iter().enumerate() {
            // Another `--rocm` or `--target` gives other pins.
            let is_repinned =
                || replaced.contains(&at) && !in_original.contains(&statement.sum) && !is_doubtful(statement);
            if changes.same[at].is_some() || is_repinned() {
                written.push(statement.sum);
            } else {
                lacking.insert(statement.sum);
                written.extend((replaced.contains(&at) || is_doubtful(statement)).then(|| statement.sum.altered()));
            }
        }
        let lacks_translation = !lacking.is_subset(&in_original);
        let is_known = |sum: &Sum| if in_fresh.contains(sum) { !lacking.contains(sum) } else { !lacks_translation };
        Self { original: sums(original).into_iter().filter(is_known).collect(), written }
    }

    /// What was written, with the original's new statements in their places. They then count as merged by the user.
    pub fn written_with(&self, original: &[Sum], changes: &Changes) -> Vec<Sum> {
        let replaced = replacements(&self.original, &self.written);
        let place_after = |old: usize| match replaced[..replaced.partition_point(|it| it.old.start <= old)].last() {
            Some(run) => run.new.end + (old + 1).saturating_sub(run.old.end),
            None => old + 1,
        };
        let (mut written, mut done) = (Vec::new(), 0);
        for (&sum, same) in original.iter().zip(&changes.same) {
            match *same {
                Some(old) => {
                    let end = place_after(old).max(done);
                    written.extend_from_slice(&self.written[done..end]);
                    done = end;
                }
                None => written.push(sum),
            }
        }
        written.extend_from_slice(&self.written[done..]);
        written
    }

    /// The statements of the original that `fix` rewrote or left out.
    pub fn translated(&self) -> Vec<Sum> {
        without(&self.original, &self.written)
    }

    /// The statements that `fix` wrote for them.
    pub fn translations(&self) -> Vec<Sum> {
        without(&self.written, &self.original)
    }
}

fn without(all: &[Sum], others: &[Sum]) -> Vec<Sum> {
    let others: FxHashSet<&Sum> = others.iter().collect();
    all.iter().filter(|sum| !others.contains(sum)).copied().collect()
}

pub fn original_name(variant: &str) -> Option<&str> {
    variant.lines().rev().find_map(|line| line.strip_prefix(TITLE.0)?.strip_suffix(TITLE.1))
}

/// The lines of the record, each with its line break.
pub fn lines(variant: &str) -> impl Iterator<Item = Span> {
    let lines = variant.split_inclusive('\n').filter(|line| line.starts_with(TITLE.0) || line.starts_with(SUMS));
    lines.map(|line| Span::of_slice(variant, line))
}

/// Comments that hold a statement for the user to merge.
pub fn note_unmerged(statement: &str) -> String {
    statement.lines().map(|line| format!("{UNMERGED}{}\n", as_noted(line))).collect()
}

/// The lines that such comments hold.
pub fn unmerged(variant: &str) -> impl Iterator<Item = &str> {
    variant.lines().filter_map(|line| line.strip_prefix(UNMERGED))
}

/// A comment that ends in a backslash might take the next line with it.
pub fn as_noted(line: &str) -> &str {
    line.trim_start().trim_end_matches(|c: char| c == '\\' || c.is_whitespace())
}
