//! `pyproject.toml` (the standard tables, Poetry, uv, PDM, Hatch and pixi), `Pipfile` and `pixi.toml`.

use rocready_core::Reach;
use rustc_hash::FxHashMap;

use super::requirement::marker;
use super::requirements_file::add_requirement;
use super::switches::{has_nvidia, names_platform};
use super::toml_node::{self, Node};
use super::writer::Writer;
use super::{Kind, Link, Requirement, Vendor, Word, cuda_variants, reach_of_name};
use crate::guard::Term;

/// The condition under which ROCm takes each of these extras or groups.
pub(super) fn group_conditions<S: AsRef<str>>(names: &[S]) -> Vec<Term> {
    let condition = |(name, is_variant): (&S, bool)| match Vendor::of_name(name.as_ref()) {
        Some(Vendor::Rocm) => Term::IS_ROCM,
        _ if is_variant => has_nvidia(),
        _ => Term::TRUE,
    };
    names.iter().zip(cuda_variants(names)).map(condition).collect()
}

struct Reader<'a> {
    out: &'a mut Writer,
    /// The URL of each named index.
    indexes: FxHashMap<&'a str, &'a str>,
    /// The URL or ROCm index that uv takes a package from.
    sources: FxHashMap<String, &'a str>,
    /// Under which condition, and with what reach, Poetry's extras name a package.
    in_extras: FxHashMap<String, Vec<(Term, Reach)>>,
}

pub(super) fn read(out: &mut Writer, text: &str) {
    let document = toml_node::parse(out, text);
    let root = Node::of(&document);
    out.file.project = root.at("project.name").text().or(root.at("tool.poetry.name").text()).map(str::to_owned);
    let mut reader =
        Reader { out, indexes: FxHashMap::default(), sources: FxHashMap::default(), in_extras: FxHashMap::default() };
    reader.indexes(root);
    reader.uv_sources(root.at("tool.uv.sources"));
    reader.standard(root);
    reader.poetry(root.at("tool.poetry"));
    reader.pipfile(root);
    reader.pixi(root);
    reader.pixi(root.at("tool.pixi"));
}

pub(super) fn same_spelling(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

impl<'a> Reader<'a> {
    fn indexes(&mut self, root: Node<'a>) {
        let named =
            ["tool.uv.index", "tool.poetry.source", "tool.pdm.source", "source"].map(|path| root.at(path).items());
        let plain =
            ["tool.uv", "tool.uv.pip", "pypi-options", "tool.pixi.pypi-options"].into_iter().flat_map(|table| {
                ["index-url", "extra-index-url", "extra-index-urls", "find-links"]
                    .map(|key| root.at(table).at(key).items())
            });
        let all: Vec<Node> = named.into_iter().chain(plain).flatten().collect();
        let urls: Vec<Word> =
            all.iter().map(|index| index.word().or(index.at("url").word()).unwrap_or_default()).collect();
        let has_rocm = urls.iter().any(|url| Vendor::of_name(&url.text) == Some(Vendor::Rocm));
        for (index, url) in all.into_iter().zip(urls) {
            self.indexes.extend(index.at("name").text().zip(index.at("url").text()));
            let is_explicit = index.at("explicit").is_true() || index.at("priority").text() == Some("explicit");
            let is_rocm = Vendor::of_name(&url.text) == Some(Vendor::Rocm);
            // An explicit index serves only the packages that name it.
            if !(is_rocm && is_explicit) {
                self.out.reach = index_reach(root, index.at("name").text());
                let applies = !has_rocm || is_rocm;
                let condition = if applies { index_marker(root, index.at("name").text()) } else { has_nvidia() };
                self.out.add_if(condition, Kind::Index(url));
            }
        }
        self.out.reach = Reach::Required;
    }

    fn source_of(&self, table: Node<'a>) -> Option<&'a str> {
        let index = || self.indexes.get(table.at("index").text().or(table.at("source").text())?).copied();
        table.at("git").text().or(table.at("url").text()).or(table.at("file").text()).or_else(index)
    }

    fn uv_sources(&mut self, table: Node<'a>) {
        for (name, choices) in table.entries() {
            let choices = choices.items().into_iter().filter(|choice| choice_marker(*choice) != Term::FALSE);
            let sources = choices.filter_map(|choice| self.source_of(choice));
            let best = sources.max_by_key(|url| Vendor::of_name(url) == Some(Vendor::Rocm));
            self.sources.extend(best.map(|url| (same_spelling(&name.text), url)));
        }
    }

    fn standard(&mut self, root: Node<'a>) {
        self.list(root.at("project.dependencies"));
        self.files(root.at("tool.setuptools.dynamic.dependencies"));
        self.list(root.at("tool.uv.override-dependencies"));
        let skips_isolation = root.at("tool.uv.no-build-isolation").is_true();
        for requirement in self.parse_list(root.at("build-system.requires")) {
            let condition = requirement.marker.clone();
            let kind = if skips_isolation { Kind::Requirement } else { Kind::BuildRequirement };
            self.out.add_if(condition, kind(requirement.into()));
        }
        self.groups(root.at("project.optional-dependencies"), Reach::Optional, Self::list);
        self.groups(root.at("tool.setuptools.dynamic.optional-dependencies"), Reach::Optional, Self::files);
        self.groups(root.at("dependency-groups"), Reach::Optional, Self::list);
        self.groups(root.at("tool.pdm.dev-dependencies"), Reach::Test, Self::list);
        self.groups(root.at("tool.hatch.envs"), Reach::Test, |reader, environment| {
            reader.list(environment.at("dependencies"));
            reader.list(environment.at("extra-dependencies"));
        });
        self.at_reach(Reach::Test, |reader| reader.list(root.at("tool.uv.dev-dependencies")));
    }

    fn poetry(&mut self, poetry: Node<'a>) {
        let extras = poetry.at("extras").entries();
        let names: Vec<&str> = extras.iter().map(|(name, _)| name.text.as_str()).collect();
        for ((name, members), condition) in extras.iter().zip(group_conditions(&names)) {
            for member in members.items().into_iter().filter_map(Node::text) {
                let place = (condition.clone(), reach_of_name(&name.text, Reach::Optional));
                self.in_extras.entry(same_spelling(member)).or_default().push(place);
            }
        }
        self.table(poetry.at("dependencies"));
        self.at_reach(Reach::Test, |reader| reader.table(poetry.at("dev-dependencies")));
        self.groups(poetry.at("group"), Reach::Optional, |reader, group| reader.table(group.at("dependencies")));
    }

    fn pipfile(&mut self, root: Node<'a>) {
        self.table(root.at("packages"));
        self.at_reach(Reach::Test, |reader| reader.table(root.at("dev-packages")));
    }

    fn pixi(&mut self, root: Node<'a>) {
        self.pixi_feature(root);
        self.groups(root.at("feature"), Reach::Optional, Self::pixi_feature);
    }

    fn pixi_feature(&mut self, feature: Node<'a>) {
        let targets = feature.at("target").entries().into_iter();
        let on_linux = targets.filter(|(platform, _)| {
            !platform.text.contains("aarch64") && names_platform(&platform.text, Term::TRUE) != Some(Term::FALSE)
        });
        for tables in on_linux.map(|(_, tables)| tables).chain([feature]) {
            for key in ["dependencies", "pypi-dependencies", "host-dependencies", "build-dependencies"] {
                self.table(tables.at(key));
            }
        }
    }

    fn at_reach(&mut self, reach: Reach, read: impl FnOnce(&mut Self)) {
        let outer = self.out.reach;
        self.out.reach = outer.min(reach);
        read(self);
        self.out.reach = outer;
    }

    fn groups(&mut self, table: Node<'a>, reach: Reach, read: fn(&mut Self, Node<'a>)) {
        let groups = table.entries();
        let names: Vec<&str> = groups.iter().map(|(name, _)| name.text.as_str()).collect();
        for ((name, group), condition) in groups.iter().zip(group_conditions(&names)) {
            self.out.enter(condition);
            self.at_reach(reach.min(reach_of_name(&name.text, reach)), |reader| read(reader, *group));
            self.out.leave();
        }
    }

    fn files(&mut self, dynamic: Node<'a>) {
        for file in dynamic.at("file").items().into_iter().filter_map(Node::word) {
            self.out.add(Kind::Link(Link::Requirements(file)));
        }
    }

    fn parse_list(&self, list: Node<'a>) -> Vec<Requirement> {
        let parse = |word: Word| {
            let requirement = Requirement::parse(word.text.trim_start_matches("-e "), 0)?;
            let elsewhere = self.sources.get(&same_spelling(&requirement.name)).map(|url| (*url).to_owned());
            Some(Requirement { span: word.span, source: elsewhere.or(requirement.source.clone()), ..requirement })
        };
        list.items().into_iter().filter_map(Node::word).filter_map(parse).collect()
    }

    /// An array of PEP 508 strings.
    fn list(&mut self, list: Node<'a>) {
        self.parse_list(list).into_iter().for_each(|requirement| add_requirement(self.out, requirement));
    }

    /// A table from names to versions, or to tables that say more.
    fn table(&mut self, table: Node<'a>) {
        for (name, choices) in table.entries() {
            for choice in choices.items() {
                let mut requirement = Requirement::named(&name.text, name.span);
                requirement.versions = pep_440(choice.text().or(choice.at("version").text()).unwrap_or(""));
                requirement.extras =
                    choice.at("extras").items().into_iter().filter_map(Node::text).map(Into::into).collect();
                requirement.build = choice.at("build").text().unwrap_or("").to_owned();
                requirement.source = self.source_of(choice).map(str::to_owned);
                requirement.marker = choice_marker(choice);
                let mut reach = Reach::Required;
                if choice.at("optional").is_true() {
                    let extras = self.in_extras.get(&same_spelling(&name.text)).map_or(&[][..], Vec::as_slice);
                    reach = extras.iter().map(|(_, reach)| *reach).max().unwrap_or(Reach::Optional);
                    if !extras.is_empty() {
                        let wanted = Term::any(extras.iter().map(|(condition, _)| condition.clone()));
                        requirement.marker = Term::all([requirement.marker, wanted]);
                    }
                }
                self.at_reach(reach, |reader| add_requirement(reader.out, requirement));
            }
        }
    }
}

/// The entries of uv's sources that name an index.
fn users<'a>(root: Node<'a>, index: Option<&str>) -> Vec<Node<'a>> {
    let choices = root.at("tool.uv.sources").entries().into_iter().flat_map(|(_, choices)| choices.items());
    choices.filter(|choice| index.is_some() && choice.at("index").text() == index).collect()
}

fn index_reach(root: Node, index: Option<&str>) -> Reach {
    let reach = |user: Node| match user.at("extra").text().or(user.at("group").text()) {
        Some(group) => reach_of_name(group, Reach::Optional),
        None => Reach::Required,
    };
    users(root, index).into_iter().map(reach).max().unwrap_or(Reach::Required)
}

fn index_marker(root: Node, index: Option<&str>) -> Term {
    let users = users(root, index);
    if users.is_empty() { Term::TRUE } else { Term::any(users.into_iter().map(choice_marker)) }
}

fn choice_marker(choice: Node) -> Term {
    let written = choice.at("markers").text().or(choice.at("marker").text()).map(marker);
    let platform = choice.at("platform").text().map(|platform| marker(&format!("sys_platform == '{platform}'")));
    let pipenv = ["sys_platform", "platform_system", "os_name"]
        .map(|key| choice.at(key).text().map(|comparison| marker(&format!("{key} {comparison}"))));
    Term::all([written, platform].into_iter().chain(pipenv).flatten())
}

/// Poetry's `^1.2`, `~1.2` and bare versions as pip spells them.
fn pep_440(versions: &str) -> String {
    let versions = versions.replace(' ', "");
    let prefix = |version: &str, parts: usize| version.split('.').take(parts).collect::<Vec<_>>().join(".");
    match versions.split_at_checked(1) {
        Some(("^", version)) => {
            let fixed = version.split('.').take_while(|part| *part == "0").count() + 1;
            format!(">={version},=={}.*", prefix(version, fixed))
        }
        Some(("~", version)) if !version.starts_with('=') => format!(">={version},=={}.*", prefix(version, 2)),
        Some(("*", _)) | None => String::new(),
        _ if versions.starts_with(|c: char| c.is_ascii_digit()) => format!("=={versions}"),
        _ => versions,
    }
}
