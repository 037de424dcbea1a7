use std::path::Path;

use crate::project::{Project, run_in};

#[test]
fn the_readme_shows_the_first_screen_of_the_example() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let out = run_in(&root, "scan examples/tiny-attention").out;
    let first_screen = out.split("\n\n1. ").next().unwrap();
    assert!(first_screen.lines().count() <= 24);
    assert!(std::fs::read_to_string(root.join("README.md")).unwrap().contains(first_screen), "\n{first_screen}");
    assert_eq!(run_in(&root, "scan examples/tiny-attention").out, out);
}

#[test]
fn many_uses_of_one_thing_read_as_one_job() {
    let project = Project::with(&[("a.py", &"import tensorrt\n".repeat(200))]);
    let out = project.run("scan").out;
    assert!(out.contains("200 places in 1 file") && out.lines().count() < 40, "{out}");
    assert_eq!(project.run("scan --all").out.matches("| import tensorrt").count(), 200);
}

#[test]
fn what_works_is_listed_only_on_request() {
    let project = Project::with(&[("a.py", "import torch\nx = torch.ones(1, device='cuda')\n")]);
    assert!(!project.run("scan").out.contains("a.py:2"));
    assert!(project.run("scan --show-works").out.contains("a.py:2:26"));
}

#[cfg(unix)]
#[test]
fn scanned_text_cannot_act_on_the_terminal() {
    let project = Project::with(&[("\u{1b}[2J.py", "import tensorrt  # \u{1b}]0;title\u{7} \u{202e}\n")]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rocready"));
    let coloured = command
        .arg("scan")
        .current_dir(project.path(""))
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .output()
        .unwrap();
    let out = String::from_utf8(coloured.stdout).unwrap();
    assert!(out.contains("\u{1b}[1m") && out.contains("title"));
    assert!(!["\u{1b}[2J", "\u{1b}]", "\u{7}", "\u{202e}"].iter().any(|active| out.contains(active)), "{out:?}");
    assert!(!project.run("scan").out.contains('\u{1b}'));
}

#[test]
fn explain_lists_the_rules_and_shows_a_page() {
    let project = Project::with(&[]);
    assert!(project.run("explain").out.contains("triton-inline-ptx "));
    let page = project.run("explain Triton-Inline-PTX").out;
    assert!(
        ["What breaks", "Before", "    import triton", "https://"].iter().all(|part| page.contains(part)),
        "{page}"
    );
}

#[test]
fn completions_offer_values_and_the_man_page_names_variables_and_files() {
    let project = Project::with(&[]);
    let script = project.run("completions bash").out;
    assert!(["gfx950", "no-pcie-atomics", "triton-inline-ptx"].iter().all(|value| script.contains(value)));
    let page = project.run("man").out;
    assert!(page.contains(".SH ENVIRONMENT") && page.contains(".SH FILES"));
}
