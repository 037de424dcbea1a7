use rocready_core::Verdict;
use rocready_syntax::guard::{Comparison, Evaluator, Property, Term, Truth, Value};
use rocready_syntax::python::Compared;

use super::capability_flow::{Answer, Capability};
use crate::Rule;
use crate::python::flow::compared_constants;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-capability-check");
pub const WORDS: &[&str] = &[];

const ADVICE: &str = "Ask for the vendor too: `torch.version.hip is None and ...`. Where AMD has the feature, test \
    `torch.cuda.get_device_properties().gcnArchName` or the feature itself.";

/// NVIDIA's last generation before Ampere. Tests for older ones ask about fp16 and atomics, which AMD GPUs have.
const TURING: (i64, i64) = (7, 5);
const AMPERE: (i64, i64) = (8, 0);
/// The capabilities that some NVIDIA GPU and some AMD GPU both report. No test for equality looks for any other.
const SHARED_WITH_NVIDIA: [(u32, u32); 4] = [(9, 0), (10, 3), (11, 0), (12, 0)];

pub fn check(view: &View) {
    let suppose = |(major, minor): (i64, i64)| {
        view.evaluator.supposing(Property::Capability, Value::list([major, minor].map(Value::Int)))
    };
    let (gfx, (major, minor)) = (view.target.gfx(), view.target.gpu.capability);
    let [old_gpu, ampere, sibling] = [TURING, AMPERE, (major.into(), i64::from(minor) + 1)].map(suppose);
    let any_gpu = view.evaluator.supposing(Property::Capability, Value::list([Value::Unknown, Value::Unknown]));
    let capability = Capability::new(view, &any_gpu);
    for compared in view.module.comparisons.iter().filter(|compared| view.runs(&compared.site) != Truth::No) {
        let is_capability = |side: &usize| is_capability(&compared.sides[*side], &view.evaluator, &old_gpu, &any_gpu);
        let Some(side) = (0..2).find(is_capability) else { continue };
        // A vendor test beside it decides the whole condition, and one around it means that AMD's numbers are meant.
        if any_gpu.truth(&compared.condition) != Truth::Maybe
            || view.on_cuda(&compared.site) == Truth::No
            || view.is_for_nvidia(&compared.site)
        {
            continue;
        }
        let is_equality = matches!(compared.comparison, Comparison::Equal | Comparison::In);
        let is_whole = view.value(&compared.sides[side]) != sibling.value(&compared.sides[side]);
        // For each bound that the target passes as a recent GPU: whether it surely does, and whether Ampere does too.
        let passed = |bound: &Value| {
            let [here, old, ampere] =
                [&view.evaluator, &old_gpu, &ampere].map(|gpu| outcome(compared, side, bound, gpu));
            let is_passed = match here {
                Truth::Maybe => !is_equality || !is_whole || SHARED_WITH_NVIDIA.contains(&(major, minor)),
                _ => here != old && (here == Truth::Yes || !is_equality),
            };
            is_passed.then_some((here != Truth::Maybe, here != Truth::Maybe && !is_equality && here == ampere))
        };
        let passed: Vec<(bool, bool)> = bounds(view, compared, side).iter().filter_map(passed).collect();
        let reports = format!("{gfx} reports compute capability ({major}, {minor})");
        let works = |message: String, advice| RULE.hit(Verdict::Works, compared.site.span, message, advice);
        let (is_sure, asks_for_ampere) = (passed.iter().any(|it| it.0), passed.iter().all(|it| it.1));
        let hit = if passed.is_empty() {
            let message = format!("{reports}; this test treats it like any older NVIDIA GPU.");
            works(message, "Add a vendor test before you target other AMD GPUs.")
        } else if let Some(harm) = capability.harm(&compared.site, Answer { asks_for_ampere }) {
            let takes = if is_sure { "so this test takes" } else { "and this test may take" };
            let message =
                format!("{reports}, {takes} it for a recent NVIDIA GPU. {}", harm.describe(view, "The answer"));
            let hit = RULE.hit(Verdict::Risk, compared.site.span, message, ADVICE);
            if is_sure && !harm.end.is_doubtful() { hit } else { hit.likely() }
        } else {
            works(format!("{reports}, and on ROCm this test picks nothing that needs an NVIDIA GPU."), "Keep it.")
        };
        view.report(&compared.site, hit);
    }
}

/// Whether a side is a number made from the capability. A side that is already a yes or no was compared elsewhere, and
/// so was one that an earlier test picked from among constants.
fn is_capability(side: &Term, here: &Evaluator, elsewhere: &Evaluator, anywhere: &Evaluator) -> bool {
    let value = here.value(side);
    let is_number = |value: &&Value| match value {
        Value::Text(text) => text.contains(|c: char| c.is_ascii_digit()),
        Value::Float(number) => number.is_finite(),
        _ => matches!(value, Value::Int(_) | Value::List(_) | Value::Version(_)),
    };
    let is_computed =
        |number: &Value| value != elsewhere.value(side) && !anywhere.value(side).alternatives().contains(number);
    value.alternatives().iter().filter(is_number).any(is_computed)
}

/// What the capability at `side` is compared with. A bound that is a helper's parameter is looked up in its calls.
fn bounds(view: &View, compared: &Compared, side: usize) -> Vec<Value> {
    let written = known(view.value(&compared.sides[1 - side]));
    if outcome(compared, side, &written, &view.evaluator) != Truth::Maybe || compared.comparison == Comparison::In {
        return vec![written];
    }
    let constants = |item| compared_constants(view, compared.site.span, 1 - side, item);
    if !matches!(known(view.value(&compared.sides[side])), Value::List(_)) {
        return constants(None);
    }
    let minors = constants(Some(1));
    let pairs = |major: Value| minors.iter().map(move |minor| Value::list([major.clone(), minor.clone()]));
    constants(Some(0)).into_iter().flat_map(pairs).collect()
}

fn outcome(compared: &Compared, side: usize, bound: &Value, evaluator: &Evaluator) -> Truth {
    let capability = known(evaluator.value(&compared.sides[side]));
    let [left, right] = if side == 0 { [&capability, bound] } else { [bound, &capability] };
    left.compare(compared.comparison, right)
}

/// Leaves out the `None` or zero that a helper returns on a machine with no GPU.
fn known(value: Value) -> Value {
    let real: Vec<Value> = value.alternatives().iter().filter(|value| value.truth() == Truth::Yes).cloned().collect();
    if real.is_empty() { value } else { Value::one_of(real) }
}
