//! `--compare`.

use crate::programs::hip;
use crate::run::{finish, run, shell};

const NO_KERNEL: i32 = 125;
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
    ran.ends(NO_KERNEL, &["Nothing was compared", "gfx90a (wave64)"]);
}

#[test]
fn every_run_gets_the_same_input() {
    let input = "line\n".repeat(50_000);
    finish(shell("--compare", "test $(wc -l) = 50000").write_stdin(input)).ends(NO_KERNEL, &["exit code 0"]);
}

#[test]
fn written_files_are_compared_and_each_run_starts_from_the_same() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), "old\n").unwrap();
    let compare = |script: &str| finish(shell("--compare", script).current_dir(&folder));
    compare(&format!("echo {WAVE} > sum.txt")).ends(1, &["line 1 of sum.txt", "(wave32)  32"]);
    compare(&format!("printf 'a\\0%s' {WAVE} > draft && mv draft sum.bin")).ends(1, &["byte 2 of sum.bin", "36 34"]);
    compare(&format!("test {WAVE} = 32 || echo > extra")).ends(1, &["does not write extra"]);
    compare(&format!("echo new >> log; mkdir -p .cache; echo {WAVE} > .cache/code"))
        .ends(NO_KERNEL, &["1 written file"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("log")).unwrap(), "old\nnew\n");
}
