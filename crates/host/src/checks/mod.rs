//! The checks. Each is one file with an `ID` and a `judge`, which gives `None` where the check does not apply.
//! To add one, write that file, name it in its folder's `mod.rs`, and give it a row in docs/doctor.md.

/// The table of a folder's checks, in the order that they are reported.
macro_rules! checks {
    ($($name:ident),* $(,)?) => {
        pub(super) const CHECKS: &[(&str, super::Judge)] = &[$(($name::ID, $name::judge)),*];
    };
}

mod answer;
mod binaries;
mod common;
mod host;
mod libraries;
mod settings;
mod software;
mod variables;

use self::answer::Answer;
pub(crate) use self::common::setting;
use crate::machine::Machine;
use crate::{Area, Check, Snapshot};

/// All that a check's file needs.
mod prelude {
    pub(super) use rocready_codeobj::Target;
    pub(super) use rocready_core::Version;

    pub(super) use super::answer::*;
    pub(super) use super::common::wheels::{self, install_newest_torch, reinstall_torch};
    pub(super) use super::common::words::*;
    pub(super) use super::common::{atomics, blas, code, installs, permissions, selection, setting};
    pub(super) use crate::Severity;
    pub(super) use crate::fix::{Step, export, note, quoted, run, unset};
    pub(super) use crate::machine::{Machine, OVERRIDE, overriding_gfx};
    pub(super) use crate::snapshot::{Access, Binary, Gpu, Install, Outcome, step};
    pub(super) use crate::visibility::{self, CUDA, HIP, ROCR};
}

type Judge = fn(&Machine) -> Option<Answer>;

const AREAS: [(Area, &[(&str, Judge)]); 6] = [
    (Area::Host, host::CHECKS),
    (Area::Software, software::CHECKS),
    (Area::Settings, settings::CHECKS),
    (Area::Libraries, libraries::CHECKS),
    (Area::Variables, variables::CHECKS),
    (Area::Binaries, binaries::CHECKS),
];

/// Every check that applies to the machine, worst first. An id comes at most once.
pub fn judge(snapshot: &Snapshot) -> Vec<Check> {
    let machine = Machine::new(snapshot);
    let all = AREAS.iter().flat_map(|(area, checks)| checks.iter().map(move |(id, judge)| (*id, *area, judge)));
    let mut checks: Vec<_> = all.filter_map(|(id, area, judge)| Some(judge(&machine)?.into_check(id, area))).collect();
    checks.sort_by_key(|check| check.severity);
    checks
}

/// The ids of all checks.
pub fn ids() -> impl Iterator<Item = &'static str> {
    AREAS.iter().flat_map(|(_, checks)| checks.iter().map(|(id, _)| *id))
}
