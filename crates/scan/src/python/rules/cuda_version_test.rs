use rocready_core::Verdict;
use rocready_syntax::guard::{Comparison, Evaluator, Guard, Property, Term, Truth, Value};
use rocready_syntax::python::{Compared, Site, Use};

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-cuda-version-test");
pub const WORDS: &[&str] = &[];

/// A test that tells the first two apart asks for what came with Ampere, such as bf16 and graphs, and ROCm has those.
/// A test for a later release usually asks for something of NVIDIA's own, unless its function asks about bf16 too.
const RELEASES: [&str; 3] = ["10.2", "11.3", "13.0"];

const MESSAGE: &str = "`torch.version.cuda` is None on ROCm, so this test takes it for an old CUDA release.";
const ADVICE: &str =
    "Let ROCm pass too: `torch.version.hip is not None or ...`. For bf16, ask `torch.cuda.is_bf16_supported()`.";

pub fn check(view: &View) {
    // A build script tests the release to choose nvcc's flags.
    if view.module.asks_for_rocm || view.file.topics.compiler {
        return;
    }
    let [old, ampere, newest] =
        RELEASES.map(|release| view.evaluator.supposing(Property::CudaVersion, Value::text(release)));
    let is_order = |compared: &&Compared| !matches!(compared.comparison, Comparison::Equal | Comparison::In);
    for compared in view.module.comparisons.iter().filter(is_order) {
        let Compared { site, sides: [left, right], comparison, condition } = compared;
        let outcome = |evaluator: &Evaluator| evaluator.value(left).compare(*comparison, &evaluator.value(right));
        if outcome(&old) == outcome(&newest) {
            continue;
        }
        let is_about_bf16 = |used: &Use| used.site.owner == site.owner && used.name.ends_with(".is_bf16_supported");
        let new = if view.module.uses.iter().any(is_about_bf16) { &newest } else { &ampere };
        if outcome(&old) == outcome(new) || raises(view, site) {
            continue;
        }
        // ROCm may not get as far as the comparison. What counts is the answer of the function, or else of the branch.
        let function = view.module.definitions[site.owner.0 as usize].name.clone();
        let result = function.map(|name| Term::Call([Term::Name(name)].into()));
        let branch = Term::all(view.module.guards.conditions(site.guard).chain([condition]).cloned());
        // In `version is None or ...`, the guard of the comparison is part of the condition.
        let branch = if matches!(condition, Term::Any(_)) { condition } else { &branch };
        let mut answers = result.iter().chain([branch]);
        let answer = answers.find(|answer| old.truth(answer) != new.truth(answer));
        if answer.is_some_and(|answer| {
            old.truth(answer) != Truth::Maybe && view.evaluator.truth(answer) == old.truth(answer)
        }) {
            view.report(&Site { guard: Guard::ALWAYS, ..*site }, RULE.hit(Verdict::Risk, site.span, MESSAGE, ADVICE));
        }
    }
}

/// Whether the comparison fails loudly on the None, which is another rule's finding.
fn raises(view: &View, comparison: &Site) -> bool {
    let mut demands = view.module.demands.iter().filter(|demand| comparison.span.contains(demand.site.span));
    demands.any(|demand| view.runs(&demand.site) != Truth::No && view.value(&demand.operand) == Value::None)
}
