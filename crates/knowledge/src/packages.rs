//! What to use on ROCm in place of a pip or conda package.

use std::sync::LazyLock;

use rocready_core::Version;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::names::{fits, fits_any, has_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The usual install is fine on ROCm PyTorch.
    Works,
    /// The same project has a ROCm build.
    Build,
    /// Another project takes its place.
    Replace,
    /// There is no ROCm build or replacement.
    None,
    /// Neither could be confirmed.
    Unknown,
}

/// How a row's status was established. No row was run on an AMD GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Compiled or run.
    Tried,
    /// The project's source or docs were read.
    Read,
    /// Only part of the page or thread was read.
    Excerpt,
    /// Another project's notes say so.
    SecondHand,
    /// Reasoned from the sources.
    Inferred,
    Unconfirmed,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    /// A stable id, and the name to display.
    pub name: String,
    pub status: Status,
    /// Normalised pip and conda names, in which `*` is a wildcard.
    #[serde(default)]
    pub distributions: Vec<String>,
    /// If there are any, the row applies only with one of these extras. `*` is a wildcard.
    #[serde(default)]
    pub extras: Vec<String>,
    /// The CUDA upstream, as lower-case `owner/name`.
    #[serde(default)]
    pub repositories: Vec<String>,
    /// ROCm forks: a requirement that points to one is already mended.
    #[serde(default)]
    pub rocm_repositories: Vec<String>,
    /// Modules whose import implies the status; none where CPU, CUDA and ROCm builds are all common.
    #[serde(default)]
    pub imports: Vec<String>,
    /// The first release with ROCm support, where it is known; for `Works`, the first whose usual wheel has it.
    pub since: Option<String>,
    /// The GPUs that the ROCm build or replacement documents; none if it is not restricted, or not known.
    #[serde(default)]
    pub targets: Vec<String>,
    /// The ROCm release from which it is built for every GPU, whatever `targets` says.
    pub all_targets_from: Option<String>,
    pub advice: String,
    pub evidence: Evidence,
    pub checked: String,
    pub sources: Vec<String>,
}

impl Package {
    pub fn is_documented_for(&self, gfx: &str, rocm: Version) -> bool {
        let covers_all = self.all_targets_from.as_deref().and_then(Version::parse).is_some_and(|first| rocm >= first);
        covers_all || self.targets.is_empty() || self.targets.iter().any(|listed| listed == gfx)
    }
}

/// The GitHub organisations in which AMD keeps its ports.
const AMD_OWNERS: [&str; 5] = ["rocm", "rocm-ds", "rocmsoftwareplatform", "amd-ecosystem", "amd"];
const AMD_DOMAINS: [&str; 2] = [".radeon.com", ".amd.com"];

#[derive(Deserialize)]
struct Table {
    package: Vec<Package>,
}

type Index = FxHashMap<&'static str, &'static Package>;

static TABLE: LazyLock<Table> = LazyLock::new(|| crate::embedded("packages", include_str!("../data/packages.toml")));
static IMPORTS: LazyLock<Index> = LazyLock::new(|| index(|package| &package.imports));
static REPOSITORIES: LazyLock<Index> = LazyLock::new(|| index(|package| &package.repositories));
static FORKS: LazyLock<Index> = LazyLock::new(|| index(|package| &package.rocm_repositories));

/// No row's module has more parts than this.
const MAX_IMPORT_PARTS: usize = 3;

pub fn all() -> &'static [Package] {
    &TABLE.package
}

/// A distribution's name in the form that PEP 503 compares.
pub fn normalize(name: &str) -> String {
    let mut normal = String::with_capacity(name.len());
    for c in name.trim().chars() {
        if !matches!(c, '-' | '_' | '.') {
            normal.push(c.to_ascii_lowercase());
        } else if !normal.ends_with('-') {
            normal.push('-');
        }
    }
    normal
}

/// The row for a requirement, however it is spelled. The most specific row wins.
pub fn by_distribution(name: &str, extras: &[String]) -> Option<&'static Package> {
    let name = normalize(name);
    if name.starts_with("amd-") || has_word(&name, "rocm") || has_word(&name, "hip") {
        return None;
    }
    let extras: Vec<String> = extras.iter().map(|extra| normalize(extra)).collect();
    all()
        .iter()
        .filter(|package| package.extras.is_empty() || extras.iter().any(|extra| fits_any(&package.extras, extra)))
        .flat_map(|package| package.distributions.iter().map(move |pattern| (package, pattern)))
        .filter(|(_, pattern)| fits(pattern, &name))
        .max_by_key(|(package, pattern)| (pattern.find('*').unwrap_or(usize::MAX), !package.extras.is_empty()))
        .map(|(package, _)| package)
}

/// The row whose CUDA upstream a git, web or archive URL points to.
pub fn by_repository(url: &str) -> Option<&'static Package> {
    let url = url.to_ascii_lowercase();
    let upstream = *REPOSITORIES.get(repository(&url)?.as_str())?;
    // FlashAttention keeps its later generations in folders of one repository.
    let generation = match url.split_once("subdirectory=").map(|(_, folder)| folder) {
        Some(folder) if upstream.name == "flash-attn" && folder.starts_with("hopper") => "flash_attn_3",
        Some(folder) if upstream.name == "flash-attn" && folder.starts_with("flash_attn/cute") => "flash_attn.cute",
        _ => return Some(upstream),
    };
    by_import(generation)
}

/// Whether a URL is a ROCm fork, one of AMD's hosts, or a wheel or index that names ROCm.
pub fn is_rocm_source(url: &str) -> bool {
    let url = url.to_ascii_lowercase().replace("%2b", "+");
    let host = host_and_path(&url).0;
    let is_fork = |repository: String| {
        FORKS.contains_key(repository.as_str())
            || repository.split_once('/').is_some_and(|(owner, _)| AMD_OWNERS.contains(&owner))
    };
    has_word(&url, "rocm")
        || AMD_DOMAINS.iter().any(|domain| host.ends_with(domain))
        || repository(&url).is_some_and(is_fork)
}

/// The row for the longest dotted prefix of `module` that has one.
pub fn by_import(module: &str) -> Option<&'static Package> {
    let ends = module.match_indices('.').map(|(dot, _)| dot).chain([module.len()]);
    ends.take(MAX_IMPORT_PARTS).filter_map(|end| IMPORTS.get(&module[..end]).copied()).last()
}

fn index(keys: fn(&'static Package) -> &'static [String]) -> Index {
    all().iter().flat_map(|package| keys(package).iter().map(move |key| (key.as_str(), package))).collect()
}

/// Takes `scheme://user@host:port/path` and git's `user@host:path`. After a proxy's prefix, the last URL counts.
fn host_and_path(url: &str) -> (&str, &str) {
    let url = url.trim().split(['#', '?']).next().unwrap_or_default();
    let url = url.rsplit("://").next().unwrap_or(url);
    let authority = url.split('/').next().unwrap_or(url);
    let url = &url[authority.rfind('@').map_or(0, |at| at + 1)..];
    let (host, path) = url.split_once([':', '/']).unwrap_or((url, ""));
    let after_port = path.split_once('/').filter(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    (host, after_port.map_or(path, |(_, path)| path))
}

/// The `owner/name` in a lower-case URL.
fn repository(url: &str) -> Option<String> {
    let (owner, rest) = host_and_path(url).1.split_once('/')?;
    let name = rest.split(['/', '@', ' ', ';']).next()?;
    Some(format!("{owner}/{}", name.strip_suffix(".git").unwrap_or(name)))
}
