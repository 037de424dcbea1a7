//! Hands each fact of a file to the rules that have a say in it.

use rocready_core::Span;
use rocready_knowledge::packages::is_rocm_source;
use rocready_syntax::build::{BuildFile, Fact, Kind, Switches, Vendor, Word, is_one_of};
use rocready_syntax::guard::{Evaluator, Truth};
use rustc_hash::FxHashSet;

use super::commands;
use super::reach::Place;
use super::rules::package::Setting;
use super::rules::{
    self, container_gpu, cuda_toolchain, cuda_wheel, image, nvidia_tool, offload_native, visible_devices,
};
use crate::Target;
use crate::hit::Hit;

const INDEX_VARIABLES: &str = "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL \
                               UV_DEFAULT_INDEX UV_FIND_LINKS";

/// What these hold goes to nvcc alone, and hipcc never sees it.
const NVCC_ONLY_VARIABLES: &str = "NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS TORCH_NVCC_FLAGS";

/// One argument, after its variables are filled in.
pub struct Argument {
    pub text: String,
    pub span: Span,
    /// False for one of several values that a variable may have.
    pub is_certain: bool,
}

impl Argument {
    pub fn qualify(&self, hit: Hit) -> Hit {
        if self.is_certain { hit } else { hit.likely() }
    }
}

pub struct Judge<'a> {
    text: &'a str,
    target: &'a Target,
    evaluator: Evaluator<'a>,
    own_names: &'a [String],
}

impl<'a> Judge<'a> {
    pub fn new(text: &'a str, target: &'a Target, scope: &'a Switches, own_names: &'a [String]) -> Self {
        Self { text, target, evaluator: Evaluator::new(&target.platform, scope), own_names }
    }

    /// `place` says how ROCm gets to a fact, and whether only ROCm does.
    pub fn file(&self, file: &BuildFile, is_generated: bool, place: impl Fn(&Fact) -> (Place, bool)) -> Vec<Hit> {
        let reached = || {
            let placed = file.facts.iter().enumerate().map(|(number, fact)| (number, fact, place(fact)));
            placed.filter(|(.., (place, _))| place.truth != Truth::No)
        };
        let has_rocm_index =
            reached().any(|(_, fact, _)| self.indexes(fact).iter().any(|index| is_rocm_source(&index.text)));
        let without_gpu: FxHashSet<usize> = file.without_gpu.iter().cloned().flatten().collect();
        let mut hits = Vec::new();
        for (number, fact, (place, is_rocm_only)) in reached() {
            let setting = Setting {
                target: self.target,
                for_rocm: is_rocm_only || has_rocm_index,
                is_generated,
                builds_in_place: false,
                own_names: self.own_names,
            };
            // A machine with no GPU needs no ROCm build of any package.
            let matters = |hit: &Hit| {
                !without_gpu.contains(&number) || ![rules::package::RULE.id, cuda_wheel::RULE.id].contains(&hit.rule.id)
            };
            let found = self.fact(fact, setting).into_iter().filter(matters);
            hits.extend(found.filter_map(|hit| hit.reached(place.truth, place.reach)));
        }
        hits
    }

    fn fact(&self, fact: &Fact, setting: Setting) -> Vec<Hit> {
        let mut hits = match &fact.kind {
            Kind::Requirement(requirement) => rules::package::check(requirement, setting),
            Kind::BuildRequirement(requirement) => rules::build_requirement::check(requirement, setting),
            Kind::Image(word) => self.arguments(word).iter().filter_map(image::check).collect(),
            Kind::Command { words, tested } => {
                let arguments: Vec<Argument> = words.iter().flat_map(|word| self.arguments(word)).collect();
                commands::check(self.text, &arguments, *tested, setting)
            }
            Kind::Assignment { name, value } => self.assignment(name, value),
            Kind::Call { name, arguments } => {
                let arguments: Vec<Argument> = arguments.iter().flat_map(|word| self.arguments(word)).collect();
                cuda_toolchain::cmake_call(name, &arguments).into_iter().collect()
            }
            Kind::Options { span, for_nvcc } => rules::options(self.text, *span, *for_nvcc),
            Kind::GpuRequest { span, kubernetes } => vec![container_gpu::hit(*span, *kubernetes)],
            Kind::Demand(program) if program.text.ends_with("nvcc") => vec![cuda_toolchain::nvcc(program.span)],
            Kind::Demand(program) => vec![nvidia_tool::demanded(program)],
            Kind::Index(_) | Kind::Definition(_) | Kind::Source(_) | Kind::Link(_) | Kind::Lock(_) => Vec::new(),
        };
        hits.extend(self.indexes(fact).iter().filter_map(cuda_wheel::index));
        hits
    }

    fn indexes(&self, fact: &Fact) -> Vec<Argument> {
        match &fact.kind {
            Kind::Index(url) => self.arguments(url),
            Kind::Assignment { name, value } if is_one_of(&name.text, INDEX_VARIABLES) => self.arguments(value),
            _ => Vec::new(),
        }
    }

    fn assignment(&self, name: &Word, value: &Word) -> Vec<Hit> {
        if name.text == "CUDA_VISIBLE_DEVICES" {
            return vec![visible_devices::hit(name.span)];
        }
        if is_one_of(&name.text, NVCC_ONLY_VARIABLES) {
            return Vec::new();
        }
        let upper_case = name.text.to_ascii_uppercase();
        let holds_flags = ["FLAG", "OPT", "ARG", "LIB", "ARCH", "GENCODE"].iter().any(|word| upper_case.contains(word));
        let for_nvcc = holds_flags && Vendor::of_name(&name.text.replace("FLAGS", "")) == Some(Vendor::Cuda);
        let is_options = holds_flags || value.text.trim_start().starts_with('-') || value.text.starts_with("${");
        let compiler = cuda_toolchain::compiler_variable(name, value);
        let mut hits =
            if is_options || compiler.is_some() { rules::options(self.text, value.span, for_nvcc) } else { Vec::new() };
        hits.extend(compiler.into_iter().chain(offload_native::variable(name, value)));
        hits
    }

    /// What a word comes to. The value of a variable is split at blanks, as the shell splits it.
    pub fn arguments(&self, word: &Word) -> Vec<Argument> {
        let spellings = word.spellings(&self.evaluator);
        let (is_literal, is_certain) = (word.is_literal(), spellings.len() == 1);
        let is_one = is_literal || word.quoted && !word.text.starts_with("${");
        let pieces = spellings.iter().flat_map(|text| text.split(move |c: char| !is_one && c.is_whitespace()));
        let argument = |text: &str| Argument { text: text.to_owned(), span: word.span, is_certain };
        pieces.filter(|piece| !piece.is_empty()).map(argument).collect()
    }
}
