//! Wrong programs, and what the mock says about them.

use crate::programs::{hip, hip_with};
use crate::run::{ABORTED, WAVE32, WAVE64, run};

/// The place of the line that ends with this comment.
fn line(comment: &str) -> String {
    let mut lines = include_str!("programs/mistakes.hip").lines();
    format!("mistakes.hip:{}:", 1 + lines.position(|line| line.ends_with(&format!("// {comment}"))).unwrap())
}

#[test]
fn an_overrun_names_the_kernel_block_lane_allocation_and_lines() {
    // HIP 7.2 would let the program carry on.
    for (linker, gfx, lane) in [("hipcc-6.3", WAVE64, "wave 3, lane 40"), ("hipcc", WAVE32, "wave 7, lane 8")] {
        let ran = run(&format!("--target {gfx}"), hip_with(linker, "mistakes"), "overrun");
        ran.ends(ABORTED, &["write of 4 bytes", "fill(int, int*)", &format!("(3, 0, 0), thread (232, 0, 0), {lane}")]);
        ran.ends(ABORTED, &["0 bytes after the end of allocation", "(4000 bytes of gpu0 memory", "argument 2"]);
        ran.ends(ABORTED, &[&line("the store"), &line("the call"), &line("the allocation")]).lacks("PASS");
    }
}

#[test]
fn freed_memory_stays_out_of_reach() {
    run("", hip("mistakes"), "use_after_free")
        .ends(ABORTED, &["0 bytes into", "which was freed", &line("the release")]);
    for linker in ["hipcc-6.3", "hipcc"] {
        run("", hip_with(linker, "mistakes"), "managed_after_free")
            .ends(ABORTED, &["managed memory", "which was freed"]);
    }
}

#[test]
fn ordinary_host_memory_and_another_gpus_are_out_of_reach() {
    run("", hip("mistakes"), "host_pointer").ends(ABORTED, &["host memory that is not pinned"]);
    run("--count 2", hip("mistakes"), "no_peer_access").ends(ABORTED, &["gpu1 was not given peer access"]);
}

#[test]
fn shared_memory_is_bounded() {
    run("", hip("mistakes"), "shared_overrun").ends(ABORTED, &["shared memory (LDS)", "reverse(int*)", "lane 40"]);
    let too_much = run("", hip("mistakes"), "too_much_shared");
    too_much.ends(ABORTED, &["16384 bytes static, 61440 bytes dynamic", "HSA_STATUS_ERROR_INVALID_ALLOCATION"]);
}

#[test]
fn an_unknown_instruction_stops_the_mock() {
    run("", hip("mistakes"), "unknown_instruction")
        .ends(125, &["BEFF7F00", "not implemented", "mystery()"])
        .lacks("PASS");
}

#[test]
fn registered_memory_must_be_reached_by_the_gpus_address() {
    let program = crate::programs::for_all_gpus("hazards");
    run("", &program, "registered").ends(ABORTED, &["pinned host memory", "hipHostGetDevicePointer"]);
    run("", &program, "registered_and_asked").prints("");
}
