//! Loops that wait for a flag in LDS.

use crate::cache::Run;
use crate::instruction::{Action, Address, Control, Kind, Vector};
use crate::ops::Dependence;

/// An atomic load from LDS looks like any other. One that a loop does nothing but repeat is taken for a poll.
pub fn mark_spin_loop(run: &mut Run) {
    let Some(&Kind::Control(Control::Branch { offset, .. })) = run.instructions.last().map(|last| &last.1.kind) else {
        return;
    };
    let start = run.end.wrapping_add_signed(offset.into());
    // The wait may begin with a sleep, which ends the run before this one.
    if !(run.instructions[0].0.saturating_sub(16)..run.end).contains(&start) {
        return;
    }
    let body = || run.instructions.iter().filter(|(pc, _)| *pc >= start).map(|(_, instruction)| &instruction.kind);
    let mut accesses = body().filter_map(|kind| if let Kind::Memory(memory) = kind { Some(memory) } else { None });
    let (Some(memory), None) = (accesses.next(), accesses.next()) else { return };
    let (Address::Lds(address), Action::Load { .. }) = (memory.address, memory.action) else { return };
    let is_mere_test = |vector: &Vector| vector.destination.is_none_or(|it| Some(it.register) == memory.result);
    let sets_address =
        |vector: &Vector| vector.sources.len() == 1 && vector.destination.is_some_and(|it| it.register == address);
    let only_waits = body().all(|kind| match kind {
        Kind::Vector(vector) => is_mere_test(vector) || sets_address(vector),
        Kind::Scalar(scalar) => scalar.operation.dependence != Dependence::Carries,
        Kind::Pair(_) | Kind::Matrix(_) => false,
        _ => true,
    });
    for (_, instruction) in run.instructions.iter_mut().filter(|(pc, _)| only_waits && *pc >= start) {
        if let Kind::Memory(memory) = &mut instruction.kind {
            memory.is_coherent = true;
        }
    }
}
