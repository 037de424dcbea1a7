//! Stretches of lines that two patches share.

use rustc_hash::FxHashMap;

use super::significant;
use crate::content::{Flat, Line, Patch};

/// With how many of our copies each line of theirs is tried.
const MOST_COPIES: usize = 64;
/// How many characters two lines that are broken differently must start with, and share in all.
const OPENING: usize = 4;
const SHORTEST_REFLOW: usize = 12;

#[derive(Debug, PartialEq)]
pub struct Run {
    /// The places of our line and of theirs.
    pub pairs: Vec<(usize, usize)>,
    /// At how many of its two ends the neighbours are the same, and at how many of those it is no edge of the file.
    pub anchors: usize,
    pub inner_anchors: usize,
    /// Whether most of their lines were there before, in another layout.
    pub is_retouched: bool,
}

impl Run {
    fn of(pairs: Vec<(usize, usize)>, ours: &[Line], theirs: &[Line]) -> Self {
        let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
        let ends = [(ours[first.0].before, theirs[first.1].before), (ours[last.0].after, theirs[last.1].after)];
        let same = ends.iter().filter(|(ours, theirs)| ours == theirs);
        let is_retouched = pairs.iter().filter(|pair| theirs[pair.1].is_retouched).count() * 2 > pairs.len();
        Self {
            is_retouched,
            anchors: same.clone().count(),
            inner_anchors: same.filter(|end| end.0 != Line::EDGE).count(),
            pairs,
        }
    }
}

/// Our lines, ready to be looked for in many patches.
pub struct Needles<'a> {
    lines: &'a [Line],
    /// Each significant line's place, and that of the one before it if they are neighbours in the file.
    by_key: FxHashMap<u64, Vec<(usize, Option<usize>)>>,
}

impl<'a> Needles<'a> {
    pub fn of(lines: &'a [Line]) -> Self {
        let mut by_key: FxHashMap<u64, Vec<_>> = FxHashMap::default();
        let mut previous: Option<usize> = None;
        for (at, line) in significant(lines) {
            let neighbour =
                previous.filter(|&before| lines[before].tag() == line.before && lines[before].after == line.tag());
            by_key.entry(line.key).or_default().push((at, neighbour));
            previous = Some(at);
        }
        Self { lines, by_key }
    }

    /// The longest stretches of significant lines that `theirs` has too, among those of its places that count.
    pub fn runs(&self, theirs: &[Line], counts: impl Fn(usize) -> bool) -> Vec<Run> {
        let mut runs: Vec<Vec<(usize, usize)>> = Vec::new();
        // The runs that their last line is part of, by our line.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, line) in significant(theirs) {
            let Some(copies) = self.by_key.get(&line.key).filter(|_| counts(at)) else {
                open.clear();
                continue;
            };
            // Among very many copies, the search goes on from where it is.
            let start = if copies.len() > MOST_COPIES { self.resume(copies, line, &open) } else { 0 };
            let mut reached = Vec::new();
            for &(ours, neighbour) in copies[start..].iter().take(MOST_COPIES) {
                let follows =
                    |(last, _): &&(usize, usize)| Some(*last) == neighbour && self.lines[ours].before == line.before;
                let run = open.iter().find(follows).map_or(runs.len(), |(_, run)| *run);
                runs.resize_with(runs.len().max(run + 1), Vec::new);
                runs[run].push((ours, at));
                reached.push((ours, run));
            }
            open = reached;
        }
        runs.into_iter().map(|pairs| Run::of(pairs, self.lines, theirs)).collect()
    }

    fn resume(&self, copies: &[(usize, Option<usize>)], line: &Line, open: &[(usize, usize)]) -> usize {
        match open.first() {
            Some((last, _)) => copies.partition_point(|(ours, _)| ours <= last),
            None => copies.iter().position(|(ours, _)| self.lines[*ours].shares_a_neighbour(line)).unwrap_or(0),
        }
    }
}

/// Lines of ours that a formatter may have broken differently, by how they start.
pub struct Openings<'a> {
    patch: &'a Patch,
    by_opening: FxHashMap<&'a [u8], Vec<usize>>,
}

fn opening(flat: &Flat, line: usize) -> Option<&[u8]> {
    flat.bytes.get(flat.starts[line]..flat.starts[line] + OPENING)
}

impl<'a> Openings<'a> {
    pub fn of(patch: &'a Patch, lines: impl Iterator<Item = usize>) -> Self {
        let mut by_opening: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
        for (line, opening) in lines.filter_map(|line| Some((line, opening(patch.flat(), line)?))) {
            by_opening.entry(opening).or_default().push(line);
        }
        Self { patch, by_opening }
    }

    pub fn is_empty(&self) -> bool {
        self.by_opening.is_empty()
    }

    /// The statements that `theirs` adds with the same characters and other line breaks.
    pub fn runs(&self, theirs: &Patch) -> Vec<Run> {
        let mut runs = Vec::new();
        for (at, line) in significant(&theirs.added) {
            let candidates = opening(theirs.flat(), at).and_then(|opening| self.by_opening.get(opening));
            for &ours in candidates.into_iter().flatten().take(MOST_COPIES * 4) {
                let is_broken_elsewhere = self.patch.added[ours].key != line.key;
                let ends =
                    is_broken_elsewhere.then(|| common_end(self.patch.flat(), ours, theirs.flat(), at)).flatten();
                let Some((our_end, their_end)) = ends else { continue };
                let lines = (ours..our_end).filter(|&line| self.patch.added[line].is_significant());
                let mut pairs: Vec<_> = lines.map(|line| (line, at)).collect();
                pairs.push((our_end - 1, their_end - 1));
                runs.push(Run::of(pairs, &self.patch.added, &theirs.added));
            }
        }
        runs
    }
}

/// The first lines at which both texts break again, if they are the same up to there.
fn common_end(ours: &Flat, our_line: usize, theirs: &Flat, their_line: usize) -> Option<(usize, usize)> {
    let (our_start, their_start) = (ours.starts[our_line], theirs.starts[their_line]);
    let (mut our_end, mut their_end) = (our_line + 1, their_line + 1);
    loop {
        let our_text = &ours.bytes[our_start..*ours.starts.get(our_end)?];
        let their_text = &theirs.bytes[their_start..*theirs.starts.get(their_end)?];
        if our_text == their_text {
            return (our_text.len() >= SHORTEST_REFLOW).then_some((our_end, their_end));
        } else if their_text.starts_with(our_text) {
            our_end += 1;
        } else if our_text.starts_with(their_text) {
            their_end += 1;
        } else {
            return None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_anchored_by_the_lines_around_it() {
        let ours = Patch::between("one\ntwo\nthree\n", "one\nif hip:\nskip()\ntwo\nthree\n");
        let anchors = |new| {
            let runs = Needles::of(&ours.added).runs(&Patch::between("one\ntwo\nthree\n", new).added, |_| true);
            runs.iter().map(|run| (run.pairs.len(), run.anchors)).collect::<Vec<_>>()
        };
        assert_eq!(anchors("one\nif hip:\n}\nskip()\ntwo\nthree\n"), [(2, 2)]);
        assert_eq!(anchors("one\ntwo\nif hip:\nskip()\nthree\n"), [(2, 0)]);
        assert_eq!(anchors("one\nif hip:\nlog()\nskip()\ntwo\nthree\n"), [(1, 1), (1, 1)]);
    }

    #[test]
    fn a_statement_is_found_across_line_breaks_and_only_whole() {
        let ours = Patch::between("", "launch(grid, block, 'a')\n");
        let found = |text| Openings::of(&ours, 0..1).runs(&Patch::between("", text)).len();
        assert_eq!(found("launch(\n    grid,\n    block,\n    \"a\",\n)\n"), 1);
        assert_eq!(found("launch(grid,\n    block, 'a').wait()\n"), 0);
    }
}
