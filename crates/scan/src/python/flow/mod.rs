//! Follows values through a project. The graph of a file is made when a value first gets there, so the cost falls only
//! on the code near a value that some rule cares about.

mod backward;
mod forward;
mod links;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rocready_syntax::python::flow::{Flow, NodeId};

pub use backward::{compared_constants, constants};
pub use forward::{Called, End, Fate, Outcome, Policy, follow};
pub use links::Callee;
use rustc_hash::FxHashMap;

use super::project::Project;

/// How many nodes one value is followed through. Past it, its use counts as not known.
const MAX_STEPS: usize = 5000;
/// How deep in containers, and in calls, a value is told apart from its neighbours.
const MAX_NESTING: usize = 6;

pub struct Flows<'a> {
    project: &'a Project<'a>,
    read: &'a (dyn Fn(usize) -> Option<Flow> + Sync),
    graphs: Vec<OnceLock<Flow>>,
    /// The files that may mention each word that was asked about so far.
    by_word: Mutex<FxHashMap<String, Arc<[usize]>>>,
}

/// A node of one file's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: usize,
    pub node: NodeId,
}

impl<'a> Flows<'a> {
    /// `read` makes the graph of the file with an index.
    pub fn new(project: &'a Project<'a>, read: &'a (dyn Fn(usize) -> Option<Flow> + Sync)) -> Self {
        Self {
            project,
            read,
            graphs: project.files.iter().map(|_| OnceLock::new()).collect(),
            by_word: Mutex::default(),
        }
    }

    fn files_with(&self, word: &str) -> Arc<[usize]> {
        let by_word = || self.by_word.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = by_word().get(word) {
            return known.clone();
        }
        let files = &self.project.files;
        let found: Arc<[usize]> = (0..files.len()).filter(|&file| files[file].module.words.may_have(word)).collect();
        by_word().insert(word.to_owned(), found.clone());
        found
    }

    /// The graph of a file that cannot be read is empty.
    pub fn of(&self, file: usize) -> &Flow {
        self.graphs[file].get_or_init(|| (self.read)(file).unwrap_or_default())
    }
}

/// The calls that a value has gone into and not yet come out of, by their results, with `call` added.
fn entered(calls: &[Place], call: Place) -> Vec<Place> {
    // A recursive call comes back to where the first one does.
    let outer = calls.iter().position(|&open| open == call).map_or(calls, |at| &calls[..at]);
    outer[outer.len().saturating_sub(MAX_NESTING - 1)..].iter().copied().chain([call]).collect()
}
