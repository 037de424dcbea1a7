//! Test suites: where their tests are, and each place that may take something from a test.
//!
//! A reader says what a place takes and under which conditions. Whether that hits ROCm and spares CUDA is for the guard
//! evaluator to say.

mod bazel;
mod excerpt;
pub mod gtest;
pub mod jobs;
pub mod lit;
mod naming;
mod outline;
mod selectors;

use rocready_core::Span;

pub use excerpt::Excerpt;
pub(crate) use naming::gfx_starts;
pub use naming::{Naming, gpu_family, has_word};
pub use outline::{Block, Outline, is_name_byte};
pub use selectors::Selector;
pub(crate) use selectors::deselections;

use crate::guard::Term;

/// How a test, or a part of one, is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Skip,
    Xfail,
    /// It is not defined, compiled or started.
    NotCollected,
    /// It is an entry of a list or table.
    Blocklist,
    /// A CI job leaves it out.
    Deselected,
    /// PyTorch's list of disabled tests has it.
    Disabled,
    EarlyReturn,
    GuardedAssert,
    DroppedParameter,
    Tolerance,
}

/// One condition on the way to a loss.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub term: Term,
    /// Where it is written.
    pub start: u32,
    pub naming: Naming,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub kind: Kind,
    /// It happens where all of these hold, outermost first.
    pub steps: Vec<Step>,
    /// What must hold on both platforms for there to be anything to lose.
    pub context: Term,
    pub action: Span,
    pub covers: Covers,
    /// Whether the tests keep some cases or checks, even where every step holds.
    pub is_partial: bool,
    /// Whether a value that could not be worked out was taken to be worse.
    pub is_guess: bool,
    /// A text, where one is given.
    pub reason: Term,
}

/// The tests that a loss hits.
#[derive(Clone, Debug, PartialEq)]
pub enum Covers {
    File,
    /// Those that overlap this part of the file.
    Within(Span),
    /// Those of the class around this offset, and of its subclasses.
    Class(u32),
    /// Those that use a function, fixture or variable.
    Users(Box<str>),
    Selected(Selector),
    /// One case, such as an operator, of a test that is generated for many. Either name may be empty.
    Case {
        class: Box<str>,
        test: Box<str>,
        case: Box<str>,
    },
    /// Which, only running the suite would tell.
    Unknown,
}

/// A branch outside the tests, which may be a workaround for ROCm.
#[derive(Clone, Debug, PartialEq)]
pub struct SpecialCase {
    pub step: Step,
    pub span: Span,
    /// Whether its code shows that it is one, with no comment to admit it.
    pub speaks_for_itself: bool,
}

impl Step {
    /// A condition with the code that spells it.
    pub(crate) fn written(term: Term, start: u32, code: &str) -> Self {
        Self { term, start, naming: Naming::of(code) }
    }

    pub(crate) fn negated(&self) -> Self {
        Self { term: !self.term.clone(), ..*self }
    }
}

impl Loss {
    pub fn new(kind: Kind, steps: Vec<Step>, action: Span, covers: Covers) -> Self {
        let is_partial = matches!(kind, Kind::GuardedAssert | Kind::DroppedParameter | Kind::Tolerance);
        Self { kind, steps, context: Term::TRUE, action, covers, is_partial, is_guess: false, reason: Term::UNKNOWN }
    }
}
