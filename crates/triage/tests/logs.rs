use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_host::Snapshot;
use rocready_host::snapshot::Gpu;
use rocready_triage::log::{self, LogError, Status};
use rocready_triage::{Diagnosis, Likelihood, diagnose};

const HOSTCALL: &str = "Pcie atomics not enabled, hostcall not supported";
const NO_FUNCTION: &str = "RuntimeError: HIP error: invalid device function";
const IOMMU_WARNING: &str = "NCCL WARN Missing \"iommu=pt\" from kernel command line";

fn read(log: impl AsRef<[u8]>) -> Diagnosis {
    on_machine(log, None)
}

fn on_machine(log: impl AsRef<[u8]>, snapshot: Option<&Snapshot>) -> Diagnosis {
    diagnose(vec![log::scan("log", log.as_ref(), None).unwrap()], snapshot)
}

fn ids(diagnosis: &Diagnosis) -> Vec<&str> {
    diagnosis.causes.iter().map(|suspect| suspect.cause.id.as_str()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_healthy_log_gets_no_cause() {
    let diagnosis = read(include_str!("data/healthy.log"));
    assert_eq!((ids(&diagnosis), diagnosis.failed_tests()), (vec![], vec![]));
    for line in include_str!("data/healthy.log").lines().filter(|line| !line.starts_with("[ RUN")) {
        let diagnosis = read(line);
        assert!(diagnosis.causes.is_empty() && diagnosis.status != Status::Failed, "{line}");
    }
}

#[test]
fn a_known_warning_is_a_note_where_the_run_passed_and_comes_last_where_it_failed() {
    assert_eq!(ids(&read(IOMMU_WARNING))[0], "benign-warning");
    let passed = read(format!("{IOMMU_WARNING}\n=== 12 passed in 3.1s ===\n"));
    assert_eq!((ids(&passed), passed.notes[0].cause.id.as_str()), (vec![], "benign-warning"));
    let failed = read(format!("{IOMMU_WARNING}\n{NO_FUNCTION}\n"));
    assert_eq!(ids(&failed)[..4], ["arch-not-in-binary", "igpu-selected", "gfx-override-wrong", "benign-warning"]);
    assert!(read(format!("{IOMMU_WARNING}\nAborted (core dumped)\n")).is_unexplained());
}

#[test]
fn an_error_counts_unless_its_test_passed() {
    let test = |end: &str| read(format!("[ RUN      ] A.b\n{NO_FUNCTION}\n{end}"));
    let passed = test("[       OK ] A.b (1 ms)\n[  PASSED  ] 1 test.\n");
    assert_eq!((passed.status, passed.causes.len(), passed.notes.len()), (Status::Passed, 0, 1));
    for failed in [test("[  FAILED  ] A.b (1 ms)\n"), test("")] {
        assert_eq!((ids(&failed)[0], failed.failed_tests()), ("arch-not-in-binary", vec!["A.b"]));
    }
    assert_eq!(ids(&read(format!("{NO_FUNCTION}\n3 passed in 1s\n")))[0], "arch-not-in-binary");
}

#[test]
fn an_unknown_failure_gives_its_tests_in_order() {
    let diagnosis =
        read("z.py::test_a FAILED\nE   AssertionError: 1 != 2\nFAILED z.py::test_a - x\nFAILED a.py::test_b\n");
    assert!(diagnosis.is_unexplained());
    assert_eq!(diagnosis.failed_tests(), ["z.py::test_a", "a.py::test_b"]);
    assert_eq!(diagnosis.failures()[0].line, 2);
}

#[test]
fn other_lines_choose_among_the_causes_of_one_message() {
    let failure = "Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate";
    for (before, cause) in [
        ("WSL environment detected.", "wsl-or-windows-host"),
        ("Unable to open /dev/kfd read-write: Permission denied", "kfd-permission"),
        ("kfd: skipped device 1002:67df, PCI rejects atomics", "pcie-atomics-device-skipped"),
    ] {
        assert_eq!(ids(&read(format!("{before}\n{failure}")))[0], cause);
    }
}

#[test]
fn a_snapshot_breaks_the_tie() {
    let gpu = |integrated| Gpu { gfx: Some("gfx1100".into()), integrated, ..Gpu::default() };
    let two_gpus = Snapshot { gpus: vec![gpu(true), gpu(false)], ..Snapshot::default() };
    assert_eq!(ids(&on_machine(NO_FUNCTION, Some(&two_gpus)))[0], "igpu-selected");

    let mut overridden = Snapshot { gpus: vec![gpu(false)], ..Snapshot::default() };
    overridden.variables.insert("HSA_OVERRIDE_GFX_VERSION".into(), "10.3.0".into());
    let diagnosis = on_machine(NO_FUNCTION, Some(&overridden));
    assert_eq!(ids(&diagnosis), ["gfx-override-wrong", "arch-not-in-binary", "igpu-selected"]);
    let last = &diagnosis.causes[2];
    assert_eq!((last.likelihood(), last.snapshot.as_ref().unwrap().holds), (Likelihood::Unlikely, false));
}

#[test]
fn every_way_of_saving_gives_the_same_diagnosis() {
    let log = format!("début\n\n{NO_FUNCTION} é\nend\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let (head, tail) = log.as_bytes().split_at(20);
    let saved = [
        log.replace('\n', "\r\n").into_bytes(),
        log.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{log}").into_bytes(),
        log.chars().map(|c| c as u8).collect(),
        log.replace("device", "\x1b[1;31mdevice\x1b[0m\x1b[K").into_bytes(),
        utf16(&format!("\u{feff}{log}"), u16::to_be_bytes),
        gzip(&utf16(&log, u16::to_le_bytes)),
        [gzip(head), gzip(tail)].concat(),
    ];
    assert_eq!(read(&log).causes[0].evidence[0].line, 3);
    for bytes in saved {
        assert_eq!(read(&bytes), read(&log), "{bytes:?}");
    }
}

#[test]
fn repeats_are_counted_and_not_kept() {
    let suspect = read(format!("{HOSTCALL}\n").repeat(7000)).causes.remove(0);
    assert_eq!((suspect.lines, suspect.evidence.len()), (7000, 3));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let error = |bytes: &[u8]| log::scan("log", bytes, None).unwrap_err();
    let packed = gzip(HOSTCALL.as_bytes());
    assert!(matches!(error(&packed[..packed.len() - 9]), LogError::DamagedGzip));
    assert!(matches!(error(&gzip(&[0; 9000])), LogError::Binary));
    assert!(matches!(error(b"\x28\xB5\x2F\xFDdata"), LogError::Archive { tool: "zstdcat", .. }));
    assert_eq!(read("").logs[0].lines, 0);
}

/// Gives a byte at a time, as a slow pipe may.
struct Drip<'a>(&'a [u8]);

impl Read for Drip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1);
        self.0.read(&mut buffer[..length])
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_message_is_found_once_wherever_a_chunk_ends(shift in 0..60_usize, lines in 0..3_usize, is_one_line: bool) {
        let filler = "é".repeat(((256 << 10) - shift) / 2);
        let log = format!("{}{filler}{}{HOSTCALL} tail", "\n".repeat(lines), if is_one_line { " " } else { "\n" });
        let suspect = read(log).causes.remove(0);
        prop_assert_eq!((suspect.lines, suspect.evidence[0].line), (1, lines + 2 - usize::from(is_one_line)));
        prop_assert!(suspect.evidence[0].text.contains(HOSTCALL) && suspect.evidence[0].text.len() < 520);
    }

    #[test]
    fn no_mix_of_fragments_panics_or_depends_on_how_it_arrives(
        log in r"(\[ RUN      \] a\.b|\[       OK \]|\[  FAILED  \] |invalid device function|\x1b\[|\x1b|[0m\r\né ]|error: ){0,30}",
    ) {
        let whole = log::scan("log", log.as_bytes(), None).unwrap();
        prop_assert_eq!(log::scan("log", Drip(log.as_bytes()), None).unwrap(), whole);
    }
}
