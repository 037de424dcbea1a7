//! What becomes of a ROCm variant when its original, or the variant itself, is changed later.

use std::collections::BTreeMap;

use rocready_scan::{MemoryTree, Style};

use crate::case::{port_with, scan};

const ORIGINAL: &str = "requirements.txt";
const VARIANT: &str = "requirements-rocm.txt";
const IMAGE: &str = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n";

struct Project(BTreeMap<String, String>);

impl Project {
    fn ported(files: &[(&str, &str)]) -> Self {
        let mut project = Self(files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect());
        project.fix();
        project
    }

    fn tree(&self) -> MemoryTree {
        self.0.clone().into_iter().collect()
    }

    fn fix(&mut self) {
        self.fix_for(None);
    }

    fn fix_for(&mut self, rocm: Option<&str>) {
        let changes = port_with(&self.tree(), Style::Portable, rocm).changes;
        self.0.extend(changes.into_iter().map(|change| (change.path, String::from_utf8(change.after).unwrap())));
        assert_eq!(port_with(&self.tree(), Style::Portable, rocm).changes, [], "a second run changes more");
    }

    fn append(&mut self, path: &str, lines: &str) {
        self.0.entry(path.to_owned()).or_default().push_str(lines);
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) {
        assert!(self.0[path].contains(old), "{}", self.0[path]);
        self.0.insert(path.to_owned(), self.0[path].replacen(old, new, 1));
    }

    fn delete_lines(&mut self, path: &str, start: &str) {
        let kept = self.0[path].split_inclusive('\n').filter(|line| !line.starts_with(start)).collect();
        self.0.insert(path.to_owned(), kept);
    }

    /// As release 0.1 wrote it.
    fn drop_record(&mut self, path: &str) {
        ["# `rocready fix` finds", "# sums:"].iter().for_each(|start| self.delete_lines(path, start));
    }

    /// Without comments, pins of torch and base images, which follow the tables.
    fn lines(&self, path: &str) -> Vec<&str> {
        let is_left_out = |line: &&str| {
            line.starts_with('#') || line.contains("+rocm") || line.contains("rocm/") || line.contains("ROCM")
        };
        self.0[path].lines().filter(|line| !is_left_out(line)).collect()
    }

    fn faults(&self) -> Vec<String> {
        let scan = scan(&self.tree(), None, None);
        let mut faults: Vec<String> =
            scan.faults().map(|finding| format!("{} {}", finding.path, finding.rule.id)).collect();
        faults.sort();
        faults.dedup();
        faults
    }
}

#[test]
fn a_new_requirement_is_found_and_then_joins_the_users_edits() {
    let mut project = Project::ported(&[(ORIGINAL, "cupy-cuda12x\nnumpy\npycuda\nscipy")]);
    project.replace(VARIANT, "pycuda\n", "");
    project.replace(VARIANT, "numpy", "numpy<2");
    project.append(VARIANT, "amdsmi");
    project.replace(ORIGINAL, "numpy\n", "# Arrays.\nnumpy\n\n");
    assert_eq!(project.faults(), [""; 0]);

    project.replace(ORIGINAL, "scipy", "# Inference.\ntensorrt");
    assert_eq!(project.faults(), ["requirements.txt cuda-package", "requirements.txt stale-variant"]);
    project.fix();
    assert_eq!(project.lines(VARIANT)[1..], ["numpy<2", "tensorrt", "amdsmi"]);
    assert!(project.0[VARIANT].contains("# Inference.\ntensorrt\n"));
    assert_eq!(project.faults(), ["requirements-rocm.txt cuda-package"]);
}

#[test]
fn a_variant_follows_its_original_after_its_heading_is_deleted() {
    let mut project = Project::ported(&[(ORIGINAL, "cupy-cuda12x\nnumpy\n")]);
    project.delete_lines(VARIANT, "# The ROCm variant");
    project.replace(ORIGINAL, "numpy\n", "");
    assert_eq!(project.faults(), ["requirements.txt stale-variant"]);
    project.fix();
    assert!(!project.0[VARIANT].contains("numpy") && !project.0[VARIANT].contains("# The ROCm variant"));
}

#[test]
fn pins_change_with_the_original_and_not_with_the_flags() {
    let mut project = Project::ported(&[(ORIGINAL, "cupy-cuda12x\ntorch>=2.9\ntorchvision\n")]);
    let pins =
        |project: &Project| project.0[VARIANT].lines().filter(|line| line.starts_with("torch")).collect::<String>();
    let first = pins(&project);
    project.append(ORIGINAL, "numpy\n");
    project.fix_for(Some("7.1"));
    assert_eq!((pins(&project), project.lines(VARIANT).last()), (first, Some(&"numpy")));

    project.replace(ORIGINAL, "torch>=2.9", "torch==2.10.0");
    project.fix_for(Some("7.1"));
    assert_eq!(pins(&project), "torch==2.10.0+rocm7.1torchvision==0.25.0+rocm7.1");
}

#[test]
fn a_newly_included_file_is_judged_and_gets_its_variant() {
    let mut project = Project::ported(&[(ORIGINAL, "cupy-cuda12x\n")]);
    project.append(ORIGINAL, "-r deps/more.txt\n");
    project.append("deps/more.txt", "cupy-cuda11x\ntensorrt\n");
    assert_eq!(project.faults(), ["deps/more.txt cuda-package", "requirements.txt stale-variant"]);
    project.fix();
    assert_eq!(project.lines(VARIANT)[1..], ["-r deps/more-rocm.txt"]);

    project.append("deps/more.txt", "pycuda\n");
    assert!(project.faults().contains(&"deps/more.txt cuda-package".to_owned()));
    project.fix();
    assert_eq!(project.lines("deps/more-rocm.txt")[1..], ["tensorrt", "pycuda"]);
}

#[test]
fn a_step_that_both_sides_changed_stays_a_finding_until_the_user_merges_it() {
    let mut project = Project::ported(&[("Dockerfile", &format!("{IMAGE}RUN pip install \\\n  numpy\nCMD run\n"))]);
    project.replace("Dockerfile.rocm", "numpy", "numpy amdsmi");
    project.replace("Dockerfile", "numpy\n", "numpy tensorrt\nWORKDIR /app\n");
    project.fix();
    assert_eq!(project.lines("Dockerfile.rocm"), ["RUN pip install \\", "  numpy amdsmi", "WORKDIR /app", "CMD run"]);
    assert_eq!(project.faults(), ["Dockerfile cuda-package", "Dockerfile.rocm stale-variant"]);
    project.delete_lines("Dockerfile.rocm", "# Not merged");
    assert_eq!(project.faults(), [""; 0]);
}

#[test]
fn a_change_that_fix_cannot_port_is_left_for_the_user() {
    let mut project = Project::ported(&[("Dockerfile", IMAGE)]);
    project.append("Dockerfile", "RUN ls /usr/local/cuda\n");
    project.fix();
    assert_eq!(
        (project.lines("Dockerfile.rocm"), project.faults()),
        (vec![], vec!["Dockerfile.rocm stale-variant".to_owned()])
    );
}

#[test]
fn merging_goes_on_after_a_run_that_could_not_see_an_included_file() {
    let dockerfile = format!("{IMAGE}RUN pip install -r requirements.txt\n");
    let mut project = Project::ported(&[("Dockerfile", &dockerfile), (ORIGINAL, "cupy-cuda12x\n")]);
    let mut part = Project(project.0.extract_if(.., |path, _| path.starts_with("Dockerfile")).collect());
    part.append("Dockerfile", "RUN first\n");
    part.fix();
    part.replace("Dockerfile.rocm", "# Not merged by `rocready fix`: ", "");
    project.0.append(&mut part.0);
    project.append("Dockerfile", "RUN second\n");
    project.fix();
    assert_eq!(
        project.lines("Dockerfile.rocm"),
        ["RUN pip install -r requirements-rocm.txt", "RUN first", "RUN second"]
    );
    assert_eq!(project.faults(), [""; 0]);
}

#[test]
fn a_new_value_of_a_variable_is_judged_where_it_is_used() {
    let mut project = Project::ported(&[("Dockerfile", &format!("{IMAGE}ARG EXTRA=numpy\nRUN pip install $EXTRA\n"))]);
    project.replace("Dockerfile", "numpy", "tensorrt");
    assert_eq!(project.faults(), ["Dockerfile cuda-package", "Dockerfile stale-variant"]);
}

#[test]
fn a_variant_with_no_record_gets_what_is_new_but_no_fault_that_the_user_may_have_removed() {
    let mut project = Project::ported(&[(ORIGINAL, "cupy-cuda12x\ntorch>=2.9\nnumpy\n")]);
    project.drop_record(VARIANT);
    project.append(VARIANT, "amdsmi\n");
    let untouched = project.0.clone();
    project.fix_for(Some("7.1"));
    assert_eq!((project.faults(), &project.0), (vec![], &untouched));

    project.append(ORIGINAL, "scipy\ntensorrt\n");
    assert_eq!(project.faults(), ["requirements.txt cuda-package", "requirements.txt stale-variant"]);
    project.fix();
    assert!(project.lines(VARIANT).ends_with(&["numpy", "scipy", "amdsmi"]));
    assert_eq!(project.faults(), ["requirements-rocm.txt stale-variant", "requirements.txt cuda-package"]);
}

#[test]
fn a_name_that_could_end_a_comment_is_never_written() {
    for name in ["requirements-x\nflask.txt", "requirements-x\u{2028}flask.txt", "requirements-coding=utf-16.txt"] {
        let project = Project::ported(&[(name, "cupy-cuda12x\n")]);
        assert_eq!((project.0.len(), project.faults().len()), (1, 1));
    }
}
