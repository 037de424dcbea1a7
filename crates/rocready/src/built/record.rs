//! One installed package, from its `.dist-info` or `.egg-info`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use percent_encoding::percent_decode_str;
use rocready_scan::Installed;
use rocready_syntax::build::Metadata;
use serde_json::Value;

use crate::folder::relative;
use crate::input;

/// Where each of a package's files is, by the name that results give it.
pub type Files = BTreeMap<String, PathBuf>;

/// `project` is the canonical folder that is scanned, if there is one.
pub fn read(info: &Path, project: Option<&Path>) -> Option<(Installed, Files)> {
    let text = |name: &str| Some(info.join(name)).filter(|file| file.is_file()).and_then(|it| input::text(&it).ok());
    let metadata = Metadata::parse(&text("METADATA").or_else(|| text("PKG-INFO"))?)?;
    let site = info.parent()?;
    let named: Vec<String> = text("top_level.txt").unwrap_or_default().split_whitespace().map(Into::into).collect();
    let origin = text("direct_url.json").and_then(|text| origin(&text));
    let source = origin.as_ref().map_or(site, |(folder, _)| folder);
    // A virtual environment often lies in the project, and `setup.py develop` leaves its record among the sources.
    let is_site_folder = ["site-packages", "dist-packages"].iter().any(|name| source.ends_with(name));
    let is_project = !is_site_folder && project.is_some_and(|project| source.starts_with(project));

    let mut files: Files = text("RECORD").map(|record| recorded(&record, site)).unwrap_or_default();
    let mut modules = Vec::new();
    let is_plain = |name: &&String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if files.is_empty() {
        // Debian's packages and eggs have no RECORD.
        for name in named.iter().filter(is_plain) {
            files.extend(walk(&site.join(name), site).chain(walk(&site.join(format!("{name}.py")), site)));
        }
    }
    if let Some((folder, _)) = origin.as_ref().filter(|(_, is_editable)| *is_editable) {
        modules = if named.is_empty() { vec![metadata.name.replace('-', "_")] } else { named };
        if !folder.is_dir() {
            files.clear();
        } else if !is_project {
            files.extend(walk(folder, folder).map(|(name, file)| (name.trim_start_matches("src/").to_owned(), file)));
        }
    }
    Some((Installed { metadata, files: files.keys().cloned().collect(), modules, is_project }, files))
}

fn recorded(record: &str, site: &Path) -> Files {
    let mut rows = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(record.as_bytes());
    let names = rows.records().flatten().filter_map(|row| Some(row.get(0)?.to_owned()));
    names.map(|name| (name.replace('\\', "/"), site.join(name))).collect()
}

/// The folder that a package was installed from, and whether it still runs from there.
fn origin(direct_url: &str) -> Option<(PathBuf, bool)> {
    let direct_url: Value = serde_json::from_str(direct_url).ok()?;
    let is_editable = direct_url.get("dir_info")?["editable"] == true;
    let path = percent_decode_str(direct_url["url"].as_str()?.strip_prefix("file://")?).decode_utf8().ok()?;
    let folder = PathBuf::from(&*path);
    Some((folder.canonicalize().unwrap_or(folder), is_editable))
}

/// The files at or under `top`, named from `root`. Those that git ignores count, since built libraries are among them.
fn walk(top: &Path, root: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let is_no_environment =
        |entry: &DirEntry| !["pyvenv.cfg", "conda-meta"].iter().any(|it| entry.path().join(it).exists());
    let entries = WalkBuilder::new(top).standard_filters(false).hidden(true).filter_entry(is_no_environment).build();
    let files = entries.flatten().map(DirEntry::into_path).filter(|file| file.is_file());
    let named: Vec<_> = files.map(|file| (relative(root, &file), file)).collect();
    named.into_iter()
}
