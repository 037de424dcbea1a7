//! `pylock.toml` (PEP 751), in which a package's marker names its extras and groups.

use super::{Markers, entry, reach_of_groups};
use crate::build::toml_node::Node;
use crate::build::{Need, Resolved, Role};

pub(super) fn read(root: Node, markers: &mut Markers) -> Vec<Resolved> {
    let on_linux = root.at("packages").items().into_iter().filter(|table| markers.allow(table.at("marker").text()));
    on_linux.filter_map(package).collect()
}

fn package(table: Node) -> Option<Resolved> {
    let source = ["index", "vcs.url", "archive.url"].into_iter().find_map(|key| table.at(key).text());
    let names = table.at("dependencies").items().into_iter().filter_map(|need| need.at("name").text());
    Some(Resolved {
        needs: names.map(|name| Need { name: name.to_owned(), ..Need::default() }).collect(),
        role: Role::Listed,
        reach: reach_of_groups(&groups_in(table.at("marker").text().unwrap_or(""))),
        ..entry(&table.at("name").word()?, table.at("version").text(), source)
    })
}

/// The `x` of each `"x" in extras` and `"x" in dependency_groups`.
fn groups_in(marker: &str) -> Vec<&str> {
    let pieces: Vec<&str> = marker.split(['"', '\'']).collect();
    let names_group =
        |after: &str| ["in extras", "in dependency_groups"].iter().any(|test| after.trim().starts_with(test));
    pieces.windows(2).filter(|pair| names_group(pair[1])).map(|pair| pair[0]).collect()
}
