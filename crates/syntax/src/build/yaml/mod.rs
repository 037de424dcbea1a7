//! conda environments and recipes, compose, Kubernetes and CI files. They share their keys, so one walk reads them all.

mod conditions;
mod runners;
pub(super) mod tree;

use rocready_core::Reach;
use saphyr_parser::ScalarStyle;

use super::package_toml::group_conditions;
use super::shell::{Dialect, Shell};
use super::writer::Writer;
use super::{Kind, Link, Requirement, Vendor, Word, is_one_of, requirements_file};
use crate::guard::{Term, words};
use tree::{Node, Scalar};

const SCRIPTS: &str = "run script before_script after_script commands setup bash inlineScript";
/// Each holds a script, or a program and its arguments.
const COMMANDS: &str = "command args entrypoint test cmd";
const VARIABLES: &str = "env environment variables envs";

/// What the other keys of a map say about an entry.
#[derive(Clone, Copy)]
struct Siblings {
    has_image: bool,
    runs_python: bool,
}

struct Reader<'a> {
    out: &'a mut Writer,
    text: &'a str,
}

pub(super) fn read(out: &mut Writer, text: &str) {
    let masked = tree::without_templates(text);
    let text = masked.as_deref().unwrap_or(text);
    let (documents, flaw) = tree::parse(text);
    // A template need not be YAML until it is filled in.
    out.file.flaws.extend(flaw.filter(|_| masked.is_none()));
    let mut reader = Reader { out, text };
    let labels: Vec<String> =
        documents.iter().map(|document| document.get("metadata").map(label).unwrap_or_default()).collect();
    for (document, condition) in documents.iter().zip(group_conditions(&labels)) {
        reader.out.enter(condition);
        reader.conda(document);
        reader.walk(document, "");
        reader.out.leave();
    }
}

/// The words that name a job, a step or a service.
fn label(node: &Node) -> String {
    let names = ["name", "label", "key", "profiles"].into_iter().filter_map(|key| node.get(key));
    names.flat_map(Node::items).map(Node::text).collect::<Vec<_>>().join(" ")
}

/// A row of a matrix is named by all of its values.
fn row_label(row: &Node) -> String {
    let values = row.entries().iter().map(|(_, value)| value).chain([row]);
    let vendors: Vec<Vendor> = values.filter_map(|value| Vendor::of_name(value.text())).collect();
    let named =
        [(Vendor::Rocm, "rocm"), (Vendor::Cuda, "cuda")].into_iter().find(|(vendor, _)| vendors.contains(vendor));
    named.map_or("", |(_, name)| name).to_owned()
}

impl Reader<'_> {
    /// `parent` is the key that holds `node`, or `matrix` anywhere inside one.
    fn walk(&mut self, node: &Node, parent: &str) {
        match node {
            Node::Scalar(_) => {}
            Node::List(items) => {
                let labels: Vec<String> =
                    items.iter().map(if parent == "matrix" { row_label } else { label }).collect();
                // Containers of one pod, and variables, run side by side whatever their names.
                let labels =
                    if is_one_of(parent, "containers env") { vec![String::new(); items.len()] } else { labels };
                for (item, condition) in items.iter().zip(group_conditions(&labels)) {
                    self.out.enter(condition);
                    self.walk(item, parent);
                    self.out.leave();
                }
            }
            Node::Map(entries) => self.map(node, entries, parent),
        }
    }

    fn map(&mut self, node: &Node, entries: &[(Scalar, Node)], parent: &str) {
        let first_fact = self.out.file.facts.len();
        self.out.enter(conditions::of_job(node));
        let declared = || entries.iter().filter(|(key, _)| is_one_of(&key.word.text, VARIABLES));
        let outer = declared().next().map(|_| self.out.environment());
        declared().for_each(|(_, variables)| self.variables(variables));
        let name = |(key, value): &(Scalar, Node)| match Vendor::of_name(&key.word.text) {
            None if Vendor::of_name(&label(value)).is_some() => label(value),
            _ => key.word.text.clone(),
        };
        let labels: Vec<String> = entries.iter().map(name).collect();
        let siblings = Siblings {
            has_image: node.get("image").or(node.get("build")).is_some(),
            runs_python: node.text_of("shell").starts_with("python"),
        };
        for ((key, value), condition) in entries.iter().zip(group_conditions(&labels)) {
            self.out.enter(condition);
            self.entry(siblings, &key.word, value, parent);
            self.walk(value, if parent == "matrix" { parent } else { &key.word.text });
            self.out.leave();
        }
        outer.into_iter().for_each(|outer| self.out.restore(outer));
        self.out.leave();
        if runners::has_no_gpu(node) {
            self.out.file.without_gpu.push(first_fact..self.out.file.facts.len());
        }
    }

    fn entry(&mut self, siblings: Siblings, key: &Word, value: &Node, parent: &str) {
        let (name, text) = (key.text.as_str(), value.text());
        let whole = value.scalar().map_or(key.span, |value| key.span.to(value.word.span));
        let mut request = |kubernetes: bool| self.out.add(Kind::GpuRequest { span: whole, kubernetes });
        match name {
            _ if name.starts_with("nvidia.com/")
                && is_one_of(parent, "limits requests nodeSelector hard resources")
                && text != "0" =>
            {
                request(true)
            }
            "runtimeClassName" if text.starts_with("nvidia") => request(true),
            "key" if parent == "matchExpressions" && text.starts_with("nvidia.com/") => request(true),
            "runtime" | "driver" if text == "nvidia" => request(false),
            "gpus" if siblings.has_image && (parent.contains("docker") || text == "all") => request(false),
            "options" if parent == "container" || siblings.has_image => self.container_options(value),
            "dockerfile" => value
                .scalar()
                .into_iter()
                .for_each(|file| self.out.add(Kind::Link(Link::Dockerfile(file.word.clone())))),
            "args" if parent == "build" => self.variables(value),
            "uses" if text.starts_with("docker://") => self.images(value),
            "uses" if text.contains("/cuda-toolkit@") => {
                self.out.add(Kind::Requirement(Requirement::named("cuda-toolkit", whole).into()))
            }
            _ if is_one_of(parent, VARIABLES) => {}
            _ if name == "container"
                || words(name)
                    .last()
                    .is_some_and(|last| is_one_of(last, "image") || parent == "matrix" && last == "images") =>
            {
                self.images(value)
            }
            "run" if parent == "requirements" || siblings.runs_python => {}
            _ if is_one_of(name, SCRIPTS) => self.scripts(value.items()),
            _ if is_one_of(name, COMMANDS) => self.command(value.items()),
            _ => {}
        }
    }

    fn shell<T>(&mut self, scalar: &Scalar, read: impl FnOnce(&mut Shell) -> T) -> T {
        let written = scalar.word.span.text(self.text);
        // Each replacement keeps the length, so that offsets stay true.
        let script = match scalar.style {
            ScalarStyle::Literal => written.to_owned(),
            ScalarStyle::DoubleQuoted => {
                written.replace("\\\n", "  ").replace('\n', " ").replace("\\\"", " \"").replace("\\n", " \n")
            }
            ScalarStyle::SingleQuoted => written.replace('\n', " ").replace("''", " '"),
            _ => written.replace("\\\n", "  ").replace("\n\n", ";\r").replace('\n', " ").replace('\r', "\n"),
        };
        read(&mut Shell::new(self.out, &script, scalar.word.span.start as usize, Dialect::Embedded))
    }

    fn scripts(&mut self, items: &[Node]) {
        items.iter().filter_map(Node::scalar).for_each(|script| self.shell(script, |shell| shell.script()));
    }

    fn command(&mut self, items: &[Node]) {
        let items = &items[usize::from(items.first().is_some_and(|first| first.text().starts_with("CMD")))..];
        let is_option =
            |item: &Node| item.text().len() <= 5 && item.text().starts_with('-') && item.text().ends_with('c');
        let runs_python =
            items.first().is_some_and(|first| first.text().starts_with("python") && !first.text().contains(' '));
        match items.iter().position(is_option).filter(|_| !runs_python) {
            Some(option) => self.scripts(&items[option + 1..]),
            None if items.len() == 1 || items.first().is_some_and(|first| first.text().contains(' ')) => {
                self.scripts(items)
            }
            None => {
                let words = items.iter().filter_map(Node::scalar).map(|item| item.word.clone()).collect();
                self.out.add(Kind::Command { words, tested: false });
            }
        }
    }

    /// The options of `docker create` in a job of GitHub Actions.
    fn container_options(&mut self, options: &Node) {
        let Some(options) = options.scalar() else { return };
        let given = self.shell(options, |shell| shell.settings()).into_iter().map(|(word, _)| word);
        let words = ["docker", "create"].map(|word| Word::literal(word, options.word.span.start as usize));
        self.out.add(Kind::Command { words: words.into_iter().chain(given).collect(), tested: false });
    }

    fn images(&mut self, value: &Node) {
        let labels: Vec<String> = value.items().iter().map(row_label).collect();
        for (image, condition) in value.items().iter().zip(group_conditions(&labels)) {
            let named = image.get("repository").or(image.get("name")).unwrap_or(image);
            let Some(scalar) = named.scalar().filter(|scalar| !scalar.word.text.is_empty()) else { continue };
            let mut word = self.shell(scalar, |shell| shell.whole_word());
            if !image.text_of("tag").is_empty() {
                word.push_text(&format!(":{}", image.text_of("tag")));
            }
            // Settings of all kinds have a key `image`, often for a picture.
            if !is_one_of(rocready_core::path::stem_and_extension(&word.text).1, "png jpg jpeg svg gif webp") {
                self.out.add_if(condition, Kind::Image(word));
            }
        }
    }

    /// A map, a list of `NAME=value`, or a list of names and values.
    fn variables(&mut self, variables: &Node) {
        let mut settings = Vec::new();
        for item in variables.items() {
            let named = item.get("name").and_then(Node::scalar).zip(item.get("value"));
            let entries = item.entries().iter().map(|(name, value)| (name, value)).filter(|_| named.is_none());
            for (name, value) in entries.chain(named) {
                settings.extend(
                    value.scalar().map(|value| (name.word.clone(), self.shell(value, |shell| shell.whole_word()))),
                );
            }
            if let Some(scalar) = item.scalar() {
                let written = self.shell(scalar, |shell| shell.settings());
                settings.extend(written.into_iter().filter_map(|(name, value)| Some((name, value?))));
            }
        }
        for (name, value) in settings {
            self.out.assign(&name.text, value.value().overridable());
            self.out.add(Kind::Assignment { name, value });
        }
    }

    fn conda(&mut self, document: &Node) {
        let dependencies = document.get("dependencies").map(Node::items).unwrap_or_default();
        self.conda_packages(dependencies);
        let for_pip = dependencies.iter().filter_map(|item| item.get("pip")).flat_map(Node::items);
        for line in for_pip.filter_map(Node::scalar) {
            requirements_file::read(self.out, &line.word.text, line.word.span.start as usize);
        }
        let Some(package) = document.get("package").filter(|_| document.get("requirements").is_some()) else { return };
        self.out.file.project = Some(package.text_of("name").to_owned());
        for (section, packages) in document.get("requirements").map(Node::entries).unwrap_or_default() {
            self.out.reach = if section.word.text.contains("constrain") { Reach::Optional } else { Reach::Required };
            self.conda_packages(packages.items());
        }
        self.out.reach = Reach::Required;
    }

    fn conda_packages(&mut self, packages: &[Node]) {
        for Scalar { word, .. } in packages.iter().filter_map(Node::scalar) {
            const MAX_SELECTOR_BYTES: usize = 256;
            let rest = self.text.get(word.span.end as usize..).unwrap_or("");
            let rest_of_line = rest[..rest.floor_char_boundary(MAX_SELECTOR_BYTES)].lines().next().unwrap_or("");
            if let Some(requirement) = Requirement::parse_conda(&word.text, 0) {
                let applies: Term = conditions::of_selector(rest_of_line);
                self.out.add_if(applies, Kind::Requirement(Requirement { span: word.span, ..requirement }.into()));
            }
        }
    }
}
