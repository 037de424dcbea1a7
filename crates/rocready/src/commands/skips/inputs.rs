//! What `skips` is given besides the project: settings, the list of disabled tests, and test reports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocready_junit::TestCase;
use rocready_skips::{Areas, Disabled, Options, Pattern, Waiver};

use super::Arguments;
use crate::input;
use crate::project::Project;

pub struct Inputs {
    pub disabled: Option<Disabled>,
    pub disabled_before: Option<Disabled>,
    /// What results call the list of disabled tests: its path in the project, or else its name.
    pub disabled_name: String,
    pub rocm_run: Option<Vec<TestCase>>,
    pub cuda_run: Option<Vec<TestCase>>,
}

impl Inputs {
    pub fn read(arguments: &Arguments, project: &Project) -> Result<Self> {
        let name_of = |file: &PathBuf| {
            let inside =
                file.canonicalize().ok().and_then(|file| Some(file.strip_prefix(&project.root).ok()?.to_owned()));
            inside.as_deref().or(file.file_name().map(Path::new)).unwrap_or(file).to_string_lossy().replace('\\', "/")
        };
        let disabled_name = arguments.disabled.as_ref().map(name_of).unwrap_or_default();
        let disabled = |file: &PathBuf| {
            let list = input::bytes(file)
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Disabled::parse(&disabled_name, bytes));
            list.with_context(|| format!("cannot read {}", file.display()))
        };
        Ok(Self {
            disabled: arguments.disabled.as_ref().map(disabled).transpose()?,
            disabled_before: arguments.disabled_before.as_ref().map(disabled).transpose()?,
            rocm_run: run(&arguments.junit)?,
            cuda_run: run(&arguments.junit_reference)?,
            disabled_name,
        })
    }
}

/// The cases of all these reports, and of those in these folders.
fn run(given: &[PathBuf]) -> Result<Option<Vec<TestCase>>> {
    let mut cases = Vec::new();
    for path in given {
        let mut files = vec![path.clone()];
        if fs::metadata(path).is_ok_and(|found| found.is_dir()) {
            let entries = ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_path(Path::cmp).build();
            let entries =
                entries.collect::<Result<Vec<_>, _>>().with_context(|| format!("cannot read {}", path.display()))?;
            files = entries.into_iter().map(ignore::DirEntry::into_path).collect();
            files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")));
            ensure!(!files.is_empty(), "{} holds no .xml file", path.display());
        }
        for file in files {
            cases.extend(rocready_junit::read(&file).with_context(|| format!("cannot read {}", file.display()))?);
        }
    }
    Ok((!given.is_empty()).then_some(cases))
}

pub fn options(project: &Project) -> Result<Options> {
    let settings = &project.settings.skips;
    let patterns = |texts: &[String]| texts.iter().map(|text| Pattern::new(text)).collect::<Result<Vec<_>>>();
    let read = || {
        let areas = settings.areas.iter().map(|(name, tests)| Ok((name.clone(), patterns(&tests.0)?)));
        let waivers = settings.waivers.iter().map(|waiver| {
            ensure!(!waiver.reason.trim().is_empty(), "the waiver of {:?} needs a reason", waiver.tests);
            Ok(Waiver { tests: patterns(&waiver.tests)?, reason: waiver.reason.clone() })
        });
        let areas = Areas { own: areas.collect::<Result<_>>()? };
        anyhow::Ok(Options {
            targets: project.options.targets.clone(),
            areas,
            waivers: waivers.collect::<Result<_>>()?,
        })
    };
    read().with_context(|| format!("bad settings in {}", project.settings.file.clone().unwrap_or_default().display()))
}
