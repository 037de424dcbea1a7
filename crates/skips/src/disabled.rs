//! PyTorch's list of disabled tests, which a bot makes from its `DISABLED` issues.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rocready_core::{Source, Span};
use serde_json::value::RawValue;

const EXAMPLE: &str = r#"{"test_a (__main__.TestB)": ["123", "https://...", ["rocm"]]}"#;

/// The entries that hit ROCm and spare CUDA.
pub struct Disabled {
    /// What results call the file.
    pub(crate) path: String,
    pub(crate) source: Source,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub class: String,
    pub name: String,
    pub issue: Option<String>,
    pub span: Span,
}

impl Disabled {
    /// Reads `disabled-tests-condensed.json`, or PyTorch's own copy of it, which lacks the issues' numbers.
    pub fn parse(path: &str, bytes: Vec<u8>) -> Result<Self> {
        let source = Source::decode(bytes)?;
        let listed: BTreeMap<String, &RawValue> = serde_json::from_str(source.text())
            .with_context(|| format!("it is not a JSON object such as {EXAMPLE}"))?;
        let mut entries = Vec::new();
        for (key, raw) in listed {
            let fields: Vec<serde_json::Value> = serde_json::from_str(raw.get()).unwrap_or_default();
            let Some(platforms) = fields.last().and_then(|last| last.as_array()) else {
                bail!("the entry {key:?} has no list of platforms, as in {EXAMPLE}");
            };
            let has = |wanted: &str| {
                platforms.iter().any(|it| it.as_str().is_some_and(|name| name.trim().eq_ignore_ascii_case(wanted)))
            };
            // `linux`, like an empty list, turns the test off on CUDA too.
            if has("rocm") && !has("linux") {
                let (name, class) = key.split_once(" (").unwrap_or((&key, ""));
                let class = class.trim_end_matches(')').rsplit('.').next().unwrap_or("");
                let issue = fields.iter().filter_map(|field| field.as_str()).find(|field| field.contains("://"));
                let span = Span::of_slice(source.text(), raw.get());
                entries.push(Entry {
                    class: class.into(),
                    name: name.trim().into(),
                    issue: issue.map(Into::into),
                    span,
                });
            }
        }
        Ok(Self { path: path.to_owned(), source, entries })
    }
}
