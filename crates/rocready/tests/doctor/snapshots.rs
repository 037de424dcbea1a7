//! Saving a snapshot, and the formats of the report.

use std::fs;

use crate::machine::Machine;

#[test]
fn a_saved_snapshot_gives_the_same_report_in_another_shell() {
    let (mut machine, mut elsewhere) = (Machine::with(&[(90402, 13)]), Machine::with(&[]));
    machine.set("PYTORCH_TUNABLEOP_ENABLED", "1");
    elsewhere.set("HIP_LAUNCH_BLOCKING", "1");
    for format in ["--format text", "--format json", "--format markdown", "--emit-fix shell"] {
        let first = machine.run(&format!("--root root --save saved {format}"));
        assert!(
            first.out.contains("pcie-atomics") && first.out.contains("PYTORCH_TUNABLEOP_TUNING=0"),
            "{}",
            first.out
        );
        assert_eq!(elsewhere.run(&format!("--snapshot {} {format}", machine.path("saved").display())).out, first.out);
    }
    assert_eq!(machine.run("--root root --save -").out, fs::read_to_string(machine.path("saved")).unwrap());
}

#[test]
fn a_snapshot_has_no_secret_and_no_name() {
    let mut machine = Machine::with(&[]);
    let error = "login7 on rack42: no /home/login8/x at https://login7:pw1@example.org, with opensesame on store3";
    machine.write("login7/site/torch/__init__.py", format!("raise ImportError({error:?})"));
    machine.write("login7/app", fs::read("/bin/true").unwrap());
    for (name, value) in [
        ("USER", "login7"),
        ("HOME", "@/login7"),
        ("HOSTNAME", "rack42"),
        ("PYTHONPATH", "@/login7/site"),
        ("HF_TOKEN", "opensesame"),
        ("TORCH_HUB_API_KEY", "pw2"),
        ("TRITON_REMOTE_CACHE", "redis://:pw3@cache.example"),
        ("NCCL_COMM_ID", "rack42:1234"),
        ("TRITON_REDIS_PWD", "pw5"),
        ("TORCHINDUCTOR_REDIS_HOST", "store3"),
        ("TRITON_CACHE_DIR", "/lustre/pw6"),
        ("ROCM_PATH", "/lustre/LOGIN7/rocm"),
        ("HSA_XNACK", "1"),
        ("UNRELATED", "pw4"),
        ("TORCHINDUCTOR_CACHE_DIR", "/tmp/torchinductor_login7"),
        ("LD_LIBRARY_PATH", "@/login7/lib:/home/login8/lib"),
    ] {
        machine.set(name, value);
    }
    let run = machine.run(&format!("--all --save saved {}", machine.path("login7/app").display()));
    let saved = fs::read_to_string(machine.path("saved")).unwrap();
    for private in [
        "login7",
        "login8",
        "rack42",
        "opensesame",
        "pw1",
        "pw2",
        "pw3",
        "pw4",
        "pw5",
        "pw6",
        "cache.example",
        "store3",
        "LOGIN7",
    ] {
        assert!(!saved.contains(private) && !run.out.contains(private), "{private} in {saved}");
    }
    for kept in [
        "ImportError: $USER on <host>",
        "/lustre/<user>/rocm",
        r#""TRITON_REDIS_PWD": "<set>""#,
        r#""HSA_XNACK": "1""#,
        "~/app",
    ] {
        assert!(saved.contains(kept), "no {kept} in {saved}");
    }
}

#[test]
fn an_older_snapshot_is_saved_again_without_its_values() {
    let machine = Machine::with(&[]);
    machine.write(
        "old",
        r#"{"schema": "rocready.snapshot/1", "variables": {"TRITON_REDIS_PWD": "pw1", "HSA_XNACK": "1"}}"#,
    );
    let saved: serde_json::Value = serde_json::from_str(&machine.run("--snapshot old --save -").out).unwrap();
    assert_eq!(saved["variables"], serde_json::json!({"TRITON_REDIS_PWD": "<set>", "HSA_XNACK": "1"}));
}

#[test]
fn text_from_the_machine_stays_text() {
    let mut machine = Machine::with(&[(90402, 1)]);
    let planted = "\x1b[2J<img src=x>|[a](b)\n::error::x";
    machine.write("root/proc/sys/kernel/osrelease", planted);
    machine.set("HIP_VISIBLE_DEVICES", planted);
    machine.set("CLICOLOR_FORCE", "1");
    for format in ["--all", "--all --format markdown", "--emit-fix shell"] {
        let out = machine.run(&format!("--root root {format}")).out;
        assert!(out.contains("hip-visible-devices") && !out.contains("\x1b[2J") && !out.contains("\n::"), "{out}");
        assert!(!format.contains("markdown") || !out.contains("<img"), "{out}");
    }
}

#[test]
fn bad_input_is_refused_with_its_name_and_cause() {
    let machine = Machine::with(&[(90402, 1)]);
    machine.write("cut.json", &machine.run("--root root --save -").out[..300]);
    machine.write("report.json", machine.run("--root root --format json").out);
    machine.refuses("--snapshot cut.json", "snapshot cut.json: it is cut short");
    machine.refuses("--snapshot report.json", "it is a report");
    machine.refuses("--snapshot gone.json", "snapshot gone.json: No such file");
    machine.refuses("--snapshot cut.json --root root", "cannot be used with");
    machine.refuses("--root root --save gone/saved", "cannot write gone/saved");
    machine.refuses("--python gone/python", "--python gone/python: it does not run as Python");
    machine.refuses("--python /bin/true", "--python /bin/true: it does not run as Python");
}
