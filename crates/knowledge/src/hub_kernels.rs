//! Kernels on the Hugging Face Hub that have a CUDA build and none for ROCm.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub checked: String,
    pub sources: Vec<String>,
    pub kernels: Vec<Kernels>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    pub repositories: Vec<String>,
    /// Names that copies of these kernels have, under any owner.
    #[serde(default)]
    pub copies: Vec<String>,
    /// What takes their place on ROCm, as a sentence, where anything is known to.
    pub replacement: Option<String>,
}

pub fn table() -> &'static Table {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| crate::embedded("hub-kernels.toml", include_str!("../data/python/hub-kernels.toml")));
    &TABLE
}

/// The row that lists this repository, such as `kernels-community/flash-attn3`.
pub fn listed(repository: &str) -> Option<&'static Kernels> {
    table().kernels.iter().find(|row| row.repositories.iter().any(|known| known.eq_ignore_ascii_case(repository)))
}

/// The row whose kernels this repository is a copy of, going by its name.
pub fn copied(repository: &str) -> Option<&'static Kernels> {
    let (_, name) = repository.split_once('/')?;
    table().kernels.iter().find(|row| row.copies.iter().any(|known| known.eq_ignore_ascii_case(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_are_found_by_repository_and_copies_by_name() {
        assert!(listed("kernels-community/flash-attn3").is_some_and(|row| row.replacement.is_some()));
        assert!(listed("kernels-community/activation").is_none());
        assert!(listed("someone/flash-attention-3").is_none() && copied("someone/flash-attention-3").is_some());
        assert!(!table().sources.is_empty() && !table().checked.is_empty());
    }
}
