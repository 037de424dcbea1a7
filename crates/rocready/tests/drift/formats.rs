//! Text, Markdown and HTML.

use crate::history::{History, SIDES, code};
use crate::lines::three_months;

#[test]
fn every_format_gives_the_figures_and_the_same_bytes_each_time() {
    let history = three_months();
    for (format, words) in [
        ("text", ["10 fork-only lines in 3 files", "2024-02", "git cherry-pick"]),
        ("markdown", ["**10 fork-only lines in 3 files.**", "| `src/amd/` | 9 | 2 | 10 |", "| 2024-02 | 4 |"]),
        ("html", ["10 fork-only lines in 3 files", "<path class=", "<code>src/amd/</code>"]),
        ("json", ["\"schema\": \"rocready.drift/1\"", "\"month\": \"2024-02\"", "\"how\": "]),
    ] {
        let arguments = format!("{SIDES} --history --format {format}");
        let run = history.run(&arguments);
        assert!(words.iter().all(|words| run.out.contains(words)), "{}", run.out);
        assert_eq!((run.code, run.err.as_str(), &run.out), (0, "", &history.run(&arguments).out));
    }
}

#[test]
fn subjects_and_paths_stay_text() {
    let history = History::new();
    history.commit("<script>x</script> \x1b[2J | @team ##[error]", &[("<img>/a.c", &code("a", 3))]);
    for format in ["text", "markdown", "html"] {
        let out = history.run(&format!("{SIDES} --format {format}")).out;
        assert!(out.contains("team") && !out.contains('\x1b'), "{out}");
        let forbidden: &[&str] = if format == "text" { &["##["] } else { &["<script>x", "<img>"] };
        assert!(!forbidden.iter().any(|markup| out.contains(markup)), "{out}");
    }
}

#[test]
fn commits_link_to_the_forge_of_their_remote() {
    let history = History::new();
    let commit = history.commit("own", &[("a.c", &code("a", 3))]);
    history.git("remote add origin https://user:secret@github.com/vendor/project.git");
    let out = history.run(&format!("{SIDES} --format markdown")).out;
    assert!(
        out.contains(&format!("(https://github.com/vendor/project/commit/{commit})")) && !out.contains("secret"),
        "{out}"
    );
}
