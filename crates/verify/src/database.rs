//! `compile_commands.json`.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rocready_core::{MAX_FILE_BYTES, read_text};
use serde::Deserialize;

use crate::Flags;

const FILE_NAME: &str = "compile_commands.json";

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

#[derive(Default)]
pub struct Database {
    pub file: PathBuf,
    /// By canonical path. A file that is built several ways has its first.
    pub flags: HashMap<PathBuf, Flags>,
    /// Why the commands of some of those files were not read in full.
    pub gaps: HashMap<PathBuf, String>,
}

impl Database {
    /// Where builds usually leave theirs.
    pub fn usual_file(root: &Path) -> Option<PathBuf> {
        [root.to_owned(), root.join("build")]
            .into_iter()
            .map(|folder| folder.join(FILE_NAME))
            .find(|file| file.is_file())
    }

    /// `path` is the file or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        entries(&file).with_context(|| format!("cannot read the compile commands in {}", file.display()))
    }
}

fn entries(file: &Path) -> Result<Database> {
    let entries: Vec<Entry> = serde_json::from_str(&read_text(File::open(file)?, MAX_FILE_BYTES)?)?;
    let beside = std::path::absolute(file)?.with_file_name("");
    let mut database = Database { file: file.to_owned(), ..Database::default() };
    for entry in entries {
        let Some(words) = entry.arguments.or_else(|| shlex::split(&entry.command?)) else {
            bail!("the entry for {} has neither `arguments` nor a `command` that a shell takes", entry.file.display());
        };
        let folder = beside.join(&entry.directory);
        let folder = folder.canonicalize().unwrap_or(folder);
        if let Ok(source) = crate::includes::normal(&folder.join(&entry.file)).canonicalize()
            && !database.flags.contains_key(&source)
        {
            let (flags, gap) = Flags::of_command(&words, &folder);
            database.gaps.extend(gap.map(|gap| (source.clone(), gap)));
            database.flags.insert(source, flags);
        }
    }
    Ok(database)
}
