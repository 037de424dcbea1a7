//! What the helpers of well-known test harnesses mean, for projects that import them and do not define them.

use super::libraries::item;
use crate::guard::{Arithmetic, Comparison, Property, Term, Value, words};
use crate::python::last_part;
use crate::suite::{Naming, gfx_starts, gpu_family, has_word};

/// Called with the name of a mark and its arguments, these say whether it skips or xfails.
pub const SKIPS: &str = "$mark.skips";
pub const XFAILS: &str = "$mark.xfails";
/// Called with a function, a list, and the arguments that the function takes before each item.
pub const MAP: &str = "$map";
/// These start a list that stands for `*items` or `name=value` among arguments.
pub const STAR: &str = "$star";
pub const KEYWORD: &str = "$keyword";

const JAX_MARKS: [&str; 2] = ["skip_on_devices", "run_on_devices"];
const EXACT: [&str; 8] = [
    "runtimeGetVersion",
    "test_device_matches",
    "device_under_test",
    "default_backend",
    "is_device_cuda",
    "get_build_version",
    "is_cuda_compute_capability_at_least",
    "is_cuda_compute_capability_equal",
];

/// Whether something with this last name may have a meaning here.
pub fn knows(name: &str) -> bool {
    EXACT.contains(&name) || by_name(name).is_some()
}

pub fn is_mark(name: &str) -> bool {
    JAX_MARKS.contains(&last_part(name)) || Naming::of(last_part(name)) == Naming::Rocm
}

/// The result of a function of JAX or CuPy, whose definition ends in their runtimes.
pub fn call(name: &str, arguments: &[Value]) -> Option<Term> {
    Some(match name {
        "test_device_matches" => matches_device(arguments.first()?),
        "device_under_test" | "default_backend" => Term::text("gpu"),
        "is_device_cuda" => !Term::IS_ROCM,
        "is_cuda_compute_capability_at_least" | "is_cuda_compute_capability_equal" => {
            Term::all([!Term::IS_ROCM, Term::UNKNOWN])
        }
        "get_build_version" | "runtimeGetVersion" => {
            let scaled = |index: usize, by: i64| {
                item(release(Property::HipVersion), index).calculate(Arithmetic::Multiply, Term::int(by))
            };
            Term::IS_ROCM.choose(scaled(0, 10_000_000).calculate(Arithmetic::Add, scaled(1, 100_000)), Term::UNKNOWN)
        }
        _ => return None,
    })
}

/// What a value or a function that could not be worked out says by its name: `is_navi`, `MI300_ARCH`, `ROCM_VERSION`.
pub fn by_name(name: &str) -> Option<Term> {
    if Naming::of(name) != Naming::Rocm {
        return None;
    }
    let (first, last) = (words(name).next()?, words(name).last()?);
    if has_word(last, "version") && has_word(name, "rocm hip") && !has_word(first, "skip is check") {
        let of = if has_word(name, "rocm") { Property::RocmVersion } else { Property::HipVersion };
        return Some(Term::IS_ROCM.choose(release(of), Term::List([Term::int(0), Term::int(0)].into())));
    }
    if has_word(last, "arch") && !name.contains(char::is_lowercase) {
        let starts: Vec<Term> = gfx_starts(name).iter().map(|start| Term::text(start)).collect();
        return (!starts.is_empty()).then(|| Term::List(starts.into()));
    }
    gpu_family(name).filter(|_| has_word(first, "is on") && !has_word(name, "later higher above least not"))
}

/// When a mark whose definition is out of sight has the effect `wanted`, as its name tells.
pub fn mark(wanted: &str, name: &str, arguments: &[Value]) -> Option<Term> {
    if JAX_MARKS.contains(&name) {
        let matches =
            matches_device(&Value::list(arguments.iter().filter(|it| !matches!(it, Value::List(_))).cloned()));
        return (wanted == SKIPS).then(|| if name == JAX_MARKS[0] { matches } else { !matches });
    }
    let xfails = has_word(name, "xfail") || has_word(name, "expected") && has_word(name, "failure fail");
    let is_negated = has_word(name, "not non unless no") || name.contains("IfNot") || name.contains("IfNo");
    let (stops, limits) =
        (xfails || has_word(name, "skip skipif disable disabled"), has_word(name, "only run require"));
    if Naming::of(name) != Naming::Rocm || !stops && !limits || xfails != (wanted == XFAILS) {
        return None;
    }
    let given = |index: usize| Term::Value(arguments.get(index).cloned().unwrap_or(Value::Unknown));
    let compared =
        |comparison: Comparison, index: usize| release(Property::RocmVersion).compare(comparison, given(index));
    let applies = match arguments.first() {
        Some(Value::List(gpus)) if has_word(name, "arch") => {
            let has =
                |gpu: &Value| Term::Value(gpu.clone()).compare(Comparison::In, Term::Platform(Property::Architecture));
            // `runOnRocmArch` leaves CUDA alone.
            let is_listed = Term::any(gpus.iter().map(has));
            return Some(Term::all([Term::IS_ROCM, if stops { is_listed } else { !is_listed }]));
        }
        _ if name.contains("LessThan") => compared(Comparison::Less, 0),
        _ if name.contains("AtLeast") => compared(Comparison::GreaterOrEqual, 0),
        _ if name.contains("InRange") => {
            Term::all([compared(Comparison::GreaterOrEqual, 0), compared(Comparison::LessOrEqual, 1)])
        }
        _ if has_word(name, "arch version inductor dynamo") => Term::UNKNOWN,
        _ => gpu_family(name).unwrap_or(Term::TRUE),
    };
    let on_rocm = Term::all([Term::IS_ROCM, applies]);
    Some(if stops != is_negated { on_rocm } else { !on_rocm })
}

/// The major and minor release of ROCm or of HIP.
fn release(of: Property) -> Term {
    let parsed = super::libraries::operation("packaging.version.parse", [Term::Platform(of)]);
    Term::List(["major", "minor"].map(|part| Term::Attribute(parsed.clone().into(), part.into())).into())
}

fn matches_device(devices: &Value) -> Term {
    let Value::List(devices) = devices else { return Term::UNKNOWN };
    Term::any(devices.iter().map(|device| match device.as_text() {
        Some("gpu") => Term::TRUE,
        Some("rocm") => Term::IS_ROCM,
        Some("cuda") => !Term::IS_ROCM,
        Some(_) => Term::FALSE,
        None => Term::UNKNOWN,
    }))
}
