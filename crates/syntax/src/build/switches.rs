//! What the build languages' conditions have in common: vendor switches, probes for NVIDIA's tools, and defaults.

use rustc_hash::FxHashMap;

use super::{BuildFile, Vendor, Word, is_one_of};
use crate::guard::{Comparison, Evaluator, Scope, Term, Truth, Value, is_cuda_flag, vendor_flag, words};

const DEFAULTS: &str = "defaults";
const HAS_ROCM_BUILD: &str = "has-rocm-build";
const HAS_NVIDIA: &str = "has-nvidia";
const OPTION: &str = "option:";
const OVERWRITTEN: &str = "overwritten:";

pub(super) const OFF: [&str; 8] = ["", "0", "OFF", "FALSE", "NO", "off", "false", "False"];

/// Gives the names in a build file's terms their meaning.
pub struct Switches<'a> {
    pub file: &'a BuildFile,
    /// Whether the user changes no option. If not, each option may have any value.
    pub defaults: bool,
    /// Whether the build has a path for ROCm, so that its switch for CUDA is off there.
    pub has_rocm_build: bool,
    /// The defaults of the options that other files declare.
    pub options: &'a FxHashMap<String, bool>,
}

impl Scope for Switches<'_> {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        if let Some(index) = name.strip_prefix(OVERWRITTEN) {
            let condition = index.parse().ok().and_then(|index: usize| self.file.overwritten.get(index));
            return condition.map_or(Value::Unknown, |condition| Value::Bool(evaluator.truth(condition) == Truth::Yes));
        }
        if let Some(option) = name.strip_prefix(OPTION) {
            let default = self.options.get(option).filter(|_| self.defaults);
            return default.map_or(Value::Unknown, |&on| Value::text(if on { "ON" } else { "OFF" }));
        }
        match name {
            DEFAULTS => Value::Bool(self.defaults),
            HAS_ROCM_BUILD => Value::Bool(self.has_rocm_build),
            HAS_NVIDIA => evaluator.value(&!Term::IS_ROCM),
            _ => Value::Unknown,
        }
    }
}

pub(super) fn with_defaults() -> Term {
    Term::Name(DEFAULTS.into())
}

/// `value` unless the user says otherwise.
pub(super) fn by_default(value: Term) -> Term {
    with_defaults().choose(value, Term::UNKNOWN)
}

/// The value of an option that another file may declare.
pub(super) fn option(name: &str) -> Term {
    Term::Name(format!("{OPTION}{name}").into())
}

pub(super) fn overwritten(assignment: usize) -> Term {
    Term::Name(format!("{OVERWRITTEN}{assignment}").into())
}

/// False on ROCm, without showing that the file has a path for ROCm.
pub(super) fn has_nvidia() -> Term {
    Term::Name(HAS_NVIDIA.into())
}

/// A switch for CUDA: off on ROCm where the build has a path of its own for ROCm. Where it has none, the CUDA path is the
/// one to port, and the switch is `otherwise`.
pub(super) fn cuda_switch(otherwise: Term) -> Term {
    Term::Name(HAS_ROCM_BUILD.into()).choose(has_nvidia(), otherwise)
}

pub(super) fn mentions(term: &Term, leaf: &Term) -> bool {
    term == leaf || term.operands().iter().any(|operand| mentions(operand, leaf))
}

/// Whether a variable is on or set, where its name tells the vendor. `otherwise` is what its value says.
pub(super) fn named_switch(name: &str, otherwise: Term) -> Option<Term> {
    const PLACES: &str = "home path root dir version arch";
    let last_two = || words(name).zip(words(name).skip(1)).last();
    let locates = |vendor: &str| last_two().is_some_and(|(a, b)| is_one_of(a, vendor) && is_one_of(b, PLACES));
    let is_compiler = words(name).any(|word| is_one_of(word, "nvcc"));
    let is_toolkit = is_cuda_flag(name) || is_one_of(name, "CUDAToolkit_FOUND") || name.ends_with("_CUBLAS");
    match vendor_flag(name) {
        Some(Term::IS_ROCM) => Some(Term::IS_ROCM),
        Some(_) if is_compiler => Some(cuda_switch(otherwise)),
        Some(other) if Vendor::of_name(name) == Some(Vendor::Rocm) => Some(other),
        Some(_) => Some(has_nvidia()),
        None if locates("rocm hip") || name.ends_with("_HIPBLAS") => Some(Term::IS_ROCM),
        None => (is_toolkit || locates("cuda")).then(|| cuda_switch(otherwise)),
    }
}

/// Whether a file, folder or program with this name exists, where the name tells.
pub(super) fn exists(name: &str) -> Term {
    let is_system_path = name.starts_with(['/', '$']) || !name.contains(['/', '.']);
    match Vendor::of_name(name).filter(|_| is_system_path) {
        _ if is_one_of(name, "/dev/kfd rocminfo hipconfig rocprof") => Term::IS_ROCM,
        Some(Vendor::Rocm) => Term::IS_ROCM,
        Some(Vendor::Cuda) => has_nvidia(),
        None if super::is_nvidia_tool(name) => has_nvidia(),
        None => Term::UNKNOWN,
    }
}

/// Whether a build finds a path. One that looks for CUDA alone has that as its GPU path, which is still to port.
pub(super) fn build_finds(path: &str) -> Term {
    let found = exists(path);
    if found == has_nvidia() { cuda_switch(Term::UNKNOWN) } else { found }
}

pub(super) fn is_on(value: Term) -> Term {
    !value.compare(Comparison::In, Term::List(OFF.map(Term::text).into()))
}

/// Whether a word is not empty.
pub(super) fn is_set(word: &Word) -> Term {
    let by_value = word.value().exact.compare(Comparison::NotEqual, Term::text(""));
    word.variable().and_then(|name| named_switch(name, by_value.clone())).unwrap_or(by_value)
}

/// Whether two words are equal, or one fits the other's pattern.
pub(super) fn equals(a: &Word, b: &Word) -> Term {
    let (subject, other) = if a.is_literal() { (b, a) } else { (a, b) };
    let by_value = match other.text.contains(['*', '?', '[', '^', '|']) {
        true => Term::UNKNOWN,
        false => subject.value().exact.compare(Comparison::Equal, other.value().exact),
    };
    if subject.is_literal() || !other.is_literal() {
        return by_value;
    }
    // `x$A = xyes` guards old shells against an empty value.
    let padded =
        subject.text.strip_prefix("x${").and_then(|rest| rest.strip_suffix('}')).zip(other.text.strip_prefix('x'));
    let (name, literal) = padded.unwrap_or((subject.variable().unwrap_or(""), &other.text));
    let switch = |on: Term| named_switch(name, on);
    let by_name = if is_one_of(literal, "1 on true yes y") {
        switch(by_value.clone())
    } else if literal.is_empty() || is_one_of(literal, "0 off false no n") {
        switch(!by_value.clone()).map(|on| !on)
    } else {
        names_platform(literal, by_value.clone())
    };
    by_name.unwrap_or(by_value)
}

/// Whether a setting that is compared with `literal` has that value, where the literal names a vendor or a system.
pub(super) fn names_platform(literal: &str, by_value: Term) -> Option<Term> {
    const ELSEWHERE: &str =
        "darwin macos osx windows win win32 win64 msys mingw mingw32 mingw64 cygwin msvc aarch64 arm64";
    let has = |list: &str| words(literal).any(|word| is_one_of(word, list));
    match Vendor::of_name(literal) {
        _ if has("authentic") => None,
        Some(Vendor::Rocm) if words(literal).any(|word| word.starts_with("gfx")) => {
            Some(Term::all([Term::IS_ROCM, by_value]))
        }
        Some(Vendor::Rocm) => Some(Term::IS_ROCM),
        Some(Vendor::Cuda) if has("nvidia") => Some(has_nvidia()),
        Some(Vendor::Cuda) => Some(cuda_switch(by_value)),
        None if has("cu") => Some(cuda_switch(by_value)),
        None if has("linux") => words(literal).all(|word| is_one_of(word, "linux gnu")).then_some(Term::TRUE),
        None if has(ELSEWHERE) => Some(Term::FALSE),
        // The other values of a vendor switch.
        None => is_one_of(literal.trim_matches('*'), "cpu xpu tpu npu mps metal").then(|| cuda_switch(by_value)),
    }
}
