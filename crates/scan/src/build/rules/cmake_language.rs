//! `.cu` sources in a CMake build that has turned on HIP and not CUDA, and so has no compiler for them.

use rocready_core::{Span, Verdict};
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, cmake_commands, is_one_of};
use rocready_syntax::guard::Truth;

use crate::Rule;
use crate::build::project::{Project, Unit};
use crate::build::reach::Reached;
use crate::hit::Hit;
use crate::rule::rule;

pub static RULE: Rule = rule!("cmake-source-language");

const MESSAGE: &str =
    "With only HIP turned on, CMake has no language for `.cu` files, and leaves them out with no error.";
const ADVICE: &str = "Give them one: `set_source_files_properties(FILES PROPERTIES LANGUAGE HIP)`.";

/// Whether ROCm's build may name `.cu` files and have no language for them.
pub fn applies(project: &Project, reached: &Reached) -> bool {
    let builds = || project.units.iter().enumerate().filter(|(_, unit)| unit.language == Language::CMake);
    let turns_on = |language: &str| {
        builds().any(|(index, unit)| {
            let mut facts = unit.file.facts.iter().filter(|fact| reached.fact(index, fact).truth != Truth::No);
            facts.any(|fact| {
                matches!(&fact.kind, Kind::Call { name, arguments }
                    if is_one_of(&name.text, "project enable_language") && arguments.iter().any(|it| it.text == language))
            })
        })
    };
    turns_on("HIP") && !turns_on("CUDA") && !builds().any(|(_, unit)| may_give_a_language(unit))
}

/// Whether a file sets the language of any source, translates sources, or compiles them by other means.
fn may_give_a_language(unit: &Unit) -> bool {
    cmake_commands(unit.source.text()).iter().any(|command| {
        let says =
            |word: &str| word == "LANGUAGE" || word.ends_with("_SOURCE_FILE_EXTENSIONS") || word.contains("hipify");
        command.name.starts_with("hip")
            || command.name.contains("hipify")
            || command.arguments.iter().any(|it| says(it))
    })
}

/// The first `.cu` file that ROCm's build names in a file.
pub fn check(unit: &Unit, index: usize, reached: &Reached) -> Option<Hit> {
    let text = unit.source.text();
    unit.file.facts.iter().filter(|_| unit.language == Language::CMake).find_map(|fact| {
        let Kind::Source(pattern) = &fact.kind else { return None };
        let place =
            Some(reached.fact(index, fact)).filter(|place| place.truth != Truth::No && pattern.ends_with(".cu"))?;
        let name = pattern.rsplit(['/', '*']).next()?;
        let written =
            cmake_commands(text).into_iter().flat_map(|command| command.arguments).find(|it| it.ends_with(name))?;
        RULE.hit(Verdict::Risk, Span::of_slice(text, written), MESSAGE, ADVICE).reached(place.truth, place.reach)
    })
}
