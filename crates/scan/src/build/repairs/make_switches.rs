//! Opens to `USE_HIP` the conditionals of a Makefile that ask whether CUDA is switched on.

use rocready_syntax::build::is_one_of;
use rocready_syntax::guard::is_cuda_flag;

/// Empty unless the build is for HIP.
const FOR_HIP: &str = "$(filter 1,$(USE_HIP))";

/// A conditional such as `ifeq ($(USE_CUDA),1)` or `ifdef WITH_CUDA`, rewritten to hold that the switch is on under HIP too.
pub fn widened(line: &str) -> Option<String> {
    let margin = &line[..line.len() - line.trim_start().len()];
    let (start, test) = line.trim().strip_prefix("else ").map_or(("", line.trim()), |test| ("else ", test));
    let (keyword, operands) = test.split_once(' ')?;
    let is_switch = |name: &str| is_cuda_flag(name) && !name.contains(['$', ' ']);
    let (is_on, asks_if_on) = match keyword {
        "ifdef" | "ifndef" if is_switch(operands.trim()) => (format!("$({})", operands.trim()), keyword == "ifdef"),
        "ifeq" | "ifneq" => {
            let (left, right) = operands.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
            let (variable, value) =
                if left.contains('$') { (left.trim(), right.trim()) } else { (right.trim(), left.trim()) };
            is_switch(variable.strip_prefix('$')?.trim_matches(['(', ')', '{', '}'])).then_some(())?;
            if value.is_empty() || is_one_of(&value.to_ascii_lowercase(), "0 no off false n") {
                return Some(format!("{margin}{start}{keyword} ({variable}{FOR_HIP},{value})"));
            }
            is_one_of(&value.to_ascii_lowercase(), "1 yes on true y").then_some(())?;
            (format!("$(filter {value},{variable})"), keyword == "ifeq")
        }
        _ => return None,
    };
    Some(format!("{margin}{start}{} ({is_on}{FOR_HIP},)", if asks_if_on { "ifneq" } else { "ifeq" }))
}
