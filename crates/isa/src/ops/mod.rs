//! What each mnemonic computes, whatever its encoding. The sources are AMD's public ISA manuals.
//!
//! Where a later generation renamed an instruction, both names stand in one match arm.

mod atomic;
mod compare;
mod convert;
mod division;
mod dot;
mod elementary;
mod float;
mod integer;
mod lanewise;
mod minifloat;
mod rounding;
mod scalar;
mod types;

pub use atomic::{Atomic, Purpose, Update, atomic};
pub use dot::mixed_signs;
pub use elementary::widen_half;
pub use float::mixed_precision;
pub use integer::by_truth_table;
pub use lanewise::{Dependence, Implied, Input, Operation, Output};
pub use minifloat::{Minifloat, scale_of};
pub use rounding::Rounding;
pub use scalar::{Alu, ScalarOperation, scalar};
pub use types::Type;

use crate::target::Generation;

/// The lane-wise operation with this mnemonic, less its `v_`. With `saturate`, an integer result stops at its
/// type's limits; an integer operation that cannot do so is `None`.
pub fn vector(name: &str, saturate: bool, generation: &Generation) -> Option<Operation> {
    if let Some(comparison) = name.strip_prefix("cmp_").or_else(|| name.strip_prefix("cmpx_")) {
        return compare::lookup(comparison);
    }
    let dot = dot::flushing(name).filter(|_| generation.flushes_products).or_else(|| dot::lookup(name, saturate));
    let saturating = dot.or_else(|| saturate.then(|| integer::saturating(name))?);
    saturating
        .or_else(|| integer::lookup(name).filter(|_| !saturate))
        .or_else(|| float::lookup(name))
        .or_else(|| division::lookup(name))
        .or_else(|| convert::lookup(name))
        .or_else(|| minifloat::lookup(name, generation.fp8))
}
