//! What every reader writes through: the current guard, part and reach, and the variables so far.

use rocready_core::{Flaw, Reach, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::word::Expansion;
use super::{BuildFile, Fact, Kind, Link, Part, PartKind, Word, switches};
use crate::guard::{Guard, Term};

/// A condition or value with more parts than this is unknown.
pub(super) const MAX_TERM_PARTS: usize = 400;
/// How many of the innermost conditions around an assignment decide whether it happens.
const MAX_PATH: usize = 24;

pub(super) struct Writer {
    pub file: BuildFile,
    pub part: usize,
    pub reach: Reach,
    guard: Guard,
    blocks: Vec<Block>,
    /// The condition under which the innermost block has been left by an exit.
    left: Term,
    variables: FxHashMap<String, Variable>,
    parts: FxHashMap<(PartKind, String), usize>,
    counted: FxHashSet<usize>,
}

struct Block {
    outer: Guard,
    condition: Term,
    outer_left: Term,
}

#[derive(Clone)]
struct Variable {
    value: Expansion,
    /// The guard of the last assignment and its value, which is certain under that same guard.
    last: (Guard, Expansion),
    /// The assignments that nothing has read yet.
    unread: Vec<usize>,
}

/// The variables at one point, to go back to.
#[derive(Clone, Default)]
pub(super) struct Environment(FxHashMap<String, Variable>);

/// An if-else chain: the condition under which an earlier branch was taken.
pub(super) struct Branches(Term);

impl Branches {
    pub const NONE: Self = Self(Term::FALSE);

    /// The condition under which the next branch, which tests `condition`, is taken.
    pub fn next(&mut self, condition: Term) -> Term {
        let taken = Term::all([self.none_taken(), condition.clone()]);
        self.0 = Term::any([self.0.clone(), condition]).within(MAX_TERM_PARTS);
        taken
    }

    pub fn none_taken(&self) -> Term {
        !self.0.clone()
    }
}

impl Default for Writer {
    fn default() -> Self {
        let top = Part { kind: PartKind::File, name: String::new(), label: String::new(), reach: Reach::Required };
        Self {
            file: BuildFile { parts: vec![top], ..BuildFile::default() },
            part: 0,
            reach: Reach::Required,
            guard: Guard::ALWAYS,
            blocks: Vec::new(),
            left: Term::FALSE,
            variables: FxHashMap::default(),
            parts: FxHashMap::default(),
            counted: FxHashSet::default(),
        }
    }
}

impl Writer {
    pub fn finish(mut self) -> BuildFile {
        self.file.facts.shrink_to_fit();
        self.file
    }

    pub fn add(&mut self, kind: Kind) {
        self.file.facts.push(Fact { kind, guard: self.guard, part: self.part, reach: self.reach });
    }

    pub fn add_if(&mut self, condition: Term, kind: Kind) {
        self.enter(condition);
        self.add(kind);
        self.leave();
    }

    /// Notes that the commands since `first_fact` may fail without harm.
    pub fn mark_tested(&mut self, first_fact: usize) {
        for (index, fact) in self.file.facts.iter_mut().enumerate().skip(first_fact) {
            if let Kind::Command { tested, .. } = &mut fact.kind {
                *tested = !self.counted.contains(&index);
            }
        }
    }

    /// Notes that the output of the last command since `first_fact` is counted, so that its failure goes unnoticed.
    pub fn mark_counted(&mut self, first_fact: usize) {
        let is_command = |index: &usize| matches!(self.file.facts[*index].kind, Kind::Command { .. });
        self.counted.extend((first_fact..self.file.facts.len()).rfind(is_command));
    }

    pub fn flaw(&mut self, at: usize, message: impl Into<String>) {
        self.file.flaws.push(Flaw::at(Span::new(at, at), message));
    }

    pub fn link(&mut self, kind: PartKind, name: &str) {
        self.add(Kind::Link(Link::Part(kind, name.to_owned())));
    }

    /// The part with this name, which is made if it is new.
    pub fn part_named(&mut self, kind: PartKind, name: &str, reach: Reach) -> usize {
        *self.parts.entry((kind, name.to_owned())).or_insert_with(|| {
            self.file.parts.push(Part { kind, name: name.to_owned(), label: name.to_owned(), reach });
            self.file.parts.len() - 1
        })
    }

    pub fn enter(&mut self, condition: Term) {
        let condition = condition.within(MAX_TERM_PARTS);
        self.file.knows_rocm |= switches::mentions(&condition, &Term::IS_ROCM);
        let outer = self.guard;
        self.guard = self.file.guards.within(outer, condition.clone());
        self.blocks.push(Block { outer, condition, outer_left: std::mem::replace(&mut self.left, Term::FALSE) });
    }

    /// Ends a branch. An exit in it also ends what follows.
    pub fn leave(&mut self) {
        let left = self.leave_scope();
        self.exit_if(left);
    }

    /// Ends a function, a subshell or a script, whose exits stay inside it. Returns the condition under which one is taken.
    pub fn leave_scope(&mut self) -> Term {
        let Some(block) = self.blocks.pop() else { return Term::FALSE };
        self.guard = block.outer;
        match std::mem::replace(&mut self.left, block.outer_left) {
            Term::FALSE => Term::FALSE,
            left => Term::all([block.condition, left]),
        }
    }

    pub fn exit_if(&mut self, condition: Term) {
        if condition != Term::FALSE {
            self.guard = self.file.guards.after_exit(self.guard, condition.clone());
            self.left = Term::any([self.left.clone(), condition]).within(MAX_TERM_PARTS);
        }
    }

    /// An exit with an error. That the defaults lead to one does not make what follows an opt-in.
    pub fn fail(&mut self) {
        self.exit_if(!switches::with_defaults());
    }

    /// Whether the innermost condition asks for NVIDIA's hardware or tools.
    pub fn is_testing_for_nvidia(&self) -> bool {
        let mut conditions = self.blocks.iter().rev().take(MAX_PATH).map(|block| &block.condition);
        let innermost = conditions.find(|condition| **condition != Term::TRUE);
        innermost.is_some_and(|condition| switches::mentions(condition, &switches::has_nvidia()))
    }

    /// The conditions of the blocks around this place, but for the `skipped` outermost.
    pub fn path(&self, skipped: usize) -> Term {
        let first = skipped.max(self.blocks.len().saturating_sub(MAX_PATH));
        Term::all(self.blocks.iter().skip(first).map(|block| block.condition.clone())).within(MAX_TERM_PARTS)
    }

    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_assigned(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    pub fn variable(&mut self, name: &str) -> Option<Expansion> {
        let variable = self.variables.get_mut(name)?;
        variable.unread.clear();
        Some(if variable.last.0 == self.guard { variable.last.1.clone() } else { variable.value.clone() })
    }

    pub fn push_variable(&mut self, word: &mut Word, name: &str) {
        word.push_variable(name, self.variable(name).unwrap_or_else(|| Expansion::unknown(name)));
    }

    /// Sets a variable, and returns the condition under which no later assignment replaces the value unread.
    pub fn assign(&mut self, name: &str, value: Expansion) -> Term {
        let (path, index) = (self.path(0), self.file.overwritten.len());
        let (before, mut unread) = match self.variables.remove(name) {
            Some(variable) => (variable.value, variable.unread),
            None => (Expansion::unknown(name), Vec::new()),
        };
        for &earlier in &unread {
            let replaced = &mut self.file.overwritten[earlier];
            *replaced = Term::any([replaced.clone(), path.clone()]).within(MAX_TERM_PARTS);
        }
        unread.drain(..unread.len().saturating_sub(MAX_PATH));
        unread.push(index);
        self.file.overwritten.push(Term::FALSE);
        let variable = Variable { value: value.clone().only_if(&path, before), last: (self.guard, value), unread };
        self.variables.insert(name.to_owned(), variable);
        !switches::overwritten(index)
    }

    /// Adds to a variable's list of words, and returns what [`Self::assign`] does.
    pub fn append(&mut self, name: &str, value: Expansion) -> Term {
        let unread = self.variables.get(name).map(|variable| variable.unread.clone()).unwrap_or_default();
        let before = self.variable(name).unwrap_or_else(|| Expansion::unknown(name));
        let kept = self.assign(name, before.followed_by(Expansion::literal(" ").followed_by(value)));
        if let Some(variable) = self.variables.get_mut(name) {
            variable.unread.splice(..0, unread.into_iter().rev().take(MAX_PATH).rev());
        }
        kept
    }

    /// The variables so far, which count as read. Each copy takes time, so too many are forgotten, which is a flaw.
    pub fn environment(&mut self) -> Environment {
        const MAX_COPIED: usize = 512;
        if self.variables.len() > MAX_COPIED {
            self.file
                .flaws
                .push(Flaw::whole_file(format!("more than {MAX_COPIED} variables are set, and not passed on")));
            return Environment::default();
        }
        self.variables.values_mut().for_each(|variable| variable.unread.clear());
        Environment(self.variables.clone())
    }

    pub fn restore(&mut self, environment: Environment) {
        self.variables = environment.0;
    }
}

impl Environment {
    pub fn value(&self, name: &str) -> Option<Expansion> {
        self.0.get(name).map(|variable| variable.value.clone())
    }
}
