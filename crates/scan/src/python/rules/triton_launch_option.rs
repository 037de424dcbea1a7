use rocready_core::{Edit, Reach, Verdict};
use rocready_syntax::guard::{Truth, Value};
use rocready_syntax::python::flow::{Flow, Node, Passed, Step};
use rocready_syntax::python::{Argument, Call, Callee, last_part};

use crate::Rule;
use crate::python::flow::{Called, End, Fate, Policy, follow};
use crate::python::repairs::ON_ROCM;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-launch-option");
pub const WORDS: &[&str] = &["maxnreg", "launch_pdl", "num_ctas", "num_warps"];

const MAX_THREADS_PER_BLOCK: i64 = 1024;

/// How a call hands options to Triton.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Launch,
    /// A `triton.Config`, which the autotuner tries among others.
    Config,
    /// A dictionary, which may never reach a launch.
    Dictionary,
}

pub fn route(view: &View, call: &Call) -> Option<Route> {
    match &call.callee {
        Callee::Launch => Some(Route::Launch),
        // `kernel[grid]`, kept in a variable.
        Callee::Named(name) if name.is_empty() && call.keyword("maxnreg").is_some() => Some(Route::Launch),
        Callee::Named(name) if matches!(last_part(name), "run" | "warmup") && call.keyword("grid").is_some() => {
            Some(Route::Launch)
        }
        Callee::Named(name) => {
            (last_part(name) == "Config" && view.origin(name).starts_with("triton.")).then_some(Route::Config)
        }
        Callee::Dictionary => {
            view.module.imports.iter().any(|import| import.module.contains("triton")).then_some(Route::Dictionary)
        }
    }
}

pub fn check(view: &View) {
    for call in &view.module.calls {
        let is_dictionary = call.callee == Callee::Dictionary;
        let Some(route) = route(view, call).or(is_dictionary.then_some(Route::Dictionary)) else { continue };
        for argument in &call.arguments {
            let Some(option) = WORDS.iter().copied().find(|word| argument.keyword.as_deref() == Some(word)) else {
                continue;
            };
            let is_number = matches!(option, "num_warps" | "num_ctas") && route != Route::Dictionary;
            let value = if is_number { view.argument(call, argument) } else { view.value(&argument.value) };
            let refused = match option {
                // The autotuner leaves out a `None`; a launch refuses the keyword itself.
                "maxnreg" if route == Route::Dictionary && value == Value::Unknown => Truth::No,
                "maxnreg" if route != Route::Launch => {
                    any(&value, |value| (!matches!(value, Value::Unknown)).then_some(*value != Value::None))
                }
                "maxnreg" | "launch_pdl" => Truth::Yes,
                "num_ctas" => exceeds(&value, 1),
                _ if route == Route::Config && autotuner_has_a_fit(view, call) => Truth::No,
                _ => exceeds(&value, most_warps(view)),
            };
            if refused == Truth::No || (is_dictionary && !may_be_launched(view, call, argument)) {
                continue;
            }
            report(
                view,
                call,
                argument,
                option,
                refused.and(if route == Route::Dictionary { Truth::Maybe } else { Truth::Yes }),
            );
        }
    }
}

/// Whether an entry of a dictionary is in a file of Triton code, or is seen to reach a launch in another.
fn may_be_launched(view: &View, dictionary: &Call, entry: &Argument) -> bool {
    route(view, dictionary).is_some() || follow(view, entry.value_span, (), &ToLaunch(view)).is_some()
}

struct ToLaunch<'v, 'a>(&'v View<'a>);

impl Policy for ToLaunch<'_, '_> {
    type Form = ();

    fn gets_to(&self, file: usize, _: &Flow, node: &Node) -> bool {
        self.0.runs_in(file, &node.site) != Truth::No
    }

    fn step(&self, (): (), _: &Step, _: &Node) -> Option<()> {
        None
    }

    fn call(&self, (): (), called: &Called, _: &Passed) -> Option<Fate<()>> {
        called.call.is_launch.then_some(Fate::Harmful)
    }

    fn minds(&self, (): (), end: &End, _: bool) -> bool {
        matches!(end, End::Call(_))
    }
}

fn report(view: &View, call: &Call, argument: &Argument, option: &'static str, refused: Truth) {
    let gfx = view.target.gfx();
    let (message, advice) = match option {
        "num_warps" => (
            format!(
                "A warp has {} threads on {gfx}, so more than {} warps exceed the 1,024 threads of a block.",
                view.target.gpu.wave,
                most_warps(view)
            ),
            format!("Use at most {} warps on this GPU.", most_warps(view)),
        ),
        "num_ctas" => (
            format!("{gfx} has no thread block clusters, so Triton refuses `num_ctas` above 1."),
            "Use `num_ctas=1` on AMD.".to_owned(),
        ),
        _ => (
            format!(
                "Triton's AMD back end has no `{option}` option, so the launch raises KeyError, which the autotuner does not catch."
            ),
            format!("Pass it only on NVIDIA: `**({{}} if torch.version.hip else {{\"{option}\": value}})`."),
        ),
    };
    let hit = RULE
        .hit(Verdict::Mechanical, argument.span, message, advice)
        .about(option)
        .fixed_if(repair(view, call, argument, option));
    if let Some(hit) = hit.reached(refused, Reach::Required) {
        if call.callee == Callee::Launch { view.report(&call.site, hit) } else { view.report_value(&call.site, hit) }
    }
}

/// Leaves out a tuning hint on AMD. The other options decide how the work is divided, which is the author's to choose.
fn repair(view: &View, call: &Call, argument: &Argument, option: &str) -> Option<Vec<Edit>> {
    if option != "maxnreg" || call.callee == Callee::Dictionary {
        return None;
    }
    let value = view.written(argument.span).split_once('=')?.1.trim();
    let guarded = Edit::replace(argument.span, format!("**({{}} if {ON_ROCM} else {{\"{option}\": {value}}})"));
    Some([view.torch_at(&call.site)?, vec![guarded]].concat())
}

fn most_warps(view: &View) -> i64 {
    MAX_THREADS_PER_BLOCK / i64::from(view.target.gpu.wave)
}

/// Whether any alternative is refused, given a test that answers `None` where it cannot tell.
fn any(value: &Value, is_refused: impl Fn(&Value) -> Option<bool>) -> Truth {
    value
        .alternatives()
        .iter()
        .map(|value| is_refused(value).map_or(Truth::Maybe, Truth::from))
        .fold(Truth::No, Truth::or)
}

/// A number that is out of sight is taken to be an ordinary one.
fn exceeds(value: &Value, most: i64) -> Truth {
    let over = value.alternatives().iter().filter(|value| value.as_int().is_some_and(|number| number > most)).count();
    match over {
        0 => Truth::No,
        _ if over == value.alternatives().len() => Truth::Yes,
        _ => Truth::Maybe,
    }
}

/// The autotuner passes over a configuration with too many threads, so long as another fits.
fn autotuner_has_a_fit(view: &View, config: &Call) -> bool {
    let siblings = view
        .module
        .calls
        .iter()
        .filter(|call| call.site.owner == config.site.owner && route(view, call) == Some(Route::Config));
    let fits = |call: &Call| {
        call.keyword("num_warps")
            .is_none_or(|warps| exceeds(&view.argument(call, warps), most_warps(view)) != Truth::Yes)
    };
    std::iter::once(config).chain(siblings).any(fits)
}
