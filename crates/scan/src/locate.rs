//! Turns one file's hits into findings: merges the targets, and adds lines, snippets and fingerprints.

use std::sync::Arc;

use rocready_core::{Lines, Span, Verdict};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::hit::Hit;
use crate::ignores::Ignores;
use crate::{Finding, Identity, Options, Snippet};

const SNIPPET_LINES: u32 = 3;
/// How much of a line is kept on each side of the place at fault, in bytes.
const SNIPPET_MARGIN: usize = 120;

pub fn findings(
    path: &str,
    text: &str,
    hits_by_target: Vec<Vec<Hit>>,
    options: &Options,
    is_cpp: bool,
) -> Vec<Finding> {
    let path: Arc<str> = path.into();
    let lines = Lines::new(text);
    let ignores = if options.honour_ignore_comments { Ignores::find(text, &lines) } else { Ignores::default() };
    let locate = |(hit, verdicts): (Hit, Box<[Option<Verdict>]>)| {
        let (start, end_line) = (lines.position(hit.span.start), lines.end_line(hit.span));
        let is_fault = hit.verdict != Verdict::Works;
        let set_aside = options.ignored_rules.iter().any(|rule| rule.id == hit.rule.id)
            || ignores.cover(hit.rule.id, start.line, end_line);
        let snippet = is_fault.then(|| snippet(text, &lines, hit.span));
        let identity = snippet.as_ref().map(|shown| Identity::of(&hit, &shown.text, text, &lines, is_cpp));
        Finding {
            fingerprint: fingerprint(&hit, &path, text),
            identity: identity.unwrap_or_default(),
            snippet,
            ignored: is_fault && set_aside,
            diff: hit.fix.as_ref().map(|fix| fix.preview(text, &lines)),
            fix: hit.fix,
            rule: hit.rule,
            subject: hit.subject,
            verdict: hit.verdict,
            verdicts,
            reach: hit.reach,
            confidence: hit.confidence,
            path: path.clone(),
            span: hit.span,
            line: start.line,
            column: start.column,
            end_line,
            cell: None,
            feature: None,
            message: hit.message,
            advice: hit.advice,
            chain: hit.chain,
            new: None,
            model_advice: None,
        }
    };
    merge_targets(hits_by_target).into_iter().map(locate).collect()
}

/// One hit for each place and cause, the gravest, with its verdict on each target.
fn merge_targets(hits_by_target: Vec<Vec<Hit>>) -> Vec<(Hit, Box<[Option<Verdict>]>)> {
    let targets = hits_by_target.len();
    let numbered = hits_by_target.into_iter().enumerate();
    let mut hits: Vec<(usize, Hit)> =
        numbered.flat_map(|(target, hits)| hits.into_iter().map(move |hit| (target, hit))).collect();
    fn place(hit: &Hit) -> (Span, &str, &str) {
        (hit.span, hit.rule.id, &hit.subject)
    }
    let gravity = |hit: &Hit| (hit.verdict, hit.reach, hit.confidence);
    hits.sort_by(|(_, a), (_, b)| place(a).cmp(&place(b)).then(gravity(b).cmp(&gravity(a))));

    let mut merged: Vec<(Hit, Box<[Option<Verdict>]>)> = Vec::new();
    for (target, hit) in hits {
        let verdict = Some(hit.verdict);
        if merged.last().is_none_or(|(last, _)| place(last) != place(&hit)) {
            merged.push((hit, vec![None; targets].into()));
        }
        if let Some((_, verdicts)) = merged.last_mut() {
            verdicts[target] = verdicts[target].max(verdict);
        }
    }
    merged
}

/// Hashes the cause, the file and the code at fault without its blanks, so that moving or indenting it changes nothing.
fn fingerprint(hit: &Hit, path: &str, text: &str) -> u64 {
    const MOST_BYTES: usize = 256;
    let mut code = Vec::with_capacity(MOST_BYTES);
    code.extend(hit.span.text(text).bytes().filter(|byte| !byte.is_ascii_whitespace()).take(MOST_BYTES));
    let parts = [hit.rule.id.as_bytes(), hit.subject.as_bytes(), path.as_bytes(), &code];
    parts.iter().fold(0, |hash, part| xxh3_64_with_seed(part, hash))
}

fn snippet(text: &str, lines: &Lines, span: Span) -> Snippet {
    let at = text.floor_char_boundary(span.start as usize);
    let first_line = lines.line_of(at as u32);
    let last_line = lines.end_line(span).clamp(first_line, first_line + SNIPPET_LINES - 1);
    let start = text.ceil_char_boundary((lines.span(first_line).start as usize).max(at.saturating_sub(SNIPPET_MARGIN)));
    let longest = at + SNIPPET_MARGIN * (last_line - first_line + 2) as usize;
    let end = text.floor_char_boundary((lines.span(last_line).end as usize).min(longest)).max(at);
    let marked_end = text.floor_char_boundary(span.end as usize).clamp(at, end);
    Snippet { text: text[start..end].into(), marked: (at - start) as u32..(marked_end - start) as u32 }
}
