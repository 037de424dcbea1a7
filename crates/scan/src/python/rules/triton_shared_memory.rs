use rocready_core::Verdict;
use rocready_syntax::guard::words;
use rocready_syntax::python::Call;

use super::triton_launch_option::{Route, route};
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-shared-memory");
pub const WORDS: &[&str] = &["num_stages", "BLOCK_M", "BLOCK_SIZE_M", "BM"];

/// Operands are taken to be fp16 or bf16.
const ELEMENT_BYTES: i64 = 2;
/// The inner dimension where a launch does not name it, as for attention's head size.
const USUAL_DEPTH: i64 = 128;

const ADVICE: &str = "Use `num_stages=2` or smaller tiles on AMD, or let `triton.autotune` choose among several.";

pub fn check(view: &View) {
    let limit = i64::from(view.target.gpu.lds_kib);
    for call in view.module.calls.iter().filter(|call| is_fixed(view, call)) {
        let Some(argument) = call.keyword("num_stages") else { continue };
        let Some(stages) = view.argument(call, argument).as_int().filter(|&stages| stages >= 3) else { continue };
        let (Some(rows), Some(columns)) = (tile(view, call, "m"), tile(view, call, "n")) else { continue };
        let depth = tile(view, call, "k").unwrap_or(USUAL_DEPTH);
        let kib =
            [depth, ELEMENT_BYTES, stages].into_iter().fold(rows.saturating_add(columns), i64::saturating_mul) / 1024;
        if kib > limit {
            let gfx = view.target.gfx();
            let message = format!(
                "{stages} stages of {rows} x {columns} tiles may need about {kib} KiB of shared memory; {gfx} has {limit}."
            );
            view.report(&call.site, RULE.hit(Verdict::Risk, argument.span, message, ADVICE).likely());
        }
    }
}

/// A launch, or the only configuration that its file offers the autotuner.
fn is_fixed(view: &View, call: &Call) -> bool {
    match route(view, call) {
        Some(Route::Launch) => true,
        Some(Route::Config) => {
            view.module.calls.iter().filter(|other| route(view, other) == Some(Route::Config)).nth(1).is_none()
        }
        _ => false,
    }
}

/// The value of `BLOCK_M`, `BLOCK_SIZE_M`, `TILE_M` or `BM`, among the call's keywords or in a dictionary inside it.
fn tile(view: &View, call: &Call, axis: &str) -> Option<i64> {
    let names_it = |keyword: &str| {
        let keyword = keyword.to_ascii_lowercase();
        let is_tile = keyword.contains("block") || keyword.contains("tile");
        keyword == format!("b{axis}") || (is_tile && words(&keyword).last() == Some(axis))
    };
    let inside = view.module.calls.iter().filter(|inner| call.site.span.contains(inner.site.span));
    let argument =
        inside.flat_map(|call| &call.arguments).find(|argument| argument.keyword.as_deref().is_some_and(names_it))?;
    view.argument(call, argument).as_int()
}
