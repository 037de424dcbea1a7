//! pip's requirements files.

use super::writer::Writer;
use super::{Kind, Link, Requirement, Word, continued_lines, offset_in};

/// Reads lines that start at the offset `base` of their file.
pub(super) fn read(out: &mut Writer, text: &str, base: usize) {
    for (start, line) in continued_lines(text) {
        // A comment ends with its line, even after a backslash.
        let mut code = String::with_capacity(line.len());
        let mut code_start = start;
        for physical in line.split_inclusive('\n') {
            let kept = without_comment(physical);
            code.push_str(&kept.replace("\\\n", "  "));
            if kept.len() < physical.len() {
                read_line(out, &std::mem::take(&mut code), base + code_start);
                code_start = offset_in(text, physical) + physical.len();
            }
        }
        read_line(out, code.trim_end_matches('\\'), base + code_start);
    }
}

pub(super) fn without_comment(line: &str) -> &str {
    let starts_word = |at: &usize| *at == 0 || line.as_bytes()[at - 1].is_ascii_whitespace();
    &line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())]
}

fn read_line(out: &mut Writer, line: &str, base: usize) {
    let first_option = line.split_whitespace().find(|word| word.starts_with('-'));
    let (written, options) = line.split_at(first_option.map_or(line.len(), |option| offset_in(line, option)));
    if !written.trim().is_empty() {
        return match Requirement::parse(written, base) {
            Some(requirement) => add_requirement(out, requirement),
            // Templates and local folders name no package.
            None if written.trim_start().starts_with(['$', '{', '@', '.', '%']) => {}
            None => out.flaw(base, "this is not a requirement that pip takes"),
        };
    }
    let mut words = options.split_whitespace();
    while let Some(word) = words.next() {
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) if word.starts_with("--") => (option, value),
            _ if word.starts_with("--") => (word, ""),
            _ => word.split_at_checked(2).unwrap_or((word, "")),
        };
        let mut value = || {
            let value = if attached.is_empty() { words.next().unwrap_or(attached) } else { attached };
            let value = value.trim_matches(['"', '\'']);
            Word::literal(value, base + offset_in(line, value))
        };
        match option {
            "-r" | "--requirement" | "-c" | "--constraint" => out.add(Kind::Link(Link::Requirements(value()))),
            "-i" | "--index-url" | "--extra-index-url" | "-f" | "--find-links" => out.add(Kind::Index(value())),
            "-e" | "--editable" => {
                let start = value().span.start as usize;
                let rest = line.get(start - base..).unwrap_or("");
                return Requirement::parse(rest, start).into_iter().for_each(|found| add_requirement(out, found));
            }
            _ => {}
        }
    }
}

pub(super) fn add_requirement(out: &mut Writer, requirement: Requirement) {
    out.add_if(requirement.marker.clone(), Kind::Requirement(requirement.into()));
}
