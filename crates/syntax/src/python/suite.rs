//! A Python file as a part of a test suite.

use rocready_core::{Flaw, Span};
use ruff_python_ast::PySourceType;

use super::walker::{Walker, suite::Reader};
use super::{Name, Surroundings, nesting, syntax_flaw};
use crate::guard::Term;
use crate::suite::{Loss, SpecialCase};

#[derive(Debug, Default)]
pub struct Suite {
    pub losses: Vec<Loss>,
    pub special_cases: Vec<SpecialCase>,
    pub exports: Exports,
    pub flaws: Vec<Flaw>,
}

/// What other modules can see of one.
#[derive(Debug, Default, PartialEq)]
pub struct Exports {
    pub bindings: Vec<(Name, Term)>,
    pub functions: Vec<Function>,
    /// The project's modules that it imports `*` from.
    pub stars: Vec<Name>,
}

/// A helper, a decorator or a mark, in terms of its [`Term::Parameter`]s.
#[derive(Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    /// Each with its default.
    pub parameters: Vec<(Box<str>, Term)>,
    /// The index of the parameter that takes all further arguments.
    pub variadic: Option<usize>,
    pub result: Term,
    /// When a test that it is put on, or that calls it, is skipped.
    pub skips: Term,
    pub xfails: Term,
}

/// Code that is no test code has special cases in place of losses. In a file that `is_for_rocm`, every list of skips is.
pub fn read_suite(text: &str, surroundings: &dyn Surroundings, is_test_code: bool, is_for_rocm: bool) -> Suite {
    let (shallow, mut flaws) = nesting::without_deep_statements(text, &[Span::new(0, text.len())]);
    let parsed = ruff_python_parser::parse_unchecked_source(&shallow, PySourceType::Python);
    flaws.extend(parsed.errors().first().map(|error| syntax_flaw(error, parsed.errors().len())));
    let reader = Reader::new(Walker::new(text, &[], surroundings), is_test_code, is_for_rocm);
    let (suite, too_deep) = reader.module(parsed.suite());
    if let Some(span) = too_deep {
        flaws.push(nesting::flaw(span));
        // Dropping the tree recurses as deep as it goes.
        std::mem::forget(parsed);
    }
    Suite { flaws, ..suite }
}
