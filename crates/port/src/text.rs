//! From spans to tokens, and from code to the whole lines that a directive needs.

use rocready_core::{Edit, Span};
use rocready_syntax::cpp::{Branch, Tokens};

use crate::unit::Unit;

/// The tokens that a hit was made from.
pub fn tokens_of(unit: &Unit, span: Span) -> Option<Tokens> {
    let code = unit.code;
    let main = code.tokens_in(span);
    if !main.is_empty() {
        return Some(main);
    }
    let found = code.macros[..code.macros.partition_point(|found| code.span(found.name).start <= span.start)].last()?;
    let mut inside = found.body.clone().filter(|&at| span.contains(code.span(at)));
    let first = inside.next()?;
    Some(first..inside.next_back().unwrap_or(first) + 1)
}

pub fn branch_at(unit: &Unit, directive: Span) -> Option<usize> {
    unit.file.outline.branches.binary_search_by_key(&directive.start, |branch| branch.directive.start).ok()
}

/// The blanks before an offset, if nothing else stands before it on its line.
pub fn indent_at(source: &str, offset: u32) -> Option<&str> {
    let before = &source[..offset as usize];
    let rest = before.trim_end_matches([' ', '\t']);
    (rest.is_empty() || rest.ends_with('\n')).then(|| &before[rest.len()..])
}

/// Puts whole lines before an offset, on the line above if it starts its own.
pub fn lines_before(source: &str, offset: u32, lines: &str) -> Edit {
    match indent_at(source, offset) {
        Some(indent) => Edit::insert(offset - indent.len() as u32, lines),
        None => Edit::insert(offset, format!("\n{lines}")),
    }
}

/// Puts whole lines after an offset, past a comment that ends its line.
pub fn lines_after(source: &str, offset: u32, lines: &str) -> Edit {
    let rest = &source[offset as usize..];
    let line = &rest[..rest.find('\n').unwrap_or(rest.len())];
    let is_last_on_line = line.trim().is_empty() || line.trim_start().starts_with("//") && !line.ends_with('\\');
    match is_last_on_line {
        true => Edit::insert(offset + line.len() as u32, format!("\n{}", lines.trim_end())),
        false => Edit::insert(offset, format!("\n{lines}")),
    }
}

/// Keeps tokens for CUDA alone, with `instead` for HIP. No directive can stand in a macro, or across another.
pub fn for_cuda_alone(unit: &Unit, tokens: Tokens, instead: Option<&str>) -> Option<Vec<Edit>> {
    let (source, span) = (unit.code.source, unit.code.span_of(tokens.clone()));
    let outline = &unit.file.outline;
    if tokens.start >= unit.code.main.end || outline.region_at(span.start) != outline.region_at(span.end - 1) {
        return None;
    }
    let opening = match instead {
        Some(code) => format!("#ifdef __HIP__\n{}{code}\n#else\n", indent_at(source, span.start).unwrap_or("  ")),
        None => "#ifndef __HIP__\n".to_owned(),
    };
    Some(vec![lines_before(source, span.start, &opening), lines_after(source, span.end, "#endif\n")])
}

pub fn is_else(unit: &Unit, branch: &Branch) -> bool {
    branch.directive.text(unit.code.source).trim_start_matches(['#', ' ', '\t']).starts_with("else")
}
