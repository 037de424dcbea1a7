//! The rules for Python and notebooks.

mod extensions;
mod graph;
mod layout;
mod project;
mod reach;
mod repairs;
mod rules;
mod script;
mod view;

use std::cell::OnceCell;

use rayon::prelude::*;
use rocready_core::Reach;
use rocready_syntax::python::Setting;

use crate::context::Context;
use crate::native::NativeCode;
use graph::Graph;
pub use layout::{Layout, is_package_file, module_path};
use project::Project;
use reach::Reached;
pub use rules::rules;
use view::View;

/// Checks every Python file and notebook, and returns what they say about C++ code.
pub fn check(context: &Context) -> NativeCode {
    let project = Project::read(context);
    let graph = Graph::new(&project);
    let scopes = [Setting::Any, Setting::Default].map(|setting| project.names.scope(setting));
    let scopes = [&scopes[0] as _, &scopes[1] as _];
    let reached: Vec<Reached> =
        context.targets().iter().map(|target| Reached::new(&project, &graph, target, scopes)).collect();

    let check_file = |(index, file): (usize, &project::File)| {
        let source = OnceCell::new();
        let read = || source.get_or_init(|| context.read(file.path)).as_ref();
        let views: Vec<View> = reached.iter().map(|reached| View::new(&project, reached, index, &read)).collect();
        let hits = views.iter().map(rules::check).collect();
        context.record(file.path, source.get().and_then(Option::as_ref), hits);
        let reaches = reached.iter().filter_map(|reached| Some(reached.route(index)?.reach));
        context.set_reach(file.path, || reaches.max().unwrap_or(Reach::Test).min(context.reach_limit(file.path)));
        extensions::native_code(&views)
    };
    let mut native = NativeCode::default();
    for found in project.files.par_iter().enumerate().map(check_file).collect::<Vec<_>>() {
        native.claims.extend(found.claims);
        native.embedded.extend(found.embedded);
    }
    native.claims.extend(script::unseen_build(context, &project, &native));
    native
}
