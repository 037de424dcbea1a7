//! `--fault`, as real runtimes react to it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::programs::{hip, hip_with, openmp};
use crate::run::{ABORTED, finish, mock, rocready, run};

fn json(command: &mut assert_cmd::Command) -> Value {
    serde_json::from_str(&finish(command.args(["--format", "json"])).out).unwrap()
}

#[test]
fn without_atomics_hip_refuses_a_callback_and_triage_and_doctor_say_why() {
    let (folder, program) = (tempfile::tempdir().unwrap(), hip("basics"));
    let mut command = mock("--fault no-pcie-atomics --topology root", &program, "three_launches callback");
    let ran = finish(command.current_dir(&folder).env("AMD_LOG_LEVEL", "1"));
    ran.ends(1, &["launch 3 is done", "Pcie atomics not enabled", "hipErrorIllegalState"]);

    let triage = json(rocready().args(["triage", "-"]).write_stdin(ran.errors));
    assert_eq!(triage["causes"][0]["id"], "pcie-atomics-hostcall");

    let doctor = json(rocready().arg("doctor").arg(&program).args(["--root", "root"]).current_dir(&folder));
    assert_eq!((&doctor["gpus"][0]["gfx"], &doctor["gpus"][0]["pcie_atomics"]), (&"gfx942".into(), &false.into()));
    assert_eq!(alarms(&doctor), ["binary-hostcall", "pcie-atomics"]);
}

#[test]
fn doctor_finds_a_sound_mock_sound_from_inside_and_from_its_topology() {
    let folder = tempfile::tempdir().unwrap();
    for options in ["--count 4", "--target gfx1100 --count 2"] {
        finish(mock(&format!("{options} --topology root"), "true", "").current_dir(&folder)).ends(0, &[]);
    }
    let doctor = json(rocready().args(["doctor", "--root", "root"]).current_dir(&folder));
    assert_eq!((doctor["gpus"].as_array().unwrap().len(), alarms(&doctor)), (2, vec![]));

    let inside = json(&mut mock("--count 2 --fault no-pcie-atomics@2", env!("CARGO_BIN_EXE_rocready"), "doctor"));
    assert_eq!([0, 1].map(|gpu| inside["gpus"][gpu]["pcie_atomics"].as_bool()), [Some(true), Some(false)]);
}

fn alarms(doctor: &Value) -> Vec<&str> {
    let checks = doctor["checks"].as_array().unwrap().iter();
    let alarming = checks.filter(|check| check["severity"] == "critical" || check["severity"] == "warning");
    std::collections::BTreeSet::from_iter(alarming.filter_map(|check| check["id"].as_str())).into_iter().collect()
}

#[test]
fn memory_runs_out_at_the_nth_allocation_or_at_the_limit() {
    run("--fault out-of-memory@3", hip("basics"), "three_launches")
        .ends(1, &["launch 2 is done", "hipErrorOutOfMemory"]);
    run("--memory 1536M", hip("basics"), "gigabyte three_launches gigabyte")
        .ends(1, &["launch 3", "hipErrorOutOfMemory"]);
}

#[test]
fn a_failed_start_leaves_hip_without_a_device() {
    run("--fault init-failure", hip("basics"), "copies").ends(1, &["hipErrorNoDevice"]);
}

#[test]
fn the_wrong_isa_fails_in_hip_and_is_silent_in_openmp() {
    run("--fault wrong-isa", hip("basics"), "three_launches").ends(1, &["hipErrorInvalidDeviceFunction"]);
    run("--target gfx90a --fault wrong-isa", openmp(), "").ends(0, &["on the host", "never ran a kernel on the GPU"]);
    run("--target gfx90a --fault wrong-isa@1", openmp(), "")
        .ends(ABORTED, &["HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS"]);
}

#[test]
fn a_queue_error_reaches_the_runtimes_callback() {
    let ran = run("--fault queue-error@2", hip("basics"), "three_launches");
    ran.ends(ABORTED, &["launch 1 is done", "aborting with error : HSA_STATUS_ERROR_EXCEPTION"]).lacks("launch 2");
    run("--target gfx90a --fault queue-error", openmp(), "").ends(ABORTED, &["Received error in queue"]);
}

#[test]
fn a_memory_fault_is_reported_by_whoever_listens() {
    run("--fault memory-fault", hip("basics"), "three_launches").ends(ABORTED, &["Memory access fault by GPU node-1"]);
    run("--fault memory-fault", hip_with("hipcc", "basics"), "three_launches").ends(1, &["hipErrorIllegalAddress"]);
    run("--target gfx90a --fault memory-fault", openmp(), "").ends(ABORTED, &["Memory access fault by GPU 1"]);
}

#[test]
fn a_hung_program_ends_with_rocready_however_that_is_stopped() {
    for (signal, code) in [(Signal::TERM, Some(143)), (Signal::KILL, None)] {
        let temporary = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
        command.args(["mock", "--fault", "hang@2", "--"]).arg(hip("basics")).arg("three_launches");
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("TMPDIR", temporary.path());
        let mut rocready = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = BufReader::new(rocready.stderr.take().unwrap()).lines();
        assert!(errors.next().unwrap().unwrap().contains("--fault hang strikes add_index"));
        kill_process(Pid::from_child(&rocready), signal).unwrap();
        // The pipe closes only when the program has ended too.
        let output = rocready.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (code, &b"launch 1 is done\n"[..]));
    }
}

#[test]
fn any_call_can_fail_and_a_fault_that_never_strikes_is_pointed_out() {
    let ran = run("--target gfx90a --fault hsa_queue_create", openmp(), "");
    assert!(ran.errors.contains("hsa_queue_create"), "{ran:?}");
    ran.lacks("on the GPU: 42");
    run("--target gfx90a --fault hang@9", openmp(), "").ends(0, &["--fault hang@9 never struck"]);
}
