//! LLVM's lit, whose tests are files with `RUN:` lines.

use memchr::memmem;
use rocready_core::Span;

use super::{Covers, Kind, Loss, Naming, Step, gpu_family};
use crate::cpp::lower_text;
use crate::guard::Term;

pub fn is_test(text: &str) -> bool {
    directives(text, "RUN:").next().is_some()
}

/// One loss for all `XFAIL` lines, one for `UNSUPPORTED` and one for `REQUIRES`.
pub fn read(text: &str) -> Vec<Loss> {
    let loss = |(keyword, kind): (&'static str, Kind)| {
        let lines: Vec<&str> = directives(text, keyword).collect();
        let line = lines.iter().rev().max_by_key(|line| Naming::of(line))?;
        let items = lines.iter().flat_map(|line| line.split(',')).map(lower);
        let term = if keyword == "REQUIRES:" { !Term::all(items) } else { Term::any(items) };
        let span = Span::of_slice(text, line);
        Some(Loss::new(kind, vec![Step::written(term, span.start, line)], span, Covers::File))
    };
    [("XFAIL:", Kind::Xfail), ("UNSUPPORTED:", Kind::Skip), ("REQUIRES:", Kind::Skip)]
        .into_iter()
        .filter_map(loss)
        .collect()
}

/// What follows `keyword` on each line where only the start of a comment comes before it.
fn directives<'a>(text: &'a str, keyword: &'static str) -> impl Iterator<Item = &'a str> {
    const MAX_LEAD: usize = 16;
    memmem::find_iter(text.as_bytes(), keyword).filter_map(move |at| {
        let lead = text[text.floor_char_boundary(at.saturating_sub(MAX_LEAD))..at].rsplit('\n').next()?.trim();
        let is_comment = !lead.is_empty() && lead.bytes().all(|byte| b"/#;!*".contains(&byte));
        is_comment.then(|| text[at + keyword.len()..].lines().next().unwrap_or(""))
    })
}

/// A boolean expression has C's operators, over features that need not be names in C.
fn lower(expression: &str) -> Term {
    let is_operator = |c: char| c.is_whitespace() || "!&|()".contains(c);
    let (mut in_c, mut features) = (String::new(), Vec::new());
    for piece in expression.split_inclusive(is_operator) {
        let name = piece.trim_end_matches(is_operator);
        if !name.is_empty() {
            in_c += &format!("f{}", features.len());
            features.push(feature(name));
        }
        in_c += &piece[name.len()..];
    }
    fill(&lower_text(&in_c, &[]), &features)
}

fn fill(term: &Term, features: &[Term]) -> Term {
    let operands = || term.operands().iter().map(|operand| fill(operand, features));
    match term {
        Term::Name(name) => {
            name[1..].parse().ok().and_then(|at: usize| features.get(at).cloned()).unwrap_or(Term::UNKNOWN)
        }
        Term::Not(inner) => !fill(inner, features),
        Term::All(_) => Term::all(operands()),
        Term::Any(_) => Term::any(operands()),
        _ => Term::UNKNOWN,
    }
}

fn feature(name: &str) -> Term {
    const HOSTS: [&str; 7] = ["x86_64-", "aarch64-", "powerpc", "s390x-", "riscv64-", "loongarch64-", "system-windows"];
    match Naming::of(name) {
        // A target that the compiler can build for is no GPU of the machine.
        _ if name.ends_with("-registered-target") => Term::UNKNOWN,
        Naming::Rocm => gpu_family(name).unwrap_or(Term::IS_ROCM),
        Naming::Cuda => !Term::IS_ROCM,
        _ if matches!(name, "*" | "gpu" | "true") => Term::TRUE,
        _ if name == "host" || HOSTS.iter().any(|host| name.starts_with(host)) => Term::FALSE,
        _ => Term::UNKNOWN,
    }
}
