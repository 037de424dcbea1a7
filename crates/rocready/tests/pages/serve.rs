//! `serve` over HTTP, against a git server of the tests' own.

use crate::fixtures::{Workspace, complaint};
use crate::servers::{GitServer, Served};

/// The repository `blocked` on a git server, and the flag that allows the server's `/open`.
fn forge() -> (Workspace, GitServer, String) {
    let workspace = Workspace::with_projects();
    workspace.commit("blocked");
    let git = GitServer::start(&workspace);
    let allow = format!("--allow {}/open", git.url);
    (workspace, git, allow)
}

#[test]
fn reports_join_a_leaderboard_and_outlive_the_server() {
    let (workspace, git, allow) = forge();
    workspace.run("leaderboard clean -o site").success();
    let url = format!("{}/open/blocked", git.url);
    assert_eq!(Served::start(&workspace, &allow).scan(&url)["report"], "/projects/open-blocked.html");

    let served = Served::start(&workspace, &allow);
    let index = served.get("/").into_body();
    assert!(index.contains("projects/clean.html") && index.contains("projects/open-blocked.html"));
    assert!(served.get("/projects/open-blocked.html").body().contains("Not ready"));
    assert_eq!(served.get("/badges/clean.svg").headers()["content-type"], "image/svg+xml");

    workspace.write("blocked/train.py", "import torch\n");
    workspace.commit("blocked");
    assert_eq!(served.scan(&url)["report"], "/projects/open-blocked.html");
    assert_eq!(workspace.json("site/projects/open-blocked.json")["score"], 100);
    assert_eq!(workspace.json("site/leaderboard.json")["projects"].as_array().unwrap().len(), 2);
}

#[test]
fn a_pasted_scan_stays_until_its_report_is_deleted() {
    let (workspace, git, allow) = forge();
    let url = format!("{}/open/blocked", git.url);
    Served::start(&workspace, &allow).scan(&url);
    let ranked = |projects: &str| {
        workspace.run(&format!("leaderboard {projects} -o site")).success();
        workspace.json("site/leaderboard.json")["projects"].as_array().unwrap().len()
    };
    assert_eq!([ranked("clean"), ranked(&format!("clean {url}")), ranked("clean")], [2, 2, 2]);
    std::fs::remove_file(workspace.path("site/projects/open-blocked.json")).unwrap();
    assert_eq!(ranked("clean"), 1);
}

#[test]
fn neither_a_url_nor_a_redirect_leaves_the_allowed_prefix() {
    let (workspace, git, _) = forge();
    workspace.write("site/serve.toml", format!("allow = ['{}/open']", git.url));
    let served = Served::start(&workspace, "");
    for path in ["private/blocked", "open/../private/blocked", "open-too/blocked"] {
        assert_eq!(served.submit(&format!("{}/{path}", git.url), &[]).status(), 400, "{path}");
    }
    assert_eq!(served.submit(&workspace.url("blocked"), &[]).status(), 400);
    assert_eq!(served.scan(&format!("{}/open/moved", git.url))["stage"], "failed");
    assert_eq!(*git.requests.lock().unwrap(), ["/open/moved/info/refs"]);
}

#[test]
fn other_sites_cannot_ask_for_scans() {
    let (workspace, git, allow) = forge();
    let (served, url) = (Served::start(&workspace, &allow), format!("{}/open/blocked", git.url));
    for header in [
        ("host", "localhost.other.example"),
        ("origin", "http://other.example"),
        ("origin", &git.url),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
    ] {
        assert_eq!(served.submit(&url, &[header]).status(), 403, "{header:?}");
    }
    assert!(git.requests.lock().unwrap().is_empty());
    assert_eq!(served.submit(&url, &[("origin", &served.url)]).status(), 303);
}

#[test]
fn only_the_files_of_ranked_projects_are_served() {
    let (workspace, _git, allow) = forge();
    workspace.run("leaderboard clean -o site").success();
    workspace.write("outside.html", "private");
    workspace.write("site/projects/notes.html", "private");
    let served = Served::start(&workspace, &allow);
    for path in ["/../outside.html", "/projects/..%2f..%2foutside.html", "/projects/notes.html", "/projects/"] {
        assert_eq!(served.get(path).status(), 404, "{path}");
    }
    assert_eq!(served.get("/projects/clean.html").status(), 200);
    #[cfg(unix)]
    {
        let page = workspace.path("site/projects/clean.html");
        std::fs::remove_file(&page).unwrap();
        std::os::unix::fs::symlink(workspace.path("outside.html"), page).unwrap();
        assert_eq!(served.get("/projects/clean.html").status(), 404);
    }
}

#[test]
fn the_size_of_a_clone_and_the_queue_are_bounded() {
    let (workspace, git, allow) = forge();
    let noise = std::iter::successors(Some(1_u64), |n| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1)));
    workspace.write("heavy/weights.bin", noise.take(2 << 20).map(|n| (n >> 56) as u8).collect::<Vec<u8>>());
    workspace.commit("heavy");
    let served = Served::start(&workspace, &format!("{allow} --max-clone-size 1"));
    let status = served.scan(&format!("{}/open/heavy", git.url));
    assert!(status["message"].as_str().unwrap().contains("limit of 1 MiB"), "{status}");

    let submit = |number| served.submit(&format!("{}/open/stalled{number}", git.url), &[]).status().as_u16();
    assert_eq!((0..17).map(submit).collect::<Vec<_>>(), [[303; 16].as_slice(), &[429]].concat());
}

#[test]
fn a_clone_that_stalls_is_given_up() {
    let (workspace, git, allow) = forge();
    let status =
        Served::start(&workspace, &format!("{allow} --clone-timeout 1")).scan(&format!("{}/open/stalled", git.url));
    assert!(status["message"].as_str().unwrap().contains("time limit of 1 s"), "{status}");
}

#[test]
fn what_stops_the_start_is_named() {
    let (workspace, git, _) = forge();
    let port = git.url.rsplit(':').next().unwrap();
    assert!(complaint(workspace.run(&format!("serve site --port {port}"))).contains("choose another with --port"));
    assert!(complaint(workspace.run("serve site --allow file:///")).contains("cannot allow `file:///`"));
    workspace.write("site/leaderboard.json", "[");
    assert!(complaint(workspace.run("serve site --port 0")).contains("leaderboard.json"));
    workspace.write("site/serve.toml", "alow = []");
    assert!(complaint(workspace.run("serve site --port 0")).contains("serve.toml"));
}
