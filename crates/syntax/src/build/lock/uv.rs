//! `uv.lock`, which holds the project itself among its packages.

use super::{Markers, entry, pinned, texts};
use crate::build::toml_node::Node;
use crate::build::{Need, Resolved, Role, reach_of_name};

pub(super) fn read(root: Node, markers: &mut Markers) -> Vec<Resolved> {
    let members = texts(root.at("manifest.members"));
    root.at("package").items().into_iter().filter_map(|table| package(table, &members, markers)).collect()
}

fn package(table: Node, members: &[String], markers: &mut Markers) -> Option<Resolved> {
    let platforms = table.at("resolution-markers").items();
    if !platforms.is_empty() && !platforms.iter().any(|platform| markers.allow(platform.text())) {
        return None;
    }
    let source = |keys: [&str; 3]| keys.into_iter().find_map(|key| table.at("source").at(key).text());
    let name = table.at("name").word()?;
    let mut package = entry(&name, table.at("version").text(), source(["registry", "git", "url"]));
    if let Some(folder) = source(["editable", "virtual", "directory"]) {
        if folder == "." || members.contains(&name.text) {
            package.role = Role::Own;
            package.reach = reach_of_name(folder, package.reach);
        }
        // Its source is in the tree, and is judged as such.
        package.pin.source = Some(folder.to_owned());
    }
    let groups = ["optional-dependencies", "dev-dependencies"].into_iter().flat_map(|key| table.at(key).entries());
    for (under, list) in
        [(None, table.at("dependencies"))].into_iter().chain(groups.map(|(name, list)| (Some(name.text), list)))
    {
        let on_linux = list.items().into_iter().filter(|need| markers.allow(need.at("marker").text()));
        package.needs.extend(on_linux.filter_map(|need| {
            Some(Need {
                name: need.at("name").text()?.to_owned(),
                extras: texts(need.at("extra")),
                pinned: pinned(need.at("version").text()),
                under: under.clone(),
            })
        }));
    }
    Some(package)
}
