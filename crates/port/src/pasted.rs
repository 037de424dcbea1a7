//! CUDA's names that a macro pastes together. The preprocessor reads the result again, so the header's mapping serves.

use rocready_knowledge::api::Symbol;
use rocready_scan::cpp::rules::pasted_names::pasted;
use rocready_scan::hit::Hit;

use crate::header::{self, Wanted};
use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::{shims, text};

fn symbol_of(unit: &Unit, hit: &Hit) -> Option<Symbol> {
    let start = text::tokens_of(unit, hit.span)?.start;
    let callee = unit.code.callee(unit.code.parent(start)?)?;
    pasted(unit, callee).into_iter().find(|found| found.0 == start).map(|found| found.1)
}

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    Some(Repair { needs: Needs::HEADER, generated: Some(header::mapping(symbol_of(unit, hit)?)?), ..Repair::default() })
}

pub fn is_fixed(unit: &Unit, hit: &Hit) -> bool {
    symbol_of(unit, hit).is_some_and(|symbol| unit.porter.headers.provide(unit, symbol.cuda))
}

pub fn ask(unit: &Unit, asked: &mut Wanted) {
    let calls = unit.code.noted().filter(|&at| unit.code.is(at + 1, "(") && unit.is_live(at));
    for (_, symbol) in calls.flat_map(|at| pasted(unit, at)) {
        asked.mapped.insert(symbol.cuda);
        asked.triggers.extend(shims::trigger(symbol.cuda));
    }
}
