//! The pages as a reader uses them.

use serde_json::{Value, json};

use crate::browser::{Browser, ENTER};
use crate::fixtures::{MARKUP, Workspace};
use crate::servers::{GitServer, Served};

const SEARCH: &str = "[name=search]";
const NO_ERRORS: [Value; 0] = [];

/// A project with a blocker behind an import, and a fault that `fix` mends.
fn hosted_project() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("app/app/__init__.py", "from . import engine\n");
    workspace.write("app/app/engine.py", format!("import torch\nimport tensorrt  # {MARKUP} \u{202e}\n"));
    let launch = "import triton\n@triton.jit\ndef double(x): pass\ndouble[(1,)](0, maxnreg=128)\n";
    workspace.write("app/tests/<b>a #1.py", launch);
    workspace.commit("app");
    workspace.git("app", "remote add origin https://user:secret@github.com/team/app.git");
    workspace.run("scan app --target MI300X,rx7900xtx --format html -o report.html").success();
    workspace
}

fn fits_a_phone(browser: &Browser) -> bool {
    let phone = json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": true});
    browser.emulate("setDeviceMetricsOverride", phone);
    browser.eval("document.documentElement.scrollWidth") == 360
}

#[test]
fn a_report_is_read_filtered_and_shared() {
    let (workspace, browser) = (hosted_project(), Browser::start());
    browser.open(&workspace.url("report.html"));
    assert_eq!(browser.texts("h1, #verdict, #matches"), ["app", "Not ready", "2 findings in 2 files"]);
    assert_eq!(browser.texts("#gpus tbody th"), ["MI300X gfx942", "RX 7900 XTX gfx1100"]);
    assert_eq!(browser.texts(".path"), ["app/engine.py", "tests/<b>a #1.py"]);
    assert_eq!(browser.texts(".snippet code"), [format!("import tensorrt  # {MARKUP} \\u{{202e}}")]);
    assert!(browser.texts("mark")[0].contains("tensorrt"));
    assert_eq!(browser.texts(".chain li")[0], "app/__init__.py:1");
    assert_eq!(browser.eval("document.images.length"), 0);
    browser.press(".why summary", ENTER);
    browser.sees(".why .sources", "/");

    browser.press(SEARCH, "MAXNREG tests");
    assert_eq!(browser.texts(".path"), ["tests/<b>a #1.py"]);
    browser.sees(".diff ins", "torch.version.hip");
    let commit = workspace.git("app", "rev-parse HEAD");
    let line = format!("https://github.com/team/app/blob/{commit}/tests/%3Cb%3Ea%20%231.py#L4");
    assert_eq!(browser.eval("document.querySelector('.body dl > :last-child a').href"), line);
    assert!(!workspace.read("report.html").contains("secret"));

    let shared = browser.eval("location.href");
    browser.open("about:blank");
    browser.open(shared.as_str().unwrap());
    assert_eq!(browser.texts("#matches"), ["1 finding in 1 file"]);
    browser.press("[type=reset]", ENTER);
    browser.press("[data-cause='1']", ENTER);
    browser.sees("#matches", "1 finding in");
    assert_eq!(browser.texts(".path"), ["app/engine.py"]);
    assert_eq!(browser.eval("document.activeElement.id"), "findings-title");
    browser.press("[value=blocker]", " ");
    browser.sees("#matches", "No finding matches");
    assert_eq!(browser.errors(), NO_ERRORS);
}

#[test]
fn a_report_suits_a_phone_the_dark_and_no_scripts() {
    let (workspace, browser) = (hosted_project(), Browser::start());
    browser.open(&workspace.url("report.html"));
    browser.click("#expand");
    assert_eq!(browser.texts(".snippet").len(), 2);
    assert!(fits_a_phone(&browser));

    let background = |media: &str, scheme: &str| {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.emulate("setEmulatedMedia", json!({"media": media, "features": features}));
        browser.eval("getComputedStyle(document.body).backgroundColor")
    };
    assert_eq!(background("print", "dark"), "rgb(255, 255, 255)");
    assert_ne!(background("screen", "light"), background("screen", "dark"));

    browser.emulate("setScriptExecutionDisabled", json!({"value": true}));
    browser.open("about:blank");
    browser.open(&workspace.url("report.html"));
    assert_eq!(browser.texts("#verdict, #matches"), ["Not ready"]);
    assert_eq!(browser.texts(".plan h3").len(), 2);
    browser.sees("noscript", "needs JavaScript");
}

#[test]
fn a_long_saved_report_with_unknown_rules_is_rendered_a_page_at_a_time() {
    let (workspace, browser) = (Workspace::with_projects(), Browser::start());
    workspace.run("scan blocked --format json -o long.json").success();
    let mut report = workspace.json("long.json");
    let copy = |number: usize| {
        let mut finding = report["findings"][0].clone();
        finding["path"] = format!("file{:02}.py", number / 100).into();
        finding["rule"] = "from-the-future".into();
        finding["new"] = (number == 2999).into();
        finding["model_advice"] = json!({"model": "small", "text": MARKUP});
        finding
    };
    report["findings"] = (0..3000).map(copy).collect();
    workspace.write("long.json", report.to_string());
    workspace.run("leaderboard long.json -o site").success();

    browser.open(&workspace.url("site/projects/blocked.html"));
    assert_eq!(browser.texts("#matches"), ["3,000 findings in 30 files"]);
    assert_eq!((browser.texts(".file").len(), browser.texts(".finding").len()), (25, 50));
    assert_eq!(browser.texts(".advice"), [MARKUP]);
    browser.sees(".body", "from-the-future");
    browser.press(".file .more", ENTER);
    browser.press("#files > div > .more", ENTER);
    assert_eq!((browser.texts(".file").len(), browser.texts(".finding").len()), (30, 100));
    browser.press("[name=new]", " ");
    assert_eq!(browser.texts(".path"), ["file29.py"]);
    assert_eq!(browser.errors(), NO_ERRORS);
}

#[test]
fn a_leaderboard_sorts_and_leads_to_reports_and_back() {
    let (workspace, browser) = (Workspace::with_projects(), Browser::start());
    workspace.run("leaderboard absent blocked clean -o site").success();
    browser.open(&workspace.url("site/index.html"));
    let order = || browser.eval("[...document.querySelectorAll('tbody tr:not([hidden]) th')].map(e => e.dataset.name)");
    assert_eq!(order(), json!(["clean", "blocked", "absent"]));
    browser.sees("tbody tr:last-child", "failed");
    browser.press("[aria-sort] button", ENTER);
    assert_eq!(order(), json!(["blocked", "clean", "absent"]));
    browser.click("th:nth-child(2) button");
    assert_eq!(order(), json!(["absent", "blocked", "clean"]));
    assert_eq!(browser.texts("[aria-sort=ascending]"), ["Project"]);
    browser.press("#find", "CLE");
    assert_eq!(order(), json!(["clean"]));

    browser.click("tr:not([hidden]) .project");
    browser.sees("#score", "100");
    browser.click(".back");
    browser.sees("#ranking-title", "Ranking");
    assert!(fits_a_phone(&browser));
    assert_eq!(browser.errors(), NO_ERRORS);
    browser.open(&workspace.url("site/badges/clean.svg"));
    assert_eq!(browser.texts("text"), ["ROCm readiness", "ready 100/100"]);
}

#[test]
fn a_pasted_url_shows_progress_and_then_its_report() {
    let (workspace, browser) = (Workspace::with_projects(), Browser::start());
    workspace.commit("blocked");
    let git = GitServer::start(&workspace);
    let served = Served::start(&workspace, &format!("--allow {}/open", git.url));
    let paste = |path: &str| {
        browser.open(&served.url);
        browser.press("#url", &format!("{}/{path}{ENTER}", git.url));
    };
    paste("open/absent");
    browser.sees("#message.failure", "not found");

    paste("open/blocked");
    browser.sees("#verdict", "Not ready");
    browser.sees("mark", "tensorrt");
    browser.click(".back");
    browser.sees(".project", "blocked");
    assert_eq!(browser.errors(), NO_ERRORS);

    paste("open/stalled");
    browser.sees("#message", "Cloning");
    paste("open/blocked");
    browser.sees("#message", "1 ahead in the queue");
    paste("private/blocked");
    browser.sees("[role=alert]", "not under an allowed address");
}
