//! How CUDA shows in the languages that rocready does not analyse.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::names::fits_any;
use crate::packages::normalize;

/// The row for every language that has none of its own.
const OTHER: &str = "other";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ecosystem {
    /// The language, as reports name it.
    pub name: String,
    /// What starts a comment that runs to the end of its line.
    pub comment: String,
    /// Regular expressions for source code that uses CUDA.
    pub uses: Vec<String>,
    /// The lower-case names of the files that list a project's dependencies. `*` is a wildcard.
    #[serde(default)]
    manifests: Vec<String>,
    /// The normalised names of libraries that need an NVIDIA GPU. `library/feature` is a feature of a Rust crate.
    #[serde(default)]
    libraries: Vec<String>,
    /// The same for libraries that drive an AMD GPU.
    #[serde(default)]
    rocm: Vec<String>,
    /// What to do about a CUDA library.
    #[serde(default)]
    pub advice: String,
}

#[derive(Deserialize)]
struct Table {
    language: Vec<Ecosystem>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| crate::embedded("languages", include_str!("../data/languages.toml")));

pub fn all() -> &'static [Ecosystem] {
    &TABLE.language
}

pub fn named(language: &str) -> &'static Ecosystem {
    let row = |name: &str| all().iter().find(|row| row.name == name);
    row(language).or_else(|| row(OTHER)).expect("the table has a row for other languages")
}

/// The language whose projects list their dependencies in a file of this name.
pub fn of_manifest(file_name: &str) -> Option<&'static Ecosystem> {
    let name = file_name.to_ascii_lowercase();
    all().iter().find(|row| fits_any(&row.manifests, &name))
}

impl Ecosystem {
    pub fn needs_cuda(&self, library: &str) -> bool {
        fits_any(&self.libraries, &normalize(library))
    }

    pub fn serves_rocm(&self, library: &str) -> bool {
        fits_any(&self.rocm, &normalize(library))
    }
}
