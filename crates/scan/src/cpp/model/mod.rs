//! What device code does, as opposed to how it is spelled. The rules about warps, barriers, locks, shifts and shared
//! memory are queries on the [`Fact`]s that come out of it.
//!
//! 1. [`index`] lists the functions of each file with GPU code, and picks those that lead to something a rule asks about.
//! 2. [`program`] parses such a function on demand, and resolves its names across the project's headers.
//! 3. [`flow`] runs it on abstract [`value`]s, into the functions that it calls and the kernels that it launches.
//!
//! Only the facts outlive this. Nothing here knows of rules or repairs.

mod facts;
mod flow;
mod index;
pub mod library;
mod program;
mod range;
mod value;

pub use facts::*;
pub use index::Index;
pub use range::Range;
use rayon::prelude::*;
use rocready_core::Span;
use rocready_syntax::guard::Truth;
use rustc_hash::FxHashSet;

use super::project::{FileId, Project};
use super::world::Worlds;
use crate::context::Context;
use flow::Trace;
use program::Program;

/// The facts of a project on one target.
pub struct Model {
    /// For each file, by place.
    facts: Vec<Vec<Fact>>,
}

impl Model {
    /// A model for each target.
    pub fn build(context: &Context, project: &Project, worlds: &Worlds) -> Vec<Self> {
        let index = Index::new(context, project);
        let for_target = |target: usize| {
            let program = Program::new(context, project, &index, worlds, target);
            let is_compiled = |&file: &FileId| worlds.targets[target].uses[file].0 != Truth::No;
            let trace = |file: FileId| context.contained(project.files[file].path, || flow::trace_file(&program, file));
            let files: Vec<FileId> = index.files_with_roots().filter(is_compiled).collect();
            let traces = files.into_par_iter().with_max_len(2).filter_map(trace).flatten_iter().collect();
            Self::from_traces(traces, project.files.len())
        };
        (0..worlds.targets.len()).map(for_target).collect()
    }

    /// A function is judged on its own, with unknown arguments, only if no trace from further out has entered it.
    fn from_traces(mut traces: Vec<Trace>, files: usize) -> Self {
        let called: FxHashSet<_> = traces.iter().flat_map(|trace| trace.entered.iter().copied()).collect();
        traces.sort_by_key(|trace| (trace.root.is_some_and(|root| called.contains(&root)), trace.rank));
        let (mut facts, mut entered) = (vec![Vec::new(); files], FxHashSet::default());
        for trace in traces {
            if trace.root.is_none_or(|root| !entered.contains(&root)) {
                entered.extend(trace.entered);
                trace.facts.into_iter().for_each(|fact: Fact| facts[fact.place.file as usize].push(fact));
            }
        }
        for of_file in &mut facts {
            of_file.sort_unstable();
            of_file.dedup();
        }
        Self { facts }
    }

    /// A file's facts, by place. A place has one for each way in which it is reached.
    pub fn facts(&self, file: FileId) -> &[Fact] {
        &self.facts[file]
    }

    /// The facts whose place starts within a span.
    pub fn facts_in(&self, file: FileId, span: Span) -> &[Fact] {
        let facts = self.facts(file);
        let index = |offset: u32| facts.partition_point(|fact| fact.place.span.start < offset);
        &facts[index(span.start)..index(span.end)]
    }
}
