use serde_json::json;

use crate::project::{BLOCKED, Project, faults};

#[test]
fn gates_take_a_verdict_and_worse_at_the_reaches_asked_for() {
    let project = Project::with(&[("app.py", "import pynvml\n"), ("tests/test_app.py", BLOCKED)]);
    let cases = [
        ("", 0),
        ("--fail-on blocker", 1),
        ("--fail-on risk --reach required", 0),
        ("--fail-on mechanical --reach required", 1),
        ("--fail-on problem", 0),
        ("--min-score 100", 1),
        ("--min-score 50", 0),
    ];
    for (gate, code) in cases {
        assert_eq!(project.run(&format!("scan {gate}")).code, code, "{gate}");
    }
    project.write("broken.py", "def (");
    assert_eq!(project.run("scan --fail-on blocker,problem --reach required").code, 1);
}

#[test]
fn several_targets_give_the_worst_verdict_and_the_lowest_score() {
    let report = Project::with(&[("q.py", "import torch\nT = torch.float8_e4m3fn\n")]).report("--target mi355x,MI300X");
    assert_eq!(report["scores"]["gfx950"], 100);
    assert_eq!(report["score"], report["scores"]["gfx942"]);
    assert_eq!(
        (&report["findings"][0]["verdict"], &report["findings"][0]["targets"]),
        (&json!("risk"), &json!(["gfx942"]))
    );
}

#[test]
fn settings_count_from_either_file_and_flags_win() {
    let settings = "target = 'gfx1100'\nrocm = 6.4\nexclude = ['legacy/']\nfail-on = 'blocker'\n";
    for (file, text) in
        [("rocready.toml", format!("\u{feff}{settings}")), ("pyproject.toml", format!("[tool.rocready]\n{settings}"))]
    {
        let project =
            Project::with(&[(file, &text.replace('\n', "\r\n")), ("legacy/old.py", BLOCKED), ("app.py", BLOCKED)]);
        let report = project.report("");
        assert_eq!((&report["targets"], &report["rocm"]), (&json!(["gfx1100"]), &json!("6.4")));
        assert_eq!(faults(&report), ["app.py:1"]);
        assert_eq!(project.run("scan").code, 1);
        assert_eq!(project.report("--target gfx90a")["targets"], json!(["gfx90a"]));
    }
}

#[test]
fn ignored_findings_are_counted_apart() {
    let project = Project::with(&[(
        "a.py",
        "import tensorrt  # rocready: ignore[cuda-package]\nimport pycuda  # rocready: ignore[other]\n",
    )]);
    let report = project.report("");
    assert_eq!((faults(&report), report["ignored"].as_array().unwrap().len()), (vec!["a.py:2".to_owned()], 1));
    assert!(project.run("scan").out.contains("1 ignored"));
    assert_eq!(project.report("--ignore cuda-package")["score"], 100);
}

#[test]
fn what_is_left_out_is_said() {
    let project = Project::with(&[
        (".gitignore", "build/\n"),
        ("build/made.py", BLOCKED),
        ("env/pyvenv.cfg", ""),
        ("env/lib/x.py", BLOCKED),
        ("kernel.f90", ""),
        ("bin/tool", "#!/usr/bin/env python3\nimport tensorrt\n"),
    ]);
    let report = project.report("");
    assert_eq!(faults(&report), ["bin/tool:2"]);
    assert_eq!(report["files"]["not_analysed"], json!({"Fortran": 1}));
    assert_eq!(report["files"]["skipped"], json!({"build": "build output", "env": "virtual environment"}));
}

#[test]
fn a_fingerprint_is_unique_and_survives_a_move() {
    let prints = |text: &str| {
        let report = Project::with(&[("a.py", text)]).report("");
        [0, 1].map(|index| report["findings"][index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let before = prints("import tensorrt\nimport tensorrt\n");
    assert_ne!(before[0], before[1]);
    assert_eq!(prints("\nimport tensorrt\ndef f():\n    import   tensorrt\n"), before);
}

#[test]
fn a_notebook_finding_names_its_line_and_its_cell() {
    let notebook = "{\"cells\": [{\"cell_type\": \"raw\", \"source\": []},\n{\"cell_type\": \"code\", \"source\": [\n\"import tensorrt\"]}]}";
    let finding = &Project::with(&[("a.ipynb", notebook)]).report("")["findings"][0];
    assert_eq!([&finding["line"], &finding["column"], &finding["cell"]], [3, 2, 2]);
}

#[test]
fn settings_take_what_flags_take_and_a_misnamed_file_is_pointed_out() {
    for (file, text) in [
        ("rocready.toml", "fail-on = 'Risk, problem'\nreach = ['Required']"),
        ("rocready.toml", "[tool.rocready]\nfail-on = 'risk'"),
        ("pyproject.toml", "[tool.ROCready]\nfail-on = ['Risk']"),
    ] {
        assert_eq!(Project::with(&[(file, text), ("app.py", BLOCKED)]).run("scan").code, 1, "{text}");
    }
    assert!(Project::with(&[(".ROCready.toml", "")]).run("scan").err.contains(".ROCready.toml is not read"));
}

#[test]
fn the_output_gets_its_folder_and_a_misleading_extension_a_warning() {
    let project = Project::with(&[]);
    assert!(project.run("scan -o new/folder/report.html").err.contains("give --format html"));
    assert!(project.path("new/folder/report.html").is_file());
    assert_eq!(project.run("scan --format sarif -o report.json").err, "");
}
