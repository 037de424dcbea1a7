//! The macros that a project's builds define, or leave to the user: which ROCm's build lacks, and which are off by default.

use std::sync::OnceLock;

use rocready_core::{Reach, is_one_of, path};
use rocready_syntax::Language;
use rocready_syntax::cpp::names_in;
use rocready_syntax::guard::{Truth, words};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::{Use, either};
use crate::context::Context;
use crate::native::NativeCode;

/// The words that mark a macro which no build defines as a switch, and not as part of some library's headers.
const SWITCH_WORDS: &str = "enable use with";
/// Files that may define macros in ways that are not followed.
const OTHER_BUILDS: &str =
    "meson.build meson_options.txt BUILD BUCK TARGETS SConstruct SConscript build.rs configure xmake.lua";
const OTHER_BUILD_EXTENSIONS: &str = "in cmakein bzl bazel gn gni gyp ac am m4 vcxproj props pro sh toml";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// Only a part of the build that ROCm never takes defines it.
    OfOtherBuild,
    OffByDefault,
    Unknown,
}

pub struct Switches<'a> {
    context: &'a Context<'a>,
    native: &'a NativeCode,
    defined: FxHashMap<&'a str, Use>,
    /// How the names start that a build puts together.
    prefixes: FxHashSet<&'a str>,
    mentions: OnceLock<Mentions>,
}

#[derive(Default)]
struct Mentions {
    in_followed_builds: FxHashSet<String>,
    in_other_builds: FxHashSet<String>,
}

impl<'a> Switches<'a> {
    pub fn new(context: &'a Context<'a>, native: &'a NativeCode) -> Self {
        let (mut defined, mut prefixes) = (FxHashMap::<&str, Use>::default(), FxHashSet::default());
        for definition in &native.definitions {
            let used = (definition.reached, definition.reach);
            if definition.is_prefix {
                prefixes.extend((!definition.name.is_empty()).then_some(definition.name.as_str()));
            } else {
                defined.entry(&definition.name).and_modify(|known| *known = either(*known, used)).or_insert(used);
            }
        }
        Self { context, native, defined, prefixes, mentions: OnceLock::new() }
    }

    /// For a macro that neither the compiler nor a header in sight defines.
    pub fn of(&self, name: &str) -> Switch {
        let mentions = || self.mentions.get_or_init(|| self.find_mentions());
        let is_switch = || !self.native.claims.is_empty() && words(name).any(|word| is_one_of(word, SWITCH_WORDS));
        let switch = match self.defined.get(name) {
            Some((Truth::No, _)) => Switch::OfOtherBuild,
            Some((_, Reach::Optional)) => Switch::OffByDefault,
            None if is_switch() && !mentions().in_followed_builds.contains(name) => Switch::OffByDefault,
            _ => return Switch::Unknown,
        };
        let may_be_computed = (1..=name.len()).any(|end| name.get(..end).is_some_and(|it| self.prefixes.contains(it)));
        if may_be_computed || mentions().in_other_builds.contains(name) { Switch::Unknown } else { switch }
    }

    fn find_mentions(&self) -> Mentions {
        let declaring: FxHashSet<&str> = self.native.claims.iter().map(|claim| claim.declared_in.as_str()).collect();
        let mut mentions = Mentions::default();
        for file in self.context.paths() {
            let is_other = is_one_of(path::file_name(file), OTHER_BUILDS)
                || is_one_of(path::stem_and_extension(file).1, OTHER_BUILD_EXTENSIONS);
            let is_followed = || {
                declaring.contains(file.as_str())
                    || matches!(Language::of_path(file), Some(Language::CMake | Language::Makefile))
            };
            let names = match is_other {
                true => &mut mentions.in_other_builds,
                false if is_followed() => &mut mentions.in_followed_builds,
                false => continue,
            };
            let Ok(source) = self.context.tree.read(file) else { continue };
            for name in names_in(source.text()).filter(|name| name.starts_with(|c: char| !c.is_lowercase())) {
                // `-DNAME` reads as one name.
                names.extend([name, name.strip_prefix('D').unwrap_or(name)].map(str::to_owned));
            }
        }
        mentions
    }
}
