//! However many findings a file has, the gates and the ignore comments see each of them.

use crate::project::{Project, faults};

fn waits(numbers: std::ops::Range<usize>, comment: &str) -> String {
    numbers
        .map(|n| format!("__device__ void f{n}() {{ asm volatile(\"cp.async.wait_group {n};\"); }}{comment}\n"))
        .collect()
}

#[test]
fn one_more_blocker_after_hundreds_is_new() {
    let project = Project::committed(&[("k.cu", &waits(0..300, ""))]);
    project.write("k.cu", waits(0..301, ""));
    assert_eq!(project.report("--since HEAD")["comparison"]["new"], 1);
}

#[test]
fn ignored_findings_hide_no_other() {
    let text = waits(0..300, " // rocready: ignore") + &waits(300..301, "");
    assert_eq!(faults(&Project::with(&[("k.cu", &text)]).report("")), ["k.cu:301"]);
}
