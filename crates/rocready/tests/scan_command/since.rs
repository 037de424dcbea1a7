//! `--since` and `--baseline`.

use std::fs;

use crate::project::{BLOCKED, Project};

const OTHER: &str = "import cutlass\n";
const GUARDED: &str = "try:\n    import tensorrt\nexcept ImportError:\n    tensorrt = None\n";

fn new_faults(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.report(arguments);
    let new = report["findings"].as_array().unwrap().iter().filter(|finding| finding["new"] == true);
    new.map(|finding| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])).collect()
}

/// What is new once `after` has taken the place of `before`. A revision and a baseline must agree on it.
fn change(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
    let project = Project::committed(before);
    project.run("scan --format json -o baseline.json");
    before.iter().for_each(|(path, _)| fs::remove_file(project.path(path)).unwrap());
    after.iter().for_each(|(path, text)| project.write(path, text));
    let new = new_faults(&project, "--since HEAD");
    assert_eq!(new, new_faults(&project, "--baseline baseline.json"));
    for option in ["--since HEAD", "--baseline baseline.json"] {
        assert_eq!(project.run(&format!("scan --fail-on mechanical {option}")).code, i32::from(!new.is_empty()));
    }
    new
}

#[test]
fn a_fault_that_moved_is_not_new() {
    let before = [("a.py", "from tensorrt import Builder, Logger\n"), ("b.py", "import os\n")];
    let wrapped = "import os\r\n\r\nif True:\r\n    from tensorrt import (\r\n        Builder,  # why\r\n        Logger,\r\n    )\r\n";
    for after in [&[("a.py", wrapped)][..], &[("renamed.py", wrapped)], &[("a.py", ""), ("b.py", before[0].1)]] {
        assert_eq!(change(&before, after), [""; 0], "{after:?}");
    }
}

#[test]
fn one_more_copy_is_new_and_the_original_is_not() {
    let function = |name| format!("def {name}():\n    import tensorrt\n    return 1\n\n\n\n");
    let (old, both) = (function("old"), function("added") + &function("old"));
    assert_eq!(change(&[("a.py", &old)], &[("a.py", &both)]), ["a.py:2"]);
    assert_eq!(change(&[("b.py", BLOCKED)], &[("a.py", BLOCKED), ("b.py", BLOCKED)]), ["a.py:1"]);
}

#[test]
fn mending_one_fault_does_not_excuse_another() {
    assert_eq!(change(&[("a.py", BLOCKED)], &[("a.py", OTHER)]), ["a.py:1"]);
}

#[test]
fn a_fault_is_new_when_its_reach_gets_worse_and_not_when_it_gets_better() {
    assert_eq!(change(&[("a.py", GUARDED)], &[("a.py", BLOCKED)]), ["a.py:1"]);
    assert_eq!(change(&[("tests/test_a.py", BLOCKED)], &[("a.py", BLOCKED)]), ["a.py:1"]);
    assert_eq!(change(&[("a.py", BLOCKED)], &[("a.py", GUARDED)]), [""; 0]);
}

#[test]
fn a_fault_is_new_when_its_verdict_gets_worse_or_it_spreads_to_another_gpu() {
    let project = Project::with(&[("a.py", BLOCKED)]);
    let report = project.report("--target gfx942,gfx1100");
    for (field, milder) in [("verdict", serde_json::json!("risk")), ("targets", serde_json::json!(["gfx1100"]))] {
        let mut baseline = report.clone();
        baseline["findings"][0][field] = milder;
        project.write("old.json", baseline.to_string());
        assert_eq!(new_faults(&project, "--target gfx942,gfx1100 --baseline old.json"), ["a.py:1"], "{field}");
    }
}

#[test]
fn a_change_cannot_hide_its_own_fault() {
    let hidings = [
        ("rocready.toml", "exclude = ['pkg']\nfail-on = []"),
        ("pkg/new.py", "import cutlass  # rocready: ignore\n"),
        (".gitignore", "pkg/\n"),
        ("pkg/.gitignore", "*\n"),
        ("pkg/pyvenv.cfg", ""),
    ];
    for (path, text) in hidings {
        let project = Project::committed(&[("rocready.toml", "fail-on = 'blocker'"), ("pkg/__init__.py", "")]);
        project.write("pkg/new.py", OTHER);
        project.write(path, text);
        assert_eq!(project.run("scan --since HEAD").code, 1, "{path}");
        let is_an_ignore = path.ends_with(".py") || path == ".gitignore";
        assert_eq!(project.run("scan --since HEAD --trust-new-ignores").code, i32::from(!is_an_ignore), "{path}");
    }
}

#[test]
fn what_was_set_aside_before_stays_so_unless_it_is_tracked() {
    let ignored = "from tensorrt import Builder  # rocready: ignore\n";
    let settings = "[tool.rocready]\nexclude = ['vendor']\n";
    let project = Project::committed(&[("a.py", ignored), (".gitignore", "out/\n"), ("pyproject.toml", settings)]);
    project.write("a.py", ignored.replace("Builder", "Logger"));
    for path in ["vendor/b.py", "out/c.py", "out/d.py", "cache/e.py"] {
        project.write(path, OTHER);
    }
    project.write("cache/.gitignore", "*\n");
    project.git("add -f out/d.py");
    assert_eq!(new_faults(&project, "--since HEAD"), ["out/d.py:1"]);
}

#[test]
fn every_gate_counts_only_what_is_new() {
    let project = Project::committed(&[("a.py", BLOCKED), ("broken.py", "def (:\n")]);
    project.git("mv broken.py moved.py");
    let gate = "scan --since HEAD --fail-on problem --min-score 100";
    assert_eq!(project.run(gate).code, 0);
    project.write("b.py", "import cutlass\nclass (:\n");
    let run = project.run(gate);
    assert!(run.code == 1 && run.err.contains("--fail-on problem") && run.err.contains("--min-score"), "{}", run.err);
}

#[test]
fn text_shows_new_findings_and_counts_the_others() {
    let project = Project::committed(&[("a.py", BLOCKED), ("gone.py", "import pycuda\n")]);
    project.write("gone.py", OTHER);
    let text = project.run("scan --since main").out;
    assert!(text.contains("1 new finding since main: 1 blocker.") && text.contains("1 left, 1 gone"), "{text}");
    assert!(text.contains("cutlass") && !text.contains("tensorrt"), "{text}");
    assert!(project.run("scan --since main --all").out.contains("Older findings\n   a.py:1"));
}

#[test]
fn a_subfolder_or_one_file_is_compared_with_its_earlier_self() {
    let project = Project::committed(&[("sub/a.py", BLOCKED), ("sub/b.py", OTHER), ("other.py", "import pycuda\n")]);
    project.write("sub/a.py", "import tensorrt\nimport pycuda\n");
    project.git("remote add origin https://user:secret@example.com/a/b.git");
    for path in ["sub", "sub/a.py"] {
        assert_eq!(new_faults(&project, &format!("{path} --since HEAD")), ["a.py:2"]);
        assert_eq!(project.report(&format!("{path} --since HEAD"))["comparison"]["mended"], 0);
    }
    let origin =
        serde_json::json!({"url": "https://example.com/a/b", "commit": project.git("rev-parse HEAD"), "prefix": "sub"});
    assert_eq!(project.report("sub")["origin"], origin);
    assert!(project.run("scan sub --since HEAD --format github").out.contains("::error file=sub/a.py,line=2,"));
}

#[test]
fn the_faults_of_a_submodule_are_new_only_when_it_moves_to_them() {
    let (library, project) = (Project::committed(&[("a.py", BLOCKED)]), Project::committed(&[]));
    project.git(&format!("submodule add -q {} library", library.url()));
    project.commit();
    assert_eq!(new_faults(&project, "--since HEAD"), [""; 0]);
    library.write("b.py", OTHER);
    library.commit();
    project.git("submodule update -q --remote");
    assert_eq!(new_faults(&project, "--since HEAD"), ["library/b.py:1"]);
}

#[cfg(unix)]
#[test]
fn nothing_of_the_repository_runs_and_nothing_in_it_changes() {
    let project = Project::committed(&[("a.py", BLOCKED), (".gitattributes", "*.py filter=mark diff=mark\n")]);
    let mark = format!("touch {}", project.path("ran").display());
    let config = fs::read_to_string(project.path(".git/config")).unwrap();
    let more = format!("[core]\nfsmonitor = {mark}\n[filter \"mark\"]\nclean = {mark}\nsmudge = {mark}\n");
    project.write(".git/config", config + &more);
    project.write("a.py", OTHER);
    let index = fs::read(project.path(".git/index")).unwrap();
    assert_eq!(new_faults(&project, "--since HEAD"), ["a.py:1"]);
    assert!(!project.path("ran").exists() && index == fs::read(project.path(".git/index")).unwrap());
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let project = Project::with(&[("a.py", BLOCKED)]);
    project.git("init -q");
    assert_eq!(new_faults(&project, "--since HEAD"), ["a.py:1"]);
}

#[test]
fn what_cannot_be_compared_gets_the_way_out() {
    let project = Project::committed(&[("a.py", BLOCKED), ("other.json", "{}")]);
    project.write("a.py", OTHER);
    project.commit();
    project.git("config uploadpack.allowFilter true");
    let (shallow, partial, plain) = (Project::with(&[]), Project::with(&[]), Project::with(&[]));
    shallow.git(&format!("clone -q --depth 1 {} .", project.url()));
    partial.git(&format!("clone -q --filter=blob:none {} .", project.url()));
    for (project, arguments, way_out) in [
        (&project, "--since nowhere", "unknown revision `nowhere`"),
        (&project, "--since=--all", "unknown revision `--all`"),
        (&project, "--since HEAD~1..HEAD", "give one revision"),
        (&shallow, "--since HEAD~1", "git fetch --unshallow"),
        (&partial, "--since HEAD~1", "git fetch --refetch"),
        (&plain, "--since HEAD", "needs a git repository"),
        (&project, "--baseline none.json", "--format json"),
        (&project, "--baseline other.json", "--format json"),
    ] {
        let run = project.run(&format!("scan {arguments}"));
        assert!(run.code == 2 && run.err.contains(way_out), "{arguments}: {}", run.err);
    }
    partial.git("fetch -q --refetch --no-filter");
    assert_eq!(new_faults(&partial, "--since HEAD~1"), ["a.py:1"]);
}
