//! The rules, and the words that each is called for.

pub mod api_names;
pub mod arch_gate;
pub mod ballot;
mod capability;
pub mod cub;
mod dependent_base;
pub mod device_pointer;
pub mod dialect;
pub mod different_value;
pub mod early_exit;
mod fp8;
pub mod gates;
pub mod headers;
pub mod host_and_device;
mod host_callback;
mod images;
pub mod inline_ptx;
pub mod kernel_cast;
pub mod launches;
pub mod mask;
mod missing_return;
mod notes;
pub mod overloads;
pub mod pasted_names;
pub mod platform_macro;
mod ptx_module;
mod shared_memory;
pub mod shifts;
pub mod shuffles;
mod specializations;
pub mod spin_wait;
mod unreliable;
pub mod vector_braces;
pub mod vector_operator;
mod warp_barrier;
mod warp_size_constant;
mod warp_size_fixed;
pub mod warp_size_mixed;

use super::project::Project;
use super::unit::Unit;
use crate::Rule;

/// The word that stands for every kernel launch.
pub const LAUNCH: &str = "<<<";

/// A token, and the word that it is or that it stands for.
pub type Word<'a> = (usize, &'a str);

pub struct Check {
    pub rules: &'static [&'static Rule],
    pub words: Words,
    pub run: Run,
}

#[derive(Clone, Copy)]
pub enum Words {
    /// Lists with blanks between the words.
    Listed(&'static [&'static str]),
    Found(for<'a> fn(&'a Project<'a>) -> Vec<&'a str>),
}

#[derive(Clone, Copy)]
pub enum Run {
    /// At each of its words that the target compiles.
    AtEach(fn(&Unit, usize, &str)),
    /// Once a file, with all of those.
    Once(fn(&Unit, &[Word])),
}

const NO_WORDS: Words = Words::Listed(&[]);

pub const CHECKS: &[Check] = &[
    api_names::CHECK,
    pasted_names::CHECK,
    headers::CHECK,
    arch_gate::CHECK,
    platform_macro::CHECK,
    inline_ptx::CHECK,
    mask::CHECK,
    shuffles::CHECK,
    ballot::CHECK,
    warp_size_mixed::CHECK,
    warp_size_fixed::CHECK,
    warp_size_constant::CHECK,
    cub::CHECK,
    shifts::CHECK,
    warp_barrier::CHECK,
    host_and_device::CHECK,
    early_exit::CHECK,
    spin_wait::CHECK,
    overloads::CHECK,
    capability::CHECK,
    fp8::CHECK,
    shared_memory::CHECK,
    kernel_cast::CHECK,
    launches::CHECK,
    images::CHECK,
    ptx_module::CHECK,
    host_callback::CHECK,
    device_pointer::CHECK,
    vector_operator::CHECK,
    vector_braces::CHECK,
    missing_return::CHECK,
    dialect::CHECK,
    different_value::CHECK,
    unreliable::CHECK,
    notes::CHECK,
];
