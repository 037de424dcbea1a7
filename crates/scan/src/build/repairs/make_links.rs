//! Device code that is linked across files. nvcc may link it in a step of its own, and hipcc does so in the last link.

use rocready_core::{Edit, Span};
use rocready_syntax::build::{is_one_of, program_name};

#[derive(Clone, Copy, Default)]
pub struct DeviceLinks {
    pub is_relocatable: bool,
    has_step: bool,
}

const STEP: &str = "-dlink --device-link";

impl DeviceLinks {
    /// `None` for a library that carries its device link, whose users would all have to link with hipcc.
    pub fn of(makefile: &str) -> Option<Self> {
        let has = |words: &str| makefile.split_whitespace().any(|word| is_one_of(word, words));
        let has_step = has(STEP);
        let links = Self {
            has_step,
            is_relocatable: has_step || has("-dc --device-c -rdc=true --relocatable-device-code=true"),
        };
        (!has_step || !has("ar $(AR) -lib --lib")).then_some(links)
    }

    /// The twin of the step, which writes an empty object for the rules that wait for one.
    pub fn step(self, recipe: &str) -> Option<String> {
        let mut words = recipe.split_whitespace();
        words.clone().any(|word| is_one_of(word, STEP)).then_some(())?;
        let output = words.find(|word| *word == "-o").and(words.next())?;
        Some(format!("\t$(HIPCC) -x c -c /dev/null -o {output}"))
    }

    /// Hands a link by the host's compiler over to hipcc.
    pub fn last_link(self, recipe: &str) -> Option<Edit> {
        let first = recipe.split_whitespace().next()?.trim_start_matches(['@', '+', '-']);
        let is_host_compiler = is_one_of(program_name(first), "g++ gcc c++ cc clang++ $(CXX) $(CC) $(LD) ${CXX} ${CC}");
        let has = |flag: &str| recipe.split_whitespace().any(|word| word == flag);
        (self.has_step && is_host_compiler && has("-o") && !has("-c"))
            .then(|| Edit::replace(Span::of_slice(recipe, first), "$(HIP_COMMAND) --hip-link"))
    }
}
