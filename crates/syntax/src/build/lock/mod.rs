//! Lock files. Each is read into one fact that holds its packages for x86-64 Linux, and what each of them needs.

mod pdm;
mod pipenv;
mod pixi;
mod poetry;
mod pylock;
mod uv;

use rocready_core::Reach;
use rustc_hash::FxHashMap;

use super::requirement::marker;
use super::toml_node::{self, Node};
use super::writer::Writer;
use super::{Kind, Requirement, Resolved, Role, Word, is_one_of, reach_of_name};
use crate::LockFormat;
use crate::guard::Term;

pub(super) fn read(out: &mut Writer, format: LockFormat, text: &str) {
    let mut from_toml = |read: fn(Node, &mut Markers) -> Vec<Resolved>| {
        read(Node::of(&toml_node::parse(out, text)), &mut Markers::default())
    };
    let packages = match format {
        LockFormat::Uv => from_toml(uv::read),
        LockFormat::Poetry => from_toml(poetry::read),
        LockFormat::Pdm => from_toml(pdm::read),
        LockFormat::Standard => from_toml(pylock::read),
        LockFormat::Pipenv => pipenv::read(out, text),
        LockFormat::Pixi => pixi::read(out, text),
    };
    out.add(Kind::Lock(packages));
}

/// Markers by their text. A lock file repeats a few long ones thousands of times.
#[derive(Default)]
struct Markers(FxHashMap<String, bool>);

impl Markers {
    /// Whether a marker may hold on Linux. No marker always does.
    fn allow(&mut self, text: Option<&str>) -> bool {
        let Some(text) = text else { return true };
        if let Some(&known) = self.0.get(text) {
            return known;
        }
        *self.0.entry(text.to_owned()).or_insert(marker(text) != Term::FALSE)
    }
}

fn entry(name: &Word, version: Option<&str>, source: Option<&str>) -> Resolved {
    let pin = Requirement {
        versions: pinned(version),
        source: source.map(str::to_owned),
        ..Requirement::named(&name.text, name.span)
    };
    Resolved { pin, needs: Vec::new(), role: Role::Needed, reach: Reach::Required }
}

fn pinned(version: Option<&str>) -> String {
    version.map(|version| format!("=={}", version.trim_start_matches('='))).unwrap_or_default()
}

fn texts(list: Node) -> Vec<String> {
    list.items().into_iter().filter_map(Node::text).map(str::to_owned).collect()
}

/// The widest reach among groups or environments. With none, the package is for everyone.
fn reach_of_groups<S: AsRef<str>>(groups: &[S]) -> Reach {
    let reach = |group: &S| match group.as_ref() {
        name if is_one_of(name, "main default") => Reach::Required,
        name => reach_of_name(name, Reach::Optional),
    };
    groups.iter().map(reach).max().unwrap_or(Reach::Required)
}
