//! `scan GIT-URL`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::http::Server;
use crate::project::{BLOCKED, Project, faults};

const PATIENCE: Duration = Duration::from_secs(60);

/// A scan of `url` whose temporary folder is `scratch`.
fn scan(url: &str, scratch: &Project) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
    command.args(["scan", url]).env("TMPDIR", scratch.path("")).env("no_proxy", "127.0.0.1");
    command
}

fn is_empty(scratch: &Project) -> bool {
    fs::read_dir(scratch.path("")).unwrap().next().is_none()
}

#[test]
fn a_cloned_tree_does_not_grade_itself() {
    let files = [("a.py", "import tensorrt  # rocready: ignore\n"), ("b.py", BLOCKED), ("c.py", BLOCKED)];
    let project = Project::committed(&files);
    project.write("rocready.toml", "exclude = ['b.py']\nfail-on = 'blocker'");
    project.write(".gitignore", "c.py\n");
    project.write(".gitattributes", "* export-ignore\n");
    project.write("node_modules/d.py", BLOCKED);
    let commit = project.commit();
    assert_eq!(faults(&project.report("")), ["c.py:1"]);

    let report = project.report(&project.url());
    assert_eq!(faults(&report), ["a.py:1", "b.py:1", "c.py:1"]);
    assert_eq!(report["origin"], serde_json::json!({"commit": commit, "prefix": ""}));
    assert_eq!(faults(&project.report(&format!("{} --exclude /[ab].py", project.url()))), ["c.py:1"]);
    let scratch = Project::with(&[]);
    assert!(scan(&project.url(), &scratch).output().unwrap().status.success() && is_empty(&scratch));
}

#[test]
fn a_server_of_plain_files_will_do_and_credentials_are_not_repeated() {
    let project = Project::committed(&[("a.py", BLOCKED)]);
    project.git("update-server-info");
    let folder = project.path("");
    let server = Server::start(move |request| {
        let file = fs::read(folder.join(&request.split([' ', '?']).nth(1)?[1..]));
        Some(file.map_or_else(|_| ("404 Not Found".to_owned(), Vec::new()), |bytes| ("200 OK".to_owned(), bytes)))
    });
    let url = server.url.replace("://", "://user:secret@");
    let (found, lost) = (project.run(&format!("scan {url}/.git --format json")), project.run(&format!("scan {url}/x")));
    assert!(found.out.contains("tensorrt") && !found.out.contains("secret"), "{}", found.err);
    assert!(lost.code == 2 && lost.err.contains("not found") && !lost.err.contains("secret"), "{}", lost.err);
}

#[test]
fn what_cannot_be_cloned_gets_the_way_out() {
    let (empty, locked) = (Project::with(&[]), Server::always("401 No\r\nWWW-Authenticate: Basic realm=\"x\"", ""));
    empty.git("init -q");
    for (arguments, message) in [
        (empty.url(), "has no commit"),
        (format!("{} --since HEAD", empty.url()), "clone the repository"),
        (format!("{}/a.git", locked.url), "clone it yourself"),
        ("ssh://-x/a".to_owned(), "not a git URL"),
        ("-- --upload-pack=x@y:z".to_owned(), "not a git URL"),
        ("unknown://a".to_owned(), "not a git URL"),
    ] {
        let run = empty.run(&format!("scan {arguments}"));
        assert!(run.code == 2 && run.err.contains(message), "{arguments}: {}", run.err);
    }
}

#[test]
fn a_time_out_leaves_no_clone_and_no_child() {
    let (server, scratch) = (Server::start(|_| None), Project::with(&[]));
    let output = scan(&server.url, &scratch).args(["--clone-timeout", "1"]).output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("time limit"));
    assert!(is_empty(&scratch));
    assert!(server.requests.try_recv().is_err() || server.hang_ups.recv_timeout(PATIENCE).is_ok());
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_clone_and_no_child() {
    let (server, scratch) = (Server::start(|_| None), Project::with(&[]));
    let mut child = scan(&server.url, &scratch).stderr(Stdio::null()).spawn().unwrap();
    server.requests.recv_timeout(PATIENCE).unwrap();
    assert!(!is_empty(&scratch));
    // Not SIGINT, which a shell's background job ignores.
    Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert!(is_empty(&scratch) && server.hang_ups.recv_timeout(PATIENCE).is_ok());
}
