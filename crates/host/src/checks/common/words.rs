//! Phrases and steps that several checks share.

use std::collections::BTreeSet;

use rocready_codeobj::Target;
pub use rocready_core::count;

use crate::checks::answer::{Answer, ok};
use crate::fix::{Step, export, note, quoted, run};
use crate::machine::{Machine, OVERRIDE};
use crate::snapshot::Gpu;

/// Each once, in their order.
pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut seen = BTreeSet::new();
    items
        .into_iter()
        .map(|item| item.to_string())
        .filter(|item| seen.insert(item.clone()))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn processors(targets: &[Target]) -> String {
    joined(targets.iter().map(|target| &target.processor))
}

pub fn size(bytes: u64) -> String {
    if bytes >= 1 << 30 {
        format!("{:.0} GiB", bytes as f64 / f64::from(1 << 30))
    } else {
        format!("{} MiB", bytes >> 20)
    }
}

/// `6.4` for `6.4.43483-a187df25c`.
pub fn series(version: &str) -> String {
    version.split('.').take(2).collect::<Vec<_>>().join(".")
}

/// How a variable is set, and where, if that is not the machine that is judged.
pub fn assignment(machine: &Machine, name: &str) -> String {
    let place = if machine.from_root { ", in the shell that ran doctor --root" } else { "" };
    format!("{name}={}{place}", machine.variable(name).unwrap_or_default())
}

pub fn not_set(name: &str) -> Answer {
    ok(format!("{name} is not set"))
}

/// As HIP reads its variables, with C's `atoi`.
pub fn is_nonzero(value: &str) -> bool {
    value.trim_start().trim_start_matches(['+', '-']).chars().take_while(char::is_ascii_digit).any(|digit| digit != '0')
}

/// Shows only these GPUs, in place of whatever was chosen.
pub fn show_only(machine: &Machine, gpus: &[&Gpu]) -> Step {
    let is_wanted = |gpu: &Gpu| gpus.iter().any(|wanted| wanted.node == gpu.node);
    let numbers =
        machine.after_rocr.iter().enumerate().filter(|(_, gpu)| is_wanted(gpu)).map(|(number, _)| number.to_string());
    export("HIP_VISIBLE_DEVICES", numbers.collect::<Vec<_>>().join(","))
}

pub fn pip(machine: &Machine, arguments: &str) -> Step {
    let python = machine.python.as_ref().map_or("python3", |python| &python.executable);
    run(format!("{} -m pip {arguments}", quoted(python)))
}

/// The groups of GPUs in which one can run another's code, with the version of the one that is most often built for.
const KIN: &[(&[&str], &str, &str)] = &[
    (&["gfx900", "gfx902", "gfx904", "gfx909", "gfx90c"], "gfx900", "9.0.0"),
    (&["gfx94"], "gfx942", "9.4.2"),
    (&["gfx101"], "gfx1010", "10.1.0"),
    (&["gfx103"], "gfx1030", "10.3.0"),
    (&["gfx110", "gfx115"], "gfx1100", "11.0.0"),
    (&["gfx120"], "gfx1200", "12.0.0"),
];

fn kin_of(gfx: &str) -> Option<usize> {
    KIN.iter().position(|(starts, ..)| starts.iter().any(|start| gfx.starts_with(start)))
}

pub fn are_kin(one: &str, other: &str) -> bool {
    kin_of(one).is_some() && kin_of(one) == kin_of(other)
}

/// The override that lets the GPU borrow a relative's code, where there is such code and no other kind of GPU.
pub fn borrow_code(machine: &Machine, built_for: &[String]) -> Vec<Step> {
    let [only] = &machine.targets()[..] else { return Vec::new() };
    let has = |gfx: &str| gfx != only.processor && built_for.iter().any(|id| Target::parse(id).processor == gfx);
    let Some((_, gfx, version)) = kin_of(&only.processor).map(|group| KIN[group]).filter(|(_, gfx, _)| has(gfx)) else {
        return Vec::new();
    };
    vec![
        note(format!("Or run {gfx}'s code, which often works on {} but is not supported:", only.processor)),
        export(OVERRIDE, version),
    ]
}
