//! The embedded tables: causes of failure, and the messages that point to them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Condition;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cause {
    pub id: String,
    pub title: String,
    pub fix: String,
    /// The one check that tells this cause from the others that give the same message.
    pub next_check: String,
    /// What must be true of the machine, so a snapshot speaks for or against the cause.
    pub needs: Option<Condition>,
    /// What makes the cause likelier, though it can occur without.
    pub favoured_by: Option<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    /// Passing runs print it too.
    Warning,
    /// It names no cause by itself, and changes the odds of those that other lines name.
    Hint,
}

/// One message, in all its wordings. Letter case never matters.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    pub level: Level,
    /// The line holds one of these. One that has no blank must not be part of a longer name.
    pub any: Vec<String>,
    /// A regular expression that the line must match too.
    pub with: Option<String>,
    /// One that it must not match.
    pub unless: Option<String>,
    /// How strongly it points to each cause, from 0 to 1: a model's estimate from the reports, not a measured rate.
    /// For a hint, the factor by which it multiplies each cause's odds.
    pub causes: BTreeMap<String, f64>,
    /// A line that it matches, which a test holds it to.
    pub example: String,
    pub checked: String,
    /// Source code that prints it, and reports that tie it to its causes.
    pub sources: Vec<String>,
}

macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        [$(include_str!(concat!("../data/", $folder, "/", $name, ".toml"))),+]
    };
}

static CAUSES: LazyLock<Vec<Cause>> =
    LazyLock::new(|| rows(&files!("causes": "devices", "faults", "libraries", "builds", "ports")));
static SIGNATURES: LazyLock<Vec<Signature>> =
    LazyLock::new(|| rows(&files!("signatures": "runtime", "kernel", "libraries", "frameworks", "builds", "ports")));

fn rows<Row: DeserializeOwned>(files: &[&str]) -> Vec<Row> {
    let parse = |text| toml::from_str::<BTreeMap<String, Vec<Row>>>(text).expect("a test parses the embedded tables");
    files.iter().flat_map(|text| parse(text).into_values().flatten()).collect()
}

pub fn causes() -> &'static [Cause] {
    &CAUSES
}

pub fn signatures() -> &'static [Signature] {
    &SIGNATURES
}

/// The date of the newest signature.
pub fn date() -> &'static str {
    signatures().iter().map(|signature| signature.checked.as_str()).max().unwrap_or_default()
}
