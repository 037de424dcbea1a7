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
use crate::output::note;

const OWN_FILE: &str = "rocready.toml";

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(deserialize_with = "one_or_many", alias = "targets")]
    pub target: Vec<String>,
    #[serde(deserialize_with = "text_or_number")]
    pub rocm: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    #[serde(deserialize_with = "words")]
    pub ignore: Vec<String>,
    #[serde(deserialize_with = "words", alias = "fail_on")]
    pub fail_on: Vec<FailOn>,
    #[serde(deserialize_with = "words")]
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
        searched(folder).for_each(warn_of_misnamed_files);
        Self::find_with(folder, |file| file.is_file().then(|| Ok(input::bytes(file)?)))
    }

    /// As [`Settings::find`], where `contents` gives the bytes of each file that exists.
    pub fn find_with(folder: &Path, contents: impl Fn(&Path) -> Option<Result<Vec<u8>>>) -> Result<Self> {
        for file in searched(folder).flat_map(|folder| [OWN_FILE, "pyproject.toml"].map(|name| folder.join(name))) {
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
            let names_us = |source: &Source| source.text().to_ascii_lowercase().contains("rocready");
            let Some(source) = source.ok().filter(names_us) else { return Ok(None) };
            let Some(ours) = tool_table(&toml::from_str(source.text())?) else { return Ok(None) };
            ours.try_into()?
        } else {
            let source = source?;
            let file: toml::Table = toml::from_str(source.text())?;
            match tool_table(&file).filter(|_| file.len() == 1) {
                Some(ours) => ours.try_into()?,
                // From the text, so that an error has its line.
                None => toml::from_str(source.text())?,
            }
        };
        ensure!(settings.min_score.is_none_or(|score| score <= 100), "min-score must be from 0 to 100");
        Ok(Some(settings))
    }
}

fn searched(folder: &Path) -> impl Iterator<Item = &Path> {
    let top = repository_root(folder).unwrap_or(folder);
    folder.ancestors().take_while(move |above| above.starts_with(top))
}

/// Settings that go unread in silence would let a gate pass.
fn warn_of_misnamed_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        // Some file systems take a name in any case.
        let is_read = name.eq_ignore_ascii_case(OWN_FILE) && folder.join(OWN_FILE).exists();
        if !is_read && name.trim_start_matches('.').eq_ignore_ascii_case(OWN_FILE) {
            note(format_args!("warning: {} is not read; name it {OWN_FILE}", entry.path().display()));
        }
    }
}

/// `[tool.rocready]`, in any letter case.
fn tool_table(file: &toml::Table) -> Option<toml::Value> {
    let mut tools = file.get("tool")?.as_table()?.iter();
    tools.find(|(name, _)| name.eq_ignore_ascii_case("rocready")).map(|(_, ours)| ours.clone())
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

/// As the flags take them: in any letter case, and with commas.
fn words<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let lists: Vec<String> = one_or_many(deserializer)?;
    let words = lists.iter().flat_map(|list| list.split(',')).map(|word| word.trim().to_lowercase());
    words.map(|word| T::deserialize(word.into_deserializer())).collect()
}

/// People write `rocm = 6.4` as often as `rocm = "6.4"`.
fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        number => number.to_string(),
    }))
}
