use rocready_core::Verdict;
use rocready_knowledge::gpus::Fp8;
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{DefinitionId, Use, accelerators, last_part};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fp8_flow::harm;
use crate::Rule;
use crate::hit::Hit;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("fp8-dtype");
/// The first four are OCP's formats, and the others FNUZ.
pub const WORDS: &[&str] = &[
    "float8_e4m3fn",
    "float8_e5m2",
    "float8e4nv",
    "float8e5",
    "float8_e4m3fnuz",
    "float8_e5m2fnuz",
    "float8e4b8",
    "float8e5b16",
];

/// The largest E4M3 value in OCP's format.
pub const OCP_MAXIMUM: f64 = 448.0;

const CHOOSE: &str = "Choose the type by GPU: FNUZ (`float8_e4m3fnuz`) where `gcnArchName` starts with gfx94, and OCP \
    elsewhere. Take limits from `torch.finfo`, and rescale stored FP8 weights.";
const FALL_BACK: &str =
    "Fall back to bf16 or fp16 on this GPU, or use FP8 only to store values and convert before computing.";

pub fn check(view: &View) {
    if accelerators::are_named_in(view.file.path) {
        return;
    }
    let native = view.target.gpu.fp8;
    let typed: Vec<(&Use, Fp8)> =
        view.module.uses.iter().filter_map(|used| Some((used, format_of(&used.name)?))).collect();
    // Whether each function names only OCP's types, and does no harm with them.
    let mut is_sound: FxHashMap<DefinitionId, bool> = FxHashMap::default();
    let is_used = |used: &Use| !used.only_compared && view.uses(&used.site) != Truth::No;
    let formats: FxHashSet<_> = (typed.iter().filter(|(used, _)| view.uses(&used.site) != Truth::No))
        .map(|(used, format)| (used.site.holder, used.site.guard, *format == Fp8::Ocp))
        .collect();
    for &(used, format) in typed.iter().filter(|(used, _)| is_used(used)) {
        // Code that names both formats side by side is a table of types, or picks by something out of sight.
        let is_table = formats.contains(&(used.site.holder, used.site.guard, format != Fp8::Ocp));
        let hit = (!is_table && !view.is_for_nvidia(&used.site)).then(|| judge(view, used, format));
        *is_sound.entry(used.site.owner).or_insert(true) &=
            hit.as_ref().is_none_or(|hit| format == Fp8::Ocp && hit.verdict == Verdict::Works);
        hit.into_iter().for_each(|hit| view.report_value(&used.site, hit));
    }
    // A limit belongs to the types of its function, or else to those of its file.
    let is_file_sound = is_sound.values().min() == Some(&true);
    let is_right =
        |owner| is_sound.get(&owner).filter(|_| owner != DefinitionId::MODULE).map_or(is_file_sound, |it| *it);
    for (site, _) in view.module.floats.iter().filter(|(site, _)| native == Fp8::Fnuz && !is_right(site.owner)) {
        let message = format!(
            "448 is the largest value of OCP's FP8. On {} the largest is 240, and more becomes NaN.",
            view.target.gfx()
        );
        view.report_value(site, RULE.hit(Verdict::Risk, site.span, message, CHOOSE).likely());
    }
}

fn format_of(name: &str) -> Option<Fp8> {
    let index = WORDS.iter().position(|word| *word == last_part(name))?;
    Some(if index < 4 { Fp8::Ocp } else { Fp8::Fnuz })
}

fn judge(view: &View, used: &Use, format: Fp8) -> Hit {
    let (dtype, gfx) = (last_part(&used.name), view.target.gfx());
    let works = |message: String| RULE.hit(Verdict::Works, used.site.span, message, "Keep it.");
    let (fault, advice) = match view.target.gpu.fp8 {
        native if native == format => return works(format!("`{dtype}` is the FP8 format of {gfx}.")),
        Fp8::Fnuz => (
            format!("`{dtype}` is OCP's FP8, but {gfx} computes in FNUZ, where the same bits mean half the value."),
            CHOOSE,
        ),
        Fp8::Ocp => (format!("`{dtype}` is FNUZ, which only gfx942 has; {gfx} computes in OCP's FP8."), CHOOSE),
        Fp8::None => (format!("{gfx} has no FP8 hardware, so computing in `{dtype}` fails or is emulated."), FALL_BACK),
    };
    let Some(harm) = harm(view, &used.site) else {
        return works(format!("`{dtype}` reaches no product or kernel, and is converted rightly on {gfx}."));
    };
    let hit = RULE.hit(Verdict::Risk, used.site.span, format!("{fault} {}", harm.describe(view, "It")), advice);
    if harm.end.is_doubtful() { hit.likely() } else { hit }
}
