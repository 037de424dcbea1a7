use rocready_core::Verdict;
use rocready_syntax::guard::{Comparison, Evaluator, Guard, Property, Term, Truth, Value};
use rocready_syntax::python::{Compared, Site};

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-cuda-version-test");
pub const WORDS: &[&str] = &[];

/// A test that tells these two apart asks for what came with Ampere, such as bf16 and graphs, and ROCm has those.
/// A test for a later release usually asks for something of NVIDIA's own.
const BEFORE_AND_AFTER: [&str; 2] = ["10.2", "11.3"];

const MESSAGE: &str = "`torch.version.cuda` is None on ROCm, so this test takes it for a CUDA release older than 11.";
const ADVICE: &str =
    "Let ROCm pass too: `torch.version.hip is not None or ...`. For bf16, ask `torch.cuda.is_bf16_supported()`.";

pub fn check(view: &View) {
    // A build script tests the release to choose nvcc's flags.
    if view.module.asks_for_rocm || view.file.topics.compiler {
        return;
    }
    let [old, new] =
        BEFORE_AND_AFTER.map(|release| view.evaluator.supposing(Property::CudaVersion, Value::text(release)));
    let is_order = |compared: &&Compared| !matches!(compared.comparison, Comparison::Equal | Comparison::In);
    for compared in view.module.comparisons.iter().filter(is_order) {
        let Compared { site, sides: [left, right], comparison, condition } = compared;
        let outcome = |evaluator: &Evaluator| evaluator.value(left).compare(*comparison, &evaluator.value(right));
        if outcome(&old) == outcome(&new) || raises(view, site) {
            continue;
        }
        // ROCm may not get as far as the comparison. What counts is the answer of the function, or else of the branch.
        let function = view.module.definitions[site.owner.0 as usize].name.clone();
        let result = function.map(|name| Term::Call([Term::Name(name)].into()));
        let branch = Term::all(view.module.guards.conditions(site.guard).chain([condition]).cloned());
        let mut answers = result.iter().chain([&branch]);
        let answer = answers.find(|answer| old.truth(answer) != new.truth(answer));
        if answer.is_some_and(|answer| [&view.evaluator, &old].iter().all(|on| on.truth(answer) == Truth::No)) {
            view.report(&Site { guard: Guard::ALWAYS, ..*site }, RULE.hit(Verdict::Risk, site.span, MESSAGE, ADVICE));
        }
    }
}

/// Whether the comparison fails loudly on the None, which is another rule's finding.
fn raises(view: &View, comparison: &Site) -> bool {
    let mut demands = view.module.demands.iter().filter(|demand| comparison.span.contains(demand.site.span));
    demands.any(|demand| view.runs(&demand.site) != Truth::No && view.value(&demand.operand) == Value::None)
}
