//! `rocready.scan/1`. Fields may be added to these types; none may change its name or meaning.

mod fill;
mod stored;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use rocready_core as core;
use rocready_scan::Scan;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::stored::read;

const SCHEMA: &str = "rocready.scan/1";

pub fn write(scan: &Scan, out: &mut dyn Write) -> io::Result<()> {
    Report::new(scan).write(out)
}

/// The JSON Schema of what [`write`] prints.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

/// The result of `rocready scan --format json`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "rocready scan report")]
pub struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    pub schema: Cow<'a, str>,
    /// The version of rocready that wrote the report.
    pub version: Cow<'a, str>,
    /// The name of the scanned folder, file or repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where the scanned files are in git.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The gfx names of the GPUs that were judged.
    pub targets: Vec<Cow<'a, str>>,
    pub rocm: String,
    /// The day on which the built-in tables were last checked.
    pub knowledge_date: Cow<'a, str>,
    /// The verdict in words.
    pub summary: String,
    /// The first words of `summary`. Reports of format version 1 lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// What was not judged, the gravest first. Reports of format version 1 lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaps: Option<Vec<Gap>>,
    /// The lowest of `scores`; null where the status is unknown.
    #[schemars(range(max = 100))]
    pub score: Option<u8>,
    /// Empty where the status is unknown.
    pub scores: BTreeMap<Cow<'a, str>, u8>,
    pub counts: Counts,
    /// With `--since` or `--baseline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    pub files: Files<'a>,
    /// How many GPU kernels the project defines in C++.
    pub kernels: usize,
    /// Whether its Python imports Triton. Left out where it does not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_triton: bool,
    /// Root causes, in the order to tackle them.
    pub causes: Vec<Cause<'a>>,
    /// The optional features that have faults, the gravest first. Reports of format version 1 lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<Feature>>,
    /// The files that build or install the project for ROCm already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rocm_builds: Vec<String>,
    /// What could not be followed, and what was assumed of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    pub findings: Vec<Finding<'a>>,
    /// Findings that a comment or a setting set aside. They count toward nothing else.
    pub ignored: Vec<Finding<'a>>,
    /// Files that could not be read or fully parsed.
    pub problems: Vec<Problem<'a>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// The repository's address, with no credentials and no `.git`; an ssh address is given as https. Absent where the
    /// repository has no remote, or one that is a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The full id of the commit that was checked out. A work tree may have changes on top of it.
    pub commit: String,
    /// The scanned folder's path in the repository, with no `/` at either end; empty at the top.
    pub prefix: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// The revision, or the baseline's file name.
    pub since: String,
    pub earlier_score: Option<u8>,
    /// How many faults are new.
    pub new: usize,
    /// How many earlier faults are gone.
    pub mended: usize,
}

/// What a language model proposed under `--advise`. Nothing has checked it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModelAdvice {
    pub model: String,
    /// The model's words, as plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Why there is no `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub works: usize,
    pub mechanical: usize,
    pub risk: usize,
    pub blocker: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Files<'a> {
    /// Numbers of files by language.
    pub analysed: BTreeMap<Cow<'a, str>, usize>,
    /// Numbers of source files in languages that rocready does not read.
    pub not_analysed: BTreeMap<Cow<'a, str>, usize>,
    /// Folders and files that were left out, each with the reason. Those that git ignores are not listed.
    pub skipped: BTreeMap<Cow<'a, str>, Cow<'a, str>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cause<'a> {
    pub rule: Cow<'a, str>,
    /// With `rule`, names the cause; empty where the rule alone does.
    pub subject: Cow<'a, str>,
    pub title: String,
    pub verdict: Verdict,
    pub reach: Reach,
    /// How much work it is. Reports of format version 1 lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// How many findings it has.
    pub findings: usize,
    pub files: usize,
    /// Its share of the points below 100.
    pub deduction: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding<'a> {
    pub rule: Cow<'a, str>,
    /// With `rule`, names the finding's root cause.
    pub subject: Cow<'a, str>,
    /// The worst over `targets`.
    pub verdict: Verdict,
    pub reach: Reach,
    /// On optional faults: the `name` of the feature that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature: Option<Cow<'a, str>>,
    /// Relative to the scanned folder, with `/`.
    pub path: Cow<'a, str>,
    /// From 1. In a notebook, a line of the `.ipynb` file.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    pub end_line: u32,
    /// The notebook cell, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    /// The GPUs on which the finding holds.
    pub targets: Vec<Cow<'a, str>>,
    /// The verdict by GPU, where it is not the same on all of `targets`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdicts: Option<BTreeMap<Cow<'a, str>, Verdict>>,
    pub confidence: Confidence,
    /// Unique in a report, and the same when the lines around the finding change.
    pub fingerprint: String,
    /// On faults: what `--baseline` knows it by when it moves. Opaque.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    pub message: Cow<'a, str>,
    pub advice: Cow<'a, str>,
    /// Whether `rocready fix` writes the repair.
    pub fixable: bool,
    /// That repair, as the lines that it takes out and puts in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Cow<'a, str>>,
    /// The first lines of the code at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<Cow<'a, str>>,
    /// The part of `snippet` that is at fault: the number of characters before its start, and before its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<[usize; 2]>,
    /// The imports or includes that lead to this file, each as `path:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import_chain: Option<Cow<'a, [String]>>,
    /// With `--since` or `--baseline`, whether this fault was not there before, or has got worse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<bool>,
    /// On the one finding of a cause that a model was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_advice: Option<ModelAdvice>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Problem<'a> {
    pub path: Cow<'a, str>,
    pub message: Cow<'a, str>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    /// A path, a language or a package; `.` where nothing at all could be judged.
    pub subject: String,
    /// A required gap of any kind but `dependency` keeps the project from being ready, and fails every gate.
    pub reach: Reach,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Feature {
    pub kind: FeatureKind,
    /// A module, a builder class, a path, or an extra in square brackets.
    pub name: String,
    /// The gravest of its findings.
    pub verdict: Verdict,
    pub findings: usize,
}

/// The JSON spelling of a scale of another crate.
macro_rules! scale {
    ($from:ident::$name:ident { $($grade:ident),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($grade),* }

        impl From<$from::$name> for $name {
            fn from(grade: $from::$name) -> Self {
                match grade { $($from::$name::$grade => Self::$grade),* }
            }
        }

        impl From<$name> for $from::$name {
            fn from(grade: $name) -> Self {
                match grade { $($name::$grade => Self::$grade),* }
            }
        }
    };
}
scale!(core::Verdict { Works, Mechanical, Risk, Blocker });
scale!(core::Reach { Required, Optional, Test });
scale!(core::Confidence { Certain, Likely });
scale!(rocready_scan::Status { Ready, MostlyReady, NeedsPorting, NotSafe, NotReady, Unknown });
scale!(rocready_scan::Effort { Fix, Lines, Library, Kernel });
scale!(rocready_scan::FeatureKind { Extra, Operator, Module, PartOfModule, Script });
scale!(rocready_scan::GapKind { Submodule, Sparse, Unread, Language, Dependency });

impl Report<'_> {
    /// The same report, borrowing nothing from its scan.
    pub fn into_owned(self) -> Report<'static> {
        let text = serde_json::to_vec(&self).expect("a report has only strings for keys");
        serde_json::from_slice(&text).expect("a report reads what it writes")
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        crate::write_json(self, out)
    }
}
