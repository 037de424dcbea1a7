//! `poetry.lock`. Poetry 2 names each package's groups, and Poetry up to 1.4 its category.

use rocready_core::Reach;
use rustc_hash::FxHashMap;

use super::{Markers, entry, reach_of_groups, texts};
use crate::build::package_toml::same_spelling;
use crate::build::toml_node::Node;
use crate::build::{Need, Resolved};

pub(super) fn read(root: Node, markers: &mut Markers) -> Vec<Resolved> {
    root.at("package").items().into_iter().filter_map(|table| package(table, markers)).collect()
}

fn package(table: Node, markers: &mut Markers) -> Option<Resolved> {
    // One marker, or one for each group.
    let by_group = table.at("markers").entries();
    let mut groups = [texts(table.at("groups")), texts(table.at("category"))].concat();
    let had_groups = !groups.is_empty();
    groups.retain(|group| by_group.iter().all(|(name, marker)| name.text != *group || markers.allow(marker.text())));
    if !markers.allow(table.at("markers").text()) || had_groups && groups.is_empty() {
        return None;
    }
    let mut package = entry(&table.at("name").word()?, table.at("version").text(), table.at("source.url").text());
    let limit = if table.at("optional").is_true() { Reach::Optional } else { Reach::Required };
    package.reach = reach_of_groups(&groups).min(limit);
    let extras_of = extras_by_member(table.at("extras"));
    for (name, choices) in table.at("dependencies").entries() {
        for choice in choices.items().into_iter().filter(|choice| markers.allow(choice.at("markers").text())) {
            let need = Need { name: name.text.clone(), extras: texts(choice.at("extras")), ..Need::default() };
            if choice.at("optional").is_true() {
                let extras = extras_of.get(&same_spelling(&name.text)).into_iter().flatten();
                package.needs.extend(extras.map(|extra| Need { under: Some(extra.clone()), ..need.clone() }));
            } else {
                package.needs.push(need);
            }
        }
    }
    Some(package)
}

fn extras_by_member(extras: Node) -> FxHashMap<String, Vec<String>> {
    let mut by_member: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for (extra, members) in extras.entries() {
        for member in members.items().into_iter().filter_map(Node::text) {
            let name = member.split([' ', '[', '(', ';']).next().unwrap_or(member);
            by_member.entry(same_spelling(name)).or_default().push(extra.text.clone());
        }
    }
    by_member
}
