//! The table of overloads that CUDA has and HIP lacks or finds ambiguous.

use std::sync::LazyLock;

use rocready_core::Version;

use super::{columns, rows};

const TABLE: &str = include_str!("../../data/api/overloads.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// A call whose first argument has the type, or points to it.
    Call(&'static str),
    /// A conversion from an integer of 64 bits.
    From64Bits,
    /// An assignment of `{a, b}`.
    AssignedBraces,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overload {
    pub used: Use,
    /// The type, as CUDA spells it.
    pub of: &'static str,
    /// The first ROCm release that has it.
    pub since: Option<Version>,
    pub example: &'static str,
}

impl Overload {
    /// The names that code may have for its type.
    pub fn spellings(&self) -> Vec<&'static str> {
        match self.of {
            "__half" => vec![self.of, "half"],
            "__half2" => vec![self.of, "half2"],
            "__nv_bfloat16" => vec![self.of, "nv_bfloat16", "__hip_bfloat16"],
            "__nv_bfloat162" => vec![self.of, "nv_bfloat162", "__hip_bfloat162"],
            "long long" => vec!["long"],
            _ => vec![self.of],
        }
    }

    pub fn is_missing_in(&self, rocm: Version) -> bool {
        self.since.is_none_or(|since| rocm < since)
    }
}

pub fn overloads() -> &'static [Overload] {
    static ALL: LazyLock<Vec<Overload>> = LazyLock::new(|| rows(TABLE).map(read).collect());
    &ALL
}

fn read(row: &'static str) -> Overload {
    let [used, of, since, example] = columns(row);
    let used = match used {
        "(from 64 bits)" => Use::From64Bits,
        "(= braces)" => Use::AssignedBraces,
        function => Use::Call(function),
    };
    Overload { used, of, since: Version::parse(since), example }
}
