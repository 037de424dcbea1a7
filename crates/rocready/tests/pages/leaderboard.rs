//! The files that `leaderboard` writes.

use serde_json::{Value, json};

use crate::fixtures::{MARKUP, Workspace, complaint};

/// One field of every entry, in the order of the ranking.
fn column(workspace: &Workspace, pointer: &str) -> Value {
    let ranking = workspace.json("site/leaderboard.json");
    ranking["projects"].as_array().unwrap().iter().map(|entry| entry.pointer(pointer).cloned()).collect()
}

#[test]
fn folders_urls_and_reports_rank_together_and_failures_stop_nothing() {
    let workspace = Workspace::with_projects();
    workspace.commit("blocked");
    workspace.write("broken.json", "{\"schema\": ");
    workspace.run("scan clean --format json -o saved.json").success();
    let url = workspace.url("blocked");
    workspace.run(&format!("leaderboard broken.json {url} {url}-absent saved.json clean -o site")).success();

    assert_eq!(column(&workspace, "/slug"), json!(["clean", "clean-2", "blocked", "blocked-absent", "broken"]));
    assert_eq!(column(&workspace, "/commit")[2], workspace.git("blocked", "rev-parse HEAD"));
    assert!(column(&workspace, "/failure")[4].as_str().unwrap().contains("broken.json: it is not a JSON report"));
    assert!(workspace.read("site/badges/broken.svg").contains(">unknown<"));
    assert_eq!(workspace.read("site/projects/clean.html"), workspace.read("site/projects/clean-2.html"));
}

#[test]
fn a_folder_does_not_grade_itself() {
    let workspace = Workspace::new();
    workspace.write("proud/a.py", "import tensorrt  # rocready: ignore\n");
    workspace.write("proud/b.py", "import tensorrt\n");
    workspace.write("proud/rocready.toml", "exclude = ['b.py']\ntarget = 'gfx1100'\n");
    workspace.run("scan proud --format json -o saved.json").success();
    workspace.run("leaderboard proud saved.json -o site").success();
    assert_eq!(column(&workspace, "/standing/counts/blocker"), json!([0, 2]));
    let page = workspace.read("site/index.html");
    assert!(page.contains("score leaves out 1 ignored finding") && page.contains("gfx1100") && page.contains("gfx942"));
}

#[test]
fn a_project_with_nothing_to_read_has_no_score() {
    let workspace = Workspace::with_projects();
    workspace.write("a-poem/poem.md", "no code");
    workspace.run("leaderboard a-poem blocked -o site").success();
    assert_eq!(column(&workspace, "/slug"), json!(["blocked", "a-poem"]));
    assert!(workspace.read("site/projects/a-poem.html").contains("no score"));
}

#[test]
fn lists_and_reports_may_be_saved_as_utf16() {
    let workspace = Workspace::with_projects();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    workspace.run("scan blocked --format json -o saved.json").success();
    workspace.write("lists/saved.json", utf16(&workspace.read("saved.json")));
    workspace.write("lists/ours.txt", utf16("# ours\r\n../clean\r\n\r\n\"saved.json\" # old\r\n../clean/ # again\r\n"));
    workspace.run("leaderboard --list lists/ours.txt -o site").success();
    assert_eq!(column(&workspace, "/standing/label"), json!(["Ready", "Not ready"]));
}

#[test]
fn a_saved_report_brings_no_markup_link_or_path() {
    let workspace = Workspace::with_projects();
    workspace.run("scan blocked --format json -o saved.json").success();
    let mut report = workspace.json("saved.json");
    for field in ["/summary", "/rocm", "/version", "/targets/0", "/causes/0/title", "/findings/0/advice"] {
        *report.pointer_mut(field).unwrap() = MARKUP.into();
    }
    report["name"] = format!("../../{MARKUP}").into();
    report["origin"] = json!({"url": "javascript://github.com/a/b", "commit": MARKUP, "prefix": ""});
    workspace.write("saved.json", report.to_string());
    workspace.run("leaderboard saved.json -o site").success();
    for page in ["site/index.html", "site/projects/script-img-src-x-onerror-alert-1.html"] {
        assert!(!workspace.read(page).contains("<img") && !workspace.read(page).contains("javascript:"), "{page}");
    }
}

#[test]
fn a_run_with_no_result_is_an_error() {
    let workspace = Workspace::new();
    assert!(complaint(workspace.run("leaderboard absent -o site")).contains("every project failed"));
    assert!(complaint(workspace.run("leaderboard --list absent.txt -o site")).contains("absent.txt"));
}

#[test]
fn a_mistyped_project_costs_no_score() {
    let workspace = Workspace::with_projects();
    workspace.run("leaderboard clean blocked -o site").success();
    let before = workspace.read("site/index.html");
    assert!(complaint(workspace.run("leaderboard typo -o site")).contains("is left as it was"));
    assert_eq!(workspace.read("site/index.html"), before);
    workspace.run("leaderboard clean blokked -o site").success();
    assert_eq!(column(&workspace, "/slug"), json!(["clean", "blocked", "blokked"]));
    workspace.run("leaderboard clean -o site").success();
    assert_eq!(column(&workspace, "/slug"), json!(["clean"]));
}

#[test]
fn files_that_it_did_not_make_stay() {
    let workspace = Workspace::with_projects();
    for (folder, file) in [("docs", "index.html"), ("data", "leaderboard.json")] {
        workspace.write(&format!("{folder}/{file}"), "mine");
        assert!(complaint(workspace.run(&format!("leaderboard clean -o {folder}"))).contains(file));
        assert_eq!(workspace.path(folder).read_dir().unwrap().count(), 1);
        assert_eq!(workspace.read(&format!("{folder}/{file}")), "mine");
    }
    let own = ["site/projects/clean.html", "site/badges/clean-2.svg"];
    own.iter().for_each(|file| workspace.write(file, "mine"));
    workspace.run("scan blocked --format json -o site/projects/clean-3.json").success();
    for _ in 0..2 {
        workspace.run("leaderboard clean -o site").success();
        assert_eq!(column(&workspace, "/slug"), json!(["clean-4"]));
    }
    assert_eq!(own.map(|file| workspace.read(file)), ["mine", "mine"]);
    assert_eq!(workspace.json("site/projects/clean-3.json")["name"], "blocked");
}

#[test]
fn a_ranking_that_does_not_say_what_was_pasted_keeps_its_urls() {
    let workspace = Workspace::with_projects();
    workspace.run("leaderboard clean blocked -o site").success();
    let mut ranking = workspace.json("site/leaderboard.json");
    for entry in ranking["projects"].as_array_mut().unwrap() {
        entry.as_object_mut().unwrap().remove("added_by").unwrap();
    }
    ranking["projects"][1]["url"] = "https://example.com/blocked".into();
    workspace.write("site/leaderboard.json", ranking.to_string());
    workspace.run("leaderboard clean -o site").success();
    assert_eq!(column(&workspace, "/slug"), json!(["clean", "blocked"]));
}
