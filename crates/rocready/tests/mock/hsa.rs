//! The library's own interface, called from C.

use std::collections::BTreeSet;
use std::fs;

use crate::programs::{code_object, hsa};
use crate::run::{ABORTED, WAVE32, WAVE64, finish, mock, run, shell};
use crate::toolchain::tool;

#[test]
fn work_waits_for_its_signals_across_copies_and_queues() {
    finish(mock("", hsa(), "pipeline").arg(code_object(WAVE64))).prints("PASS\n");
}

#[test]
fn bad_arguments_get_the_specifications_errors() {
    run("", hsa(), "refusals").ends(0, &["PASS"]);
}

#[test]
fn a_copy_beyond_its_allocation_is_caught() {
    run("", hsa(), "long_copy").ends(ABORTED, &["a copy's write of 32 bytes", "after the end of allocation"]);
}

#[test]
fn a_function_that_is_not_implemented_stops_the_run_by_name_even_in_a_script() {
    let ran = finish(shell("", "\"$0\" missing; exit 0").arg(hsa()));
    ran.ends(125, &["hsa_amd_ipc_memory_detach, which is not implemented"]).lacks("PASS");
}

#[test]
fn foreign_and_damaged_code_objects_are_refused_without_a_crash() {
    let (folder, sound) = (tempfile::tempdir().unwrap(), fs::read(code_object(WAVE64)).unwrap());
    let mut command = mock("", hsa(), "load");
    command.args([code_object(WAVE64), code_object(WAVE32), hsa()]);
    for at in (0..sound.len()).step_by(7) {
        let (mut damaged, path) = (sound.clone(), folder.path().join(at.to_string()));
        damaged[at] ^= 0xff;
        fs::write(&path, if at % 5 == 1 { &sound[..at] } else { &damaged }).unwrap();
        command.arg(path);
    }
    let ran = finish(&mut command);
    assert!(ran.ends(0, &["PASS"]).out.starts_with("0\n0x100d\n0x1010\n"), "{ran:?}");
}

#[test]
fn every_function_of_the_real_library_is_exported_with_its_version() {
    let functions = |listing: String| -> BTreeSet<String> {
        listing.split_whitespace().filter(|word| word.starts_with("hsa_")).map(str::to_owned).collect()
    };
    let own = functions(finish(&mut shell("", "nm -D --defined-only \"${LD_PRELOAD##*:}\"")).out);
    // HIP 6.3.3's is used, as that version is pinned.
    let real = tool("mock/hip-6.3/lib/libhsa-runtime64.so.1");
    let real = functions(finish(assert_cmd::Command::new("nm").args(["-D", "--defined-only"]).arg(real)).out);
    assert!(real.contains("hsa_init@@ROCR_1"));
    assert_eq!(real.difference(&own).collect::<Vec<_>>(), [""; 0]);
}
