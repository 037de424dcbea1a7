//! What a page keeps in its address, and what it shows of work that goes on elsewhere.

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::fixtures::Workspace;
use crate::servers::{GitServer, Served};

fn reload(browser: &Browser) {
    let address = browser.eval("location.href");
    browser.open("about:blank");
    browser.open(address.as_str().unwrap());
}

#[test]
fn a_report_keeps_its_filters_and_its_open_finding() {
    let (workspace, browser) = (Workspace::new(), Browser::start());
    workspace.write("app/run.py", "import tensorrt\n\nimport pycuda\n");
    workspace.run("scan app --format html -o report.html").success();
    browser.open(&workspace.url("report.html"));
    browser.press("[value=risk]", " ");
    browser.click(".finding:not([open]) > summary");
    browser.click(".masthead nav a");
    reload(&browser);
    assert_eq!(browser.texts(".finding[open] .line"), ["Line 3"]);
    assert_eq!(browser.eval("document.querySelector('[value=risk]').checked"), false);

    let own = browser.eval("document.querySelector('a.own').href");
    browser.open("about:blank");
    browser.open(own.as_str().unwrap());
    assert_eq!(browser.texts(".finding[open] .line"), ["Line 3"]);

    browser.press("[name=search]", "run.py:1");
    assert_eq!(browser.texts(".finding .line"), ["Line 1"]);
    browser.press("[value=blocker]", " ");
    browser.sees("#matches", "The filters hide 1 finding");
    browser.click(".masthead nav a");
    browser.eval("history.back()");
    browser.sees("#matches", "The filters hide 1 finding");
    assert!(browser.errors().is_empty());
}

#[test]
fn a_leaderboard_keeps_its_order_and_its_search() {
    let (workspace, browser) = (Workspace::with_projects(), Browser::start());
    workspace.run("leaderboard absent blocked clean -o site").success();
    browser.open(&workspace.url("site/index.html"));
    browser.click("th:nth-child(2) button");
    browser.press("#find", "l");
    reload(&browser);
    assert_eq!(browser.texts(".project"), ["blocked", "clean"]);
    assert_eq!(browser.texts("#shown"), ["2 of 3 projects match."]);
}

#[test]
fn a_period_of_skips_opens_to_its_tests_and_header_links_stay_whole() {
    let (workspace, browser) = (Workspace::new(), Browser::start());
    let test = "import pytest, torch\n@pytest.mark.skipif(torch.version.hip, reason='')\ndef test_sum(): pass\n";
    workspace.write("app/test_a.py", test);
    workspace.commit("app");
    workspace.git("app", "remote add origin https://github.com/team/app.git");
    workspace.run("skips app --history --format html -o skips.html").success();
    browser.open(&workspace.url("skips.html"));
    browser.click("#periods tbody a");
    assert_eq!(browser.texts("#period-tests .place"), ["test_a.py::test_sum"]);
    let line = format!("https://github.com/team/app/blob/{}/test_a.py#L2", workspace.git("app", "rev-parse HEAD"));
    assert_eq!(browser.eval("document.querySelector('#sites .place a').href"), line);

    let phone = json!({"width": 320, "height": 600, "deviceScaleFactor": 1, "mobile": true});
    browser.emulate("setDeviceMetricsOverride", phone);
    let heights = "new Set([...document.querySelectorAll('.masthead nav a')].map(link => link.offsetHeight)).size";
    assert_eq!([browser.eval(heights), browser.eval("document.documentElement.scrollWidth")], [1, 320]);
}

#[test]
fn a_failed_scan_keeps_its_address_and_shows_on_the_leaderboard() {
    let (workspace, browser) = (Workspace::with_projects(), Browser::start());
    let git = GitServer::start(&workspace);
    let served = Served::start(&workspace, &format!("--allow {}/open", git.url));
    browser.open(&served.url);
    browser.press("#url", &format!("{}/open/absent/tree/main?tab=readme{ENTER}", git.url));
    browser.sees("#again", "try again");
    assert_eq!(browser.eval("document.querySelector('#url').value"), format!("{}/open/absent", git.url));
    browser.open(&served.url);
    browser.sees(".job.failure", "not found");

    browser.press("#url", &format!("{}/open/stalled{ENTER}", git.url));
    browser.sees("#message", "Cloning");
    browser.open(&served.url);
    browser.sees("[data-under-way]", "Cloning");
}
