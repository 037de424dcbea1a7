//! Keeps a result from replacing what the command reads.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use rocready_syntax::Language;
use rocready_syntax::suite::jobs::may_be_list;
use same_file::Handle;

use crate::folder::repository_root;

/// A page shows who wrote it only after its stylesheet.
const HEAD_BYTES: u64 = 256 << 10;
/// In the masthead of every page.
pub const PAGE_MARK: &str = "</svg>rocready</span>";

/// A file that a command was told to write.
pub struct Destination<'a> {
    given: &'a Path,
    resolved: PathBuf,
}

impl<'a> Destination<'a> {
    /// `None` for `-`, which is standard output.
    pub fn new(given: &'a Path) -> Option<Self> {
        (given != Path::new("-")).then(|| Self { given, resolved: resolve(given) })
    }

    /// Fails if writing would replace one of `inputs`, under any of its names. `-` is standard input. In an input that
    /// is a folder, only an earlier result may be replaced.
    pub fn spare(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        // A new file loses nothing, and neither does a device or a pipe.
        if !self.resolved.is_file() {
            return Ok(());
        }
        inputs.into_iter().try_for_each(|input| {
            let input = input.as_ref();
            if input != Path::new("-") && input.is_dir() { self.spare_folder(input) } else { self.spare_file(input) }
        })
    }

    /// As [`Destination::spare`]. A project's imports and settings may be anywhere in its folder or its repository.
    pub fn spare_project(&self, path: &Path) -> Result<()> {
        let path = resolve(path);
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        self.spare([&path, repository_root(folder).unwrap_or(folder)])
    }

    pub fn is_same_as(&self, other: &Destination) -> bool {
        self.resolved == other.resolved && fs::metadata(&self.resolved).map_or(true, |found| found.is_file())
    }

    /// Whether the file is there, and says that rocready wrote it.
    #[cfg(has_mock)]
    pub fn holds_earlier_result(&self) -> bool {
        head(&self.resolved).is_some_and(|head| is_marked(&head))
    }

    fn spare_file(&self, input: &Path) -> Result<()> {
        let is_open_as = |handle: std::io::Result<Handle>| {
            handle.is_ok_and(|handle| Handle::from_path(&self.resolved).is_ok_and(|own| own == handle))
        };
        let is_input = if input == Path::new("-") {
            is_open_as(Handle::stdin())
        } else {
            // Opening a pipe would wait for its writer.
            input.is_file() && (resolve(input) == self.resolved || is_open_as(Handle::from_path(input)))
        };
        ensure!(!is_input, "cannot write {}: it is an input of this command; name another file", self.given.display());
        Ok(())
    }

    fn spare_folder(&self, folder: &Path) -> Result<()> {
        let canonical = resolve(folder);
        // A link in the folder that leads out of it is one of its files too.
        let unfollowed =
            resolve(self.given.parent().unwrap_or(self.given)).join(self.given.file_name().unwrap_or_default());
        let inside = [&self.resolved, &unfollowed].into_iter().find_map(|path| path.strip_prefix(&canonical).ok());
        ensure!(
            inside.is_none_or(|path| head(&self.resolved).is_some_and(|head| may_replace(path, &head))),
            "cannot write {}: it is a file of {}, and not an earlier result; name another file, or delete it first",
            self.given.display(),
            folder.display()
        );
        Ok(())
    }
}

/// The start of a regular file.
pub fn head(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    file.is_file().then(|| File::open(file).ok())??.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Where a path leads once its missing folders are made.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::env::current_dir().unwrap_or_default().join(path);
    absolute.components().fold(PathBuf::new(), |mut resolved, part| {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}

/// Whether a file of a project, which starts with `head`, is an earlier result and not a part of the project.
fn may_replace(path: &Path, head: &str) -> bool {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let first_line = head.lines().next().unwrap_or_default();
    if is_marked(head) {
        return true;
    }
    if Language::of_path(&name).is_some() || head.starts_with("#!") {
        return false;
    }
    if head.is_empty() || is_heading(first_line) {
        return true;
    }
    // Plain text does not always show who wrote it, so its name decides.
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "txt" | "text" | "log" | "out" | "patch" | "diff" => !may_be_list(&name),
        "json" | "jsonl" | "sarif" | "html" | "htm" => {
            !head.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[', '<'])
        }
        _ => false,
    }
}

/// Whether it is JSON, SARIF, a trace, a page or a block of fixes that names rocready as its writer.
fn is_marked(head: &str) -> bool {
    const STARTS: [&str; 7] = [
        r#"{"schema":"rocready."#,
        r#"{"$schema":"https://json.schemastore.org/sarif-"#,
        r#"{"applied":false,"files":["#,
        r#"{"applied":true,"files":["#,
        r#"{"call":"hsa_"#,
        "#Fromrocreadydoctor.",
        "#rocreadydoctorfound",
    ];
    let start: String = head.chars().filter(|c| !c.is_whitespace()).take(100).collect();
    STARTS.iter().any(|known| start.starts_with(known))
        || head.starts_with('{') && head.contains("\n  \"schema\": \"rocready.")
        || head.starts_with("<!doctype html>") && head.contains(PAGE_MARK)
}

/// Whether a text, Markdown, CSV or patch result starts with this line.
fn is_heading(line: &str) -> bool {
    const STARTS: [&str; 11] = [
        "## rocready",
        "## Skip debt of ",
        "## Side by side",
        "::notice title=rocready",
        "diff --git ",
        "path,line,end_line,bucket,",
        "period,date,commit,debt,",
        "System  ",
        "GPUs    ",
        "ROCm    ",
        "Python  ",
    ];
    let words: Vec<&str> = line.trim_start_matches("## ").split(' ').collect();
    STARTS.iter().any(|start| line.starts_with(start))
        || !line.starts_with(['#', '/']) && line.contains(" on gfx")
        || !line.starts_with("# ") && matches!(words[..], [_, "against", _])
}
