//! What the names in an `#if` mean: the project's macros first, and then those of compilers, headers and builds.

use rocready_knowledge::api;
use rocready_syntax::cpp::{Branch, DEFINED, HAS_INCLUDE, Include, Outline};
use rocready_syntax::guard::{
    Evaluator, NoNames, Platform, Scope, Term, Truth, Value, is_cuda_flag, vendor_flag, words,
};

use super::builds::Builds;
use super::project::Table;
use super::sight::{Found, Sight};
use super::switches::Switch;
use super::world::World;
use crate::native::Builder;

/// Holds under a HIP compiler, and under a host compiler that builds for ROCm. It is the test that `fix` writes.
pub const FOR_AMD: &str = "defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)";
/// The NVIDIA GPUs that current code is built for, as `__CUDA_ARCH__` spells them.
const CUDA_ARCHITECTURES: [i64; 9] = [700, 750, 800, 860, 890, 900, 1000, 1030, 1200];
/// Set by the compilers of other systems, or by builds for other accelerators.
const FOREIGN: [&str; 19] = [
    "_WIN32",
    "_WIN64",
    "WIN32",
    "WIN64",
    "_WINDOWS",
    "_MSC_VER",
    "__MINGW32__",
    "__CYGWIN__",
    "__APPLE__",
    "__ANDROID__",
    "__QNX__",
    "__aarch64__",
    "__arm__",
    "__CUDACC_RTC__",
    "__INTELLISENSE__",
    "_NVHPC_CUDA",
    "__NVCOMPILER",
    "__MUSA_ARCH__",
    "DOXYGEN_SHOULD_SKIP_THIS",
];
const FOREIGN_VENDORS: [&str; 6] = ["musa", "sycl", "maca", "musacc", "metal", "cann"];

pub struct ConditionScope<'a, 'r> {
    pub sight: Sight<'a, 'r>,
    pub branch: &'a Branch,
    pub builder: Builder,
    pub builds: &'a Builds<'a>,
    /// Whether the build is made with no option changed.
    pub by_default: bool,
}

impl Scope for ConditionScope<'_, '_> {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        let found = self.macros(name);
        if !found.live.is_empty() {
            return Value::one_of(found.live.iter().map(|(_, definition)| evaluator.value(definition.term())));
        }
        match self.outside(name) {
            Some(Value::None) => Value::Int(0),
            Some(value) => value,
            None if found.is_settled || found.is_in_sight => Value::Int(0),
            None => Value::Unknown,
        }
    }

    fn call(&self, callee: &str, arguments: &[Value], _: &Evaluator) -> Value {
        match (callee, arguments) {
            (DEFINED, [Value::Text(name)]) => self.is_defined(name).into(),
            (HAS_INCLUDE, [Value::Text(path)]) => self.has_include(path).into(),
            _ => Value::Unknown,
        }
    }
}

impl<'a> ConditionScope<'a, '_> {
    fn macros(&self, name: &str) -> Found<'a> {
        let Sight { project, world, .. } = self.sight;
        let mut found = self.sight.macros(name, self.branch.directive.start);
        if self.by_default {
            found
                .live
                .retain(|(file, it)| !world.is_opt_in(*file, project.files[*file].outline.region_at(it.span.start)));
        }
        found
    }

    /// Whether ROCm's build leaves a macro undefined. In a build with no ROCm side, a port would keep CUDA's macros.
    fn is_switched_off(&self, name: &str) -> bool {
        let is_of_a_header = || !self.sight.project.holders(name, Table::Macros).is_empty();
        self.sight.world.platform != Platform::Cuda
            && match self.builds.switches.of(name) {
                Switch::Unknown => false,
                _ if is_of_a_header() => false,
                Switch::OfOtherBuild => self.builds.has_rocm_side(),
                Switch::OffByDefault => self.by_default,
            }
    }

    fn is_defined(&self, name: &str) -> Truth {
        let found = self.macros(name);
        let is_default = self.branch.defaults.as_deref() == Some(name);
        if !found.live.is_empty() {
            return if found.is_settled { Truth::Yes } else { Truth::Maybe };
        }
        let own = self.outline().macros.named(name);
        match self.outside(name) {
            // An include guard such as `CUDA_TO_HIP` only looks like a switch.
            _ if is_default && own.first().is_some_and(|definition| definition.body.is_empty()) => Truth::No,
            Some(value) => (value != Value::None).into(),
            None if found.is_settled || found.is_in_sight => Truth::No,
            None => Truth::Maybe,
        }
    }

    /// A header that has a twin is left open, since a port asks for the twin.
    fn has_include(&self, path: &str) -> Truth {
        let (file, is_rocm) = (&self.sight.project.files[self.sight.file], self.sight.world.platform != Platform::Cuda);
        let mut includes = file.outline.includes.iter().zip(&file.included);
        match api::header(path).map(|header| header.twin) {
            _ if includes.any(|(include, own)| *include.path == *path && own.is_some()) => Truth::Maybe,
            Some(api::HeaderTwin::Missing | api::HeaderTwin::Shim(_)) if is_rocm => Truth::No,
            _ if path == "hip/hip_runtime.h" => is_rocm.into(),
            _ => Truth::Maybe,
        }
    }

    fn outline(&self) -> &Outline {
        &self.sight.project.files[self.sight.file].outline
    }

    /// A macro from outside the project. [`Value::None`] stands for one that is not defined.
    fn outside(&self, name: &str) -> Option<Value> {
        let world = self.sight.world;
        let is_cuda = world.platform == Platform::Cuda;
        let mut siblings = self.outline().siblings(self.branch);
        if name == "__CUDACC__" {
            // Every port widens this test, so what it guards is judged, unless the code has another way for ROCm.
            let has_other_way =
                |other: &Branch| names_amd(&other.condition) || other.has_code && other.condition == Term::TRUE;
            let holds = world.has_nvcc_macros || self.builder == Builder::Torch || !siblings.any(has_other_way);
            return Some(flag(holds));
        }
        if is_cuda_flag(name) && !name.starts_with("__") {
            let is_vendor_choice =
                siblings.any(|other| other.directive != self.branch.directive && names_amd(&other.condition));
            return (is_cuda || is_vendor_choice || self.builder == Builder::Torch)
                .then(|| flag(is_cuda || !is_vendor_choice));
        }
        predefined(name, world).or_else(|| self.is_switched_off(name).then_some(Value::None))
    }
}

/// A macro of the compiler, the toolkit or the build. [`Value::None`] stands for one that is not defined.
pub fn predefined(name: &str, world: &World) -> Option<Value> {
    predefined_on(name, &world.platform, world.has_nvcc_macros)
}

/// The value of a macro from outside the project on a platform, or [`Value::None`] if it is not defined there.
pub fn predefined_on(name: &str, platform: &Platform, has_nvcc_macros: bool) -> Option<Value> {
    let nvcc = |value: Value| Some(if has_nvcc_macros { value } else { Value::None });
    let (rocm, hip) = match platform {
        Platform::Rocm { gpu, version, hip } => (Some((gpu, *version)), Some(*hip)),
        Platform::Cuda => (None, None),
    };
    let number = |number: Option<u32>| Some(number.map_or(Value::None, |number| Value::Int(number.into())));
    let version = rocm.map(|(_, version)| version);
    match name {
        "__CUDA_ARCH__" => nvcc(Value::one_of(CUDA_ARCHITECTURES.map(Value::Int))),
        "CUDA_VERSION" | "CUDART_VERSION" | "__CUDA_API_VERSION" => {
            nvcc(Value::one_of([12_080, 13_000].map(Value::Int)))
        }
        "__CUDACC_VER_MAJOR__" => nvcc(Value::one_of([12, 13].map(Value::Int))),
        "__CUDACC_VER_MINOR__" => nvcc(Value::one_of([0, 8].map(Value::Int))),
        _ if name.starts_with("__CUDA_ARCH_") => nvcc(Value::one_of([0, 1].map(Value::Int))),
        "__NVCC__" | "__CUDA__" => Some(flag(rocm.is_none())),
        "HIP_VERSION" => {
            number(hip.map(|v| v.major.saturating_mul(10_000_000).saturating_add(v.minor.min(99) * 100_000)))
        }
        "ROCM_VERSION" => number(version.map(|v| v.major.saturating_mul(10_000).saturating_add(v.minor.min(99) * 100))),
        "TORCH_HIP_VERSION" => number(hip.map(|v| v.major.saturating_mul(100).saturating_add(v.minor))),
        "HIP_VERSION_MAJOR" => number(hip.map(|hip| hip.major)),
        "ROCM_VERSION_MAJOR" => number(version.map(|version| version.major)),
        "HIP_VERSION_MINOR" => number(hip.map(|hip| hip.minor)),
        "ROCM_VERSION_MINOR" => number(version.map(|version| version.minor)),
        "__AMDGCN_WAVEFRONT_SIZE" | "__AMDGCN_WAVEFRONT_SIZE__" => {
            number(rocm.filter(|(_, version)| *version < WAVEFRONT_MACRO_REMOVED).map(|(gpu, _)| gpu.wave))
        }
        "__HIP_DEVICE_COMPILE__" | "__HIP_ROCclr__" => Some(flag(rocm.is_some())),
        _ if let Some(wanted) = gfx_macro(name) => {
            Some(flag(rocm.is_some_and(|(gpu, _)| is_gfx(&gpu.gfx, name, wanted))))
        }
        "__cplusplus" => Some(Value::one_of([201_703, 202_002].map(Value::Int))),
        "__linux__" | "__unix__" | "__x86_64__" | HAS_INCLUDE => Some(flag(true)),
        "__clang__" if rocm.is_some() => Some(flag(true)),
        _ if FOREIGN.contains(&name) || is_foreign_switch(name) => Some(Value::None),
        _ => Some(flag(Evaluator::new(platform, &NoNames).truth(&vendor_flag(name)?) == Truth::Yes)),
    }
}

pub const WAVEFRONT_MACRO_REMOVED: rocready_core::Version = rocready_core::Version::new(7, 2);

fn flag(is_defined: bool) -> Value {
    if is_defined { Value::Int(1) } else { Value::None }
}

/// The `942` of `__gfx942__` or the `9` of `__GFX9__`.
pub fn gfx_macro(name: &str) -> Option<&str> {
    name.strip_prefix("__gfx").or_else(|| name.strip_prefix("__GFX"))?.strip_suffix("__")
}

fn is_gfx(gfx: &str, name: &str, wanted: &str) -> bool {
    let number = gfx.trim_start_matches("gfx");
    // A family is the number without its last two digits.
    wanted == if name.starts_with("__GFX") { &number[..number.len().saturating_sub(2)] } else { number }
}

fn is_foreign_switch(name: &str) -> bool {
    words(name).last().is_some_and(|word| FOREIGN_VENDORS.iter().any(|vendor| vendor.eq_ignore_ascii_case(word)))
}

/// Whether a condition has a name for which `is_wanted` holds, bare or under `defined`.
pub fn mentions(term: &Term, is_wanted: &impl Fn(&str) -> bool) -> bool {
    match term {
        Term::Name(name) | Term::Value(Value::Text(name)) => is_wanted(name),
        _ => term.operands().iter().any(|operand| mentions(operand, is_wanted)),
    }
}

/// Whether a condition was written with AMD in mind.
pub fn names_amd(condition: &Term) -> bool {
    mentions(condition, &|name| is_amd_name(name))
}

pub fn is_amd_name(name: &str) -> bool {
    let is_amd_word =
        |word: &str| ["hip", "hipcc", "rocm", "amd", "amdgcn"].iter().any(|amd| amd.eq_ignore_ascii_case(word));
    gfx_macro(name).is_some() || words(name).any(is_amd_word)
}

/// Whether an include from outside the project brings in the GPU runtime once it is ported, or may do so unseen.
pub fn is_runtime_header(include: &Include) -> bool {
    let is_known = |start: &&str| include.path.starts_with(*start);
    match api::header(&include.path) {
        Some(header) => header.twin != api::HeaderTwin::Dropped,
        None => {
            include.is_quoted && !include.path.starts_with("std")
                || ["hip", "roc", "torch/", "ATen/", "c10/"].iter().any(is_known)
        }
    }
}
