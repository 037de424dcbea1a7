//! How programs ask PyTorch, Triton, CuPy and the operating system what they run on.

use rocready_core::is_one_of;

pub use super::builtins::{EACH, FORMAT, ITEM, SLICE, TEXT_METHODS, parses_version};
use super::{Setting, builtins};
use crate::guard::{Comparison, Property, Term, Value, vendor_flag, words};
use crate::python::{Name, accelerators, last_part};

/// Stands for "the imports of this `try` block succeed".
pub const INSTALLED: &str = "$installed";
/// Stand for conditions that are the same on every GPU, and are still guards.
pub const ALWAYS: &str = "$always";
pub const NEVER: &str = "$never";
/// What `get_device_properties()` and Triton's `get_current_target()` return.
const DEVICE: &str = "$device";
const TRITON_TARGET: &str = "$target";
/// The first part of PyTorch's version, which is the same for every release that ROCm has wheels of.
const TORCH_MAJOR: &str = "$torch_major";

/// The value of a well-known name.
pub fn value(name: &str, setting: Setting) -> Option<Term> {
    let on_rocm = |rocm: Term, cuda: Term| Term::IS_ROCM.choose(rocm, cuda);
    Some(match name {
        "torch.version.hip" => Term::Platform(Property::HipVersion),
        "torch.version.rocm" => Term::Platform(Property::RocmVersion),
        "torch.version.cuda" => Term::Platform(Property::CudaVersion),
        "torch.utils.cpp_extension.CUDA_HOME" => Term::Platform(Property::CudaToolkit),
        "torch.utils.cpp_extension.ROCM_HOME" | "torch.utils.cpp_extension.HIP_HOME" => rocm_toolkit(),
        "torch.utils.cpp_extension.IS_HIP_EXTENSION" => Term::IS_ROCM,
        "typing.TYPE_CHECKING" | "typing_extensions.TYPE_CHECKING" => Term::FALSE,
        "sys.platform" => Term::text("linux"),
        "os.name" => Term::text("posix"),
        "$device.major" => item(Term::Platform(Property::Capability), 0),
        "$device.minor" => item(Term::Platform(Property::Capability), 1),
        "$device.gcnArchName" => Term::Platform(Property::Architecture),
        "$device.warp_size" | "$target.warp_size" => Term::Platform(Property::WaveSize),
        "$target.backend" => on_rocm(Term::text("hip"), Term::text("cuda")),
        "$target.arch" => on_rocm(Term::Platform(Property::Architecture), Term::UNKNOWN),
        TORCH_MAJOR => Term::text("2"),
        ALWAYS => Term::TRUE,
        NEVER => Term::FALSE,
        INSTALLED => by_default(setting, Term::FALSE),
        _ => return None,
    })
}

/// The result of a well-known function.
pub fn call(name: &str, arguments: &[Value], setting: Setting) -> Option<Term> {
    let first = arguments.first().and_then(Value::as_text);
    Some(match (name, last_part(name)) {
        ("torch.cuda.is_available" | "torch.backends.cuda.is_built" | "torch.accelerator.is_available", _) => {
            Term::TRUE
        }
        (_, "is_available" | "is_built") if accelerators::is_in_their_library(name) => Term::FALSE,
        ("torch.cuda.get_device_capability", _) => Term::Platform(Property::Capability),
        ("torch.cuda.get_device_properties", _) => reference(DEVICE),
        (_, "get_current_target") if name.starts_with("triton.") => reference(TRITON_TARGET),
        ("triton.language.constexpr", _) => Term::Value(arguments.first().cloned().unwrap_or(Value::Unknown)),
        ("platform.system", _) => Term::text("Linux"),
        ("os.getenv" | "os.environ.get", _) => environment(first.unwrap_or(""), arguments.get(1), setting),
        ("shutil.which" | "distutils.spawn.find_executable", _) => program(first.unwrap_or("")),
        ("os.path.exists" | "os.path.isdir" | "os.path.isfile", _) => match first {
            Some(path) if path.starts_with("/opt/rocm") || path == "/dev/kfd" => Term::IS_ROCM,
            Some(path) if path.starts_with("/dev/nvidia") || path.starts_with("/proc/driver/nvidia") => !Term::IS_ROCM,
            _ => Term::UNKNOWN,
        },
        ("importlib.util.find_spec", _) => by_default(setting, Term::Value(Value::None)),
        // vLLM's and Triton's `is_cuda()` mean NVIDIA, unlike a tensor's `is_cuda`.
        (_, "is_cuda") if arguments.is_empty() => !Term::IS_ROCM,
        (_, "is_cuda_alike") => Term::TRUE,
        (_, function) if function.starts_with("is_") && function.contains("fnuz") => {
            Term::Platform(Property::Architecture).compare(Comparison::Equal, Term::text("gfx942"))
        }
        (_, function) if probes_a_package(function) => by_default(setting, Term::FALSE),
        _ => return None,
    })
}

/// Whether calling this can give anything but an unknown.
pub fn is_known_function(name: &str) -> bool {
    builtins::is_function(name) || call(name, &[], Setting::Any).is_some()
}

/// What a variable, attribute or function says by its name alone.
pub fn flag(name: &str) -> Option<Term> {
    const ASKS: [&str; 12] =
        ["is", "use", "using", "with", "has", "have", "on", "enable", "enabled", "build", "available", "support"];
    if name == "gcnArchName" {
        return Some(Term::Platform(Property::Architecture));
    }
    if accelerators::is_flag(name) {
        return Some(Term::Name(NEVER.into()));
    }
    // `left_hip` is a joint, and `torch.backends.rocm` a module.
    let asks = || words(name).any(|word| ASKS.iter().any(|asks| asks.eq_ignore_ascii_case(word)));
    // A build script that has nvcc may still be on ROCm.
    vendor_flag(name).filter(|_| asks() && !words(name).any(|word| is_one_of(word, "nvcc nvptx hcc")))
}

/// What an entry of a table says by its key, where a module asks for it as it loads: `found["has_flash_attn"]`.
pub fn entry(key: &str) -> Option<Term> {
    let package = key.to_ascii_lowercase();
    let package = package.strip_prefix("has_").or(package.strip_suffix("_available"));
    let is_probe = package.is_some_and(|package| probes_a_package(&format!("is_{package}_available")));
    flag(key).or_else(|| is_probe.then(|| Term::Name(INSTALLED.into())))
}

/// What finding `text` in, or equal to, something unknown says: `backend == "rocm"`, `"AMD" in name`.
pub fn vendor_text(text: &str) -> Option<Term> {
    const NVIDIA: [&str; 10] = ["nvidia", "tesla", "geforce", "rtx", "v100", "a100", "h100", "h200", "h800", "b200"];
    match text.to_ascii_lowercase().as_str() {
        "rocm" | "+rocm" | "hip" | "amd" | "advanced micro devices" => Some(Term::IS_ROCM),
        "xpu" | "npu" | "hpu" | "tpu" | "mps" | "mlu" | "musa" => Some(Term::Name(NEVER.into())),
        text if text.starts_with("gfx") => {
            Some(Term::text(text).compare(Comparison::In, Term::Platform(Property::Architecture)))
        }
        "nvidia" | "+cu" => Some(!Term::IS_ROCM),
        text if NVIDIA.contains(&text.trim_start_matches("nvidia ")) => {
            Some(Term::all([!Term::IS_ROCM, Term::UNKNOWN]))
        }
        _ => None,
    }
}

/// The name that a term merely stands for, also where an import that may fail binds it.
pub fn alias(term: &Term) -> Option<&Name> {
    match term {
        Term::Name(name) | Term::Value(Value::Reference(name)) => Some(name),
        Term::Choose(parts) if matches!(&parts[0], Term::Name(condition) if &**condition == INSTALLED) => {
            alias(&parts[1])
        }
        _ => None,
    }
}

/// A call of one of the operations that have no name in Python.
pub fn operation(name: &str, arguments: impl IntoIterator<Item = Term>) -> Term {
    let parts: Vec<Term> = std::iter::once(reference(name)).chain(arguments).collect();
    if parts[1..].iter().any(Term::is_unknown) { Term::UNKNOWN } else { Term::Call(parts.into()) }
}

pub fn item(of: Term, index: usize) -> Term {
    match &of {
        Term::List(items) => items.get(index).cloned().unwrap_or(Term::UNKNOWN),
        _ => operation(ITEM, [of, Term::int(index as i64)]),
    }
}

/// The parts of PyTorch's version, of which only the first is known. `convert` is applied to its text.
pub fn torch_release(convert: impl FnOnce(Term) -> Term) -> Term {
    Term::List([convert(Term::Name(TORCH_MAJOR.into())), Term::UNKNOWN, Term::UNKNOWN].into())
}

pub fn reference(name: &str) -> Term {
    Term::Value(Value::Reference(name.into()))
}

fn environment(variable: &str, default: Option<&Value>, setting: Setting) -> Term {
    let unset = Term::Value(default.cloned().unwrap_or(Value::None));
    match variable {
        "ROCM_HOME" | "ROCM_PATH" | "HIP_PATH" | "PYTORCH_ROCM_ARCH" => Term::any([rocm_toolkit(), unset]),
        "CUDA_HOME" | "CUDA_PATH" => Term::any([Term::Platform(Property::CudaToolkit), unset]),
        // PyTorch's extensions are built for ROCm under the same switch.
        "FORCE_CUDA" => unset,
        _ => vendor_flag(variable).unwrap_or_else(|| by_default(setting, unset)),
    }
}

fn program(name: &str) -> Term {
    match name {
        "nvcc" => Term::Platform(Property::CudaToolkit),
        "nvidia-smi" => Term::IS_ROCM.choose(Term::Value(Value::None), Term::Value(Value::Present)),
        "hipcc" | "hipconfig" | "rocminfo" | "rocm-smi" | "amd-smi" => rocm_toolkit(),
        _ => Term::UNKNOWN,
    }
}

fn rocm_toolkit() -> Term {
    Term::IS_ROCM.choose(Term::Value(Value::Present), Term::Value(Value::None))
}

fn by_default(setting: Setting, default: Term) -> Term {
    if setting == Setting::Default { default } else { Term::UNKNOWN }
}

/// `is_flash_attn_2_available`, but not `is_torch_available`, which no project here does without.
fn probes_a_package(function: &str) -> bool {
    let package = function.trim_start_matches('_').strip_prefix("is_").and_then(|rest| rest.strip_suffix("_available"));
    package.is_some_and(|package| !matches!(package, "torch" | "cuda" | "torch_cuda" | "gpu"))
}
