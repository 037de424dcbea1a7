//! The command around the program: exit codes, notes, arguments and files.

use std::fs;

use crate::programs::{hsa, openmp};
use crate::run::{finish, mock, rocready, run, shell};

#[test]
fn it_exits_as_the_program_does_and_says_that_the_gpu_was_not_touched() {
    finish(shell("", "cat; exit 7").write_stdin("input")).ends(7, &["input", "never touched the GPU"]);
    finish(&mut shell("", "kill -SEGV $$")).ends(139, &[]);
}

#[test]
fn openmps_silent_fallback_is_pointed_out_and_can_fail_the_run() {
    run("--target gfx942", openmp(), "").ends(0, &["on the host: 42", "never ran a kernel", "--offload-arch=gfx942"]);
    run("--target gfx942 --require-kernel", openmp(), "").ends(125, &["never ran a kernel"]);
}

#[test]
fn bad_arguments_name_the_way_out() {
    let cases = [
        ("--target gfx1030", "gfx90a, gfx942, gfx950, gfx1100"),
        ("--target gfx942,gfx1100", "add --compare"),
        ("--compare --target gfx942,MI300X", "needs two GPUs"),
        ("--compare --ignore-lines (", "regular expression"),
        ("--fault oom", "out-of-memory"),
        ("--count 0", "1..=16"),
        ("--memory lots", "such as 512M"),
    ];
    for (options, hint) in cases {
        run(options, "true", "").ends(2, &[hint]);
    }
    run("", "./no-such-program", "").ends(2, &["cannot run ./no-such-program"]);
}

#[test]
fn the_projects_settings_choose_the_gpu() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rocready.toml"), "target = ['gfx1030', 'rx7900xtx']").unwrap();
    let ran = finish(mock("", "cat", "/sys/class/kfd/kfd/topology/nodes/1/properties").current_dir(&folder));
    ran.ends(0, &["gfx_target_version 110000"]);
}

#[test]
fn a_topology_is_not_written_among_other_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes"), "").unwrap();
    finish(rocready().args(["mock", "--topology"]).arg(folder.path())).ends(2, &["name a new folder"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_lone_copy_of_the_program_works_with_any_cache_and_leaves_no_temporary_file() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (program, cache) = (folder.path().join("rocready"), folder.path().join("my cache: new"));
    fs::hard_link(env!("CARGO_BIN_EXE_rocready"), &program).unwrap();
    let temporary = tempfile::tempdir().unwrap();
    let works_with = |cache: &std::path::Path| {
        let mut command = assert_cmd::Command::new(&program);
        command.env("XDG_CACHE_HOME", cache).env("TMPDIR", temporary.path());
        finish(command.arg("mock").arg(hsa()).arg("refusals")).ends(0, &["PASS"]);
    };
    works_with(&cache);
    let cached = fs::read_dir(cache.join("rocready/mock")).unwrap().next().unwrap().unwrap().path();
    fs::write(cached.join("libhsa-runtime64.so.1"), "damaged").unwrap();
    works_with(&cache);
    works_with("/dev/null/cannot-be-made".as_ref());
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
fn a_topology_that_cannot_be_finished_is_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    [".rocready-mock", "dev"].iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
    finish(rocready().args(["mock", "--topology"]).arg(folder.path())).ends(2, &["cannot write"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
