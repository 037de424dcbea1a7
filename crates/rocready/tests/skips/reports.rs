//! Settings, targets, the formats, and bad input.

use serde_json::json;

use crate::project::{OFF, Project, column, suite};

#[test]
fn settings_name_areas_and_waive_tests() {
    let tests = suite(&[(OFF, "test_flash_attention"), (OFF, "test_tma_load"), (OFF, "test_route"), ("", "test_sum")]);
    let settings =
        "[skips.areas]\nexperts = ['::test_rou*e']\n[[skips.waivers]]\ntests = '::test_tma_'\nreason = 'Hopper only'\n";
    let project = Project::with(&[("tests/test_a.py", &tests), ("rocready.toml", settings)]);
    let report = project.report("");
    assert_eq!(column(&report["sites"], "area"), json!(["attention", "experts"]));
    assert_eq!(column(&report["waived"], "waiver"), json!(["Hopper only"]));
    assert_eq!([&report["counts"]["debt"], &report["counts"]["waived"], &report["counts"]["tests"]], [2, 1, 4]);

    for bad in ["tests = 'a'", "tests = 'a'\nreason = ' '"] {
        project.write("rocready.toml", format!("[[skips.waivers]]\n{bad}\n"));
        let run = project.run("");
        assert!(run.code == 2 && run.err.contains("rocready.toml") && run.err.contains("reason"), "{}", run.err);
    }
}

#[test]
fn the_target_and_the_release_choose_what_is_counted() {
    let marks = ["@skipIfRocmArch(NAVI_ARCH)\n", "@skipIfRocmVersionLessThan((7, 0))\n"];
    let imports = "from harness import NAVI_ARCH, skipIfRocmArch, skipIfRocmVersionLessThan\n".to_owned();
    let project = Project::with(&[("test_a.py", &(imports + &suite(&[(marks[0], "test_a"), (marks[1], "test_b")])))]);
    let debt = |options: &str| project.report(options)["counts"]["debt"].clone();
    assert_eq!(["", "--target rx7900xtx", "--rocm 6.4", "--target all --rocm 6.4"].map(debt), [0, 1, 1, 2]);
    assert!(project.run("").out.contains("Cheap to pay off"));
}

#[test]
fn scanned_text_stays_text_in_every_format() {
    let reason = "=cmd() <script>alert(1)</script> | [a](b) \\x1b[31m https://example.com/issues/7";
    let mark = format!("@pytest.mark.skipif(torch.version.hip, reason='{reason}')\n");
    let project = Project::with(&[("tests/test_a.py", &suite(&[(&mark, "test_a")]))]);
    let [text, markdown, html, csv] =
        ["text", "markdown", "html", "csv"].map(|format| project.run(&format!("--format {format}")).out);
    assert!(text.contains("1 of 1 test (100.0%) is off on ROCm."), "{text}");
    assert!([&text, &markdown, &html, &csv].iter().all(|out| !out.contains('\x1b') && out.contains("cmd()")));
    assert!(!markdown.contains("<script>") && !markdown.contains("[a](b)") && !html.contains("<script>alert"));
    assert!(html.contains(r#"<a href="https://example.com/issues/7""#) && csv.contains(",'=cmd()"));
}

#[test]
fn one_bad_file_stops_nothing() {
    let deep = format!("import torch\nx = torch.version.hip {}\n", "+ a ".repeat(200_000));
    let recursive = "import torch, pytest\ndef is_hip(n):\n    return is_hip(n) or is_hip(n)\ndef test_a():\n    if is_hip(1):\n        pytest.skip()\n";
    let broken = suite(&[(OFF, "test_a")]) + "x = = 1\n";
    let project =
        Project::with(&[("test_deep.py", &deep), ("test_recursive.py", recursive), ("test_broken.py", &broken)]);
    project.write("test_binary.py", [0u8, 159, 146, 150, 0, 0, 0, 1].repeat(100));
    let report = project.report("");
    assert_eq!(column(&report["sites"], "path"), json!(["test_broken.py", "test_recursive.py"]));
    assert_eq!(column(&report["problems"], "path"), json!(["test_binary.py", "test_broken.py", "test_deep.py"]));
    assert!(Project::with(&[]).run("").out.contains("No tests were found."));
}

#[test]
fn the_summary_names_a_reason_that_stands_out() {
    let mark = "pytestmark = pytest.mark.skipif(torch.version.hip, reason='Mosaic GPU \\x1b<b>only.')\n";
    let tests: String = (0..10).map(|number| format!("def test_{number}(): ...\n")).collect();
    let project = Project::with(&[("test_a.py", &format!("import pytest, torch\n{mark}{tests}"))]);
    for format in ["text", "markdown", "html"] {
        let out = project.run(&format!("--format {format}")).out;
        assert!(out.contains("The top reason, for 10 tests") && out.contains("NVIDIA"), "{out}");
        assert!(!out.contains('\x1b') && (format == "text" || !out.contains("<b>only")), "{out}");
    }
}

#[test]
fn a_long_history_is_drawn_by_years() {
    let project = Project::committed(&[("test_a.py", &suite(&[(OFF, "test_a")]))]);
    project.write("test_b.py", suite(&[(OFF, "test_b")]));
    project.commit("2028-06-02");
    let page = project.run("--history --format html").out;
    assert!(["2026-01</text>", "2027-01</text>", "href=\"#periods\""].iter().all(|part| page.contains(part)));
}
