use crate::project::{BLOCKED, Project, faults, problem_paths};

#[test]
fn a_job_that_cannot_be_done_exits_2_and_names_the_cause() {
    let project = Project::with(&[
        ("typo/rocready.toml", "tagret = 'gfx942'\n"),
        ("value/pyproject.toml", "[tool.rocready]\ntarget = 'h100'\n"),
    ]);
    let cases = [
        ("scan no/such", "no/such"),
        ("scan --target h100", "gfx942"),
        ("scan --rocm seven", "`seven`"),
        ("scan -o typo/rocready.toml/report.txt", "rocready.toml/report.txt"),
        ("scan typo", "tagret"),
        ("scan value", "pyproject.toml"),
        ("explain triton-ptx", "triton-inline-ptx"),
        ("explain pcie-atomics", "rocready doctor"),
        ("explain pcie-atomics-hostcall", "rocready triage"),
    ];
    for (arguments, named) in cases {
        let run = project.run(arguments);
        assert!(run.code == 2 && run.out.is_empty() && run.err.contains(named), "{arguments}: {}", run.err);
    }
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let text = "# température\nx = 'é'; import tensorrt\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = Project::with(&[("a.py", text)]).report("");
    assert_eq!(clean["findings"][0]["column"], 10);
    for saved in [text.replace('\n', "\r\n").into_bytes(), text.chars().map(|c| c as u8).collect(), utf16] {
        let project = Project::with(&[]);
        project.write("a.py", saved);
        assert_eq!(project.report("")["findings"], clean["findings"]);
    }
}

#[test]
fn bad_files_are_named_and_what_can_be_read_still_counts() {
    let project = Project::with(&[
        ("cut.ipynb", "{\"cells\": [{\"cell_type\": \"code\", \"sou"),
        ("deep.py", &format!("{BLOCKED}x = {}", "[".repeat(1_000_000))),
        ("old.py", "print 'two'\nimport tensorrt\n"),
        ("pyproject.toml", "[project\ndependencies = ['torch']"),
    ]);
    project.write("noise.py", (0..=255).cycle().take(9000).collect::<Vec<u8>>());
    let report = project.report("");
    assert_eq!(problem_paths(&report), ["cut.ipynb", "deep.py", "noise.py", "old.py", "pyproject.toml"]);
    assert_eq!(faults(&report), ["deep.py:1", "old.py:2"]);
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_out_of_the_tree() {
    let (project, outside) = (Project::with(&[("a.py", BLOCKED)]), Project::with(&[("secret.py", BLOCKED)]));
    for (target, link) in
        [(outside.path("secret.py"), "b.py"), (project.path(""), "loop"), (project.path("a.py"), "twin.py")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let report = project.report("");
    assert_eq!((faults(&report), problem_paths(&report)), (vec!["a.py:1".to_owned()], vec!["b.py"]));
}

#[cfg(unix)]
#[test]
fn a_baseline_without_end_is_refused() {
    let run = Project::with(&[("a.py", BLOCKED)]).run("scan --baseline /dev/zero");
    assert!(run.code == 2 && run.err.contains("binary data"), "{}", run.err);
}

#[test]
fn an_empty_folder_is_unknown_and_not_ready() {
    assert!(Project::with(&[]).run("scan").out.contains("Unknown."));
}
