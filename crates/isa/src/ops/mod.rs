//! What each mnemonic computes, whatever its encoding. The sources are AMD's public ISA manuals.
//!
//! Where gfx11 renamed an instruction, both names stand in one match arm.

mod atomic;
mod compare;
mod convert;
mod division;
mod dot;
mod float;
mod integer;
mod lanewise;
mod rounding;
mod scalar;
mod types;

pub use atomic::{Atomic, Update, atomic};
pub use convert::{BF8, FP8};
pub use dot::mixed_signs;
pub use float::mixed_precision;
pub use lanewise::{Implied, Input, Operation, Output};
pub use rounding::Rounding;
pub use scalar::{Alu, ScalarOperation, scalar};
pub use types::Type;

/// The lane-wise operation with this mnemonic, less its `v_`. With `saturate`, an integer result stops at its
/// type's limits; an integer operation that cannot do so is `None`.
pub fn vector(name: &str, saturate: bool) -> Option<Operation> {
    if let Some(comparison) = name.strip_prefix("cmp_").or_else(|| name.strip_prefix("cmpx_")) {
        return compare::lookup(comparison);
    }
    let saturating = dot::lookup(name, saturate).or_else(|| saturate.then(|| integer::saturating(name))?);
    saturating
        .or_else(|| integer::lookup(name).filter(|_| !saturate))
        .or_else(|| float::lookup(name))
        .or_else(|| division::lookup(name))
        .or_else(|| convert::lookup(name))
}
