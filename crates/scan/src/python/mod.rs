//! The rules for Python and notebooks.

mod callers;
mod extensions;
mod flow;
mod graph;
mod imports;
mod layout;
mod product;
mod project;
mod reach;
mod repairs;
pub(crate) mod rules;
mod script;
mod sources;
mod view;

use std::cell::OnceCell;

use rayon::prelude::*;
use rocready_core::Reach;
use rocready_syntax::python::Setting;

use crate::context::Context;
use crate::hit::Hit;
use crate::native::NativeCode;
use crate::{Feature, FeatureKind};
use graph::Graph;
pub use layout::{Layout, is_package_file, module_path};
use project::Project;
use reach::Reached;
pub use rules::rules;
use view::View;

/// Checks every Python file and notebook, and returns what they say about C++ code.
pub fn check(context: &Context) -> NativeCode {
    let project = Project::read(context);
    let graph = Graph::new(&project, &context.shape);
    let scopes = [Setting::Any, Setting::Default].map(|setting| project.names.scope(setting));
    let scopes = [&scopes[0] as _, &scopes[1] as _];
    let callers = callers::Callers::of(&graph);
    let mut reached: Vec<Reached> =
        context.targets().iter().map(|target| Reached::new(&project, &graph, &callers, target, scopes)).collect();

    let read_flow = |index| project.read_flow(context, index);
    let flows = flow::Flows::new(&project, &read_flow);
    let sources = sources::find(context, &project, &flows, &graph, &reached);
    reached.iter_mut().for_each(|reached| reached.set_on_request(&sources.optional_builders));

    let check_file = |(index, file): (usize, &project::File)| {
        let source = OnceCell::new();
        let read = || source.get_or_init(|| context.read(file.path)).as_ref();
        let views: Vec<View> =
            reached.iter().map(|reached| View::new(&project, &flows, reached, index, &read)).collect();
        imports::list(context, &views);
        if views
            .iter()
            .take(1)
            .flat_map(|view| &view.module.imports)
            .any(|it| it.module.starts_with("triton.language") || &*it.module == "triton")
        {
            context.remark(|remarks| remarks.uses_triton = true);
        }
        let hits: Vec<Vec<Hit>> = views.iter().map(rules::check).collect();
        let reach = reached.iter().filter_map(|reached| Some(reached.route(index)?.reach)).max().unwrap_or(Reach::Test);
        if !file.topics.setup && hits.iter().flatten().any(|hit| hit.reach == Reach::Optional) {
            context.set_feature(file.path, feature(file, reach));
        }
        context.record(file.path, source.get().and_then(Option::as_ref), hits);
        context.set_reach(file.path, || reach.min(context.reach_limit(file.path)));
        extensions::embedded_kernels(&views)
    };
    let embedded = project.files.par_iter().enumerate().flat_map_iter(check_file).collect();
    let mut native = NativeCode { claims: sources.claims, embedded, definitions: sources.definitions };
    native.claims.extend(script::unseen_build(context, &project, &native));
    native
}

/// What the optional code of a file is to the project's users. `reach` is that of the file as a whole.
fn feature(file: &project::File, reach: Reach) -> Feature {
    let is_importable = !file.name.starts_with('/');
    let kind = match reach {
        Reach::Required => FeatureKind::PartOfModule,
        _ if is_importable => FeatureKind::Module,
        _ => FeatureKind::Script,
    };
    Feature { kind, name: if is_importable { file.name.clone() } else { file.shown.to_string() } }
}
