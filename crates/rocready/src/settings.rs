//! `rocready.toml`, or `[tool.rocready]` in `pyproject.toml`. Settings never name a program to run or a server to call.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocready_core::Source;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use crate::folder::repository_root;
use crate::gate::{FailOn, GateReach};
use crate::input;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(deserialize_with = "one_or_many", alias = "targets")]
    pub target: Vec<String>,
    #[serde(deserialize_with = "text_or_number")]
    pub rocm: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub ignore: Vec<String>,
    #[serde(deserialize_with = "one_or_many", alias = "fail_on")]
    pub fail_on: Vec<FailOn>,
    #[serde(deserialize_with = "one_or_many")]
    pub reach: Vec<GateReach>,
    #[serde(alias = "min_score")]
    pub min_score: Option<u8>,
    pub skips: SkipSettings,
    /// The file that these came from; `exclude` is relative to its folder.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SkipSettings {
    /// The patterns of the tests in each area.
    pub areas: BTreeMap<String, Patterns>,
    #[serde(alias = "waiver")]
    pub waivers: Vec<WaiverSetting>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Patterns(#[serde(deserialize_with = "one_or_many")] pub Vec<String>);

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaiverSetting {
    #[serde(deserialize_with = "one_or_many", alias = "test")]
    pub tests: Vec<String>,
    pub reason: String,
}

impl Settings {
    /// The settings in `folder`, or in the nearest folder above it within the same git repository.
    pub fn find(folder: &Path) -> Result<Self> {
        Self::find_with(folder, |file| file.is_file().then(|| Ok(input::bytes(file)?)))
    }

    /// As [`Settings::find`], where `contents` gives the bytes of each file that exists.
    pub fn find_with(folder: &Path, contents: impl Fn(&Path) -> Option<Result<Vec<u8>>>) -> Result<Self> {
        let top = repository_root(folder).unwrap_or(folder);
        let folders = folder.ancestors().take_while(|above| above.starts_with(top));
        for file in folders.flat_map(|folder| ["rocready.toml", "pyproject.toml"].map(|name| folder.join(name))) {
            let Some(bytes) = contents(&file) else { continue };
            if let Some(settings) =
                Self::read(&file, bytes).with_context(|| format!("bad settings in {}", file.display()))?
            {
                return Ok(Self { file: Some(file), ..settings });
            }
        }
        Ok(Self::default())
    }

    fn read(file: &Path, bytes: Result<Vec<u8>>) -> Result<Option<Self>> {
        let source = bytes.and_then(|bytes| Ok(Source::decode(bytes)?));
        let settings: Self = if file.ends_with("pyproject.toml") {
            // A broken pyproject.toml that holds nothing of ours is the scan's to report, and stops nothing.
            let Some(source) = source.ok().filter(|source| source.text().contains("rocready")) else { return Ok(None) };
            let mut project: toml::Table = toml::from_str(source.text())?;
            let Some(ours) = project.get_mut("tool").and_then(|tool| tool.as_table_mut()?.remove("rocready")) else {
                return Ok(None);
            };
            ours.try_into()?
        } else {
            toml::from_str(source?.text())?
        };
        ensure!(settings.min_score.is_none_or(|score| score <= 100), "min-score must be from 0 to 100");
        Ok(Some(settings))
    }
}

/// Flags win over settings.
pub fn flag_or_setting<'a, T>(flag: &'a [T], setting: &'a [T]) -> &'a [T] {
    if flag.is_empty() { setting } else { flag }
}

fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    items
        .into_iter()
        .map(|item| T::deserialize(item.into_deserializer()).map_err(|error| serde::de::Error::custom(error.message())))
        .collect()
}

/// People write `rocm = 6.4` as often as `rocm = "6.4"`.
fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        number => number.to_string(),
    }))
}
