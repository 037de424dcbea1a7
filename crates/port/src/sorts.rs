//! Radix sorts of a key's highest bits, for which the header has a `cub::DeviceRadixSort` of its own.

use rocready_scan::hit::Hit;

use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::{names, shims, text};

pub const SWITCH: &str = "ROCREADY_RADIX_SORT";

/// The header's class is found only under its full name.
fn is_called_through_cub(unit: &Unit, hit: &Hit) -> bool {
    let mut tokens = text::tokens_of(unit, hit.span).unwrap_or_default();
    tokens.any(|at| unit.code.is(at, "cub") && unit.code.is(at + 2, "DeviceRadixSort"))
}

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let (needs, generated) =
        (Needs { switch: Some(SWITCH), ..Needs::HEADER }, Some(shims::piece(SWITCH)?.code.clone()));
    is_called_through_cub(unit, hit).then(|| Repair { needs, generated, ..Repair::default() })
}

pub fn is_fixed(unit: &Unit, hit: &Hit) -> bool {
    is_called_through_cub(unit, hit) && names::has_switch(unit, SWITCH)
}
