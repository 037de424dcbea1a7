//! How a scan gets the repairs of C++ hits. They are written in another crate, which depends on this one.

use super::project::Project;
use super::unit::Unit;
use crate::context::Context;
use crate::hit::Hit;

pub trait Fixer: Sync {
    /// The words that repairs look for, beside those of the rules.
    fn words(&self, is_porting: bool) -> Vec<&'static str>;

    /// For the header that an earlier port wrote, the directives to read in its place.
    fn stand_in(&self, path: &str, text: &str) -> Option<String>;

    fn for_project<'a>(&self, context: &'a Context<'a>, project: &'a Project<'a>) -> Box<dyn ProjectFixer + 'a>;
}

pub trait ProjectFixer: Sync {
    /// Drops the hits of a file that an earlier port has seen to, and gives the others their repairs. Both lists go by target.
    fn fix(&self, units: &[Option<Unit>], hits: &mut [Vec<Hit>]);

    /// Drafts the generated headers, once every file has been seen.
    fn finish(&self);
}
