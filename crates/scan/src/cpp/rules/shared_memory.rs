//! More shared memory than a block can have.

use rocready_core::Verdict;
use rocready_syntax::cpp::Tokens;
use rocready_syntax::guard::Value;

use super::{Check, LAUNCH, Run, Word, Words};
use crate::Rule;
use crate::cpp::report::quote;
use crate::cpp::unit::Unit;
use crate::rule::rule;

static RULE: Rule = rule!("shared-memory-size");
pub const CHECK: Check =
    Check { rules: &[&RULE], words: Words::Listed(&["__shared__", LAUNCH, OPT_IN]), run: Run::Once(check) };

const OPT_IN: &str = "cudaFuncAttributeMaxDynamicSharedMemorySize hipFuncAttributeMaxDynamicSharedMemorySize \
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";
const ADVICE: &str =
    "Use smaller tiles or fewer stages on this GPU, chosen by `hipDeviceAttributeMaxSharedMemoryPerBlock`.";

fn check(unit: &Unit, words: &[Word]) {
    let code = unit.code;
    // The function that is being added up, by its first token, and its bytes so far.
    let mut sum = (0, 0);
    for (index, &(at, word)) in words.iter().enumerate() {
        if let Some(launch) = code.launch(at) {
            if let Some(bytes) = launch.configuration.get(2) {
                check_dynamic(unit, launch.head(), bytes.clone(), false);
            }
        } else if word == "__shared__" {
            let function = unit.function_at(at).map_or(at, |function| function.start);
            let before = if sum.0 == function { sum.1 } else { 0 };
            sum = (function, static_bytes(unit, at).unwrap_or(0).saturating_add(before));
            if before <= limit(unit) && sum.1 > limit(unit) {
                report_excess(unit, code.statement(at), sum.1, true);
            }
        } else if let Some(callee) = code.parent(at).and_then(|open| code.callee(open))
            && let Some(bytes) =
                code.arguments(callee).and_then(|arguments| arguments.into_iter().find(|part| part.start > at))
        {
            let launch = words[index..].iter().take(4).find_map(|&(at, _)| code.launch(at));
            let bounds = launch.and_then(|launch| Some(block_bounds(unit, launch.configuration.get(1)?.clone())));
            let fits =
                || unit.estimate(bytes.clone(), &bounds.unwrap_or_default()).is_some_and(|most| most <= limit(unit));
            check_dynamic(unit, code.call(callee), bytes.clone(), !unit.is_for_amd(at) && !fits());
        }
    }
}

fn limit(unit: &Unit) -> i64 {
    i64::from(unit.target.gpu.lds_kib) * 1024
}

/// The size of `__shared__ T a[N][M], b[K];`.
fn static_bytes(unit: &Unit, keyword: usize) -> Option<i64> {
    let code = unit.code;
    let statement = code.statement(keyword);
    let first = code.top_level(statement.clone()).find(|&at| code.is(at, "["))? - 1;
    let element = unit.size_of_type(code.text_of(statement.start..first), keyword)?;
    let count = |array: Tokens| {
        let mut bounds = code.top_level(array).filter(|&at| code.is(at, "["));
        bounds.try_fold(element, |bytes, open| bytes.checked_mul(unit.int(code.inside(open))?))
    };
    code.split(first..statement.end).into_iter().try_fold(0i64, |sum, array| sum.checked_add(count(array)?))
}

fn check_dynamic(unit: &Unit, place: Tokens, bytes: Tokens, is_opt_in: bool) {
    let value = unit.value(bytes.clone());
    let sizes: Option<Vec<i64>> = value.alternatives().iter().map(Value::as_int).collect();
    let is_device_limit = |at: usize| {
        let name = unit.code.text(at);
        let says_so = |plain: String| plain.contains("sharedmem") && plain.contains("perblock");
        name.len() >= "sharedmemperblock".len() && says_so(name.to_ascii_lowercase().replace('_', ""))
    };
    let asks_the_device = || {
        unit.function_at(place.start).is_some_and(|function| {
            unit.code.names(function.start..place.start).take(5000).any(|(at, _)| is_device_limit(at))
        })
    };
    match sizes.and_then(|sizes| Some((*sizes.iter().min()?, *sizes.iter().max()?))) {
        Some((least, most)) if most > limit(unit) => {
            report_excess(unit, place.clone(), most, least > limit(unit) && !asks_the_device())
        }
        None if is_opt_in && !asks_the_device() && !unit.derives_from(bytes.clone(), &is_device_limit) => {
            let (size, gfx, kib) = (quote(unit.code.text_of(bytes)), unit.gfx(), unit.target.gpu.lds_kib);
            let message = format!(
                "This asks for {size} bytes of shared memory, which may pass the {kib} KiB that a block has on {gfx}."
            );
            unit.report(unit.hit(&RULE, Verdict::Risk, place, message, ADVICE).likely());
        }
        _ => {}
    }
}

fn report_excess(unit: &Unit, place: Tokens, bytes: i64, is_sure: bool) {
    let message = format!(
        "This needs {bytes} bytes of shared memory, but a block has {} KiB on {}.",
        unit.target.gpu.lds_kib,
        unit.gfx()
    );
    let hit = unit.hit(&RULE, if is_sure { Verdict::Blocker } else { Verdict::Risk }, place, message, ADVICE);
    unit.report(if is_sure { hit } else { hit.likely() });
}

/// The most that the variables which size a block can be, since a block has at most 1024 threads.
fn block_bounds<'a>(unit: &Unit<'a>, block: Tokens) -> Vec<(&'a str, i64)> {
    let is_free = |size: &Tokens| size.len() == 1 && unit.int(size.clone()).is_none();
    let names: Vec<&str> =
        unit.dimensions(block).into_iter().filter(is_free).map(|size| unit.code.text(size.start)).collect();
    let most = |name: &str| match names.iter().filter(|other| **other == name).count() {
        1 => 1024,
        2 => 32,
        _ => 10,
    };
    names.iter().map(|&name| (name, most(name))).collect()
}
