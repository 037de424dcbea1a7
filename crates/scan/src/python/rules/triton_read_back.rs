use rocready_core::Verdict;

use super::triton_launch_option::{Route, route};
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-read-back");
pub const WORDS: &[&str] = &[];

const ADVICE: &str = "Call `tl.debug_barrier()` between the store and the load.";

pub fn check(view: &View) {
    for found in view.module.read_backs.iter().filter(|_| !runs_one_warp(view)) {
        let message = format!(
            "This loads what the kernel stored through `{}`, in another layout and with no barrier, so waves may read stale values.",
            found.pointer
        );
        view.report(&found.site, RULE.hit(Verdict::Risk, found.site.span, message, ADVICE).likely());
    }
}

/// Whether the file sets the number of warps, and always to one. The threads of one wave cannot overtake each other.
fn runs_one_warp(view: &View) -> bool {
    let launches =
        view.module.calls.iter().filter(|call| route(view, call).is_some_and(|route| route != Route::Dictionary));
    launches.map(|call| call.keyword("num_warps").and_then(|warps| view.value(&warps.value).as_int()) == Some(1)).min()
        == Some(true)
}
