//! Code that counts lanes in 32s in one place and by the hardware's width in another.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::{Event, Fact, Sign, WaveSource};
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("warp-size-mixed");
static MODULE_LAUNCH: Rule = rule!("warp-size-module-launch");
pub const CHECK: Check = Check { rules: &[&RULE, &MODULE_LAUNCH], words: NO_WORDS, run: Run::Once(check) };

const ADVICE: &str =
    "Use one width throughout: 32 with shuffles of width 32, or the hardware's in every lane index, step and size.";

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts().iter().filter(|_| unit.is_wave64()) {
        let (code, gfx) = (|| unit.quote_place(fact.place, "This"), unit.gfx());
        // Code that was ported may split a wave into groups of 32 on purpose.
        let is_unported = || fact.kernel.wave_size == Some(WaveSource::WarpSize) && !unit.knows_amd();
        match fact.event {
            Event::CountsIn32(sign) if sign != Sign::Collective || is_unported() => report_sign(unit, fact, sign),
            Event::UsesWaveSize(used)
                if fact.kernel.counts_in_32 && !used.is_beside_32 && !used.is_in_callee && is_unported() =>
            {
                let message =
                    format!("{} is 64 on {gfx}, but the code that it works with counts in warps of 32.", code());
                unit.report(RULE.hit(Verdict::Risk, fact.place.span, message, ADVICE).likely());
            }
            Event::ModuleLaunchIn32s => {
                let message =
                    format!("{} gives a compiled kernel 32 threads for each warp, but a wave has 64 on {gfx}.", code());
                let advice = "Multiply by the warp size that the kernel was compiled for, which Triton's metadata has, or by the device's.";
                unit.report(MODULE_LAUNCH.hit(Verdict::Risk, fact.place.span, message, advice).likely());
            }
            _ => {}
        }
    }
}

fn report_sign(unit: &Unit, fact: &Fact, sign: Sign) {
    let width = match fact.kernel.wave_size {
        Some(WaveSource::Library(name)) => format!("`{name}`"),
        Some(WaveSource::Constant) => "a constant for AMD".to_owned(),
        _ => "`warpSize`".to_owned(),
    };
    let does = match sign {
        Sign::Arithmetic | Sign::Collective => "counts in warps of 32",
        Sign::Stride => "steps as far as 32 lanes reach",
        Sign::Array => "has too few entries for 64 lanes",
    };
    let code = unit.quote_place(fact.place, "This");
    let message = format!("{code} {does}, but {width} in the same kernel follows the 64 lanes of {}.", unit.gfx());
    let is_sure = sign != Sign::Stride && fact.kernel.wave_size == Some(WaveSource::WarpSize);
    unit.report_if(sure_if(is_sure), RULE.hit(Verdict::Risk, fact.place.span, message, ADVICE));
}
