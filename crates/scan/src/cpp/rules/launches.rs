//! Kernel launches: their spelling, their size, and launches from the device.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Launch, Tokens};

use super::{Check, LAUNCH, Run, Words};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static CHEVRONS: Rule = rule!("launch-chevrons");
static FROM_DEVICE: Rule = rule!("device-side-launch");
static SIZE: Rule = rule!("launch-size");
pub const CHECK: Check =
    Check { rules: &[&CHEVRONS, &FROM_DEVICE, &SIZE], words: Words::Listed(&[LAUNCH]), run: Run::AtEach(check) };

fn check(unit: &Unit, at: usize, word: &str) {
    let Some(launch) = unit.code.launch(at) else { return };
    if word != LAUNCH || unit.code.text_of(launch.close.clone()).contains(char::is_whitespace) {
        let message = "nvcc takes blanks inside `<<<` and `>>>`, but clang does not.";
        unit.report(unit.hit(&CHEVRONS, Verdict::Mechanical, launch.head(), message, "Close up the chevrons."));
    }
    if unit.is_on_device(at) {
        let message = "This kernel is launched from device code, and HIP has no dynamic parallelism.";
        let advice = "Launch it from the host, or fold its work into the parent with a loop or a work queue.";
        unit.report(unit.hit(&FROM_DEVICE, Verdict::Blocker, launch.head(), message, advice));
    }
    check_size(unit, &launch);
}

fn check_size(unit: &Unit, launch: &Launch) {
    let [grid, block, ..] = &launch.configuration[..] else { return };
    let x = |size: &Tokens| unit.int(unit.dimensions(size.clone()).into_iter().next()?);
    let along_x = || x(grid)?.checked_mul(x(block)?);
    if let Some(threads) = along_x().filter(|&threads| threads > u32::MAX.into()) {
        let message = format!("This launches {threads} threads along x, and HIP refuses 2^32 or more.");
        let advice = "Cap the grid, and let each thread loop over the rest with a stride of the whole grid.";
        unit.report(unit.hit(&SIZE, Verdict::Risk, launch.head(), message, advice));
    }
}
