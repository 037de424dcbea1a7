//! A package at one version, with what it needs: an entry of a lock file, or a package that is installed.

use rocready_core::Reach;

use super::Requirement;
use crate::guard::Term;

#[derive(Clone, Debug)]
pub struct Resolved {
    /// The package, pinned to its version, with the span of its name.
    pub pin: Requirement,
    /// Those that apply on Linux.
    pub needs: Vec<Need>,
    pub role: Role,
    /// The widest reach among the groups that hold it.
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The project itself, or a member of its workspace.
    Own,
    /// It is installed whenever its group is.
    Listed,
    /// It is installed where another package needs it.
    Needed,
}

#[derive(Clone, Debug, Default)]
pub struct Need {
    pub name: String,
    pub extras: Vec<String>,
    /// Tells apart several entries of one name. As [`Requirement::versions`], or empty.
    pub pinned: String,
    /// The extra or group of the package that has this need, if the need belongs to one.
    pub under: Option<String>,
}

impl Need {
    /// From a requirement such as `torch>=2; extra == "train"`. `None` if it never applies on Linux.
    pub fn parse(text: &str) -> Option<Self> {
        let Requirement { name, extras, marker, .. } = Requirement::parse(text, 0)?;
        let under = text.split_once(';').and_then(|(_, marker)| extra_in(marker)).map(str::to_owned);
        (marker != Term::FALSE).then_some(Self { name, extras, pinned: String::new(), under })
    }
}

/// The `x` of `extra == "x"` in a marker.
pub(super) fn extra_in(marker: &str) -> Option<&str> {
    marker.match_indices("extra").find_map(|(at, word)| {
        let quoted = marker[at + word.len()..].trim_start().strip_prefix("==")?.trim_start();
        quoted.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    })
}
