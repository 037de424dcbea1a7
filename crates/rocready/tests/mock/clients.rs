//! Real runtimes and tools, as they are.

use crate::programs::{build, client, code_object, hip, hip_with, openmp, ported, source};
use crate::run::{WAVE32, WAVE64, finish, mock, rocready, run};
use crate::toolchain::tool;

const GREETINGS: &str = "block 0 says hello 2.5\nblock 1 says hello 2.5\nPASS\n";

#[test]
fn rocminfo_lists_each_gpu() {
    let ran = run("--target MI210 --count 3", tool("bin/rocminfo"), "");
    ran.ends(0, &["ROCk module is loaded", "*** Done ***"]).lacks("not implemented");
    assert_eq!(ran.out.matches("amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-").count(), 3);

    let hidden = finish(mock("--target gfx1100 --count 3", tool("bin/rocminfo"), "").env("ROCR_VISIBLE_DEVICES", "2"));
    assert_eq!(hidden.ends(0, &["32(0x20)"]).out.matches("amdhsa--gfx1100").count(), 1);
}

#[test]
fn hip_6_and_7_copy_launch_and_print_on_both_wave_sizes() {
    for (linker, gfx) in [("hipcc-6.3", WAVE64), ("hipcc-6.3", WAVE32), ("hipcc", WAVE64), ("hipcc", WAVE32)] {
        run(&format!("--target {gfx}"), hip_with(linker, "basics"), "copies variables callback print")
            .prints(GREETINGS);
    }
}

#[test]
fn hip_5_does_the_same_on_gfx90a() {
    let program = build(&tool("bin/hipcc-5.2"), &source("basics.hip"), &["--offload-arch=gfx90a"]);
    run("--target gfx90a", program, "copies variables callback print").prints(GREETINGS);
}

#[test]
fn streams_graphs_managed_memory_and_peers_work() {
    for (linker, gfx) in [("hipcc-6.3", WAVE64), ("hipcc", WAVE32)] {
        let cases = "waiting_kernel streams pitched managed remapped heap cooperative graph peers";
        run(&format!("--target {gfx} --count 2"), hip_with(linker, "features"), cases).prints("PASS\n");
    }
}

#[test]
fn a_failed_assert_prints_its_message_and_names_the_kernel() {
    run("", hip("basics"), "assertion")
        .ends(134, &["Device-side assertion `threadIdx.x < limit' failed", "insist(int)"]);
}

#[test]
fn a_race_has_the_same_result_every_time() {
    let first = run("", hip("features"), "racing");
    first.ends(0, &["PASS"]);
    run("", hip("features"), "racing").prints(&first.out);
}

#[test]
fn a_cuda_program_that_counts_on_32_lanes_is_right_once_ported() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("mock-port");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy(source("block_sum.cu"), folder.join("block_sum.cu")).unwrap();
    rocready().args(["fix", "--apply", "--target", "gfx942,gfx1100"]).arg(&folder).assert().success();
    run("--compare --require-kernel", ported(&folder.join("block_sum.cu")), "").ends(0, &["No difference"]);
}

#[test]
fn openmp_runs_on_the_device_with_llvm_19() {
    run("--target gfx90a", openmp(), "").prints("on the GPU: 42\n");
}

#[test]
fn liboffload_22_lists_the_gpu_and_launches_a_kernel() {
    let listed = run("", tool("mock/offload-22/bin/llvm-offload-device-info"), "");
    listed.ends(0, &["Num Devices: 2", "Platform Backend: AMDGPU", "Name: gfx942"]).lacks("not implemented");
    let program = client("offload.c", "mock/offload-22/include", "mock/offload-22/lib/libLLVMOffload.so");
    finish(mock("", program, "").arg(code_object(WAVE64))).prints("42\n");
}

#[test]
fn a_tool_that_reads_the_drivers_files_finds_the_gpus() {
    let mut command = mock("--target gfx1100 --count 2", tool("usr/lib/llvm-22/bin/offload-arch"), "");
    let ran = finish(command.env("LD_LIBRARY_PATH", tool("usr/lib/x86_64-linux-gnu")));
    assert_eq!(ran.out, "gfx1100\ngfx1100\n");
}
