//! `--compare`.

use crate::programs::hip;
use crate::run::{finish, run, shell};

/// A script's way to tell which GPU it is on.
const WAVE: &str = "$(grep wave_front_size /sys/class/kfd/kfd/topology/nodes/1/properties | cut -d' ' -f2)";

#[test]
fn a_sum_that_counts_on_32_lanes_differs() {
    let ran = run("--compare --target gfx1100,gfx942", hip("mistakes"), "narrow_warp");
    ran.ends(
        1,
        &["first differ at line 2 of standard output", "gfx1100 (wave32)  sum=1024", "gfx942 (wave64)   sum=512"],
    );
}

#[test]
fn errors_and_exit_codes_count_too() {
    finish(&mut shell("--compare", &format!("echo {WAVE} >&2"))).ends(1, &["line 1 of standard error"]);
    finish(&mut shell("--compare", &format!("exit {WAVE}"))).ends(1, &["differ in their exit code", "(wave64)   64"]);
}

#[test]
fn the_same_failure_on_each_gpu_is_no_difference_and_no_success() {
    let ran = run("--compare", hip("mistakes"), "overrun");
    ran.ends(134, &["No difference", "rocready mock, on gfx1100: write", "rocready mock, on gfx942: write"]);
}

#[test]
fn lines_can_be_left_out() {
    let ran = finish(&mut shell("--compare --target all --ignore-lines ^wave", &format!("echo wave {WAVE}; echo 42")));
    ran.ends(0, &["No difference", "gfx90a (wave64)", "not every GPU ran a kernel"]);
}

#[test]
fn every_run_gets_the_same_input() {
    let input = "line\n".repeat(50_000);
    finish(shell("--compare", "test $(wc -l) = 50000").write_stdin(input)).ends(0, &["No difference"]);
}
