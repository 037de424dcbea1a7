//! `pdm.lock`, which repeats a package for each set of its extras.

use super::{Markers, entry, reach_of_groups, texts};
use crate::build::toml_node::Node;
use crate::build::{Need, Resolved};

pub(super) fn read(root: Node, markers: &mut Markers) -> Vec<Resolved> {
    let on_linux = root.at("package").items().into_iter().filter(|table| markers.allow(table.at("marker").text()));
    on_linux.filter_map(package).collect()
}

fn package(table: Node) -> Option<Resolved> {
    let source = table.at("git").text().or(table.at("url").text());
    let mut package = entry(&table.at("name").word()?, table.at("version").text(), source);
    package.reach = reach_of_groups(&texts(table.at("groups")));
    let under = texts(table.at("extras")).into_iter().next();
    let needs = table.at("dependencies").items().into_iter().filter_map(|need| Need::parse(need.text()?));
    package.needs = needs.map(|need| Need { under: under.clone(), ..need }).collect();
    Some(package)
}
