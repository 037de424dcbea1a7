//! Host code that asks for a kernel's NVIDIA generation gets the one whose branches the port compiles.

use rocready_core::Edit;
use rocready_scan::cpp::rules::host_and_device::{PINNED, generation_reads};
use rocready_scan::hit::Hit;
use rocready_syntax::cpp::Code;

use crate::repair::Repair;
use crate::shims;
use crate::top::Needs;
use crate::unit::Unit;

/// A test may stand far from the read, so every read of the file is wrapped.
pub fn repair(unit: &Unit, _: &Hit) -> Option<Repair> {
    let code = unit.code;
    let wrap = |member: usize| {
        let span = code.span_of(object_start(code, member)..member + 1);
        [Edit::insert(span.start, format!("{PINNED}(")), Edit::insert(span.end, ")")]
    };
    let edits: Vec<Edit> = generation_reads(unit).flat_map(wrap).collect();
    let (needs, generated) = (Needs { everywhere: true, ..Needs::HEADER }, Some(shims::piece(PINNED)?.code.clone()));
    (!edits.is_empty()).then(|| Repair { needs, generated, ..edits.into() })
}

/// The first token of an expression such as `all[i].kernel->member`.
fn object_start(code: &Code, member: usize) -> usize {
    let is_operand_end = |at: usize| matches!(code.text(at), ")" | "]") || code.is_name(at) && !code.is(at, "return");
    let mut at = member;
    loop {
        at = match (code.text(at - 1), code.text(at)) {
            ("." | "->" | "::", _) => code.before(at - 1),
            (_, "(" | "[") if is_operand_end(at - 1) => code.before(at),
            _ => return at,
        }
    }
}
