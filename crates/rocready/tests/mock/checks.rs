//! `--check`, on each GPU, since each has other instructions for atomics and fences.

use crate::programs::{ALL_GPUS, for_all_gpus};
use crate::run::run;

const SOURCE: &str = include_str!("programs/hazards.hip");

/// The kernel gives this many reports, which name each of its marked lines, and the program goes on.
#[track_caller]
fn finds(kernel: &str, headline: &str, faults: &[usize], gpus: &[&str]) {
    let marked = (1..).zip(SOURCE.lines()).filter(|(_, line)| line.ends_with(&format!("// {kernel}")));
    let places: Vec<String> = marked.map(|(number, _)| format!("hazards.hip:{number}:")).collect();
    for gfx in gpus {
        let ran = run(&format!("--target {gfx} --check all"), for_all_gpus("hazards"), kernel);
        ran.ends(1, &[headline, "hipSuccess"]).ends(1, &places.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(
            faults.iter().any(|count| ran.errors.contains(&format!("--check found {count} fault"))),
            "{}",
            ran.errors
        );
    }
}

#[test]
fn races_are_shown_with_both_accesses() {
    finds("no_second_barrier", "race in shared memory", &[1], &ALL_GPUS);
    finds("shared_sum", "race in global memory, between two blocks", &[1], &ALL_GPUS);
    finds("cleared_late", "race in shared memory", &[1], &ALL_GPUS);
    finds("some_waves", "race: only part of a block reaches a barrier", &[1], &ALL_GPUS);
    // The first wave also uses what the last has yet to write.
    finds("no_barrier", "race in shared memory", &[1, 2], &ALL_GPUS);
}

/// On the other GPUs, a barrier waits for its stores just as a fence does.
#[test]
fn an_atomic_without_a_fence_orders_no_write() {
    finds("no_fence", "race in global memory", &[1], &["gfx942", "gfx950"]);
}

#[test]
fn uninitialized_values_are_shown_where_they_are_read_and_used() {
    finds("never_cleared", "uninitialized value from global memory is used in an atomic", &[1], &ALL_GPUS);
    finds("added_to", "uninitialized value from global memory goes into a result", &[1], &ALL_GPUS);
    finds("half_a_tile", "uninitialized value from shared memory goes into a result", &[1], &ALL_GPUS);
    finds("on_the_stack", "uninitialized value from the stack decides a branch", &[1], &ALL_GPUS);
    finds("past_the_tile", "uninitialized value from past the end of shared memory", &[1], &ALL_GPUS);
}

#[test]
fn sound_kernels_pass() {
    for gfx in ALL_GPUS {
        run(&format!("--target {gfx} --check races,uninitialized"), for_all_gpus("hazards"), "sound")
            .prints("hipSuccess\n");
    }
}

#[test]
fn each_detector_runs_only_when_asked() {
    for (options, kernel) in
        [("", "shared_sum"), ("--check uninitialized", "shared_sum"), ("--check races", "added_to")]
    {
        run(options, for_all_gpus("hazards"), kernel).prints("hipSuccess\n");
    }
}
