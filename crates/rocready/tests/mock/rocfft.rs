//! A few cases of AMD's own tests, and the story of Debian's rocFFT failures with the real one.

use std::fs;
use std::path::Path;

use crate::run::{Ran, finish, mock, rocready};
use crate::toolchain::tool;

const PROGRAM: &str = "suites/usr/libexec/rocm/librocfft0-tests/rocfft-test";

fn run_case(options: &str, case: &str, folder: &Path) -> Ran {
    let mut command = mock(options, tool("bin/run-suite"), "");
    command.arg(tool(PROGRAM)).args(["--test_prob", "0"]).arg(format!("--gtest_filter=rocfft_UnitTest.{case}"));
    finish(
        command.current_dir(folder).env("ROCFFT_RTC_CACHE_PATH", folder.join("kernels.db")).env("AMD_LOG_LEVEL", "1"),
    )
}

#[test]
fn the_callback_test_fails_only_without_pcie_atomics_and_the_cause_is_named() {
    let (folder, case) = (tempfile::tempdir().unwrap(), "default_load_callback_complex_single");
    run_case("--require-kernel", case, folder.path()).ends(0, &["[  PASSED  ] 1 test"]);
    let failed = run_case("--fault no-pcie-atomics --topology machine", case, folder.path());
    failed.ends(1, &["[  FAILED  ] rocfft_UnitTest.default_load_callback_complex_single"]);
    fs::write(folder.path().join("run.log"), failed.out + &failed.errors).unwrap();
    let ask = |arguments: &str| finish(rocready().args(arguments.split(' ')).current_dir(&folder));
    let causes: serde_json::Value = serde_json::from_str(&ask("triage run.log --format json").out).unwrap();
    assert_eq!(causes["causes"][0]["id"], "pcie-atomics-hostcall");
    assert!(ask("doctor --root machine").out.contains("PCIe atomics"));
}

#[test]
fn a_case_passes_on_the_newest_gpu_with_no_false_alarm() {
    let folder = tempfile::tempdir().unwrap();
    let options = "--require-kernel --check all --target gfx1201";
    run_case(options, "default_store_callback_real_double", folder.path()).ends(0, &["[  PASSED  ] 1 test"]);
}
