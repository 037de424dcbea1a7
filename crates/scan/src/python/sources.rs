//! Which C++ sources the project's Python builds, and whether it does so by default or on request.
//!
//! A list of sources counts where it stands in a file that builds an extension, in a helper that such a file uses, or in
//! a class that builds one through its own methods or those that it inherits.

use rocready_core::{Lines, Reach, path};
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{DefinitionId, Site, Text, last_part};

use super::extensions::{is_source_path, torch_builds};
use super::flow::Flows;
use super::graph::{Graph, Node};
use super::project::{File, Project};
use super::reach::Reached;
use super::view::View;
use crate::context::Context;
use crate::native::{Builder, MacroDefinition, SourceClaim};

/// A place that builds an extension.
struct Build {
    file: usize,
    site: Site,
    /// `load`, which compiles when it is called, as opposed to `CUDAExtension`, which does at installation.
    is_just_in_time: bool,
}

struct Builds<'a> {
    project: &'a Project<'a>,
    flows: &'a Flows<'a>,
    graph: &'a Graph,
    reached: &'a [Reached<'a>],
    all: Vec<Build>,
}

#[derive(Default)]
pub struct Sources {
    pub claims: Vec<SourceClaim>,
    pub definitions: Vec<MacroDefinition>,
    /// The members of the classes that build only on request.
    pub optional_builders: Vec<Node>,
}

pub fn find(context: &Context, project: &Project, flows: &Flows, graph: &Graph, reached: &[Reached]) -> Sources {
    let mut builds = Builds { project, flows, graph, reached, all: Vec::new() };
    let files = || project.files.iter().enumerate();
    builds.all =
        files().filter(|(_, file)| file.topics.extension).flat_map(|(index, _)| builds.in_file(index)).collect();
    if builds.all.is_empty() {
        return Sources::default();
    }
    let classes = Classes::new(&builds);
    let mut claims = Vec::new();
    let mut has_operators = false;
    for (index, file) in files() {
        for (text, class) in
            source_paths(file).filter_map(|text| Some((text, classes.around(&builds, index, &text.site)?)))
        {
            claims.push(SourceClaim { operator: Some(class.name), ..builds.claim(index, text, class.reach) });
            has_operators = true;
        }
    }
    for of_file in builds.all.chunk_by(|a, b| a.file == b.file) {
        let (index, file) = (of_file[0].file, &project.files[of_file[0].file]);
        if file.module.asks_for_rocm && !file.is_test {
            context.remark(|remarks| remarks.rocm_builds.insert(file.shown.to_string()));
        }
        let reach_of = |build: &Build| match classes.around(&builds, index, &build.site) {
            Some(class) => class.reach,
            None => builds.view(index, 0).reach(&build.site, false),
        };
        let reach = of_file.iter().map(reach_of).max().unwrap_or(Reach::Required);
        let lists = builds.lists_used_by(index);
        let is_base_class =
            has_operators && of_file.iter().all(|it| classes.around(&builds, index, &it.site).is_some());
        // A GPU extension whose list shows no kernel gets its kernels from somewhere out of sight.
        let lacks_kernels = || {
            let is_below = |source: &String| source.ends_with(".cu") && path::is_under(source, path::parent(file.path));
            !lists.iter().any(|(_, text)| text.value.contains(".cu")) && context.paths().iter().any(is_below)
        };
        if (lists.is_empty() || file.topics.setup && lacks_kernels()) && !is_base_class {
            claims.push(builds.unseen_claim(context, of_file, reach));
        }
        for (holder, text) in
            lists.into_iter().filter(|(holder, it)| classes.around(&builds, *holder, &it.site).is_none())
        {
            let limit = builds.reached[0].limit(holder, &text.site, false);
            claims.push(builds.claim(holder, text, reach.min(limit)));
        }
    }
    let is_optional_builder = |&(file, holder): &(usize, DefinitionId)| {
        classes.around(&builds, file, &Site { holder, ..Site::default() }).is_some_and(|it| it.reach == Reach::Optional)
    };
    let of_file = |(index, file): (usize, &File)| {
        (0..file.module.definitions.len() as u32).map(move |id| (index, DefinitionId(id)))
    };
    let members = files().filter(|(_, file)| file.topics.compiler).flat_map(of_file).filter(is_optional_builder);
    let definitions =
        files().filter(|(_, it)| it.topics.compiler).flat_map(|(index, _)| builds.definitions(index)).collect();
    Sources { claims, definitions, optional_builders: members.map(|(file, id)| graph.node(file, id)).collect() }
}

fn source_paths<'a>(file: &'a File) -> impl Iterator<Item = &'a Text> {
    let is_shipped =
        |text: &Text| text.keyword.as_deref().is_some_and(|it| it.ends_with("_data") || it == "data_files");
    file.module.texts.iter().filter(move |text| !text.inert && !is_shipped(text) && is_source_path(&text.value))
}

impl<'a> Builds<'a> {
    fn view(&self, file: usize, target: usize) -> View<'a> {
        View::new(self.project, self.flows, &self.reached[target], file, &|| None)
    }

    fn in_file(&self, file: usize) -> Vec<Build> {
        let view = self.view(file, 0);
        let calls = torch_builds(&view).filter_map(|call| Some((call.site, last_part(call.name()?))));
        // Scripts often pick `CUDAExtension` by name and call it through a variable.
        let mentions = view.module.uses.iter().filter(|used| used.name.ends_with(".CUDAExtension"));
        let sites = calls.filter(|(_, name)| !name.ends_with("_inline")).chain(mentions.map(|used| (used.site, "")));
        sites.map(|(site, name)| Build { file, site, is_just_in_time: name == "load" }).collect()
    }

    /// The paths of sources in a file, and in whatever it uses of other files, each with the file that holds it.
    fn lists_used_by(&self, file: usize) -> Vec<(usize, &'a Text)> {
        let definitions = (0..self.project.files[file].module.definitions.len() as u32).map(DefinitionId);
        let used = self.graph.mentioned_from(definitions.map(|id| self.graph.node(file, id)), |_, _| true);
        let mut files: Vec<usize> = used.iter().map(|&node| self.graph.file_of(node)).collect();
        files.sort_unstable();
        files.dedup();
        let of_file = |holder: usize| source_paths(&self.project.files[holder]).map(move |text| (holder, text));
        let is_used = |&(holder, text): &(usize, &Text)| {
            [text.site.holder, text.site.owner].iter().any(|&id| used.contains(&self.graph.node(holder, id)))
        };
        files.into_iter().flat_map(of_file).filter(is_used).collect()
    }

    /// The `-D` flags of a file, and in a `setup.py` each string that may be a name in `define_macros`.
    fn definitions(&self, file: usize) -> Vec<MacroDefinition> {
        let views: Vec<View> = (0..self.reached.len()).map(|target| self.view(file, target)).collect();
        let mut found = Vec::new();
        for text in views[0].module.texts.iter().filter(|text| !text.inert) {
            let value = text.value.trim();
            let is_name =
                value.starts_with(char::is_uppercase) && text.keyword.as_deref().is_none_or(|it| it == "define_macros");
            let reached = views.iter().map(|view| view.uses(&text.site)).fold(Truth::No, Truth::or);
            let reach = self.reached[0].limit(file, &text.site, false);
            let names = MacroDefinition::in_options(value).chain(is_name.then_some(value));
            found.extend(names.map(|name| MacroDefinition::new(name, reached, reach)));
        }
        found
    }

    /// Whether the build itself is reached is left out: a gate that ROCm fails is a finding of its own, to be fixed.
    fn claim(&self, file: usize, text: &Text, reach: Reach) -> SourceClaim {
        SourceClaim {
            declared_in: self.project.files[file].path.to_owned(),
            pattern: Some(pattern(&text.value)),
            builder: Builder::Torch,
            operator: None,
            reached: (0..self.reached.len()).map(|target| self.view(file, target).uses(&text.site)).collect(),
            reach,
        }
    }

    fn unseen_claim(&self, context: &Context, builds: &[Build], reach: Reach) -> SourceClaim {
        let (index, file) = (builds[0].file, &self.project.files[builds[0].file]);
        let runs = |target| builds.iter().map(|it| self.view(index, target).runs(&it.site)).fold(Truth::No, Truth::or);
        let reached: Vec<Truth> = (0..self.reached.len()).map(runs).collect();
        if let Some(source) = context.read(file.path).filter(|_| reach == Reach::Required) {
            let line = Lines::new(source.text()).line_of(file.in_file(builds[0].site.span).start);
            let sentence = format!(
                "The sources that {}:{line} builds could not be followed, so all in its folder and below count as required.",
                file.shown
            );
            context.remark(|remarks| remarks.assumptions.insert(sentence));
        }
        SourceClaim {
            declared_in: file.path.to_owned(),
            pattern: None,
            builder: Builder::Torch,
            operator: None,
            reached,
            reach,
        }
    }
}

/// The classes that build extensions.
struct Classes {
    /// For each definition, whether it leads to a build at installation, and to one on request.
    builds_at_installation: Vec<bool>,
    builds_on_request: Vec<bool>,
    /// The definitions that importing or installing the product uses, with no setting changed.
    used_by_default: rustc_hash::FxHashSet<Node>,
}

struct Class {
    name: String,
    reach: Reach,
}

impl Classes {
    fn new(builds: &Builds) -> Self {
        let Builds { project, graph, .. } = builds;
        let leads_to = |just_in_time: bool| {
            let chosen = builds.all.iter().filter(|build| build.is_just_in_time == just_in_time);
            graph.leading_to(project, chosen.map(|build| graph.node(build.file, build.site.owner)))
        };
        let reached = &builds.reached[0];
        let required =
            (0..project.files.len()).filter(|&file| reached.route(file).is_some_and(|it| it.reach == Reach::Required));
        let is_default = |file, guard| {
            let site = Site { guard, ..Site::default() };
            reached.truth(file, guard, DefinitionId::MODULE) != Truth::No
                && reached.limit(file, &site, false) == Reach::Required
        };
        Self {
            builds_at_installation: leads_to(false),
            builds_on_request: leads_to(true),
            used_by_default: graph
                .mentioned_from(required.map(|file| graph.node(file, DefinitionId::MODULE)), is_default),
        }
    }

    /// The builder class that a place is in. One that can build on request is optional, unless the product uses it as
    /// soon as it is imported or installed.
    fn around(&self, builds: &Builds, index: usize, site: &Site) -> Option<Class> {
        let file = &builds.project.files[index];
        let definition = |id: DefinitionId| &file.module.definitions[id.0 as usize];
        let outward =
            std::iter::successors(Some(site.holder), |&id| (id != DefinitionId::MODULE).then(|| definition(id).parent));
        let path: Vec<DefinitionId> = outward.collect();
        // Only the members of a class have qualified names below the top level.
        let [.., member, class, _] = path[..] else { return None };
        let name = definition(member).name.as_ref().and(definition(class).name.as_deref())?;
        let node = builds.graph.node(index, class);
        let reach = match (self.builds_on_request[node as usize], self.builds_at_installation[node as usize]) {
            (false, false) => return None,
            _ if file.is_test => Reach::Test,
            (true, _) if !self.used_by_default.contains(&node) => Reach::Optional,
            _ => Reach::Required,
        };
        Some(Class { name: last_part(name).to_owned(), reach })
    }
}

/// A literal is often only the last part of a path that the script joins together.
fn pattern(literal: &str) -> String {
    let parts = literal.trim().split('/').filter(|part| !matches!(*part, "" | "." | ".."));
    let parts: Vec<&str> = parts.map(|part| if part.contains("___") { "*" } else { part }).collect();
    match parts.as_slice() {
        [extension] if extension.starts_with('.') => format!("**/*{extension}"),
        [.., "*"] => format!("**/*.{}", path::stem_and_extension(literal.trim()).1),
        ["*", rest @ ..] | rest @ [_] => format!("**/{}", rest.join("/")),
        _ => parts.join("/"),
    }
}
