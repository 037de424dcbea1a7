//! Functions for which the generated header has a definition with CUDA's values.

use rocready_scan::cpp::rules::different_value::COALESCED;
use rocready_scan::hit::Hit;

use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::{local, names, shims};

const GROUPS: &str = "ROCREADY_GROUPS";

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let name = hit.span.text(unit.code.source);
    if name.starts_with('{') {
        return local::fill_braces(unit, hit);
    }
    let switch = (name == COALESCED).then_some(GROUPS);
    let generated = Some(shims::piece(switch.unwrap_or(name))?.code.clone());
    Some(Repair { needs: Needs { switch, ..Needs::HEADER }, generated, ..Repair::default() })
}

pub fn is_fixed(unit: &Unit, hit: &Hit) -> bool {
    match hit.span.text(unit.code.source) {
        COALESCED => names::has_switch(unit, GROUPS) && unit.porter.headers.provide(unit, "rocready_coalesced_threads"),
        name => unit.porter.headers.provide(unit, &format!("rocready{name}")),
    }
}
