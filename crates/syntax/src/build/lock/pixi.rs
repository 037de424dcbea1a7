//! `pixi.lock`: each environment lists the files of its packages for each platform, and a second list describes them.

use rocready_core::{Reach, path};
use rustc_hash::FxHashMap;

use super::{entry, reach_of_groups};
use crate::build::writer::Writer;
use crate::build::yaml::tree::{self, Node};
use crate::build::{Need, Requirement, Resolved, Role, Word, cuda_variants};

pub(super) fn read(out: &mut Writer, text: &str) -> Vec<Resolved> {
    let (documents, flaw) = tree::parse(text);
    out.file.flaws.extend(flaw);
    let Some(root) = documents.first() else { return Vec::new() };
    let installed = installed(root);
    let package = |table: &Node| {
        let file = &["conda", "pypi", "url"].into_iter().find_map(|key| table.get(key)?.scalar())?.word;
        let reach = *installed.get(file.text.as_str())?;
        let is_conda = table.get("conda").is_some() || table.text_of("kind") == "conda";
        let package = if is_conda { from_conda(table, file) } else { from_pypi(table, file) }?;
        Some(Resolved { role: Role::Listed, reach, ..package })
    };
    items(root, "packages").iter().filter_map(package).collect()
}

fn items<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map(Node::items).unwrap_or_default()
}

/// The files that are installed on x86-64 Linux, each with the widest reach of its environments.
fn installed(root: &Node) -> FxHashMap<&str, Reach> {
    let environments = root.get("environments").map(Node::entries).unwrap_or_default();
    let names: Vec<&str> = environments.iter().map(|(name, _)| name.word.text.as_str()).collect();
    // A platform may have a name of its own, beside the conda platform that it stands for.
    let named = items(root, "platforms").iter().filter(|platform| platform.text_of("subdir") == "linux-64");
    let linux: Vec<&str> = named.map(|platform| platform.text_of("name")).chain(["linux-64"]).collect();
    let mut files = FxHashMap::default();
    for ((name, environment), _) in environments.iter().zip(cuda_variants(&names)).filter(|(_, is_variant)| !is_variant)
    {
        let reach = reach_of_groups(&[&name.word.text]);
        let lists =
            environment.get("packages").into_iter().flat_map(|all| linux.iter().flat_map(|name| items(all, name)));
        for file in lists.filter_map(|item| item.get("conda").or(item.get("pypi"))) {
            let widest = files.entry(file.text()).or_insert(reach);
            *widest = reach.max(*widest);
        }
    }
    files
}

/// The file is named `NAME-VERSION-BUILD.conda`.
fn from_conda(table: &Node, file: &Word) -> Option<Resolved> {
    let mut parts = path::file_name(&file.text).rsplitn(3, '-');
    let (build, version, name) = (parts.next()?, parts.next()?, parts.next()?);
    let mut package = entry(&Word { span: file.span, ..Word::literal(name, 0) }, Some(version), None);
    package.pin.build = build.to_owned();
    let needs = items(table, "depends").iter().filter_map(|need| Requirement::parse_conda(need.text(), 0));
    package.needs = needs.map(|need| Need { name: need.name, ..Need::default() }).collect();
    Some(package)
}

fn from_pypi(table: &Node, file: &Word) -> Option<Resolved> {
    let version = table.get("version").map(Node::text);
    let mut package = entry(&table.get("name")?.scalar()?.word, version, Some(&file.text));
    package.needs = items(table, "requires_dist").iter().filter_map(|need| Need::parse(need.text())).collect();
    Some(package)
}
