//! A value keeps its meaning however it is handed on.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_core::{Confidence, Verdict};

use crate::case::scan;

/// Statements after which `x` is what it was before. `N` makes their names unique.
const DETOURS: [&str; 14] = [
    "y = x; x = other; x = y",
    "x, _ = x, other",
    "x = {'a': x, 'b': other}['a']",
    "box = []; box.append(x); x = box.pop()",
    "x = same(x)",
    "x = helpers.same(value=x)",
    "x = second(other, x)",
    "x = second(**dict(a=other, b=x))",
    "other.field_N = x; x = other.field_N",
    "x = Box(x).open()",
    "x = x if other else x",
    "for item in [x]: x = item",
    "x = [item for item in (x,)][0] if other else x",
    "x = helpers.swap((other, x))[0]",
];

const HELPERS: &str = "def same(value): return value
def second(a, b): return b
def swap(pair): return pair[1], pair[0]
class Box:
    def __init__(self, held): self.held = held
    def open(self): return self.held
";

/// The findings of `rule` where `x` starts as `source`, takes the detours, and is used in `sink`.
fn verdicts(rule: &str, source: &str, detours: &[&str], sink: &str) -> Vec<(Verdict, Confidence)> {
    let numbered =
        detours.iter().enumerate().map(|(n, detour)| format!("    {}\n", detour.replace("_N", &format!("_{n}"))));
    let head = "import torch\nimport helpers\nfrom helpers import Box, same, second\ndef run(other, kernel):\n";
    let main = format!("{head}    x = {source}\n{}    {sink}\n", numbered.collect::<String>());
    let found = scan(&[("main.py", main.as_str()), ("helpers.py", HELPERS)].into_iter().collect(), None, None);
    assert_eq!(found.problems, []);
    found.findings.iter().filter(|finding| finding.rule.id == rule).map(|it| (it.verdict, it.confidence)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn detours_change_no_verdict(detours in prop::collection::vec(prop::sample::select(&DETOURS[..]), 0..5)) {
        let (risk, works) = ([(Verdict::Risk, Confidence::Certain)], [(Verdict::Works, Confidence::Certain)]);
        let fp8 = |sink| verdicts("fp8-dtype", "other.to(torch.float8_e5m2)", &detours, sink);
        prop_assert_eq!(fp8("torch._scaled_mm(x, x)"), risk);
        prop_assert_eq!(fp8("torch.mm(x.float(), other)"), works);

        let hopper = |sink| verdicts("torch-capability-check", "torch.cuda.get_device_capability() >= (9, 0)", &detours, sink);
        prop_assert_eq!(hopper("if x: torch.ops.mine.wgmma(other)"), risk);
        prop_assert_eq!(hopper("other.to(torch.bfloat16 if x else torch.float16)"), works);
    }
}
