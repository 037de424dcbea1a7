//! Code that counts lanes in 32s in one place and by the hardware's width in another, or differently on host and device.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Definition, Space, names_in};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::lanes::{Group, SignKind, is_width_name, width_words};
use crate::cpp::predefined::{gfx_macro, mentions};
use crate::cpp::project::FileId;
use crate::cpp::report::{quote, sure_if};
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("warp-size-mixed");
static ON_HOST: Rule = rule!("warp-size-on-host");
pub const CHECK: Check = Check { rules: &[&RULE, &ON_HOST], words: Words::Found(width_words), run: Run::Once(check) };

fn check(unit: &Unit, words: &[Word]) {
    if unit.is_wave64() {
        unit.lanes().groups.iter().for_each(|group| check_group(unit, group));
        check_host(unit, words);
    }
}

fn check_group(unit: &Unit, group: &Group) {
    let (code, gfx) = (unit.code, unit.gfx());
    let Some(hardware) = group.assumption.hardware else { return };
    let width = quote(code.text(hardware));
    let advice =
        "Use one width throughout: 32 with shuffles of width 32, or the hardware's in every lane index, step and size.";
    // Code that was ported may split a wave into groups of 32 on purpose.
    let is_unported = code.is(hardware, "warpSize") && !unit.knows_amd();
    for sign in &group.signs {
        if sign.kind == SignKind::Arithmetic || sign.kind == SignKind::Collective && is_unported {
            let message = format!(
                "{} counts in warps of 32, but {width} in the same code follows the 64 lanes of {gfx}.",
                quote(code.text_of(sign.tokens.clone()))
            );
            unit.report_if(
                sure_if(group.hardware.is_some()),
                unit.hit(&RULE, Verdict::Risk, sign.tokens.clone(), message, advice),
            );
        }
    }
    if let Some(own) = group.hardware.filter(|_| is_unported && group.signs.is_empty() && group.assumption.counts_in_32)
    {
        let message =
            format!("{} is 64 on {gfx}, but the code that it works with counts in warps of 32.", quote(code.text(own)));
        unit.report(unit.hit(&RULE, Verdict::Risk, own..own + 1, message, advice).likely());
    }
}

fn check_host(unit: &Unit, words: &[Word]) {
    let code = unit.code;
    let chosen_on_device = |&(file, found): &(FileId, &Definition)| is_chosen_on_device(unit, file, found);
    let own =
        unit.declared().iter().filter(|found| is_width_name(&found.name) && is_chosen_on_device(unit, unit.id, found));
    let own: Vec<&str> = own.map(|found| &*found.name).take(4).collect();
    let own_uses =
        code.names(if own.is_empty() { 0..0 } else { code.main.clone() }).filter(|(_, name)| own.contains(name));
    for (at, word) in words.iter().copied().chain(own_uses) {
        let is_on_host = || unit.space_at(at) == Some(Space::Host) && !code.is_member(at) && !code.is(at + 1, "(");
        if is_width_name(word)
            && is_on_host()
            && unit.macros(at).chain(unit.declarations(word, at)).any(|found| chosen_on_device(&found))
        {
            let message = format!(
                "`{word}` is chosen by a macro that only the device pass has, so host code does not get the 64 that kernels get on {}.",
                unit.gfx()
            );
            let advice =
                "On the host, read `hipDeviceProp_t::warpSize` at run time, and pass it to whatever is sized by it.";
            unit.report(unit.hit(&ON_HOST, Verdict::Risk, at..at + 1, message, advice));
        }
    }
}

/// Whether a definition of 64 stands under a test of the GPU, with no branch that sees to the host pass.
fn is_chosen_on_device(unit: &Unit, file: FileId, definition: &Definition) -> bool {
    let outline = &unit.project.files[file].outline;
    let tests = |is_wanted: &dyn Fn(&str) -> bool| {
        let mut all = outline.branches_around(definition.span.start).flat_map(|branch| outline.siblings(branch));
        all.any(|branch| mentions(&branch.condition, &|name| is_wanted(name)))
    };
    let is_under_a_gpu = || {
        let mut around = outline.branches_around(definition.span.start);
        around.any(|branch| mentions(&branch.condition, &|name| gfx_macro(name).is_some()))
    };
    names_in(&definition.body).any(|word| word == "64")
        && is_under_a_gpu()
        && !tests(&|name| name == "__HIP_DEVICE_COMPILE__")
}
