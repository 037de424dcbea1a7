//! The failures that `--fault` asks for.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `NAME` or `NAME@N`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// The first occasion that fails, counted from 1. `None` is from the start.
    pub from: Option<NonZeroU64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    NoPcieAtomics,
    OutOfMemory,
    InitFailure,
    WrongIsa,
    QueueError,
    MemoryFault,
    Hang,
    /// The HSA function of this name returns an error.
    Call(String),
}

const NAMED: [FaultKind; 7] = [
    FaultKind::NoPcieAtomics,
    FaultKind::OutOfMemory,
    FaultKind::InitFailure,
    FaultKind::WrongIsa,
    FaultKind::QueueError,
    FaultKind::MemoryFault,
    FaultKind::Hang,
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadFault {
    #[error("give one of {}, or the name of an HSA function", NAMED.each_ref().map(FaultKind::name).join(", "))]
    Name,
    #[error("after `@`, give the first call that fails, counted from 1")]
    Number,
}

impl FaultKind {
    pub fn name(&self) -> &str {
        match self {
            Self::NoPcieAtomics => "no-pcie-atomics",
            Self::OutOfMemory => "out-of-memory",
            Self::InitFailure => "init-failure",
            Self::WrongIsa => "wrong-isa",
            Self::QueueError => "queue-error",
            Self::MemoryFault => "memory-fault",
            Self::Hang => "hang",
            Self::Call(function) => function,
        }
    }

    /// What `@N` counts.
    pub fn occasion(&self) -> &'static str {
        match self {
            Self::NoPcieAtomics => "GPU",
            Self::OutOfMemory => "allocation of GPU memory",
            Self::InitFailure => "call of hsa_init",
            Self::WrongIsa => "load of a code object",
            Self::QueueError | Self::MemoryFault | Self::Hang => "kernel launch",
            Self::Call(_) => "call of that function",
        }
    }
}

impl Fault {
    /// Whether this occasion, counted from 1, fails.
    pub fn strikes(&self, occasion: u64) -> bool {
        self.from.is_none_or(|first| occasion >= first.get())
    }

    /// Whether it is part of what the machine is, and so needs no call to strike.
    pub fn is_built_in(&self) -> bool {
        self.kind == FaultKind::NoPcieAtomics || (self.kind == FaultKind::WrongIsa && self.from.is_none())
    }
}

impl FromStr for Fault {
    type Err = BadFault;

    fn from_str(text: &str) -> Result<Self, BadFault> {
        let text = text.trim().to_ascii_lowercase();
        let (name, number) = text.split_once('@').map_or((text.as_str(), None), |(name, number)| (name, Some(number)));
        let is_function = name.starts_with("hsa_") && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
        let named = NAMED.into_iter().find(|kind| kind.name() == name.replace('_', "-"));
        Ok(Self {
            kind: named.or_else(|| is_function.then(|| FaultKind::Call(name.to_owned()))).ok_or(BadFault::Name)?,
            from: number.map(str::parse).transpose().map_err(|_| BadFault::Number)?,
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.name())?;
        self.from.map_or(Ok(()), |first| write!(f, "@{first}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_fault_strikes_from_its_number_on() {
        let fault: Fault = "Out_Of_Memory@3".parse().unwrap();
        assert_eq!(fault.kind, FaultKind::OutOfMemory);
        assert_eq!([1, 2, 3, 4].map(|occasion| fault.strikes(occasion)), [false, false, true, true]);
        assert!("hang".parse::<Fault>().unwrap().strikes(1));
    }

    #[test]
    fn bad_faults_say_what_to_give() {
        assert!("oom".parse::<Fault>().unwrap_err().to_string().contains("out-of-memory"));
        for text in ["hang@0", "hang@", "hang@-1", "hang@1@2"] {
            assert_eq!(text.parse::<Fault>(), Err(BadFault::Number), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn printing_undoes_parsing(text in "(hang|WRONG_isa|hsa_[a-z_]{0,9}|.{0,4})(@[0-9]{0,21}|.{0,2})") {
            if let Ok(fault) = text.parse::<Fault>() {
                prop_assert_eq!(fault.to_string().parse(), Ok(fault));
            }
        }
    }
}
